#ifdef __cplusplus
R"CL(
#endif
// real = scale * (q - ZERO_POINT), in either direction, for q of type T.

#if DEQUANTIZE

INLINE V(float) SELF(apply)(ENV, V(T) q, V(float) scale) {
#if STEPS
  // The result is about to be rounded, so it need not be exact at the zero point.
  return fma(TO(float, q), scale, (float)-ZERO_POINT * scale);
#else
  return (TO(float, q) - (float)ZERO_POINT) * scale;
#endif
}

#elif RESCALED

// From a real that is never NaN, and whose ties were lost when it was rounded.
INLINE V(T) SELF(apply)(ENV, V(float) real, V(float) scale) {
  const V(float) low = LOWEST(T) - ZERO_POINT, high = HIGHEST(T) - ZERO_POINT;
  const V(float) steps = real * (1.0f / scale);
  return TO(T, NEAREST_BITS(FLOAT_BETWEEN(steps, low, high)) + ZERO_POINT);
}

#elif STEPS

// From a real that is already divided by the scale, and is under 2^22.
INLINE V(T) SELF(apply)(ENV, V(float) steps) {
  const V(int) q = NEAREST_INT(steps) + ZERO_POINT;
  return TO(T, BETWEEN(q, SPLAT(int, LOWEST(T)), SPLAT(int, HIGHEST(T))));
}

#else

INLINE V(T) SELF(apply)(ENV, V(float) real, V(float) scale) {
  const V(float) low = (float)(LOWEST(T) - ZERO_POINT) * scale;
  const V(float) high = (float)(HIGHEST(T) - ZERO_POINT) * scale;
  real = real == real ? real : 0.0f;
  real = FLOAT_BETWEEN(real, low, high);
  // The reciprocal is shared by all elements. One correction makes the product the true quotient,
  // so that ties stay ties.
  const V(float) inverse = 1.0f / scale, estimate = real * inverse;
  const V(float) steps = fma(fma(-estimate, scale, real), inverse, estimate);
  return TO(T, NEAREST_BITS(steps) + ZERO_POINT);
}

#endif
#ifdef __cplusplus
)CL"
#endif
