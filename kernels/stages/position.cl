#ifdef __cplusplus
R"CL(
#endif
// A view, in T, of the numbers 0, 1, 2 and so on. It reads no memory: an element is its own offset.

INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, V(T) out[CHANNELS]) {
  const V(Index) offset = OFFSETS(at, dx, dy) + (Index)ROW_OFFSET(at);
  EACH(k, CHANNELS) out[k] = TO(T, offset + (Index)CHANNEL(k)) + (T)OFFSET;
}

INLINE void SELF(run)(ENV, At at, V(T) out[CHANNELS]) {
  SELF(gather)(env, at, LESSER(IOTA, SPLAT(int, at.count - 1)), 0, out);
}
#ifdef __cplusplus
)CL"
#endif
