#ifdef __cplusplus
R"CL(
#endif
// Correlates T with TAPS_X by TAPS_Y weights in the type SUM, and divides by DIVISOR into OUT.
// The weights are the option WEIGHTS, or a TABLE. They are listed row by row or, if SEPARABLE, as
// one row and then one column.
//
// A small window SLIDES: each input row is read once, and added to the sums of all the output rows
// that it is part of. A large one reads each tap for each output.

#define RADIUS_X (TAPS_X / 2)
#define RADIUS_Y (TAPS_Y / 2)

#ifdef WEIGHTS
constant SUM SELF(weights)[] = {WEIGHTS};
#define WEIGHT(i) SELF(weights)[i]
#else
#define WEIGHT(i) ((global const SUM *)TABLE)[i]
#endif

#if PAIRS

// A GPU has no 16-bit lanes, so two share a word: the even bytes of an input word, then the odd.
// The host has checked that a sum stays under 2^16, so nothing carries from one to the other.
#define Sum JOIN(uint, PAIRS)
#define SCALED(weight, sum) ((uint)(weight) * (sum))

INLINE Sum SELF(widen)(const Bundle(T) span[], int first) {
  const uint *words = (const uint *)span;
#define BYTE(i) (first + 0x##i / 2 * 4 + 0x##i % 2)
#define HALVES(word, i) (BYTE(i) % 2 ? odd_bytes(words[word]) : words[word] & 0x00ff00ff)
#define PAIR(i) FUNNEL(HALVES(BYTE(i) / 4, i), HALVES((BYTE(i) + 2) / 4, i), BYTE(i) / 2 % 2 * 16)
  return VECTOR(uint, PAIRS, PAIR);
}

INLINE V(OUT) SELF(divide)(ENV, Sum sum) {
  // Scaling to 256ths leaves each quotient in a byte of its own.
  sum = (sum + (TRUNCATE ? 0 : DIVISOR / 2) * 0x10001u) * (256 / DIVISOR);
  return AS(OUT, (sum.even >> 8 & 0x00ff00ff) | (sum.odd & 0xff00ff00));
}

#else

#define Sum V(SUM)
#define SCALED(weight, sum) ((SUM)(weight) * (sum))

INLINE Sum SELF(widen)(const Bundle(T) span[], int first) {
#if WORDS(T) && HIGHEST(T) == 255 && IS_FLOAT(SUM)
#define ELEMENT(i) byte_value(((const uint *)span)[(first + 0x##i) / 4], (first + 0x##i) % 4)
#else
#define ELEMENT(i) (SUM)((const T *)span)[first + 0x##i]
#endif
  return BY_LANE(SUM, ELEMENT);
}

INLINE V(OUT) SELF(divide)(ENV, Sum sum) {
#if IS_FLOAT(SUM)
  return sum * (1.0f / DIVISOR);
#else
  const SUM divisor = DIVISOR;
  const Sum zero = 0;
  if (!TRUNCATE) sum += (SUM)(divisor / 2);
#if defined(WEIGHTS) || BITS(SUM) == 64
  // Half up is the floor of the biased sum.
  Sum q = !TRUNCATE && popcount(divisor) == 1
      ? sum >> (SUM)popcount(divisor - 1)
      : (sum < zero ? sum - (SUM)(TRUNCATE ? 0 : divisor - 1) : sum) / divisor;
#else
  // No device divides by a variable quickly. The estimate is at most 1 off while it fits in OUT.
  const Sum negative = TRUNCATE ? sum < zero : zero, size = negative ? -sum : sum;
  const V(float) estimate = TO(float, size) * (1.0f / divisor);
  Sum q = FLOOR_INT(estimate);
  const Sum rest = size - q * divisor;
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
#endif
}

#endif

#if SLIDES

typedef struct {
  Sum pending[TAPS_Y][CHANNELS];  // pending[j] is complete after j + 1 more rows
} SELF(State);

// The taps of input row y.
INLINE void SELF(read)(ENV, At at, int y, Sum taps[TAPS_X][CHANNELS]) {
  const int x = at.x, line = IN(line)(env, y);
  V(T) lanes[CHANNELS];
#if SPAN
  // Aligned vectors, SPAN in all, of which every tap is a constant shuffle.
  Bundle(T) span[CHANNELS][SPAN];
  const int reach = SPAN / 2 * LANES;
  if (!IN(tiles)() && IN(holds)(env, x - reach, x + reach) && IN(exists)(line)) {
    EACH(i, SPAN) {
      IN(run)(env, at, x - reach + i * LANES, line, lanes);
      EACH(k, CHANNELS) span[k][i] = BUNDLE(T, lanes[k]);
    }
  } else {
    V(T) centre[CHANNELS];
    IN(fetch)(env, at, x, line, !RAGGED, centre);
    EACH(i, SPAN) {
      const int side = i - SPAN / 2;
      if (side) IN(beside)(env, at, x, line, side, RADIUS_X * STEP, centre, lanes);
      EACH(k, CHANNELS) span[k][i] = side ? BUNDLE(T, lanes[k]) : BUNDLE(T, centre[k]);
    }
  }
  EACH(i, TAPS_X) EACH(k, CHANNELS) {
    taps[i][k] = SELF(widen)(span[k], reach + (i - RADIUS_X) * STEP);
  }
#else
  if (IN(holds)(env, x - RADIUS_X * STEP, x + RADIUS_X * STEP) && IN(exists)(line)) {
    EACH(i, TAPS_X) {
      IN(run)(env, at, x + (i - RADIUS_X) * STEP, line, lanes);
      EACH(k, CHANNELS) taps[i][k] = TO(SUM, lanes[k]);
    }
  } else {
    V(T) edge[TAPS_X][CHANNELS];
    REPEAT(i, TAPS_X) IN(fetch)(env, at, x + (i - RADIUS_X) * STEP, line, false, edge[i]);
    EACH(i, TAPS_X) EACH(k, CHANNELS) taps[i][k] = TO(SUM, edge[i][k]);
  }
#endif
}

// Takes in input row y, and gives the sums that it completes.
INLINE void SELF(slide)(ENV, At at, int y, SELF(State) *state, Sum sums[CHANNELS]) {
  Sum taps[TAPS_X][CHANNELS];
  SELF(read)(env, at, y, taps);
  EACH(k, CHANNELS) EACH(j, TAPS_Y) {
    const int row = TAPS_Y - 1 - j, first = SEPARABLE ? 0 : row * TAPS_X;
    Sum sum = SCALED(WEIGHT(first), taps[0][k]);
    EACH(i, TAPS_X - 1) sum += SCALED(WEIGHT(first + i + 1), taps[i + 1][k]);
    if (SEPARABLE) sum = SCALED(WEIGHT(TAPS_X + row), sum);
    if (row > 0) sum += state->pending[j][k];
    if (j == 0) sums[k] = sum;
    else state->pending[j - 1][k] = sum;
  }
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  Sum partial[CHANNELS];
  EACH(j, TAPS_Y - 1) EACH(k, CHANNELS) state->pending[j][k] = 0;
#if GPU && TAPS_Y <= 5
  EACH(j, TAPS_Y - 1)
#else
  LOOP(j, TAPS_Y - 1)
#endif
    SELF(slide)(env, at, at.y - RADIUS_Y + j, state, partial);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  Sum sums[CHANNELS];
  SELF(slide)(env, at, at.y + RADIUS_Y, state, sums);
  EACH(k, CHANNELS) out[k] = SELF(divide)(env, sums[k]);
}

#else

typedef char SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {}

// Adds up the window from position `first` of row `top`. If it is all `inside`, no tap branches.
INLINE void SELF(fold)(ENV, At at, int first, int top, bool inside, Sum sums[CHANNELS]) {
  for (int j = 0; j < TAPS_Y; ++j) {
    for (int i = 0; i < TAPS_X; ++i) {
      V(T) tap[CHANNELS];
      if (inside) IN(run)(env, at, first + i * STEP, top + j, tap);
      else IN(fetch)(env, at, first + i * STEP, IN(line)(env, top + j), false, tap);
      const SUM weight = SEPARABLE ? WEIGHT(i) * WEIGHT(TAPS_X + j) : WEIGHT(j * TAPS_X + i);
      EACH(k, CHANNELS) {
        const Bundle(T) bundle = BUNDLE(T, tap[k]);
        sums[k] += SCALED(weight, SELF(widen)(&bundle, 0));
      }
    }
  }
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  Sum sums[CHANNELS];
  EACH(k, CHANNELS) sums[k] = 0;
  const int first = at.x - RADIUS_X * STEP, top = at.y - RADIUS_Y;
  if (IN(holds)(env, first, at.x + RADIUS_X * STEP) && IN(has_lines)(env, top, at.y + RADIUS_Y)) {
    SELF(fold)(env, at, first, top, true, sums);
  } else {
    SELF(fold)(env, at, first, top, false, sums);
  }
  EACH(k, CHANNELS) out[k] = SELF(divide)(env, sums[k]);
}

#endif
#ifdef __cplusplus
)CL"
#endif
