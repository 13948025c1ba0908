#ifdef __cplusplus
R"CL(
#endif
// One VALUE of type T at every position.

INLINE V(T) SELF(apply)(ENV) { return SPLAT(T, VALUE); }
#ifdef __cplusplus
)CL"
#endif
