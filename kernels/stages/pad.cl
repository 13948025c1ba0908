#ifdef __cplusplus
R"CL(
#endif
// The input, of T, with its border, moved LEFT pixels to the right and TOP rows down.

typedef char SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(T) out[CHANNELS]) {
  IN(fetch)(env, at, at.x - LEFT * STEP, IN(line)(env, at.y - TOP), false, out);
}
#ifdef __cplusplus
)CL"
#endif
