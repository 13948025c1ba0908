#ifdef __cplusplus
R"CL(
#endif
// Extends the input, IN_WIDTH by IN_HEIGHT pixels of T, over the whole plane: with a CONSTANT
// VALUE, or as its REFLECT image about the outer pixels, or else with copies of those pixels.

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
  x = FOLD(V(int), x, IN_WIDTH);
  return (CONSTANT ? GREATER(x, SPLAT(int, -1)) : x) * (int)STEP + channel;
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

// Whether `pairs` may read the pixels from `first` to `last`, each with the next. It needs an input
// that is just a load of PIXELS.
#ifdef PIXELS
INLINE bool SELF(has_pairs)(ENV, int first, int last) { return first >= 0 && last + 2 < IN_WIDTH; }
INLINE void SELF(pairs)(ENV, At at, V(int) x, V(T) out[][CHANNELS]) {
  PIXELS(pairs)(env, at, x, out);
}
#else
INLINE bool SELF(has_pairs)(ENV, int first, int last) { return false; }
INLINE void SELF(pairs)(ENV, At at, V(int) x, V(T) out[][CHANNELS]) {}
#endif

INLINE bool SELF(exists)(int line) { return !CONSTANT || line >= 0; }

// Whether `run` may read every vector from position `first` to position `last`.
INLINE bool SELF(holds)(ENV, int first, int last) {
  return first >= MARGIN && WHOLE(last, IN_WIDTH * STEP);
}

INLINE bool SELF(has_lines)(ENV, int first, int last) { return first >= 0 && last < IN_HEIGHT; }

INLINE void SELF(run)(ENV, At at, int x, int line, V(T) out[CHANNELS]) {
  at.x = x, at.y = line, at.count = LANES, at.whole = true;
  IN(run)(env, at, out);
}

// The lanes from any position x of a line. `inside` promises that they all lie in the run.
INLINE void SELF(fetch)(ENV, At at, int x, int line, bool inside, V(T) out[CHANNELS]) {
  Bundle(T) bundles[CHANNELS];
  if ((inside && !MARGIN) || SELF(holds)(env, x, x)) {
    SELF(run)(env, at, x, CONSTANT ? max(line, 0) : line, out);
    EACH(k, CHANNELS) bundles[k] = BUNDLE(T, out[k]);
#if CONSTANT
    EACH(k, CHANNELS) bundles[k] = line < 0 ? BUNDLE(T, SPLAT(T, VALUE)) : bundles[k];
  } else if (x <= -LANES || x >= IN_WIDTH * STEP) {
    EACH(k, CHANNELS) bundles[k] = BUNDLE(T, SPLAT(T, VALUE));
#endif
  } else {
    const V(int) position = x + IOTA;
    const V(int) pixel = (position - (position >> 31 & (int)STEP - 1)) / (int)STEP;
    const V(int) columns = SELF(columns)(env, pixel, position - pixel * (int)STEP);
    at.y = line;
    SELF(gather)(env, at, inside ? position : columns, 0, out);
    EACH(k, CHANNELS) bundles[k] = BUNDLE(T, out[k]);
  }
  EACH(k, CHANNELS) out[k] = AS(T, bundles[k]);
}

// Whether the border, out to `reach` elements, is a shuffle of the vector at the edge. Every row
// must be a whole number of vectors, each of which `run` may read.
INLINE bool SELF(shuffles)(ENV, int reach) { return !RAGGED && !MARGIN && reach + STEP <= LANES; }

// The vector on one `side`, -1 or 1, of `centre`, which is at x. It needs no branch, but only the
// lanes within a reach that `shuffles` are right.
INLINE void SELF(beside)(ENV, At at, int x, int line, int side, const V(T) centre[CHANNELS],
                         V(T) out[CHANNELS]) {
  const bool outside = x == (side < 0 ? 0 : IN_WIDTH * STEP - LANES);
  SELF(fetch)(env, at, outside ? x : x + side * LANES, line, true, out);
#if CONSTANT
#define BEYOND(i) (T)VALUE
#else
// The element that stands for the one at a distance d past the edge, both counted from the edge.
#define WITHIN(d) min((REFLECT ? (d) / STEP + 2 : 1) * STEP - 1 - (d) % STEP, LANES - 1)
#define BEYOND(i) \
  ((const T *)&centre[k])[side < 0 ? WITHIN(LANES - 1 - 0x##i) : LANES - 1 - WITHIN(0x##i)]
#endif
  EACH(k, CHANNELS) out[k] = AS(T, outside ? BUNDLE(T, BY_LANE(T, BEYOND)) : BUNDLE(T, out[k]));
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
