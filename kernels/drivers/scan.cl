#ifdef __cplusplus
R"CL(
#endif
// Running sums of T down the columns of some planes and, if ACROSS, also along their rows. A plane
// has LINES rows of LENGTH, in BANDS of BAND rows. If there are several, SEEDS has a row for each
// but the first, with the sums of the columns above it. Sums are of the type SUM, so integers wrap.
//
// A work-group takes one of the STRIPS of a band, and walks along it. A sum ACROSS has one strip.

// The running sums of a vector's lanes.
INLINE V(SUM) SELF(along)(V(SUM) v) {
  EACH(step, 31 - clz(LANES)) {
#define EARLIER(i) (0x##i >> step ? ((const SUM *)&v)[0x##i - (1 << step) & (LANES - 1)] : 0)
    v += BY_LANE(SUM, EARLIER);
  }
  return v;
}

#define LAST(v) ((const SUM *)&(v))[LANES - 1]

// A gap after each BAND of them puts the runs that work-items take in different banks.
#define ENTRY(i) ends[(i) + (i) / BAND]

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
  const Index strip = (uint)get_group_id(0) % (uint)STRIPS, rest = (uint)get_group_id(0) / (uint)STRIPS;
  const Index band = rest % BANDS, plane = rest / BANDS, top = plane * LINES + band * BAND;
  const int rows = (int)LESSER(LINES - band * BAND, (Index)BAND);
#if ACROSS && GROUP > 1
  local SUM ends[(BAND + 1) * GROUP], spare[GROUP];
  SUM carry = 0;  // of the row that this work-item's team has
#else
  SUM carries[BAND] = {0};
#endif

  const Index end = LESSER((strip + 1) * SHARE, (Index)LENGTH);
  for (Index left = strip * SHARE; left < end; left += GROUP * LANES) {
    const Index x = left + ITEM * LANES;
    V(SUM) column = 0;
#ifdef SEEDS
    if (x < end && band > 0) column = AS(SUM, SEEDS(read)(env, SEEDS(row)(env, rest - plane - 1), x));
#endif
#define TAKE(r) column += AS(SUM, IN(read)(env, IN(row)(env, top + (r)), x))
#define PUT(r, sums) OUT(write)(env, OUT(row)(env, top + (r)), x, AS(T, sums))

#if ACROSS && GROUP > 1
    // The work-items hand in the ends of their vectors, and a team sums those of each row.
    V(SUM) sums[BAND];
    EACH(r, BAND) {
      if (x < end && r < rows) TAKE(r);
      sums[r] = SELF(along)(column);
      ENTRY(r * GROUP + ITEM) = LAST(sums[r]);
    }
    BARRIER;
    // They are read twice: PoCL 7 gives wrong sums if they are kept in a private array.
    SUM sum = 0;
    EACH(i, BAND) sum += ENTRY(ITEM * BAND + i);
    sum = PREFIX(before)(spare, sum, &carry);
    EACH(i, BAND) {
      const SUM own = ENTRY(ITEM * BAND + i);
      ENTRY(ITEM * BAND + i) = sum;
      sum += own;
    }
    BARRIER;
    EACH(r, BAND) if (x < end && r < rows) PUT(r, sums[r] + ENTRY(r * GROUP + ITEM));
#else
    REPEAT(r, BAND) if (x < end && r < rows) {
      TAKE(r);
      const V(SUM) sums = ACROSS ? SELF(along)(column) + carries[r] : column;
      carries[r] = LAST(sums);
      PUT(r, sums);
    }
#endif
  }
  OUT(close)(env);
}
#ifdef __cplusplus
)CL"
#endif
