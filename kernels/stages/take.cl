#ifdef __cplusplus
R"CL(
#endif
// Reads the tensor IN, of T, at an index along one more axis, of EXTENT elements that are STRIDE
// apart. A negative index counts from the end, and one out of range gives `otherwise`. The operands
// have INDICES and OTHERS channels. If the index is UNIFORM, all lanes and channels have the same.

#define FROM_START(i) ((i) < 0 ? (i) + (int)EXTENT : (i))
#define IS_VALID(i) ((i) >= 0 && (i) < (int)EXTENT)

INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, const V(int) index[INDICES],
                         const V(T) otherwise[OTHERS], V(T) out[CHANNELS]) {
  EACH(k, CHANNELS) {
    const V(int) i = FROM_START(index[k % INDICES]), valid = IS_VALID(i);
    const V(T) found = IN(elements)(env, at, dx, dy, TO(Index, valid ? i : 0) * STRIDE, k);
    out[k] = TO(SIGNED(T), valid) ? found : otherwise[k % OTHERS];
  }
}

INLINE void SELF(run)(ENV, At at, const V(int) index[INDICES], const V(T) otherwise[OTHERS],
                      V(T) out[CHANNELS]) {
#if UNIFORM
  const int i = FROM_START(index[0].s0);
  at.skip = IS_VALID(i) ? i * (Index)STRIDE : 0;
  IN(run)(env, at, out);
  EACH(k, CHANNELS) {
    out[k] = AS(T, IS_VALID(i) ? BUNDLE(T, out[k]) : BUNDLE(T, otherwise[k % OTHERS]));
  }
#else
  SELF(gather)(env, at, LESSER(IOTA, SPLAT(int, at.count - 1)), 0, index, otherwise, out);
#endif
}
#ifdef __cplusplus
)CL"
#endif
