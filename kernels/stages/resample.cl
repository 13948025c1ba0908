#ifdef __cplusplus
R"CL(
#endif
// Resizes T into OUT, by NEAREST or BILINEAR sampling at the points of the stage GRID; where that
// has none, it gives VALUE. A column's taps are found once, and an input row that is already
// resized serves all the output rows that need it.

// Up to this many vectors, shuffling a CPU's bytes out of them beats gathering them.
#define SHUFFLES (!GPU && BITS(T) == 8 && LANES == 16)
#define MOST_VECTORS (CHANNELS > 2 ? 2 : 10)

// An element of a resized row is a Line, and one between two of them is BLEND(a, b, weight).
#if NEAREST
#define TAPS 1
#define Line T
#elif SHUFFLES && !IS_FLOAT(OUT)
// In 128ths, which is close enough for bytes, a CPU does twice as many at once.
#define TAPS 2
#define Line short
#define WEIGHT(fraction) TO(short, (fraction) * 32768.0f)
#define TO_LINE(v) (TO(short, v) << (short)7)
#define BLEND(a, b, weight) ((a) + times_q15((b) - (a), weight))
#define FROM_LINE(v) TO(OUT, TRUNCATE ? (v) / (short)128 : (v) + (short)64 >> (short)7)
#else
#define TAPS 2
#define Line float
#define WEIGHT(fraction) (fraction)
#define TO_LINE(v) TO(float, v)
#define BLEND LERP
#define FROM_LINE(v) ROUND_TO(OUT, v)
#endif

// The top 24 bits of a position's fraction, so that a whole position gives exactly 0.
#define FRACTION(position) ((float)((uint)(position) >> 8) * 0x1p-24f)

typedef struct {
  GRID(Grid) grid;
  V(int) columns[TAPS];
  V(Line) weight;
  V(Line) lines[TAPS][CHANNELS];  // input rows y and y + 1, resized
#if SHUFFLES
  uchar16 picks[TAPS];  // each tap, counted from `first`
#endif
  int first, vectors;  // the vectors that hold all the taps; none if they must be gathered
  int y;
  bool paired;  // each pixel's taps can be gathered together
} SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  state->grid = GRID(open)(env, at);
  const V(uint) position = AS(uint, (int)at.x + LESSER(IOTA, SPLAT(int, at.count - 1)));
  const V(uint) pixel = position / (uint)STEP;
#define SOURCE(i) GRID(x)(env, &state->grid, pixel.s##i)
#define SOURCE_PIXEL(i) (int)(SOURCE(i) >> 32)
#define SOURCE_FRACTION(i) FRACTION(SOURCE(i))
  const V(int) x = BY_LANE(int, SOURCE_PIXEL);
  const V(int) channel = AS(int, position - pixel * (uint)STEP);
  EACH(i, TAPS) state->columns[i] = IN(columns)(env, x + i, channel);
#if BILINEAR
  state->weight = WEIGHT(BY_LANE(float, SOURCE_FRACTION));
#endif
  state->y = INT_MIN;
  state->paired = IN(has_pairs)(env, x.s0, ((const int *)&x)[LANES - 1]);

  int first = 2 * at.x, vectors = HALVES ? 2 : MOST_VECTORS + 1;
#if SHUFFLES
  if (!HALVES) {
    const V(int) *taps = state->columns;
    const V(int) low = LESSER(taps[0], taps[TAPS - 1]), high = GREATER(taps[0], taps[TAPS - 1]);
    int last = 0;
    first = INT_MAX;
    EACH(i, LANES) first = min(first, ((int *)&low)[i]), last = max(last, ((int *)&high)[i]);
    vectors = min((last - first) / LANES + 1, vectors);
    // At the end of a row, the vectors end with the last tap instead.
    if (!IN(holds)(env, first, first + (vectors - 1) * LANES)) {
      first = min(first, last + 1 - vectors * LANES);
    }
    EACH(i, TAPS) state->picks[i] = TO(uchar, taps[i] - first);
  }
#endif
  const bool held = IN(holds)(env, first, first + (vectors - 1) * LANES);
  state->first = first, state->vectors = held && vectors <= MOST_VECTORS ? vectors : 0;
}

INLINE void SELF(blend)(V(T) taps[TAPS][CHANNELS], const SELF(State) *state,
                        V(Line) out[CHANNELS]) {
#if BILINEAR
  EACH(k, CHANNELS) out[k] = BLEND(TO_LINE(taps[0][k]), TO_LINE(taps[1][k]), state->weight);
#else
  EACH(k, CHANNELS) out[k] = taps[0][k];
#endif
}

// The taps on a line, out of the vectors that hold them.
INLINE void SELF(pick)(ENV, At at, int line, const SELF(State) *state, V(T) taps[TAPS][CHANNELS]) {
  V(T) a[CHANNELS], b[CHANNELS];
#if SHUFFLES
  if (!HALVES) {
    uchar16 picks[TAPS];
    EACH(i, TAPS) picks[i] = state->picks[i];
    EACH(i, TAPS) EACH(k, CHANNELS) taps[i][k] = 0;
    LOOP(v, state->vectors) {
      IN(run)(env, at, state->first + v * LANES, line, a);
      EACH(i, TAPS) {
        EACH(k, CHANNELS) taps[i][k] |= AS(T, pick_bytes(AS(uchar, a[k]), picks[i]));
        picks[i] -= (uchar)LANES;
      }
    }
    return;
  }
#endif
  // The width HALVES, so the taps are the even and the odd elements of two vectors.
  IN(run)(env, at, state->first, line, a);
  IN(run)(env, at, state->first + LANES, line, b);
  EACH(i, TAPS) EACH(k, CHANNELS) {
    const bool odd = BILINEAR ? i : GRID(x)(env, &state->grid, 0) >> 32;
    taps[i][k] = odd ? (V(T))(a[k].odd, b[k].odd) : (V(T))(a[k].even, b[k].even);
  }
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
  } else if (BILINEAR && IN(has_pairs)(env, 0, 0) && state->paired && exist) {
    EACH_LINE(j) {
      at.y = lines[j];
      IN(pairs)(env, at, state->columns[0], taps);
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

INLINE void SELF(sample)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  const long position = GRID(y)(env, &state->grid, at.y), pitch = GRID(pitch_y)(env, &state->grid);
  const int y = position >> 32;
  at.ahead = (int)(position + pitch >> 32) - y;
  const bool shares = pitch >> 32 < TAPS;  // whether two output rows can need one input row
  if (BILINEAR && (shares ? y == state->y + 1 : ON_ROWS)) {
    // One row is enough: the other is done already or, ON_ROWS, has no weight.
    EACH(k, CHANNELS) state->lines[0][k] = state->lines[TAPS - 1][k];
    SELF(resize)(env, at, shares ? y : y - 1, TAPS - 1, state);
    if (!shares) EACH(k, CHANNELS) state->lines[0][k] = state->lines[TAPS - 1][k];
  } else if (!shares || y != state->y) {
    SELF(resize)(env, at, y, 0, state);
  }
  state->y = y;
  EACH(k, CHANNELS) {
#if BILINEAR
    const V(Line) weight = WEIGHT((V(float))(FRACTION(position)));
    out[k] = FROM_LINE(BLEND(state->lines[0][k], state->lines[1][k], weight));
#else
    out[k] = state->lines[0][k];
#endif
  }
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
#ifdef VALUE
  const V(OUT) blank = SPLAT(OUT, VALUE);
  EACH(k, CHANNELS) out[k] = blank;
  if (!GRID(shows)(env, &state->grid, at)) return;
  SELF(sample)(env, GRID(source)(at, &state->grid), state, out);
  EACH(k, CHANNELS) out[k] = TO(SIGNED(OUT), GRID(shown)(env, at)) ? out[k] : blank;
#else
  SELF(sample)(env, at, state, out);
#endif
}
#ifdef __cplusplus
)CL"
#endif
