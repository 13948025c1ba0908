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
  if (at.ahead) foresee(row + offset.s0 + at.ahead * STRIDE_Y);
#if PIXEL_WORDS
  // One load brings a whole pixel. Of three bytes, it brings the byte before too, if there is one.
  const V(int) early = CHANNELS == 3 ? (int)at.x + dx > 0 : 0;
  const V(Index) start = offset + TO(Index, early);
  DECLARE_UNALIGNED(Word, uint);
#define PIXEL(i) ((global const Word *)(row + start.s##i))->value
  const V(uint) pixels = BY_LANE(uint, PIXEL) >> AS(uint, early & 8);
  EACH(k, CHANNELS) out[k] = TO(T, pixels >> 8 * k);
#else
#define ELEMENT(i) (row + offset.s##i)[k * STRIDE_C]
  EACH(k, CHANNELS) out[k] = BY_LANE(T, ELEMENT);
#endif
}

#if PIXEL_WORDS
// The pixels at x and at x + 1 of row at.y, a load for both. The pixel at x + 2 must exist.
INLINE void SELF(pairs)(ENV, At at, V(int) x, V(T) out[2][CHANNELS]) {
  global const T *row = ROW(at);
  const V(uint) offset = AS(uint, x) * CHANNELS;
  EACH(i, LANES / 4) foresee(row + ((const uint *)&offset)[4 * i] + at.ahead * STRIDE_Y);
  DECLARE_UNALIGNED(Pair, uint2);
#define PAIR(i) ((global const Pair *)(row + offset.s##i))->value
  union { uint2 lanes[LANES]; V(uint) halves[2]; } pairs = {{JOIN(LIST_, LANES)(PAIR)}};
  const V(uint) words[2] = {(V(uint))(pairs.halves[0].even, pairs.halves[1].even),
                            (V(uint))(pairs.halves[0].odd, pairs.halves[1].odd)};
  EACH(n, 2 * CHANNELS) out[n / CHANNELS][n % CHANNELS] = TO(T, words[n / 4] >> n % 4 * 8);
}
#endif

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
  foresee(from + (at.ahead ? at.ahead * STRIDE_Y : 512 / sizeof(T)));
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
