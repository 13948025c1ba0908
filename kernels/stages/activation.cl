#ifdef __cplusplus
R"CL(
#endif
// Activations of a that are pieces of lines or parabolas, with the parameters b and c. NaN
// propagates, and an infinity gives the limit.

UNARY(relu) { return AT_LEAST(a, 0); }
TERNARY(clip) {
  a = MAXIMUM(T), b = c;
  return MINIMUM(T);
}
BINARY(bounded_relu) { return SELF(clip)(a, SPLAT(T, 0), b); }

#if IS_FLOAT(T)

// What to multiply by `slope`, so that a slope of 0 flattens an infinity too.
#define SLOPED(v, slope) ((slope) == 0.0f && fabs(v) == INFINITY ? 0.0f : (v))

TERNARY(linear) { return fma(SLOPED(a, b), b, c); }
BINARY(leaky_relu) { return a < 0.0f ? SLOPED(a, b) * b : a; }
UNARY(hard_sigmoid) { return (SELF(clip)(a, SPLAT(T, -3), SPLAT(T, 3)) + 3.0f) * (1.0f / 6.0f); }
UNARY(hard_swish) { return AT_LEAST(a, -3) * SELF(hard_sigmoid)(a); }

#endif

APPLY(T)
#ifdef __cplusplus
)CL"
#endif
