#ifdef __cplusplus
R"CL(
#endif
// The vocabulary of a file of elementwise functions on values of T. The operands are a, b and c.

#define UNARY(name) INLINE V(T) SELF(name)(V(T) a)
#define BINARY(name) INLINE V(T) SELF(name)(V(T) a, V(T) b)
#define TERNARY(name) INLINE V(T) SELF(name)(V(T) a, V(T) b, V(T) c)

// Makes a stage of the function called OPERATION, which takes OPERANDS values and gives `type`.
#define APPLY(type) INLINE V(type) SELF(apply) JOIN(APPLY_, OPERANDS)(OPERATION)
#define APPLY_1(f) (ENV, V(T) a) { return SELF(f)(a); }
#define APPLY_2(f) (ENV, V(T) a, V(T) b) { return SELF(f)(a, b); }
#define APPLY_3(f) (ENV, V(T) a, V(T) b, V(T) c) { return SELF(f)(a, b, c); }

// The greater and the lesser of a and b, which are vectors of `type`, or NaN if either is NaN.
#if GPU
#define GREATER_REAL(i) greater_real(a.s##i, b.s##i)
#define LESSER_REAL(i) lesser_real(a.s##i, b.s##i)
#define MAXIMUM(type) (IS_FLOAT(type) ? BY_LANE(type, GREATER_REAL) : GREATER(a, b))
#define MINIMUM(type) (IS_FLOAT(type) ? BY_LANE(type, LESSER_REAL) : LESSER(a, b))
#else
// A comparison with NaN picks b, and a lane of ones is a NaN.
#define MAXIMUM(type) AS(type, AS(SIGNED(type), GREATER(a, b)) | a != a)
#define MINIMUM(type) AS(type, AS(SIGNED(type), LESSER(a, b)) | a != a)
#endif

#define AT_LEAST(v, low) ((v) < SPLAT(T, low) ? SPLAT(T, low) : (v))
#define AT_MOST(v, high) ((v) > SPLAT(T, high) ? SPLAT(T, high) : (v))
#ifdef __cplusplus
)CL"
#endif
