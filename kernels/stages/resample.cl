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
  uchar16 picks[TAPS];  // each tap, counted from `first`
#endif
  int first, vectors;  // the vectors that hold all the taps; none if they must be gathered
  int y;
} SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  const V(uint) position = AS(uint, (int)at.x + LESSER(IOTA, SPLAT(int, at.count - 1)));
  const V(uint) pixel = position / (uint)STEP;
#define SOURCE(i) (START_X + FIXED_TIMES(pixel.s##i, PITCH_X, REST_X))
#define SOURCE_PIXEL(i) (int)(SOURCE(i) >> 32)
#define SOURCE_FRACTION(i) FRACTION(SOURCE(i))
  const V(int) x = BY_LANE(int, SOURCE_PIXEL);
  const V(int) channel = AS(int, position - pixel * (uint)STEP);
  EACH(i, TAPS) state->columns[i] = IN(columns)(env, x + i, channel);
  state->fraction = BY_LANE(float, SOURCE_FRACTION);
  state->y = INT_MIN;

#if SHUFFLES
  const V(int) *taps = state->columns;
  const V(int) low = LESSER(taps[0], taps[TAPS - 1]), high = GREATER(taps[0], taps[TAPS - 1]);
  int first = INT_MAX, last = 0;
  EACH(i, LANES) first = min(first, ((int *)&low)[i]), last = max(last, ((int *)&high)[i]);
  const int vectors = min((last - first) / LANES + 1, MOST_VECTORS + 1);
  // At the end of a row, the vectors end with the last tap instead.
  if (!IN(holds)(env, first, first + (vectors - 1) * LANES)) {
    first = min(first, last + 1 - vectors * LANES);
  }
  EACH(i, TAPS) state->picks[i] = TO(uchar, taps[i] - first);
  const bool usable = vectors <= MOST_VECTORS;
#else
  const int first = 2 * at.x, vectors = 2;
  const bool usable = HALVES;
#endif
  state->first = first;
  state->vectors = usable && IN(holds)(env, first, first + (vectors - 1) * LANES) ? vectors : 0;
}

INLINE void SELF(blend)(V(T) taps[TAPS][CHANNELS], const SELF(State) *state, Line out[CHANNELS]) {
#if BILINEAR
  EACH(k, CHANNELS) out[k] = LERP(TO(float, taps[0][k]), TO(float, taps[1][k]), state->fraction);
#else
  EACH(k, CHANNELS) out[k] = taps[0][k];
#endif
}

// The taps on a line, out of the vectors that hold them.
INLINE void SELF(pick)(ENV, At at, int line, const SELF(State) *state, V(T) taps[TAPS][CHANNELS]) {
  V(T) a[CHANNELS];
#if SHUFFLES
  EACH(i, TAPS) EACH(k, CHANNELS) taps[i][k] = 0;
  LOOP(v, state->vectors) {
    IN(run)(env, at, state->first + v * LANES, line, a);
    EACH(i, TAPS) EACH(k, CHANNELS) {
      taps[i][k] |= AS(T, pick_bytes(AS(uchar, a[k]), state->picks[i] - (uchar)(v * LANES)));
    }
  }
#else
  // The width HALVES, so the taps are the even and the odd elements of two vectors.
  V(T) b[CHANNELS];
  IN(run)(env, at, state->first, line, a);
  IN(run)(env, at, state->first + LANES, line, b);
  EACH(i, TAPS) EACH(k, CHANNELS) {
    const bool odd = BILINEAR ? i : START_X >> 32;
    taps[i][k] = odd ? (V(T))(a[k].odd, b[k].odd) : (V(T))(a[k].even, b[k].even);
  }
#endif
}

// Resizes input rows y + from, up to y + TAPS - 1, into the state's lines.
INLINE void SELF(resize)(ENV, At at, int y, int from, SELF(State) *state) {
  V(T) taps[TAPS][CHANNELS];
  int lines[TAPS];
  EACH(j, TAPS) lines[j] = IN(line)(env, y + j);
  const bool exist = IN(exists)(lines[from]) && IN(exists)(lines[TAPS - 1]);
#define EACH_LINE(j) EACH(j, TAPS) if (j >= from)
  if (state->vectors && exist) {
    EACH_LINE(j) {
      SELF(pick)(env, at, lines[j], state, taps);
      SELF(blend)(taps, state, state->lines[j]);
    }
  } else {
    EACH_LINE(j) {
      at.y = lines[j];
      EACH(i, TAPS) IN(gather)(env, at, state->columns[i], 0, taps[i]);
      SELF(blend)(taps, state, state->lines[j]);
    }
  }
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  const long position = START_Y + FIXED_TIMES(at.y, PITCH_Y, REST_Y);
  const int y = position >> 32;
  const bool shares = PITCH_Y >> 32 < TAPS;  // whether two output rows can need one input row
  if (BILINEAR && shares && y == state->y + 1) {
    EACH(k, CHANNELS) state->lines[0][k] = state->lines[TAPS - 1][k];
    SELF(resize)(env, at, y, TAPS - 1, state);
  } else if (!shares || y != state->y) {
    SELF(resize)(env, at, y, 0, state);
  }
  state->y = y;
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
