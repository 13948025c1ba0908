#ifdef __cplusplus
R"CL(
#endif
// Selection, and operations on bits.

TERNARY(where) { return a != SPLAT(T, 0) ? b : c; }

#if !IS_FLOAT(T)
BINARY(bitwise_and) { return a & b; }
BINARY(bitwise_or) { return a | b; }
BINARY(bitwise_xor) { return a ^ b; }
#endif

APPLY(T)
#ifdef __cplusplus
)CL"
#endif
