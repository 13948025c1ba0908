#ifdef __cplusplus
R"CL(
#endif
// Functions of floats.

// PoCL 3.1 gets the sine and cosine of small lanes wrong if another lane reaches 2^23, so the two
// kinds go through separate calls.
#define PERIODIC(f)                                     \
  UNARY(f) {                                            \
    const V(int) large = !(fabs(a) < 0x1p23f);          \
    const V(T) usual = f(large ? 0.0f : a);             \
    return any(large) ? (large ? f(a) : usual) : usual; \
  }

UNARY(sqrt) { return sqrt(a); }
UNARY(rsqrt) { return rsqrt(a); }
UNARY(exp) { return exp(a); }
UNARY(log) { return log(a); }
PERIODIC(sin)
PERIODIC(cos)
UNARY(erf) { return erf(a); }
UNARY(floor) { return floor(a); }
UNARY(ceil) { return ceil(a); }
UNARY(nearest) { return rint(a); }
BINARY(magnitude) { return hypot(a, b); }

BINARY(phase) {
  // Zeros count as positive, so that their signs do not turn the angle.
  const V(T) angle = fabs(atan2(b, a == 0.0f ? 0.0f : a));
  return b < 0.0f ? 2.0f * M_PI_F - angle : angle;
}

APPLY(T)
#ifdef __cplusplus
)CL"
#endif
