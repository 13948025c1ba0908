#ifdef __cplusplus
R"CL(
#endif
// Reads a tensor of T. The host says how it lies along the run: BROADCAST, DENSE, INTERLEAVED (its
// CHANNELS alternate) or none of them; and how to read a vector: ALIGNED, as the SKEWED words
// around it, or as it is.

// The elements at (at.x + dx, at.y + dy), all of which exist.
INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, V(T) out[CHANNELS]) {
  global const T *row = ROW(at);
  const V(Index) offset = ALONG(at.x + TO(Index, dx)) + TO(Index, dy) * STRIDE_Y;
#define ELEMENT(i) (row + offset.s##i)[k * STRIDE_C]
  EACH(k, CHANNELS) out[k] = BY_LANE(T, ELEMENT);
}

INLINE Bundle(T) SELF(vector)(global const T *from) {
#if ALIGNED
  return *(global const Bundle(T) *)from;
#elif SKEWED
  const uint past = (uint)(size_t)from & 3, skew = past * 8;
  global const uint *words = (global const uint *)((global const uchar *)from - past);
  return VECTOR(uint, WORDS(T), SKEWED_WORD);
#else
  DECLARE_UNALIGNED(Unaligned, V(T));
  return BUNDLE(T, ((global const Unaligned *)from)->value);
#endif
}

// The lanes from `at` on. Those that do not exist repeat the last that does.
INLINE void SELF(run)(ENV, At at, V(T) out[CHANNELS]) {
  global const T *from = ROW(at) + ALONG(at.x);
  if (BROADCAST) {
    EACH(k, CHANNELS) out[k] = (V(T))(from[k * STRIDE_C]);
    return;
  }
  Bundle(T) bundles[CHANNELS];
  if (DENSE && at.whole) {
    EACH(k, CHANNELS) bundles[k] = SELF(vector)(from + k * STRIDE_C);
  } else if (INTERLEAVED && at.whole) {
    V(T) pixels[CHANNELS];
    EACH(k, CHANNELS) pixels[k] = AS(T, SELF(vector)(from + k * LANES));
#define CHANNEL(i) ((T *)pixels)[0x##i * CHANNELS + k]
    EACH(k, CHANNELS) bundles[k] = BUNDLE(T, BY_LANE(T, CHANNEL));
  } else {
    SELF(gather)(env, at, LESSER(IOTA, SPLAT(int, at.count - 1)), 0, out);
    EACH(k, CHANNELS) bundles[k] = BUNDLE(T, out[k]);
  }
  EACH(k, CHANNELS) out[k] = AS(T, bundles[k]);
}
#ifdef __cplusplus
)CL"
#endif
