#ifdef __cplusplus
R"CL(
#endif
// Repeats each pixel of T to twice the width and, if TALL, twice the height. It keeps no state, so
// it is read like a tensor. HALF reads the input as IN does, but with half as many lanes.

INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, V(T) out[CHANNELS]) {
  dx = dx + (int)(at.x & 1) >> 1, dy = dy + (int)(at.y & TALL) >> TALL;
  at.x >>= 1, at.y >>= TALL, at.ahead >>= TALL;
  IN(gather)(env, at, dx, dy, out);
}

INLINE void SELF(run)(ENV, At at, V(T) out[CHANNELS]) {
#if LANES > 2
  // The even lanes are one run of the input and the odd lanes another: the same, if x is even.
  JOIN(T, HALF_LANES) lanes[2][CHANNELS];
  const Index x = at.x;
  at.x >>= 1, at.y >>= TALL, at.ahead >>= TALL, at.count = at.count + 1 >> 1;
  HALF(run)(env, at, lanes[0]);
  EACH(k, CHANNELS) lanes[1][k] = lanes[0][k];
  at.x += 1;
  if (x & 1) HALF(run)(env, at, lanes[1]);
#define REPEATED(i) ((const T *)&lanes[0x##i % 2][k])[0x##i / 2]
  EACH(k, CHANNELS) out[k] = BY_LANE(T, REPEATED);
#else
  SELF(gather)(env, at, LESSER(IOTA, SPLAT(int, at.count - 1)), 0, out);
#endif
}
#ifdef __cplusplus
)CL"
#endif
