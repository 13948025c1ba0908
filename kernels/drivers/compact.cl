#ifdef __cplusplus
R"CL(
#endif
// Lists the bytes of each image that are not 0, in reading order, as rows of x, y and the value. If
// there are over CAPACITY, the greatest stay, and of equal ones the first.
//
// An image is AREA bytes of the MAP, padded to VECTORS of 16, and is cut into CHUNKS of SHARE vectors.
// It has a row of COUNTS for each value. Three kernels work on those:
//   COUNT  puts in each chunk's column how many of its bytes are above the value;
//   SCAN   makes each the sum of the columns before it, and adds a column of totals;
//   WRITE  finds from those the lowest value that stays, and where each chunk's rows go in the LIST.

#define ABOVE(image, value) \
  (MEMORY(int, COUNTS) + ((size_t)(image) * 256 + (value)) * (CHUNKS + 1))
#define VECTOR_OF(image, v) ((global const ulong2 *)MEMORY(const uchar, MAP))[(size_t)(image) * VECTORS + (v)]

// Runs a statement for each byte of vector v that is not 0, with its `value` and its `place`.
#define EACH_MARK(vector, v, statement)                          \
  EACH(h, 2) for (ulong rest = h ? vector.y : vector.x; rest;) { \
    const int bit = (int)popcount(~rest & (rest - 1)) & 56;      \
    const int value = rest >> bit & 255;                         \
    const uint place = 16u * (v) + 8 * h + bit / 8;              \
    rest &= ~(255UL << bit);                                     \
    if (place < (uint)AREA) statement;                           \
  }

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
  local uint sums[GROUP];

#if SCAN
  global int *counts = ABOVE(0, get_group_id(0));
  uint total = 0;
  for (int first = 0; first <= CHUNKS; first += GROUP) {
    const int i = first + ITEM, before = PREFIX(before)(sums, i < CHUNKS ? counts[i] : 0, &total);
    if (i <= CHUNKS) counts[i] = before;
  }
#else
  const int image = (uint)get_group_id(0) / CHUNKS, chunk = (uint)get_group_id(0) % CHUNKS;
  const int begin = chunk * SHARE, end = min(begin + SHARE, VECTORS);
#endif

#if COUNT
  local int bins[256];
  for (int i = ITEM; i < 256; i += GROUP) bins[i] = 0;
  BARRIER;
  for (int v = begin + ITEM; v < end; v += GROUP) {
    const ulong2 vector = VECTOR_OF(image, v);
    EACH_MARK(vector, v, GROUP > 1 ? atomic_inc(bins + value) : ++bins[value]);
  }
  BARRIER;
  uint total = 0;
  LOOP(i, 256 / GROUP) {
    const int value = 255 - i * GROUP - ITEM;
    ABOVE(image, value)[chunk] = PREFIX(before)(sums, bins[value], &total);
  }
#endif

#if WRITE
  // All above the cutoff stay, and there is `room` for so many that tie with it.
  int cutoff = 0;
  for (int step = 128; step > 0; step /= 2) {
    if (ABOVE(image, cutoff + step - 1)[CHUNKS] > CAPACITY) cutoff += step;
  }
  const int room = CAPACITY - ABOVE(image, cutoff)[CHUNKS], total = ABOVE(image, 0)[CHUNKS];
  global int *list = MEMORY(int, LIST) + (size_t)image * (CAPACITY + 1) * 3;
  int above = ABOVE(image, cutoff)[chunk], tied = ABOVE(image, max(cutoff - 1, 0))[chunk] - above;

  for (int first = begin; first < end; first += GROUP) {
    const int v = first + ITEM;
    const ulong2 vector = v < end ? VECTOR_OF(image, v) : 0;
    int my_above = above, my_tied = tied;
#if GROUP > 1
    uint both = 0, sum = 0;  // two counts of 16 bits
    EACH_MARK(vector, v, both += (value > cutoff) + ((value == cutoff) << 16));
    both = PREFIX(before)(sums, both, &sum);
    my_above += both & 0xffff, my_tied += both >> 16;
    above += sum & 0xffff, tied += sum >> 16;
#endif
    EACH_MARK(vector, v, {
      if (value > cutoff || (value == cutoff && my_tied < room)) {
        const int y = place / (uint)WIDTH;
        vstore3((int3)(place - y * WIDTH, y, value), my_above + min(my_tied, room), list);
      }
      my_above += value > cutoff;
      my_tied += value == cutoff;
    });
    if (GROUP == 1) above = my_above, tied = my_tied;
  }

  // The rows that are left are 0. After them comes the total.
  const int spare = CAPACITY - min(total, CAPACITY), each = spare / CHUNKS + 1;
  for (int i = chunk * each + ITEM; i < min((chunk + 1) * each, spare + 1); i += GROUP) {
    vstore3((int3)(i == 0 ? total : 0, 0, 0), CAPACITY - i, list);
  }
#endif
}
#ifdef __cplusplus
)CL"
#endif
