#ifdef __cplusplus
R"CL(
#endif
// Raises to 2 each 1 in the MAP that is joined to a 2 by others, through sides or corners. An image is
// AREA bytes in rows of WIDTH, padded to VECTORS of 16.
//
// The 1s form trees, in which each has an earlier one among the PARENTS, or itself, or STRONG. So the
// work does not depend on how long an edge is. Three kernels make them:
//   PLANT  gives each 1 STRONG if it touches a 2, or else a neighbour before it, or else itself;
//   MERGE  joins its tree with those of any other neighbours before it;
//   REAP   raises it if its root is STRONG.

#define STRONG (-1)
#define Parents volatile global int *

// It halves the path as it goes. That changes no root, so other work-items may do the same.
INLINE int SELF(root)(Parents parents, int at) {
  while (at != STRONG) {
    const int parent = parents[at];
    if (parent == at || parent == STRONG) return parent;
    const int next = parents[parent];
    if (next != parent) parents[at] = next;
    at = next;
  }
  return STRONG;
}

INLINE void SELF(merge)(Parents parents, int a, int b) {
  for (;;) {
    a = SELF(root)(parents, a), b = SELF(root)(parents, b);
    if (a == b) return;
    const int later = max(a, b);
    b = min(a, b);
    // If another work-item gave it a parent first, go on from there.
    a = atomic_cmpxchg(parents + later, later, b);
    if (a == later) return;
  }
}

INLINE void SELF(visit)(ENV, global uchar *map, Parents parents, int at) {
#if REAP
  if (SELF(root)(parents, at) == STRONG) map[at] = 2;
#else
  const int x = (uint)at % (uint)WIDTH;
  const bool left = x > 0, right = x + 1 < WIDTH, up = at >= WIDTH, down = at < AREA - WIDTH;
#define AROUND(dx, dy) \
  ((dx >= 0 || left) && (dx <= 0 || right) && (dy >= 0 || up) && (dy <= 0 || down) \
       ? map[at + dy * WIDTH + dx] : 0)
  // The one above touches the other three before it, and the one on the left the one above it.
  const int above = at - WIDTH;
  const bool has_above = AROUND(0, -1) == 1, has_right = AROUND(1, -1) == 1;
  const int leftward = AROUND(-1, 0) == 1 ? at - 1 : AROUND(-1, -1) == 1 ? above - 1 : at;
  const int first = has_above ? above : has_right ? above + 1 : leftward;
#if PLANT
  int all = 0;
  EACH(i, 9) all |= AROUND((i % 3 - 1), (i / 3 - 1));
  parents[at] = all & 2 ? STRONG : first;
#else
  if (first != at && parents[at] == STRONG) SELF(merge)(parents, at, first);
  if (!has_above && has_right && leftward != at) SELF(merge)(parents, at, leftward);
#endif
#endif
}

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
  const size_t image = (uint)get_group_id(0) / (uint)CHUNKS, start = image * VECTORS * 16;
  const int begin = (uint)get_group_id(0) % (uint)CHUNKS * SHARE, end = min(begin + SHARE, VECTORS);
  global uchar *map = MEMORY(uchar, MAP) + start;
  // The 1s of a stretch become bits, so that a CPU mispredicts one loop for all of them.
  const int stretch = GPU ? 1 : 4;
  for (int v = begin + ITEM * stretch; v < end; v += GROUP * stretch) {
    ulong ones = 0;
    EACH(i, stretch) if (v + i < end) {
      const ulong2 bytes = ((global const ulong2 *)map)[v + i] & 0x0101010101010101UL;
      const ulong2 bits = bytes * 0x0102040810204080UL >> 56;
      ones |= (bits.x | bits.y << 8) << 16 * i;
    }
    for (; ones != 0; ones &= ones - 1) {
      const uint at = 16u * v + (uint)popcount(~ones & (ones - 1));
      if (at < (uint)AREA) SELF(visit)(env, map, MEMORY(int, PARENTS) + start, at);
    }
  }
}
#ifdef __cplusplus
)CL"
#endif
