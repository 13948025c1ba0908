#ifdef __cplusplus
R"CL(
#endif
// A value of T and its index as one number, which is greatest for the winner of a search: for the
// greatest or the LEAST value, or NaN, and among equals for the first or the LAST.

INLINE V(long) SELF(apply)(ENV, V(T) value, V(int) index) {
#if IS_FLOAT(T)
  const V(int) size = AS(int, value) & INT_MAX, is_poor = LEAST ? value > 0.0f : value < 0.0f;
  const V(int) rank = value != value ? INT_MAX : is_poor ? -size : size;
#else
  const V(int) rank = TO(int, value) ^ (HIGHEST(T) > INT_MAX ? INT_MIN : 0) ^ -LEAST;
#endif
  return TO(long, rank) << 32 | TO(long, AS(uint, LAST ? index : INT_MAX - index));
}
#ifdef __cplusplus
)CL"
#endif
