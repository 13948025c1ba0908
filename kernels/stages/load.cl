#ifdef __cplusplus
R"CL(
#endif
// Reads a tensor of T. The host says how it lies along the run: BROADCAST, or in cells of SPREAD
// elements whose first channel is LEAD in, or neither; and how to read a span of cells: ALIGNED
// words at a time, as the SKEWED words around it, or as it is.

// Channel k of what lies `further` elements on from (at.x + dx, at.y + dy).
INLINE V(T) SELF(elements)(ENV, At at, V(int) dx, V(int) dy, V(Index) further, int k) {
  global const T *row = ROW(at);
  const V(Index) offset = OFFSETS(at, dx, dy) + further;
#define ELEMENT(i) (row + offset.s##i)[CHANNEL(k)]
  return BY_LANE(T, ELEMENT);
}

// The elements at (at.x + dx, at.y + dy), all of which exist.
INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, V(T) out[CHANNELS]) {
  global const T *row = ROW(at);
  const V(Index) offset = OFFSETS(at, dx, dy);
  if (at.ahead) foresee(row + offset.s0 + at.ahead * STRIDE_Y);
#if PIXEL_WORDS
  // A pixel comes in words. One of three bytes comes with the byte before, if there is one.
  const V(int) early = CHANNELS == 3 ? (int)at.x + dx > 0 : 0;
  const V(Index) start = offset + TO(Index, early);
#if PIXEL_PAIRS
  DECLARE_UNALIGNED(Word, uint);
#elif CHANNELS * BITS(T) == 16
  typedef struct { ushort value; } Word;
#else
  typedef struct { uint value; } Word;
#endif
#define PIXEL(i) ((global const Word *)(row + start.s##i))[BITS(T) * k / 32].value
  EACH(k, CHANNELS) {
    out[k] = TO(T, BY_LANE(uint, PIXEL) >> AS(uint, early & 8) >> BITS(T) * k % 32);
  }
#else
  EACH(k, CHANNELS) out[k] = SELF(elements)(env, at, dx, dy, 0, k);
#endif
}

#if PIXEL_PAIRS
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

#if SPREAD

// Vector v of the span that starts at `from`.
INLINE Bundle(T) SELF(vector)(global const T *from, int v) {
#if ALIGNED > WORDS(T) && WORDS(T)
  const int each = ALIGNED / WORDS(T);
  const JOIN(uint, ALIGNED) several = ((global const JOIN(uint, ALIGNED) *)from)[v / each];
#define PART(i) ((const uint *)&several)[v % each * WORDS(T) + 0x##i]
  return VECTOR(uint, WORDS(T), PART);
#elif ALIGNED && defined(SEALS_LOADS)
  const Bundle(T) bundle = ((global const Bundle(T) *)from)[v];
  return SEALED_BUNDLE;
#elif ALIGNED
  return ((global const Bundle(T) *)from)[v];
#elif SKEWED
  const uint past = (uint)(size_t)from & 3, skew = past * 8;
  global const uint *words = (global const uint *)((global const uchar *)from - past);
  words += v * WORDS(T);
  return VECTOR(uint, WORDS(T), SKEWED_WORD);
#else
  DECLARE_UNALIGNED(Unaligned, V(T));
  return BUNDLE(T, ((global const Unaligned *)(from + v * LANES))->value);
#endif
}

// Channel k of the lanes from `from` on. The compiler merges the loads of channels in one span.
INLINE Bundle(T) SELF(channel)(ENV, global const T *from, int k) {
  const bool backwards = !SPLIT && STRIDE_X < 0;
  from += CHANNEL(k) - NEAR(k) - LEAD - (backwards ? (LANES - 1) * SPREAD : 0);
  if (SPREAD == 1 && !backwards) return SELF(vector)(from, 0);
  V(T) span[SPREAD], lanes;
  EACH(v, SPREAD) span[v] = AS(T, SELF(vector)(from, v));
#define PLACE(i) (int)((backwards ? LANES - 1 - 0x##i : 0x##i) * SPREAD + LEAD + NEAR(k))
  REARRANGE(lanes, span, SPREAD, PLACE)
  return BUNDLE(T, lanes);
}

#endif

// The lanes from `at` on. Those that do not exist repeat the last that does.
INLINE void SELF(run)(ENV, At at, V(T) out[CHANNELS]) {
  global const T *from = ROW(at) + ALONG(at.x);
  if (BROADCAST) {
    EACH(k, CHANNELS) out[k] = (V(T))(from[CHANNEL(k)]);
    return;
  }
  if (!at.cached) foresee(from + (at.ahead ? at.ahead * STRIDE_Y : 512 / sizeof(T)));
  Bundle(T) bundles[CHANNELS];
#if SPREAD
  if (at.whole) {
    EACH(k, CHANNELS) bundles[k] = SELF(channel)(env, from, k);
  } else
#endif
  {
    SELF(gather)(env, at, LESSER(IOTA, SPLAT(int, at.count - 1)), 0, out);
    EACH(k, CHANNELS) bundles[k] = BUNDLE(T, out[k]);
  }
  EACH(k, CHANNELS) out[k] = AS(T, bundles[k]);
}
#ifdef __cplusplus
)CL"
#endif
