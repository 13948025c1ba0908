#ifdef __cplusplus
R"CL(
#endif
// Converts T to OUT. Floats round to nearest, ties to even, or TRUNCATE; NaN becomes 0. Integers
// saturate or WRAP. Halves travel as their bits, and convert to and from float alone.

INLINE V(OUT) SELF(apply)(ENV, V(T) x) {
#if FROM_HALF
  return JOIN(vload_half, LANES)(0, (const half *)&x);
#elif TO_HALF
  V(ushort) bits;
  JOIN(JOIN(vstore_half, LANES), _rte)(x, 0, (half *)&bits);
  return bits;
#elif TO_BOOL
  return TO(uchar, -(x != SPLAT(T, 0)));
#elif IS_FLOAT(OUT)
  return TO(float, x);
#elif IS_FLOAT(T) && BITS(OUT) <= 16
  if (LOWEST(OUT) < 0) x = x == x ? x : 0.0f;
  if (!GPU && !TRUNCATE) {
    // The bits of a larger sum are larger too, and a CPU saturates integers as it narrows them.
    const V(int) whole = NEAREST_INT(GREATER(x, SPLAT(float, LOWEST(OUT))));
    return TO(OUT, BETWEEN(whole, SPLAT(int, LOWEST(OUT)), SPLAT(int, HIGHEST(OUT))));
  }
  x = FLOAT_BETWEEN(x, SPLAT(float, LOWEST(OUT)), SPLAT(float, HIGHEST(OUT)));
  return ROUND_TO(OUT, x);
#elif IS_FLOAT(T)
  // The highest OUT is not a float, so compare with the power of two above it.
  const V(float) limit = SPLAT(float, HIGHEST(OUT));
  x = x == x ? GREATER(TRUNCATE ? x : rint(x), SPLAT(float, LOWEST(OUT))) : 0.0f;
  return TO(SIGNED(OUT), x < limit) ? TO(OUT, x < limit ? x : 0.0f) : SPLAT(OUT, HIGHEST(OUT));
#else
#if !WRAP && LOWEST(OUT) > LOWEST(T)
  x = GREATER(x, SPLAT(T, LOWEST(OUT)));
#endif
#if !WRAP && HIGHEST(OUT) < HIGHEST(T)
  x = LESSER(x, SPLAT(T, HIGHEST(OUT)));
#endif
  return TO(OUT, x);
#endif
}
#ifdef __cplusplus
)CL"
#endif
