#ifdef __cplusplus
R"CL(
#endif
// Resizes T into floats by tables of taps: ACROSS each input row, and then DOWN the results. Either
// may be left out. A table has a line of first taps, and then a line of weights for each tap.
//
// If the taps are few, a column HOLDS its weights, and SLIDES: an input row is resized once for all
// the output rows that need it.

#define FIRST_X(x) (*(global const V(int) *)((global const int *)TABLE_X + (x)))
#define WEIGHT_X(x, i) \
  (*(global const V(float) *)((global const float *)TABLE_X + (x) + (Index)((i) + 1) * LINE_X))
#define FIRST_Y(y) ((global const int *)TABLE_Y)[y]
#define WEIGHT_Y(y, j) ((global const float *)TABLE_Y)[(y) + (Index)((j) + 1) * LINE_Y]

// Floats from a vector that was loaded whole, and from one that was gathered.
#if WORDS(T) && HIGHEST(T) == 255
#define LOADED_BYTE(i) byte_value(((const uint *)&bundle)[0x##i / 4], 0x##i % 4)
#define GATHERED_BYTE(i) byte_value(v.s##i, 0)
INLINE V(float) SELF(loaded)(V(T) v) {
  const Bundle(T) bundle = BUNDLE(T, v);
  return BY_LANE(float, LOADED_BYTE);
}
INLINE V(float) SELF(gathered)(V(T) v) { return BY_LANE(float, GATHERED_BYTE); }
#else
INLINE V(float) SELF(loaded)(V(T) v) { return TO(float, v); }
INLINE V(float) SELF(gathered)(V(T) v) { return TO(float, v); }
#endif

// A sum of very many terms is COMPENSATED, so that its error does not grow with their number.
typedef struct {
  V(float) total, excess;
} SELF(Sum);

INLINE void SELF(add)(SELF(Sum) *sum, V(float) weight, V(float) value) {
#if COMPENSATED
  const V(float) term = weight * value - sum->excess, total = sum->total + term;
  sum->excess = isfinite(total) ? total - sum->total - term : 0.0f;
  sum->total = total;
#else
  sum->total += weight * value;
#endif
}

// If it ROUNDS, each pass ends as if it were stored in T, with ties going up.
INLINE V(float) SELF(settled)(V(float) v) {
#if ROUNDS
  v = FLOAT_BETWEEN(v, SPLAT(float, LOWEST(T)), SPLAT(float, HIGHEST(T))) + 0.5f;
  return GPU ? floor(v) : TO(float, FLOOR_INT(v));
#else
  return v;
#endif
}

// A CPU shuffles its bytes out of one vector, if that has the first taps of all the lanes.
#define SHUFFLES (HOLDS && !GPU && BITS(T) == 8 && LANES == 16)

typedef struct {
#if HOLDS
  V(int) columns[TAPS_X];
  V(float) weights[TAPS_X];
#endif
#if SHUFFLES
  uchar16 picks;  // the first taps, counted from `low`
  int low;        // negative if the taps must be gathered
#endif
#if SLIDES
  V(float) rows[TAPS_Y][CHANNELS];  // the input rows from y on, resized
#endif
  int y;
} SELF(State);

// Where in the run the taps are that lie i pixels past `first`.
INLINE V(int) SELF(columns)(ENV, V(int) first, int i) {
  const V(int) pixel = (first - (first >> 31 & (int)STEP - 1)) / (int)STEP;
  return IN(columns)(env, pixel + i, first - pixel * (int)STEP);
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  state->y = INT_MIN / 2;
#if HOLDS
  const V(int) first = FIRST_X(at.x);
  EACH(i, TAPS_X) state->columns[i] = SELF(columns)(env, first, i);
  EACH(i, TAPS_X) state->weights[i] = WEIGHT_X(at.x, i);
#endif
#if SHUFFLES
  const int low = first.s0 - (int)at.x % STEP;
  const bool near = !any(first - low >= LANES) && IN(holds)(env, low, low + (TAPS_X - 1) * STEP);
  state->picks = TO(uchar, first - low), state->low = near ? low : -1;
#endif
}

#if ACROSS

// Adds up the taps on line at.y.
INLINE void SELF(across)(ENV, At at, const SELF(State) *state, SELF(Sum) sums[CHANNELS]) {
  V(T) tap[CHANNELS];
#if SHUFFLES
  if (state->low >= 0 && IN(exists)(at.y)) {
    EACH(i, TAPS_X) {
      IN(run)(env, at, state->low + i * STEP, at.y, tap);
      EACH(k, CHANNELS) {
        const V(T) picked = AS(T, pick_bytes(AS(uchar, tap[k]), state->picks));
        SELF(add)(&sums[k], state->weights[i], TO(float, picked));
      }
    }
    return;
  }
#endif
#if HOLDS
  EACH(i, TAPS_X) {
    IN(gather)(env, at, state->columns[i], 0, tap);
    EACH(k, CHANNELS) SELF(add)(&sums[k], state->weights[i], SELF(gathered)(tap[k]));
  }
#else
  LOOP(i, TAPS_X) {
    IN(gather)(env, at, SELF(columns)(env, FIRST_X(at.x), i), 0, tap);
    EACH(k, CHANNELS) SELF(add)(&sums[k], WEIGHT_X(at.x, i), SELF(gathered)(tap[k]));
  }
#endif
}

// Input row y, at the output's width.
INLINE void SELF(row)(ENV, At at, int y, bool whole, const SELF(State) *state,
                      V(float) out[CHANNELS]) {
  SELF(Sum) sums[CHANNELS] = {0};
  at.y = IN(line)(env, y);
  SELF(across)(env, at, state, sums);
  EACH(k, CHANNELS) out[k] = SELF(settled)(sums[k].total);
}

#else

// Input row y as it is. `whole` promises that the vector needs no border.
INLINE void SELF(row)(ENV, At at, int y, bool whole, const SELF(State) *state,
                      V(float) out[CHANNELS]) {
  V(T) lanes[CHANNELS];
  if (whole) IN(run)(env, at, at.x, y, lanes);
  else IN(fetch)(env, at, at.x, IN(line)(env, y), false, lanes);
  EACH(k, CHANNELS) out[k] = SELF(loaded)(lanes[k]);
}

#endif

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(float) out[CHANNELS]) {
#if DOWN
  SELF(Sum) sums[CHANNELS] = {0};
  const int first = FIRST_Y(at.y);
#if SLIDES
  at.ahead = 2;
  _Pragma("unroll 1") for (int y = max(first, state->y + TAPS_Y); y < first + TAPS_Y; ++y) {
    EACH(j, TAPS_Y - 1) EACH(k, CHANNELS) state->rows[j][k] = state->rows[j + 1][k];
    SELF(row)(env, at, y, false, state, state->rows[TAPS_Y - 1]);
  }
  state->y = first;
  EACH(j, TAPS_Y) EACH(k, CHANNELS) SELF(add)(&sums[k], WEIGHT_Y(at.y, j), state->rows[j][k]);
#else
#define ADD_ROW(j, whole)                           \
  SELF(row)(env, at, first + j, whole, state, out); \
  EACH(k, CHANNELS) SELF(add)(&sums[k], WEIGHT_Y(at.y, j), out[k])
  if (!ACROSS && IN(holds)(env, at.x, at.x) && IN(has_lines)(env, first, first + TAPS_Y - 1)) {
    _Pragma("unroll 4") for (int j = 0; j < TAPS_Y; ++j) { ADD_ROW(j, true); }
  } else {
    LOOP(j, TAPS_Y) { ADD_ROW(j, false); }
  }
#endif
  EACH(k, CHANNELS) out[k] = SELF(settled)(sums[k].total);
#else
  SELF(row)(env, at, at.y, false, state, out);
#endif
}
#ifdef __cplusplus
)CL"
#endif
