#ifdef __cplusplus
R"CL(
#endif
// Writes an output, a tensor of T whose channels fill cells of SPREAD elements on one or more lines,
// unless SPREAD is 0. It leaves RIM_X positions and RIM_Y rows untouched on every side.
//
// A GPU pays for each partly written sector, so a STAGED tile is collected in local memory and
// written as aligned vectors, wherever its rows begin. A CPU STREAMS an output that its cache
// cannot keep.

#define LINES (CHANNELS / SPREAD)
#define IN_RIM(y) (RIM_Y > 0 && ((y) < RIM_Y || (y) >= HEIGHT - RIM_Y))
#define STAGED_LINE(at, k) \
  ((local T *)STAGE + ((int)(at.y - at.top) * LINES + (k)) * TILE_WIDTH * SPREAD)

#if SPREAD

// The channel at a place in the cells of a line.
#define WHICH(near, count, place, far) ((near) ? (place) / ((near) + !(near)) % (count) : (far))
#define CHANNEL_AT(line, place)                 \
  (WHICH(NEAR_C, SIDE, place, (line) % SIDE) + \
   WHICH(NEAR_D, CHANNELS / SIDE, place, NEAR_C ? (line) : (line) / SIDE) * SIDE)

// Vector k of the value in memory order, line by line.
INLINE V(T) SELF(vector)(const V(T) value[CHANNELS], int k) {
#define PLACE(i) (k % SPREAD * LANES + 0x##i)
#define ELEMENT(i) (int)(CHANNEL_AT(k / SPREAD, PLACE(i) % SPREAD) * LANES + PLACE(i) / SPREAD)
  V(T) vector = value[k];
#if SPREAD > 1
  REARRANGE(vector, value, CHANNELS, ELEMENT)
#endif
  return vector;
}

#endif

#if STAGED || ALIGNED
INLINE Bundle(T) SELF(bundle)(const V(T) value[CHANNELS], int k) {
  const Bundle(T) bundle = BUNDLE(T, SELF(vector)(value, k));
  return SEALED_BUNDLE;
}
#endif

#if STAGED

INLINE void SELF(put)(ENV, At at, const V(T) value[CHANNELS]) {
  EACH(k, CHANNELS) {
    local T *to = STAGED_LINE(at, k / SPREAD) + (int)(at.x - at.left) * SPREAD + k % SPREAD * LANES;
    *(local Bundle(T) *)to = SELF(bundle)(value, k);
  }
}

// Copies elements [begin, end) of a line, with the other work-items of its row.
INLINE void SELF(copy)(ENV, global T *to, local const T *from, int begin, int end) {
  const int past = ALIGNED && RIM_X == 0 ? 0 : (uint)(size_t)(to + begin) / sizeof(T) % LANES;
  const int first = min(begin + (LANES - past) % LANES, end);
  const int last = first + ((end - first) & -LANES);
  EACH(k, SPREAD) {
    const int x = first + (k * GROUP_X + ITEM_X) * LANES;
    const uint skew = first * BITS(T);
    local const uint *words = (local const uint *)from + (uint)x * BITS(T) / 32;
    if (x < last) *(global Bundle(T) *)(to + x) = VECTOR(uint, WORDS(T), SKEWED_WORD);
  }
  if (first > begin || last < end) {
    for (int i = ITEM_X; i < 2 * LANES; i += GROUP_X) {
      const int x = i < LANES ? begin + i : last + i - LANES;
      if (x < (i < LANES ? first : end)) to[x] = from[x];
    }
  }
}

INLINE void SELF(flush)(ENV, At at) {
  // In place, a work-item overwrites elements that its neighbours have read.
  if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const int begin = (int)BETWEEN((Index)(RIM_X - at.left), (Index)0, (Index)TILE_WIDTH);
  const int end = (int)BETWEEN(RUN - RIM_X - at.left, (Index)begin, (Index)TILE_WIDTH);
  for (int row = 0; row < ROWS; ++row) {
    at.y = at.top + ITEM_Y * ROWS + row;
    if (at.y >= HEIGHT || IN_RIM(at.y)) continue;
    EACH(k, LINES) {
      SELF(copy)(env, ROW(at) + ALONG(at.left) + CHANNEL(CHANNEL_AT(k, 0)),
                 STAGED_LINE(at, k), begin * SPREAD, end * SPREAD);
    }
  }
}

#else

INLINE void SELF(put)(ENV, At at, const V(T) value[CHANNELS]) {
  if (IN_RIM(at.y)) return;
  global T *row = ROW(at);
#if SPREAD
  const bool clear = RIM_X == 0 || (at.x >= RIM_X && at.x + LANES <= RUN - RIM_X);
  if (at.count == LANES && clear) {
    EACH(k, CHANNELS) {
      global T *to = row + ALONG(at.x) + CHANNEL(CHANNEL_AT(k / SPREAD, 0)) + k % SPREAD * LANES;
#if ALIGNED > WORDS(T) && WORDS(T)
      const int each = ALIGNED / WORDS(T);
      if (k % each != 0) continue;
      Bundle(T) several[ALIGNED / WORDS(T)];
      EACH(v, each) several[v] = SELF(bundle)(value, k + v);
#define PART(i) ((const uint *)several)[0x##i]
      *(global JOIN(uint, ALIGNED) *)to = VECTOR(uint, ALIGNED, PART);
#elif ALIGNED
      *(global Bundle(T) *)to = SELF(bundle)(value, k);
#else
      DECLARE_UNALIGNED(Unaligned, V(T));
      const V(T) vector = SELF(vector)(value, k);
      if (STREAMS && sizeof vector >= 16 && (size_t)to % 16 == 0) {
        EACH(i, sizeof vector / 16) stream((global uint4 *)to + i, ((const uint4 *)&vector)[i]);
      } else {
        ((global Unaligned *)to)->value = vector;
      }
#endif
    }
    return;
  }
#endif
  V(T) lanes[CHANNELS];  // Indexing a copy lets `value` stay in registers.
  EACH(k, CHANNELS) lanes[k] = value[k];
  REPEAT(i, LANES) {
    const Index x = at.x + i;
    if (i >= at.count || (RIM_X > 0 && (x < RIM_X || x >= RUN - RIM_X))) continue;
    EACH(k, CHANNELS) row[ALONG(x) + CHANNEL(k)] = ((T *)lanes)[k * LANES + i];
  }
}

INLINE void SELF(flush)(ENV, At at) {
  if (STREAMS) streamed();
}

#endif
#ifdef __cplusplus
)CL"
#endif
