#ifdef __cplusplus
R"CL(
#endif
// The elementwise steps before and after a histogram.

#if BIN

// Which of BINS equal parts of the `range` from `low` on has v; or -1.
INLINE V(int) SELF(apply)(ENV, V(float) v, V(float) low, V(float) high) {
  const V(float) bins = BINS, range = high - low, along = v >= low && v < high ? v - low : 0.0f;
  // The estimate may be 1 off at an edge. What it leaves over is exact for whole numbers.
  const V(int) bin = TO(int, along * (bins / range));
  const V(float) start = TO(float, bin) * range;
  const V(float) rest = fma(along, bins, -start) - fma(TO(float, bin), range, -start);
  const V(int) right = bin + (rest < 0.0f) - (rest >= range);
  return v >= low && v < high ? LESSER(right, SPLAT(int, BINS - 1)) : -1;
}

#elif EQUALISE

// What a level becomes, from how many of the AREA pixels are at or below it, and at the lowest.
INLINE V(uchar) SELF(apply)(ENV, V(int) below, V(int) lowest, V(int) level) {
  const V(float) others = TO(float, GREATER(AREA - lowest, SPLAT(int, 1)));
  // One correction makes the quotient the nearest float, on any device.
  V(float) scale = 255.0f / others;
  scale += fma(-scale, others, 255.0f) / others;
  const V(float) spread = TO(float, GREATER(below - lowest, SPLAT(int, 0))) * scale;
  return TO(uchar, lowest == AREA ? level : NEAREST_INT(spread));
}

#else

// The keys of positive floats fall as they rise. Any other has none.
#define KEY(score) (INT_MAX - (AS(int, score) & INT_MAX))
#define HAS_KEY(score) (AS(int, score) > 0 && AS(int, score) <= 0x7f800000)

#if DIGIT

// How far a key, less its low SHIFT bits, is above the `base`: 0 if it is below.
INLINE V(int) SELF(apply)(ENV, V(float) score, V(int) base) {
  return HAS_KEY(score) ? GREATER((KEY(score) >> SHIFT) - base, SPLAT(int, 0)) : -1;
}

#else

// 3, 2 or 1 for a key below, at or above the `cutoff`.
INLINE V(uchar) SELF(apply)(ENV, V(float) score, V(int) cutoff) {
  return TO(uchar, HAS_KEY(score) ? 1 - (KEY(score) <= cutoff) - (KEY(score) < cutoff) : 0);
}

#endif
#endif
#ifdef __cplusplus
)CL"
#endif
