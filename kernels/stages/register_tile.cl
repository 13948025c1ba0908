#ifdef __cplusplus
R"CL(
#endif
// A GPU's portable inner product. Each of UNITS_M by UNITS_N work-items keeps its sums in
// registers. A word of a chunk is a float, or four bytes whose dot product it takes.

#define MY_ROWS (TILE_M / UNITS_M)
#define MY_COLUMNS (TILE_N / UNITS_N)

// Work-items lie in squares of four, whose neighbours read the same chunks.
#define UNIT_M (MEMBER / (2 * UNITS_N) * 2 + MEMBER / 2 % 2)
#define UNIT_N (MEMBER / 4 % (UNITS_N / 2) * 2 + MEMBER % 2)
#define MY_ROW(i) (UNIT_M + (i) * UNITS_M)
#define MY_COLUMN(j) (B_ACROSS ? (UNIT_N + (j) / 4 * UNITS_N) * 4 + (j) % 4 : UNIT_N + (j) * UNITS_N)

#if IS_FLOAT(SUM)
#define ADD_PRODUCT(sum, a, b) sum += as_float(a) * as_float(b)
#else
#define ADD_PRODUCT(sum, a, b) DOT_BYTES(sum, A_BYTE, a, B_BYTE, b)
#endif

typedef struct {
  SUM sums[MY_ROWS][MY_COLUMNS];
} SELF(State);

INLINE void SELF(open)(SELF(State) *state, local SUM *sums, int2 size) {
  EACH(i, MY_ROWS) EACH(j, MY_COLUMNS) state->sums[i][j] = 0;
}

#define WORD(chunks, i, w) ((const uint *)chunks)[4 * (i) + (w)]

INLINE void SELF(multiply)(SELF(State) *state, local uchar *a, local uchar *b, int depth) {
  EACH(k, LINE) {
    uint4 rows[MY_ROWS];
    EACH(i, MY_ROWS) rows[i] = *A(chunk)(a, UNIT_M, 0, i * UNITS_M, k);
#if B_ACROSS
    uint4 columns[4][MY_COLUMNS / 4];
    EACH(w, 4) EACH(j, MY_COLUMNS / 4) {
      columns[w][j] = *B(chunk)(b, UNIT_N, 0, j * UNITS_N, 4 * k + w);
    }
    EACH(i, MY_ROWS) EACH(w, 4) EACH(j, MY_COLUMNS) {
      ADD_PRODUCT(state->sums[i][j], WORD(rows, i, w), WORD(columns[w], 0, j));
    }
#else
    EACH(j, MY_COLUMNS) {
      const uint4 column = *B(chunk)(b, UNIT_N, 0, j * UNITS_N, k);
      EACH(w, 4) EACH(i, MY_ROWS) {
        ADD_PRODUCT(state->sums[i][j], WORD(rows, i, w), WORD(&column, 0, w));
      }
    }
#endif
  }
}

INLINE void SELF(spill)(const SELF(State) *state, local SUM *sums) {
  EACH(i, MY_ROWS) EACH(j, MY_COLUMNS) sums[MY_ROW(i) * PITCH + MY_COLUMN(j)] = state->sums[i][j];
}

INLINE void SELF(ready)(void) {}
INLINE void SELF(start)(SELF(State) *state, local uchar *a, local uchar *b) {}
INLINE void SELF(close)(SELF(State) *state) {}
#ifdef __cplusplus
)CL"
#endif
