#ifdef __cplusplus
R"CL(
#endif
// Selects the tap of a given RANK, from 0 for the least, with sorting networks. Every index is a
// constant, so the compiler drops each comparison that the result does not depend on.
//
// A rectangle's rows are sorted once, as they enter, and its columns for each output. Then a tap's
// place tells how many others are surely below it and above it, and few are left as candidates.

#define Lanes TAPS(Lanes)
#define AREA (TAPS_X * TAPS_Y)

// Orders v[i] and v[i + distance], wherever i & bit is `side`.
INLINE void SELF(exchange)(Lanes v[], int n, int bit, int side, int distance) {
  EACH(i, AREA) {
    if (i + distance >= n || (i & bit) != side) continue;
    const Lanes a = v[i], b = v[i + distance];
    v[i] = TAPS(lesser)(a, b), v[i + distance] = TAPS(greater)(a, b);
  }
}

// Here either end alone takes just two comparisons, which makes a 3x3 median 18 in all.
INLINE void SELF(sort_three)(Lanes v[]) {
  const Lanes a = v[0], b = v[1], c = v[2], low = TAPS(lesser)(a, b), high = TAPS(greater)(a, b);
  v[0] = TAPS(lesser)(low, c), v[2] = TAPS(greater)(high, c);
  v[1] = TAPS(greater)(low, TAPS(lesser)(high, c));
}

// Batcher's merge exchange, for n up to 64. It is spelt out, since a nest of loops is too large for
// a compiler to unroll.
#define ROUND(bit, top) if (AREA > top && top > bit) SELF(exchange)(v, n, bit, bit, top - bit);
#define MERGE(bit)                                   \
  if (AREA > bit) SELF(exchange)(v, n, bit, 0, bit); \
  ROUND(bit, 32) ROUND(bit, 16) ROUND(bit, 8) ROUND(bit, 4) ROUND(bit, 2)
INLINE void SELF(sort)(Lanes v[], int n) {
  if (AREA >= 3 && n == 3) {
    SELF(sort_three)(v);
    return;
  }
  MERGE(32) MERGE(16) MERGE(8) MERGE(4) MERGE(2) MERGE(1)
}

INLINE Lanes SELF(select)(ENV, Lanes rows[TAPS_Y][TAPS_X]) {
  Lanes candidates[AREA];
  int count = 0, rank = RANK;
  EACH(i, TAPS_X) {
    Lanes column[TAPS_Y];
    EACH(j, TAPS_Y) column[j] = rows[j][i];
    if (RECTANGLE) SELF(sort)(column, TAPS_Y);
    EACH(j, TAPS_Y) {
      const bool too_high = RECTANGLE && (i + 1) * (j + 1) - 1 > RANK;
      const bool too_low = RECTANGLE && AREA - (TAPS_X - i) * (TAPS_Y - j) < RANK;
      if (too_low) --rank;
      else if (!too_high && TAPS(has)(env, i, j)) candidates[count++] = column[j];
    }
  }
  SELF(sort)(candidates, count);
  return candidates[rank];
}

typedef struct {
  Lanes rows[CHANNELS][TAPS_Y][TAPS_X];
} SELF(State);

// Moves the window down to input row y.
INLINE void SELF(slide)(ENV, At at, int y, SELF(State) *state) {
  Lanes taps[CHANNELS][TAPS_X];
  TAPS(read)(env, at, 0, y, taps);
  EACH(k, CHANNELS) {
    if (RECTANGLE) SELF(sort)(taps[k], TAPS_X);
    EACH(j, TAPS_Y - 1) EACH(i, TAPS_X) state->rows[k][j][i] = state->rows[k][j + 1][i];
    EACH(i, TAPS_X) state->rows[k][TAPS_Y - 1][i] = taps[k][i];
  }
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  EACH(k, CHANNELS) EACH(j, TAPS_Y) EACH(i, TAPS_X) state->rows[k][j][i] = TAPS(splat)(0);
#if GPU && TAPS_Y <= 5
  EACH(j, TAPS_Y - 1)
#else
  LOOP(j, TAPS_Y - 1)
#endif
    SELF(slide)(env, at, at.y - TAPS_Y / 2 + j, state);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(T) out[CHANNELS]) {
  SELF(slide)(env, at, at.y + (TAPS_Y - 1) / 2, state);
  EACH(k, CHANNELS) out[k] = TAPS(vector)(SELF(select)(env, state->rows[k]));
}
#ifdef __cplusplus
)CL"
#endif
