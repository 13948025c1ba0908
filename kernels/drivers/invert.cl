#ifdef __cplusplus
R"CL(
#endif
// For each of COUNT indices, which are STRIDE apart, raises that element of INVERSE to the index's
// own position. So of equal indices, the last wins. INVERSE has EXTENT elements.

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
  if (get_global_id(0) >= COUNT) return;
  const int position = get_global_id(0);
  int index = MEMORY(const int, INDICES)[position * STRIDE];
  if (index < 0) index += EXTENT;
  if (index >= 0 && index < EXTENT) atomic_max(MEMORY(int, INVERSE) + index, position);
}
#ifdef __cplusplus
)CL"
#endif
