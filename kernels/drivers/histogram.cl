#ifdef __cplusplus
R"CL(
#endif
// Counts how many values of T in each plane are 0, 1, ... up to BINS, which is at most SLOTS. A plane
// has LINES rows of LENGTH. It is cut into PARTS of SHARE vectors, which give a result each.
//
// Neighbouring values go to different COPIES of the counts, so that equal ones do not wait in turn.

#define COUNT(bin, copy) counts[GROUP > 1 ? (bin) * COPIES + (copy) % COPIES : (copy) % COPIES * SLOTS + (bin)]

INLINE void SELF(count)(ENV, local int *counts, V(T) values, int lanes) {
#if BITS(T) > 8
  if (!any(AS(uint, values) < (uint)BINS)) return;
#endif
  const T *each = (const T *)&values;
  EACH(i, LANES) {
    if (i >= lanes || (BITS(T) > 8 && (uint)each[i] >= (uint)BINS)) continue;
    if (GROUP > 1) atomic_inc(&COUNT(each[i], ITEM));
    else ++COUNT(each[i], i);
  }
}

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
  local int counts[SLOTS * COPIES];
  for (int i = ITEM; i < SLOTS * COPIES; i += GROUP) counts[i] = 0;
  BARRIER;

  const Index plane = (uint)get_group_id(0) / (uint)PARTS, whole = LENGTH / LANES;
  const Index vectors = (LENGTH - 1) / LANES + 1, begin = (uint)get_group_id(0) % (uint)PARTS * SHARE;
  const Index end = LESSER(begin + SHARE, LINES * vectors);
  for (Index line = begin / vectors; line * vectors < end; ++line) {
    const At row = IN(row)(env, plane * LINES + line);
    const Index last = LESSER(end - line * vectors, vectors);
    Index v = GREATER(begin - line * vectors, (Index)0) + ITEM;
    for (; v < LESSER(last, whole); v += GROUP)
      SELF(count)(env, counts, IN(read)(env, row, v * LANES), LANES);
    if (v < last) SELF(count)(env, counts, IN(read)(env, row, v * LANES), LENGTH % LANES);
  }
  BARRIER;

  for (int bin = 4 * ITEM; bin < BINS; bin += 4 * GROUP) {
    int4 sums = 0;
    // Each work-item starts at another copy, and so in another bank.
    EACH(k, COPIES) {
#define COPY_OF(i) COUNT(bin + i, k + ITEM)
      sums += VECTOR(int, 4, COPY_OF);
    }
    OUT(write)(env, OUT(row)(env, get_group_id(0)), bin, sums);
  }
  OUT(close)(env);
}
#ifdef __cplusplus
)CL"
#endif
