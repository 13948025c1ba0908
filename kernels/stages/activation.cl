#ifdef __cplusplus
R"CL(
#endif
// Activations of a, with the parameters b and c. NaN propagates, and an infinity gives the limit.

#define AT_LEAST(v, low) ((v) < SPLAT(T, low) ? SPLAT(T, low) : (v))
#define AT_MOST(v, high) ((v) > SPLAT(T, high) ? SPLAT(T, high) : (v))

UNARY(relu) { return AT_LEAST(a, 0); }
TERNARY(clip) { return MINIMUM(MAXIMUM(a, b), c); }
BINARY(bounded_relu) { return SELF(clip)(a, SPLAT(T, 0), b); }

#if IS_FLOAT(T)

// What to multiply by `slope`, so that a slope of 0 flattens an infinity too.
#define SLOPED(v, slope) ((slope) == 0.0f && fabs(v) == INFINITY ? 0.0f : (v))

TERNARY(linear) { return fma(SLOPED(a, b), b, c); }
BINARY(leaky_relu) { return a < 0.0f ? SLOPED(a, b) * b : a; }
BINARY(elu) { return a < 0.0f ? b * expm1(a) : a; }
UNARY(tanh) { return tanh(a); }
UNARY(softplus) { return SELF(relu)(a) + log1p(exp(-fabs(a))); }
UNARY(hard_sigmoid) { return (SELF(clip)(a, SPLAT(T, -3), SPLAT(T, 3)) + 3.0f) * (1.0f / 6.0f); }
UNARY(hard_swish) { return AT_LEAST(a, -3) * SELF(hard_sigmoid)(a); }

UNARY(logistic) {
  const V(T) small = exp(-fabs(a));
  return (a < 0.0f ? small : 1.0f) / (1.0f + small);
}

// exp(a) is subnormal before a exp(a) is, so it is applied in two halves.
UNARY(swish) {
  const V(T) root = exp(-0.5f * fabs(a));
  return (a < 0.0f ? AT_LEAST(a, -200) * root * root : a) / (1.0f + root * root);
}

// a erfc(t) / 2, where t is -a / sqrt(2). In the tail, erfc magnifies the rounding of t by 2 t^2,
// so what was `lost` is put back to first order.
UNARY(gelu) {
  const float high = -0x1.6a09e6p-1f, low = -0x1.9fcef4p-27f;
  a = AT_LEAST(a, -20);
  const V(T) x = AT_MOST(a, 20), t = x * high;
  const V(T) lost = fma(x, SPLAT(T, high), -t) + x * low;
  return a * (0.5f - AT_LEAST(t, 0) * lost) * erfc(t);
}

#endif

APPLY(T)
#ifdef __cplusplus
)CL"
#endif
