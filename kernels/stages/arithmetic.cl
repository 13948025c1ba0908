#ifdef __cplusplus
R"CL(
#endif
// Arithmetic on values of type T; OPERATION names the function. Integers saturate or WRAP, and
// their quotients round toward zero or to the FLOOR.

#if IS_FLOAT(T)

BINARY(plus) { return a + b; }
BINARY(minus) { return a - b; }
BINARY(times) { return a * b; }
BINARY(quotient) { return a / b; }
BINARY(maximum) { return MAXIMUM(T); }
BINARY(minimum) { return MINIMUM(T); }
BINARY(squared_difference) { return (a - b) * (a - b); }
BINARY(absolute_difference) { return fabs(a - b); }
BINARY(power) { return pow(a, b); }
BINARY(plus_square) { return fma(b, b, a); }
UNARY(negative) { return -a; }
UNARY(absolute) { return fabs(a); }

#else

#define U UNSIGNED(T)
#define ZERO SPLAT(T, 0)
#define ONE SPLAT(T, 1)
#define TOP SPLAT(T, HIGHEST(T))
#define WRAPPED(a, op, b) AS(T, AS(U, a) op AS(U, b))

BINARY(maximum) { return GREATER(a, b); }
BINARY(minimum) { return LESSER(a, b); }

#if WRAP
BINARY(plus) { return WRAPPED(a, +, b); }
BINARY(minus) { return WRAPPED(a, -, b); }
BINARY(times) { return WRAPPED(a, *, b); }
#elif LOWEST(T) == 0
BINARY(plus) { return a + LESSER(b, ~a); }
BINARY(minus) { return GREATER(a, b) - b; }
#endif

#if !WRAP && BITS(T) < 64
#define WIDENED(a, op, b) SELF(narrow)(TO(WIDER(T), a) op TO(WIDER(T), b))
INLINE V(T) SELF(narrow)(V(WIDER(T)) x) {
  return TO(T, BETWEEN(x, SPLAT(WIDER(T), LOWEST(T)), SPLAT(WIDER(T), HIGHEST(T))));
}
BINARY(times) { return WIDENED(a, *, b); }
#if LOWEST(T) < 0
BINARY(plus) { return WIDENED(a, +, b); }
BINARY(minus) { return WIDENED(a, -, b); }
#endif
#elif !WRAP
// No type is wider. `bound` is the lowest value where `sign` is negative, else the highest.
#define BOUND(sign) (((sign) >> 63) ^ TOP)
BINARY(plus) {
  const V(T) sum = WRAPPED(a, +, b);
  return ((sum ^ a) & (sum ^ b)) < ZERO ? BOUND(a) : sum;
}
BINARY(minus) {
  const V(T) difference = WRAPPED(a, -, b);
  return ((a ^ b) & (a ^ difference)) < ZERO ? BOUND(a) : difference;
}
BINARY(times) {
  const V(U) x = abs(a), y = abs(b);
  return mul_hi(x, y) != 0 || x * y > AS(U, TOP) ? BOUND(a ^ b) : WRAPPED(a, *, b);
}
#endif

BINARY(absolute_difference) { return SELF(minus)(GREATER(a, b), LESSER(a, b)); }
UNARY(negative) { return SELF(minus)(ZERO, a); }
UNARY(absolute) { return SELF(absolute_difference)(a, ZERO); }

BINARY(squared_difference) {
  const V(T) distance = SELF(absolute_difference)(a, b);
  return SELF(times)(distance, distance);
}

// A square that overflows T may still fit above a negative a, so it is compared with the room left.
BINARY(plus_square) {
  const V(U) root = AS(U, b < ZERO ? WRAPPED(ZERO, -, b) : b), room = AS(U, TOP) - AS(U, a);
  const V(SIGNED(T)) overflows = root >> (BITS(T) / 2) != SPLAT(U, 0) || root * root > room;
  return overflows ? TOP : WRAPPED(a, +, root * root);
}

BINARY(quotient) {
  // Neither 0 nor -1 reaches the division, where they could trap.
  const V(SIGNED(T)) negate = b < ZERO && b == ~ZERO;
  const V(T) divisor = b == ZERO || negate ? ONE : b;
#if BITS(T) <= 16
  // Half a unit keeps the quotient further from an integer than the error of a float division.
  const V(float) x = TO(float, a);
  V(T) q = TO(T, TO(int, (x + (x < 0.0f ? -0.5f : 0.5f)) / TO(float, divisor)));
#else
  V(T) q = a / divisor;
#endif
  if (FLOOR) q = (a ^ divisor) < ZERO && q * divisor != a ? q - ONE : q;
  return b == ZERO ? ZERO : negate ? SELF(minus)(ZERO, a) : q;
}

BINARY(power) {
  // A negative exponent gives 1 / a^-b, toward zero, which is 0 unless a is 1 or -1.
  const V(SIGNED(T)) vanishes = b < ZERO && a != ONE && a != ~ZERO;
  V(T) result = ONE;
  for (b = b < ZERO ? b & ONE : b; any(b != ZERO); b >>= 1) {
    result = (b & ONE) != ZERO ? SELF(times)(result, a) : result;
    a = SELF(times)(a, a);
  }
  return vanishes ? ZERO : result;
}

#endif

UNARY(square) { return SELF(times)(a, a); }

APPLY(T)
#ifdef __cplusplus
)CL"
#endif
