#ifdef __cplusplus
R"CL(
#endif
// A CPU's inner product: blocks of sums, a few rows by one vector, stay in registers for a step.
// Cells are floats. Those of bytes give exact sums, as a step has at most 256 products.

#ifdef __AVX512F__
#define BLOCK 12
#else
#define BLOCK 6
#endif

typedef struct {
  local SUM *sums;
  int2 size;
  Patch next;  // of the second operand: the cache fetches it while this tile is multiplied
} SELF(State);

#define SUMS(state, y, x) *(local V(SUM) *)((state)->sums + (y) * PITCH + (x))

INLINE void SELF(open)(SELF(State) *state, local SUM *sums, int2 size) {
  *state = (SELF(State)){sums, size};
  LOOP(y, size.y) for (int x = 0; x < size.x; x += LANES) SUMS(state, y, x) = 0;
}

INLINE void SELF(multiply)(SELF(State) *state, local uchar *a, local uchar *b, int depth) {
  for (int x = 0; x < state->size.x; x += LANES) {
    local const V(float) *columns = (local const V(float) *)((local float *)b + x * DEPTH);
    for (int y = 0; y < state->size.y; y += BLOCK) {
      local const float *rows = (local const float *)a + y * DEPTH;
      V(float) block[BLOCK];
      EACH(i, BLOCK) block[i] = 0;
      const Patch next = state->next;
      _Pragma("unroll 1") for (int k = 0; k < depth; k += 4) {
        foresee(next.start + x * next.column + (k + y / BLOCK % 4) * next.line);
        EACH(e, 4) EACH(i, BLOCK) block[i] += rows[i * DEPTH + k + e] * columns[k + e];
      }
      EACH(i, BLOCK) SUMS(state, y + i, x) += TO(SUM, block[i]);
    }
  }
}

INLINE void SELF(ready)(void) {}
INLINE void SELF(start)(SELF(State) *state, local uchar *a, local uchar *b) {}
INLINE void SELF(close)(SELF(State) *state) {}
INLINE void SELF(spill)(const SELF(State) *state, local SUM *sums) {}
#ifdef __cplusplus
)CL"
#endif
