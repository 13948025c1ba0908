#ifdef __cplusplus
R"CL(
#endif
// An image of T with half the sides, or if UP with twice, blurred by 1 4 6 4 1 on both axes. Sums
// are of the type SUM. The input's border must reflect on the way down, and replicate on the way up.

#define TAPS (UP ? 3 : 5)

// Lane i of tap j is at the input's pixel (UP ? i / 2 : 2 * i) + j - TAPS / 2.
INLINE void SELF(read)(ENV, At at, int line, V(SUM) taps[CHANNELS][TAPS]) {
#if STEP_OF_ONE
  const int x = UP ? at.x / 2 : 2 * at.x;
#if UP
  V(T) span[2][CHANNELS];
  EACH(v, LANES < 4 ? 2 : 1) IN(fetch)(env, at, x - 1 + v * LANES, line, false, span[v]);
#define PLACE(i) (0x##i / 2 + j)
#elif GPU
  V(T) span[4][CHANNELS];  // aligned, if the input is
  EACH(v, 4) IN(fetch)(env, at, x + (v - 1) * LANES, line, false, span[v]);
#define PLACE(i) (LANES + 2 * 0x##i + j - 2)
#else
  V(T) span[6][CHANNELS];  // in pairs, whose even and odd lanes are taps
#define START(v) (x + v / 2 * 2 - 2 + v % 2 * LANES)
  if (IN(holds)(env, START(0), START(5))) {
    EACH(v, 6) at.cached = v > 0, IN(run)(env, at, START(v), line, span[v]);
  } else {
    V(T) edge[6][CHANNELS];
    LOOP(v, 6) IN(fetch)(env, at, START(v), line, false, edge[v]);
    EACH(v, 6) EACH(k, CHANNELS) span[v][k] = edge[v][k];
  }
#if BITS(T) == 8
  // A CPU's compiler would move bytes one at a time.
  EACH(k, CHANNELS) EACH(j, 5) {
    const union { V(T) halves[2]; V(SUM) pairs; } both = {{span[j & 6][k], span[j | 1][k]}};
    taps[k][j] = both.pairs << (SUM)(j % 2 ? 0 : 8) >> (SUM)8;
  }
  return;
#endif
#define PLACE(i) (j / 2 * 2 * LANES + 2 * 0x##i + j % 2)
#endif
#define ELEMENT(i) ((const T *)&span[PLACE(i) / LANES][k])[PLACE(i) % LANES]
  EACH(k, CHANNELS) EACH(j, TAPS) taps[k][j] = TO(SUM, BY_LANE(T, ELEMENT));
#else
  const V(int) position = (int)at.x + IOTA, pixel = position / (int)STEP;
  at.y = line;
  REPEAT(j, TAPS) {
    const V(int) x = (UP ? pixel / 2 : 2 * pixel) + j - TAPS / 2;
    V(T) lanes[CHANNELS];
    IN(gather)(env, at, IN(columns)(env, x, position - pixel * (int)STEP), 0, lanes);
    EACH(k, CHANNELS) taps[k][j] = TO(SUM, lanes[k]);
  }
#endif
}

#define BELL(a, b, c, d, e) ((a) + (e) + (SUM)4 * ((b) + (d)) + (SUM)6 * (c))

INLINE V(T) SELF(result)(V(SUM) sum, int bits) {
#if IS_FLOAT(SUM)
  return sum * (1.0f / (1 << bits));
#else
  return TO(T, (sum + (SUM)(1 << bits - 1)) >> (SUM)bits);
#endif
}

// Three rows of the input, each already blurred along its length.
typedef struct {
  V(SUM) rows[3][CHANNELS];
} SELF(State);

#if UP

// Zeros lie between the pixels, so an output meets every other weight. Before the first pixel, the
// image is reflected; after the last, the zero there is.
#define SPREAD_OUT(odd, a, b, c) ((odd) ? (SUM)4 * ((b) + (c)) : (a) + (SUM)6 * (b) + (c))

INLINE void SELF(blur)(ENV, At at, int y, V(SUM) out[CHANNELS]) {
  V(SUM) taps[CHANNELS][3];
  SELF(read)(env, at, IN(line)(env, max(y, -y)), taps);
  const V(int) pixel = ((int)at.x + IOTA) / (int)STEP;
  const V(SIGNED(SUM)) odd = TO(SIGNED(SUM), STEP_OF_ONE ? IOTA % 2 != 0 : pixel % 2 != 0);
  EACH(k, CHANNELS) {
    if (at.x < STEP) taps[k][0] = TO(SIGNED(SUM), pixel == 0) ? taps[k][2] : taps[k][0];
    out[k] = SPREAD_OUT(odd, taps[k][0], taps[k][1], taps[k][2]);
  }
}

INLINE void SELF(slide)(ENV, At at, int y, SELF(State) *state) {
  EACH(j, 2) EACH(k, CHANNELS) state->rows[j][k] = state->rows[j + 1][k];
  SELF(blur)(env, at, y, state->rows[2]);
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  EACH(j, 3) EACH(k, CHANNELS) state->rows[j][k] = 0;
  REPEAT(j, 3) if (j < 2 || at.y % 2) SELF(slide)(env, at, at.y / 2 - 1 + j, state);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(T) out[CHANNELS]) {
  if (at.y % 2 == 0) SELF(slide)(env, at, at.y / 2 + 1, state);
#define ROW_AT(j) state->rows[j][k]
  EACH(k, CHANNELS) out[k] = SELF(result)(SPREAD_OUT(at.y % 2, ROW_AT(0), ROW_AT(1), ROW_AT(2)), 6);
}

#else

INLINE void SELF(blur)(ENV, At at, int y, V(SUM) out[CHANNELS]) {
  V(SUM) t[CHANNELS][5];
  SELF(read)(env, at, IN(line)(env, y), t);
  EACH(k, CHANNELS) out[k] = BELL(t[k][0], t[k][1], t[k][2], t[k][3], t[k][4]);
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  REPEAT(j, 3) SELF(blur)(env, at, 2 * at.y - 2 + j, state->rows[j]);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(T) out[CHANNELS]) {
  V(SUM) below[2][CHANNELS];
  EACH(j, 2) SELF(blur)(env, at, 2 * at.y + 1 + j, below[j]);
#define ROW_AT(j) state->rows[j][k]
  EACH(k, CHANNELS) {
    out[k] = SELF(result)(BELL(ROW_AT(0), ROW_AT(1), ROW_AT(2), below[0][k], below[1][k]), 8);
    ROW_AT(0) = ROW_AT(2), ROW_AT(1) = below[0][k], ROW_AT(2) = below[1][k];
  }
}

#endif
#ifdef __cplusplus
)CL"
#endif
