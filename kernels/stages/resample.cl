#ifdef __cplusplus
R"CL(
#endif
// Resizes T into OUT, by NEAREST or BILINEAR sampling. Output pixel i lies at START + i * PITCH on
// each input axis, in fixed point. A column's taps are found once, and an input row that is already
// resized serves all the output rows that need it.

#if BILINEAR
#define TAPS 2
#define Line V(float)
#else
#define TAPS 1
#define Line V(T)
#endif

// Up to this many vectors, shuffling a CPU's bytes out of them beats loading the bytes one by one.
#define SHUFFLES (!GPU && BITS(T) == 8 && LANES == 16)
#define MOST_VECTORS 10

// The top 24 bits of a position's fraction, so that a whole position gives exactly 0.
#define FRACTION(position) ((float)((uint)(position) >> 8) * 0x1p-24f)

typedef struct {
  V(int) columns[TAPS];
  V(float) fraction;
  Line lines[TAPS][CHANNELS];  // input rows y and y + 1, resized
#if SHUFFLES
  uchar16 picks[TAPS];  // columns - first
#endif
  int first, vectors;  // the vectors that hold all the taps; none if they must be gathered
  int y;
} SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  const V(int) position = (int)at.x + LESSER(IOTA, SPLAT(int, at.count - 1));
  const V(int) pixel = position / (int)STEP;
#define SOURCE(i) (START_X + FIXED_TIMES(pixel.s##i, PITCH_X, REST_X))
#define SOURCE_PIXEL(i) (int)(SOURCE(i) >> 32)
#define SOURCE_FRACTION(i) FRACTION(SOURCE(i))
  const V(int) x = BY_LANE(int, SOURCE_PIXEL);
  EACH(i, TAPS) state->columns[i] = IN(columns)(env, x + i, position - pixel * (int)STEP);
  state->fraction = BY_LANE(float, SOURCE_FRACTION);
  state->y = INT_MIN;

#if SHUFFLES
  const V(int) low = LESSER(state->columns[0], state->columns[TAPS - 1]);
  const V(int) high = GREATER(state->columns[0], state->columns[TAPS - 1]);
  int first = INT_MAX, last = 0;
  EACH(i, LANES) first = min(first, ((int *)&low)[i]), last = max(last, ((int *)&high)[i]);
  const int vectors = (last - first) / LANES + 1;
  // At the end of a row, the vectors end with the last tap instead.
  if (!IN(holds)(env, first, first + (vectors - 1) * LANES, 0)) {
    first = min(first, last + 1 - vectors * LANES);
  }
  EACH(i, TAPS) state->picks[i] = TO(uchar, state->columns[i] - first);
#else
  const int first = 2 * at.x, vectors = HALVES ? 2 : INT_MAX;
#endif
  state->first = first;
  state->vectors =
      vectors <= MOST_VECTORS && IN(holds)(env, first, first + (vectors - 1) * LANES, 0) ? vectors : 0;
}

// Input row y, resized.
INLINE void SELF(resize)(ENV, At at, int y, const SELF(State) *state, Line out[CHANNELS]) {
  V(T) taps[TAPS][CHANNELS];
  at.y = IN(line)(env, y);
  if (state->vectors && at.y >= 0) {
#if SHUFFLES
    EACH(i, TAPS) EACH(k, CHANNELS) taps[i][k] = 0;
    LOOP(v, state->vectors) {
      V(T) lanes[CHANNELS];
      IN(run)(env, at, state->first + v * LANES, at.y, lanes);
      EACH(i, TAPS) EACH(k, CHANNELS) {
        taps[i][k] |= AS(T, pick_bytes(AS(uchar, lanes[k]), state->picks[i] - (uchar)(v * LANES)));
      }
    }
#else
    // The width HALVES, so the taps are the even and the odd elements of two vectors.
    V(T) a[CHANNELS], b[CHANNELS];
    IN(run)(env, at, state->first, at.y, a);
    IN(run)(env, at, state->first + LANES, at.y, b);
    EACH(i, TAPS) EACH(k, CHANNELS) {
      const bool odd = BILINEAR ? i : START_X >> 32;
      taps[i][k] = odd ? (V(T))(a[k].odd, b[k].odd) : (V(T))(a[k].even, b[k].even);
    }
#endif
  } else {
    EACH(i, TAPS) IN(gather)(env, at, state->columns[i], 0, taps[i]);
  }
#if BILINEAR
  EACH(k, CHANNELS) out[k] = LERP(TO(float, taps[0][k]), TO(float, taps[1][k]), state->fraction);
#else
  EACH(k, CHANNELS) out[k] = taps[0][k];
#endif
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  const long position = START_Y + FIXED_TIMES(at.y, PITCH_Y, REST_Y);
  const int y = position >> 32;
  if (PITCH_Y >> 32 >= TAPS) {
    // No two output rows share an input row.
    EACH(j, TAPS) SELF(resize)(env, at, y + j, state, state->lines[j]);
  } else if (y != state->y) {
#if BILINEAR
    if (y == state->y + 1) EACH(k, CHANNELS) state->lines[0][k] = state->lines[1][k];
    else SELF(resize)(env, at, y, state, state->lines[0]);
#endif
    SELF(resize)(env, at, y + TAPS - 1, state, state->lines[TAPS - 1]);
    state->y = y;
  }
  EACH(k, CHANNELS) {
#if BILINEAR
    out[k] = ROUND_TO(OUT, LERP(state->lines[0][k], state->lines[1][k], FRACTION(position)));
#else
    out[k] = state->lines[0][k];
#endif
  }
}
#ifdef __cplusplus
)CL"
#endif
