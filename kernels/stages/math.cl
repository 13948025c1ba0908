#ifdef __cplusplus
R"CL(
#endif
// Functions of floats, and the activations that are made of them. NaN propagates, and an infinity
// gives the limit.

// The terms of each polynomial are a minimax fit of the relative error, highest power first.
#define TERMS(name) constant float SELF(name)[]
#define POLYNOMIAL(name, x) SELF(horner)(SELF(name), sizeof SELF(name) / sizeof(float), x)

INLINE V(T) SELF(horner)(constant float *terms, int count, V(T) x) {
  V(T) sum = terms[0];
  EACH(i, 7) if (i + 1 < count) sum = fma(sum, x, SPLAT(T, terms[i + 1]));
  return sum;
}

UNARY(sqrt) { return sqrt(a); }
UNARY(rsqrt) { return rsqrt(a); }
UNARY(tanh) { return tanh(a); }
UNARY(floor) { return floor(a); }
UNARY(ceil) { return ceil(a); }
UNARY(nearest) { return rint(a); }

// PoCL 3.1 gets the sine and cosine of small lanes wrong if another lane reaches 2^23, so the two
// kinds go through separate calls.
#define PERIODIC(f)                                     \
  UNARY(f) {                                            \
    const V(int) large = !(fabs(a) < 0x1p23f);          \
    const V(T) usual = f(large ? 0.0f : a);             \
    return any(large) ? (large ? f(a) : usual) : usual; \
  }
PERIODIC(sin)
PERIODIC(cos)

#if GPU

UNARY(exp) { return exp(a); }
UNARY(decay) { return exp2(a * M_LOG2E_F); }
UNARY(expm1) { return expm1(a); }
UNARY(log) { return log(a); }
UNARY(log1p) { return log1p(a); }

#else

// A CPU's built-in functions are calls that are several times slower than these.

#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define TWO_TO(n) AS(T, (n) + 127 << 23)

// (exp(r) - 1 - r) / r^2, within ln 2 / 2 of 0.
TERMS(exp_rest) = {1.3882521e-3f, 8.366519e-3f, 4.16672e-2f, 1.6666543e-1f, 4.9999997e-1f};

// The e and n for which exp(a) is (1 + e) 2^n.
INLINE V(T) SELF(reduced)(V(T) a, V(int) *n) {
  *n = NEAREST_INT(a * M_LOG2E_F);
  const V(T) r = fma(TO(T, *n), SPLAT(T, -LN2_LOW), fma(TO(T, *n), SPLAT(T, -LN2_HIGH), a));
  return fma(r * r, POLYNOMIAL(exp_rest, r), r);
}

UNARY(exp) {
  V(int) n;
  const V(T) e = SELF(reduced)(AT_MOST(AT_LEAST(a, -110), 89), &n);
  return (1.0f + e) * TWO_TO(n >> 1) * TWO_TO(n - (n >> 1));
}

// exp(a) for a up to 0, where a result under FLT_MIN may be 0.
UNARY(decay) {
  V(int) n;
  const V(T) e = SELF(reduced)(AT_LEAST(a, -88), &n);
  return fma(e, TWO_TO(n), TWO_TO(n));
}

// For a up to 0.
UNARY(expm1) {
  V(int) n;
  const V(T) e = SELF(reduced)(AT_LEAST(a, -30), &n);
  return fma(e, TWO_TO(n), TWO_TO(n) - 1.0f);
}

// (log(1 + f) - f) / f^2, for 1 + f from sqrt(1/2) to sqrt(2).
TERMS(log_rest) = {8.734811e-2f,  -1.4307506e-1f, 1.4917979e-1f, -1.6570511e-1f,
                   1.9962072e-1f, -2.5001755e-1f, 3.333395e-1f,  -4.999999e-1f};

UNARY(log) {
  const V(int) tiny = a < FLT_MIN, bits = AS(int, tiny ? a * 0x1p24f : a) & INT_MAX;
  const V(int) n = bits - as_int(M_SQRT1_2_F) >> 23;
  const V(T) f = AS(T, bits - (n << 23)) - 1.0f, twos = TO(T, n - (tiny & 24));
  const V(T) rest = fma(f * f, POLYNOMIAL(log_rest, f), twos * LN2_LOW) + f;
  const V(T) special = a == 0.0f ? -INFINITY : a < 0.0f ? NAN : a;
  return a > 0.0f && a < INFINITY ? fma(twos, SPLAT(T, LN2_HIGH), rest) : special;
}

// For a from 0 to 1. What the sum loses is put back to first order.
UNARY(log1p) {
  const V(T) sum = 1.0f + a;
  return SELF(log)(sum) + (a - (sum - 1.0f)) / sum;
}

#endif

// P(X > x) exp(x^2 / 2) / s for a standard normal X, where s is 1 / (1 + 5 x / 16), up to x = 13.5.
TERMS(tail_rest) = {3.5181466e-2f,  -1.3516414e-1f, 1.3920406e-1f,  -3.4061912e-3f,
                    1.04778625e-1f, 1.0987211e-1f,  1.24869496e-1f, 1.2466468e-1f};

// b P(X > a), for a from 0 to 15. exp magnifies the rounding of a^2, so what was `lost` is put back.
BINARY(tail) {
  const V(T) s = 1.0f / fma(a, SPLAT(T, 0.3125f), SPLAT(T, 1)), half_a = -0.5f * a;
  const V(T) power = half_a * a, lost = fma(half_a, a, -power);
  const V(T) rest = b * s * POLYNOMIAL(tail_rest, s);
  return fma(rest, lost, rest) * SELF(exp)(power);
}

UNARY(gelu) {
  const V(T) x = AT_MOST(fabs(a), 15), below = SELF(tail)(x, x);
  return AT_LEAST(a, 0) - below;
}

// erf(a) / a, as a function of a^2 up to 1.
TERMS(erf_rest) = {-5.6310487e-4f, 4.91747e-3f,    -2.6711252e-2f,
                   1.1280178e-1f,  -3.7612325e-1f, 1.1283791f};

UNARY(erf) {
  if (GPU) return erf(a);
  const V(T) far = 1.0f - SELF(tail)(AT_MOST(fabs(a), 5) * M_SQRT2_F, 2.0f);
  return fabs(a) < 1.0f ? a * POLYNOMIAL(erf_rest, a * a) : a < 0.0f ? -far : far;
}

BINARY(elu) { return a < 0.0f ? b * SELF(expm1)(a) : a; }
UNARY(softplus) { return AT_LEAST(a, 0) + SELF(log1p)(SELF(exp)(-fabs(a))); }

UNARY(logistic) {
  const V(T) small = SELF(exp)(-fabs(a));
  return (a < 0.0f ? small : 1.0f) / (1.0f + small);
}

// exp(a) is subnormal before a exp(a) is, so it is applied in two halves.
UNARY(swish) {
  const V(T) root = SELF(exp)(-0.5f * fabs(a));
  return (a < 0.0f ? AT_LEAST(a, -200) * root * root : a) / (1.0f + root * root);
}

// A power of two keeps the squares from overflowing or vanishing.
BINARY(magnitude) {
  const V(T) size = fabs(a) + fabs(b);
  const V(T) scale = size > 0x1p40f ? 0x1p-80f : size < 0x1p-40f ? 0x1p80f : SPLAT(T, 1);
  const V(T) x = a * scale, y = b * scale, unscale = AS(T, 0x7f000000 - AS(int, scale));
  return fabs(a) == INFINITY || fabs(b) == INFINITY ? INFINITY : sqrt(fma(x, x, y * y)) * unscale;
}

// (atan(t) - t) / t^3, as a function of t^2 up to 1.
TERMS(atan_rest) = {2.9193258e-3f, -1.6362865e-2f, 4.3204296e-2f, -7.551632e-2f,
                    1.066576e-1f,  -1.4211e-1f,    1.9993767e-1f, -3.3333153e-1f};

// Zeros count as positive, so that their signs do not turn the angle.
BINARY(phase) {
  const V(int) steep = fabs(a) < fabs(b);
  const V(T) low = fabs(steep ? a : b), high = fabs(steep ? b : a);
  const V(T) t = low == high ? (high == 0.0f ? 0.0f : SPLAT(T, 1)) : low / high;
  V(T) angle = fma(t * t * t, POLYNOMIAL(atan_rest, t * t), t);
  angle = steep ? M_PI_2_F - angle : angle;
  angle = a < 0.0f ? M_PI_F - angle : angle;
  return b < 0.0f ? 2.0f * M_PI_F - angle : angle;
}

APPLY(T)
#ifdef __cplusplus
)CL"
#endif
