#ifdef __cplusplus
R"CL(
#endif
// Extends the input, IN_WIDTH by IN_HEIGHT pixels of T, over the whole plane: with a CONSTANT VALUE,
// or as its REFLECT image about the outer pixels, or else with copies of those pixels.

// The index that stands for i on an axis of n. It is negative where the constant does.
#if CONSTANT
#define FOLD(type, i, n) ((i) < (n) ? (i) : (type)(-1))
#elif REFLECT
#define MIRRORED(i, n) (GREATER(i, -(i)) % max(2 * (n) - 2, 1))
#define FOLD(type, i, n) LESSER(MIRRORED(i, n), max(2 * (n) - 2, 1) - MIRRORED(i, n))
#else
#define FOLD(type, i, n) BETWEEN(i, (type)(0), (type)((n) - 1))
#endif

INLINE int SELF(line)(ENV, int y) {
  return REFLECT && (uint)y < (uint)IN_HEIGHT ? y : FOLD(int, y, IN_HEIGHT);
}

INLINE V(int) SELF(lines)(ENV, V(int) y) { return FOLD(V(int), y, IN_HEIGHT); }

// Where in the run a channel of pixel x is.
INLINE V(int) SELF(columns)(ENV, V(int) x, V(int) channel) {
  return GREATER(FOLD(V(int), x, IN_WIDTH), SPLAT(int, -1)) * (int)STEP + channel;
}

// The elements at `columns`, on `lines` below line at.y: all results of the functions above.
INLINE void SELF(gather)(ENV, At at, V(int) columns, V(int) lines, V(T) out[CHANNELS]) {
  at.x = 0;
#if CONSTANT
  const V(int) outside = (columns | lines | (int)at.y) < 0;
  at.y = GREATER(at.y, (Index)0);
  IN(gather)(env, at, outside ? 0 : columns, outside ? 0 : lines, out);
  EACH(k, CHANNELS) out[k] = TO(SIGNED(T), outside) ? SPLAT(T, VALUE) : out[k];
#else
  IN(gather)(env, at, columns, lines, out);
#endif
}

// Whether `run` may read every vector from position `first` to position `last` of a line.
INLINE bool SELF(holds)(ENV, int first, int last, int line) {
  return first >= MARGIN && WHOLE(last, IN_WIDTH * STEP) && (!CONSTANT || line >= 0);
}

INLINE void SELF(run)(ENV, At at, int x, int line, V(T) out[CHANNELS]) {
  at.x = x, at.y = line, at.count = LANES, at.whole = true;
  IN(run)(env, at, out);
}

// The lanes from position x of a line, lane by lane.
INLINE void SELF(edge)(ENV, At at, int x, int line, V(T) out[CHANNELS]) {
  const V(int) position = x + IOTA;
  const V(int) pixel = (position < 0 ? position - ((int)STEP - 1) : position) / (int)STEP;
  at.y = line;
  SELF(gather)(env, at, SELF(columns)(env, pixel, position - pixel * (int)STEP), 0, out);
}

// The lanes from position x of a line, by the quickest way that is safe.
INLINE void SELF(fetch)(ENV, At at, int x, int line, V(T) out[CHANNELS]) {
  if (SELF(holds)(env, x, x, line)) {
    SELF(run)(env, at, x, line, out);
#if CONSTANT
  } else if (line < 0 || x <= -LANES || x >= IN_WIDTH * STEP) {
    EACH(k, CHANNELS) out[k] = SPLAT(T, VALUE);
#endif
  } else {
    SELF(edge)(env, at, x, line, out);
  }
}

#if CONSTANT
// Whether the constant is all there is from pixel `low` to pixel `high`.
INLINE bool SELF(blank)(ENV, int2 low, int2 high) {
  return high.x < 0 || high.y < 0 || low.x >= IN_WIDTH || low.y >= IN_HEIGHT;
}
INLINE T SELF(value)(ENV) { return VALUE; }
#else
INLINE bool SELF(blank)(ENV, int2 low, int2 high) { return false; }
INLINE T SELF(value)(ENV) { return 0; }
#endif
#ifdef __cplusplus
)CL"
#endif
