#ifdef __cplusplus
R"CL(
#endif
// Calls a user's function of OPERANDS values, of the types A, B and C, which gives OUT. It takes
// whole vectors if it is PER_VECTOR, and otherwise one lane of each.

#if OPERANDS == 1
#define PARAMETERS V(A) a
#define CALL(part) SELF(body)(a part)
#elif OPERANDS == 2
#define PARAMETERS V(A) a, V(B) b
#define CALL(part) SELF(body)(a part, b part)
#else
#define PARAMETERS V(A) a, V(B) b, V(C) c
#define CALL(part) SELF(body)(a part, b part, c part)
#endif
#define CALL_ON_LANE(i) CALL(.s##i)

INLINE V(OUT) SELF(apply)(ENV, PARAMETERS) {
#if PER_VECTOR
  return CALL();
#else
  return BY_LANE(OUT, CALL_ON_LANE);
#endif
}
#ifdef __cplusplus
)CL"
#endif
