#ifdef __cplusplus
R"CL(
#endif
// Folds the taps of a window into OUT: their LEAST, their GREATEST, or else their weighted sum in
// the type SUM, over DIVISOR. The weights are the option WEIGHTS, or a TABLE, or else all 1. They
// are listed row by row or, if SEPARABLE, as one row and then one column.
//
// A small window SLIDES: each input row is read once, and folded into all the output rows that it
// is part of. A large one is read afresh for each BATCH of output rows.

#define Sum TAPS(Lanes)

#if LEAST
#define FOLD TAPS(lesser)
#define NOTHING TAPS(splat)(IS_FLOAT(T) ? (T)INFINITY : (T)HIGHEST(T))
#elif GREATEST
#define FOLD TAPS(greater)
#define NOTHING TAPS(splat)(IS_FLOAT(T) ? (T)-INFINITY : (T)LOWEST(T))
#else
#define FOLD(a, b) ((a) + (b))
#define NOTHING TAPS(splat)(0)
#endif

#if defined(WEIGHTS)
constant SUM SELF(weights)[] = {WEIGHTS};
#define WEIGHT(i) SELF(weights)[i]
#elif defined(TABLE)
#define WEIGHT(i) ((global const SUM *)TABLE)[i]
#else
#define WEIGHT(i) 1
#endif

#if PAIRS
#define SCALED(weight, sum) ((uint)(weight) * (sum))
#else
#define SCALED(weight, sum) ((SUM)(weight) * (sum))
#endif

// As one expression, floats are multiplied and added in one instruction.
#define FOLD_IN(sum, weight, term) FOLD(sum, SCALED(weight, term))

#if LEAST || GREATEST

INLINE V(OUT) SELF(result)(ENV, Sum sum) { return TAPS(vector)(sum); }

#elif IS_FLOAT(SUM)

INLINE V(OUT) SELF(result)(ENV, Sum sum) { return sum * (1.0f / DIVISOR); }

#else

INLINE V(OUT) SELF(result)(ENV, Sum folded) {
#if PAIRS && LOWEST(SUM) == 0 && BITS(OUT) == 8 && !SATURATE
  if (DIVISOR <= 256) {
    // Scaling to 256ths leaves each quotient in a byte of its own. A 24-bit reciprocal is exact.
    const uint inverse = ((1 << 24) + DIVISOR - 1) / DIVISOR;
    Sum sum = folded + (TRUNCATE ? 0 : DIVISOR / 2) * 0x10001u;
#define QUOTIENTS(i) high_halves((sum.s##i & 0xffff) * inverse, (sum.s##i >> 16) * inverse)
    sum = 256 % DIVISOR == 0 ? sum * (256 / DIVISOR) : VECTOR(uint, PAIRS, QUOTIENTS);
    return AS(OUT, (sum.even >> 8 & 0x00ff00ff) | (sum.odd & 0xff00ff00));
  }
#endif
  V(SUM) sum = TAPS(vector)(folded);
  const SUM divisor = DIVISOR;
  const V(SUM) zero = 0;
  if (!TRUNCATE) sum += (SUM)(divisor / 2);
#if KNOWN_DIVISOR || BITS(SUM) == 64
  // Half up is the floor of the biased sum.
  V(SUM) q = !TRUNCATE && popcount(divisor) == 1
      ? sum >> (SUM)popcount(divisor - 1)
      : (sum < zero ? sum - (SUM)(TRUNCATE ? 0 : divisor - 1) : sum) / divisor;
#else
  // No device divides by a variable quickly. The estimate is at most 1 off while it fits in OUT.
  const V(SUM) negative = TRUNCATE ? sum < zero : zero, size = negative ? -sum : sum;
  const V(float) estimate = TO(float, size) * (1.0f / divisor);
  V(SUM) q = FLOOR_INT(estimate);
  const V(SUM) rest = size - q * divisor;
  q += (rest >> 31) - (divisor - 1 - rest >> 31);
  q = negative ? -q : q;
#endif
#if SATURATE && LOWEST(OUT) > LOWEST(SUM)
  q = GREATER(q, SPLAT(SUM, LOWEST(OUT)));
#endif
#if SATURATE && HIGHEST(OUT) < HIGHEST(SUM)
  q = LESSER(q, SPLAT(SUM, HIGHEST(OUT)));
#endif
  return TO(OUT, q);
}

#endif

#if SLIDES

typedef struct {
  Sum pending[TAPS_Y][CHANNELS];  // pending[j] is complete after j + 1 more rows
} SELF(State);

// Takes in input row y, and gives the sums that it completes.
INLINE void SELF(slide)(ENV, At at, int y, SELF(State) *state, Sum sums[CHANNELS]) {
  Sum taps[CHANNELS][TAPS_X];
  TAPS(read)(env, at, 0, y, taps);
  EACH(k, CHANNELS) EACH(j, TAPS_Y) {
    const int row = TAPS_Y - 1 - j, first = SEPARABLE ? 0 : row * TAPS_X;
    Sum sum = NOTHING;
    bool begun = false;
    EACH(n, TAPS_X) {
      // From the middle outward, so that the rows of a round mask share their work.
      const int i = TAPS_X / 2 + (n % 2 ? -(n + 1) : n) / 2;
      if (!TAPS(has)(env, i, row)) continue;
      sum = begun ? FOLD_IN(sum, WEIGHT(first + i), taps[k][i])
                  : SCALED(WEIGHT(first + i), taps[k][i]);
      begun = true;
    }
    const SUM weight = SEPARABLE ? WEIGHT(TAPS_X + row) : 1;
    if (row == 0) sum = SCALED(weight, sum);
    else sum = begun ? FOLD_IN(state->pending[j][k], weight, sum) : state->pending[j][k];
    if (j == 0) sums[k] = sum;
    else state->pending[j - 1][k] = sum;
  }
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  Sum partial[CHANNELS];
  EACH(j, TAPS_Y - 1) EACH(k, CHANNELS) state->pending[j][k] = NOTHING;
#if GPU && TAPS_Y <= 5
  EACH(j, TAPS_Y - 1)
#else
  LOOP(j, TAPS_Y - 1)
#endif
    SELF(slide)(env, at, at.y - TAPS_Y / 2 + j, state, partial);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  Sum sums[CHANNELS];
  SELF(slide)(env, at, at.y + (TAPS_Y - 1) / 2, state, sums);
  EACH(k, CHANNELS) out[k] = SELF(result)(env, sums[k]);
}

#else

typedef struct {
  Sum sums[BATCH][CHANNELS];
  int done;  // how many of them were given out
} SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) { state->done = BATCH; }

// Folds in the block that begins at tap `first` of the window's row j. It has a sum of its own, so
// that it need not wait for the block before.
INLINE void SELF(take)(ENV, Sum taps[CHANNELS][BLOCK], int first, int j, Sum sums[CHANNELS]) {
  EACH(k, CHANNELS) {
    Sum sum = BLOCKED ? NOTHING : sums[k];
#define WEIGHT_AT(i) (SEPARABLE ? WEIGHT(i) * WEIGHT(TAPS_X + j) : WEIGHT(j * TAPS_X + (i)))
#define TAKE(n) sum = FOLD_IN(sum, WEIGHT_AT(first + n), taps[k][n])
    if (TAPS(has_block)(env, first)) EACH(n, BLOCK) TAKE(n);
    else EACH(n, BLOCK) if (TAPS(has)(env, first + n, j)) TAKE(n);
    sums[k] = BLOCKED ? FOLD(sums[k], sum) : sum;
  }
}

// Runs a statement for each block of row j of the first window, with its `taps` and `first` tap.
#define EACH_BLOCK(j, statement) BLOCKS_FROM(TAPS(first)(env), j, statement)
#define BLOCKS_FROM(start, j, statement)                                  \
  for (int first = start; first < TAPS_X; first += BLOCK) {               \
    Sum taps[CHANNELS][BLOCK];                                            \
    TAPS(read)(env, at, first, at.y - TAPS_Y / 2 + (j), taps);            \
    statement;                                                            \
  }

#if COMBS

// One long row of equal taps. A comb folds every LANES-th tap, and a pixel's taps are the combs of
// LANES neighbours, and a few more. So neighbours share their combs.
INLINE void SELF(batch)(ENV, At at, Sum sums[1][CHANNELS]) {
  const int combed = TAPS_X & -LANES;
  Sum combs[CHANNELS][STEP + 1], tap[CHANNELS];
  at.cached = true;
  EACH(v, STEP + 1) EACH(k, CHANNELS) combs[k][v] = NOTHING;
  for (int i = 0; i < combed; i += LANES) EACH(v, STEP + 1) {
    TAPS(read_one)(env, at, i * STEP + v * LANES, at.y, tap);
    EACH(k, CHANNELS) combs[k][v] = FOLD(combs[k][v], tap[k]);
  }
  EACH(k, CHANNELS) {
    sums[0][k] = combs[k][0];
#define COMB(i) JOIN(vload, LANES)(0, (const SUM *)combs[k] + (i) * STEP)
    EACH(i, LANES - 1) sums[0][k] = FOLD(sums[0][k], COMB(i + 1));
  }
  BLOCKS_FROM(combed, TAPS_Y / 2, SELF(take)(env, taps, first, 0, sums[0]));
}

#elif ALIKE

// The rows are ALIKE, and no fewer than a batch. Each output has those that all have, some that run
// up from there, and some that run down.
INLINE void SELF(batch)(ENV, At at, Sum sums[BATCH][CHANNELS]) {
  Sum sum[CHANNELS];
#define TAKE_ROW(j) EACH_BLOCK(j, SELF(take)(env, taps, first, 0, sum))
  EACH(k, CHANNELS) sum[k] = NOTHING;
  _Pragma("unroll 4") for (int j = BATCH; j < TAPS_Y; ++j) TAKE_ROW(j)
  REPEAT(r, BATCH) {
    TAKE_ROW(BATCH - 1 - r)
    EACH(k, CHANNELS) sums[BATCH - 1 - r][k] = sum[k];
  }
  EACH(k, CHANNELS) sum[k] = NOTHING;
  REPEAT(r, BATCH - 1) {
    TAKE_ROW(TAPS_Y + r)
    EACH(k, CHANNELS) sums[r + 1][k] = FOLD(sums[r + 1][k], sum[k]);
  }
}

#else

INLINE void SELF(batch)(ENV, At at, Sum sums[BATCH][CHANNELS]) {
  EACH(r, BATCH) EACH(k, CHANNELS) sums[r][k] = NOTHING;
  LOOP(j, TAPS_Y + BATCH - 1) EACH_BLOCK(j, {
    EACH(r, BATCH) if (j >= r && j - r < TAPS_Y) SELF(take)(env, taps, first, j - r, sums[r]);
  })
}

#endif

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  if (BATCH == 1 || state->done == BATCH) {
    Sum sums[BATCH][CHANNELS];
    SELF(batch)(env, at, sums);
    EACH(r, BATCH) EACH(k, CHANNELS) state->sums[r][k] = sums[r][k];
    state->done = 0;
  }
  // A GPU's registers have no index, so there the sums move up.
  EACH(k, CHANNELS) out[k] = SELF(result)(env, state->sums[GPU ? 0 : state->done][k]);
  if (GPU) EACH(r, BATCH - 1) EACH(k, CHANNELS) state->sums[r][k] = state->sums[r + 1][k];
  ++state->done;
}

#endif
#ifdef __cplusplus
)CL"
#endif
