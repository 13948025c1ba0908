#ifdef __cplusplus
R"CL(
#endif
// Running sums of T over the work-items of a team: each TEAM neighbours in the group.

// Returns `*total` plus the terms of the members before this one, and adds them all to `*total`.
// `sums` has room for a term of each work-item, and they must all call this.
INLINE T SELF(before)(local T *sums, T term, T *total) {
  const T start = *total;
#if TEAM > 1
  T sum = term;
  EACH(step, 31 - clz(TEAM)) {
    sums[ITEM] = sum;
    BARRIER;
    sum += MEMBER >= 1 << step ? sums[ITEM - (1 << step)] : 0;
    BARRIER;
  }
  sums[ITEM] = sum;
  BARRIER;
  const T earlier = MEMBER > 0 ? sums[ITEM - 1] : 0;
  *total += sums[ITEM | (TEAM - 1)];
  BARRIER;
  return start + earlier;
#else
  *total += term;
  return start;
#endif
}
#ifdef __cplusplus
)CL"
#endif
