#ifdef __cplusplus
R"CL(
#endif
// An operand of a matrix product, which it copies to local memory a tile at a time.
//
// Each of its ROWS is a patch of an image of T, at one of OUT_WIDTH by OUT_HEIGHT positions. Along k
// lie the patch's taps, TAPS_X to a line, and each has RUN_LENGTH elements, padded to whole chunks.
// A plain matrix has one position and one tap. If the image is PADDED, what lies outside it is ZERO.
// A MERGED image has a line of taps in each run, and its x counts elements.
//
// A tile is SIDE rows by DEPTH, in chunks of CHUNK cells that lie along k, or else ACROSS the rows.
// A cell is a T, or a float if the operand WIDENS.

#if WIDENS
#define CELL float
#else
#define CELL T
#endif

// Where a chunk is in a tile. One of `row` and `k` counts chunks. A tile is made of short lines,
// whose chunks are so shuffled that a column of them falls in different banks.
INLINE int SELF(slot)(uint row, uint k) {
  const uint width = ACROSS ? PANEL : LINE;
  const uint line = ACROSS ? row / PANEL * DEPTH + k : row, place = ACROSS ? row % PANEL : k;
  const bool shuffled = GPU && !(ACROSS && IS_FLOAT(CELL));
  return line * width + (place ^ (shuffled ? line * LINE / 8 % LINE : 0));
}

// The chunk that is some constant steps further on. The shuffle repeats, so most of them are added
// last, where they cost nothing.
INLINE local uint4 *SELF(chunk)(local uchar *tile, uint row, uint k, uint rows, uint ks) {
  const uint near_rows = rows % (ACROSS ? PANEL : 8), near_ks = ks % (ACROSS ? 8 : LINE);
  local V(CELL) *near = (local V(CELL) *)tile + SELF(slot)(row + near_rows, k + near_ks);
  return (local uint4 *)(near + SELF(slot)(rows - near_rows, ks - near_ks));
}

// Each work-item copies the chunks at some origins, which are rows, and some taps. Neighbours take
// neighbouring rows if the image has its ROWS_FIRST.
#define ALL_ORIGINS (ACROSS ? SIDE / CHUNK : SIDE)
#define ALL_TAPS (ACROSS ? DEPTH : LINE)
#define ROW_ITEMS (ROWS_FIRST ? SMALLER(ALL_ORIGINS, TEAM) : TEAM / SMALLER(ALL_TAPS, TEAM))
#define TAP_ITEMS (TEAM / ROW_ITEMS)
#define ORIGINS ((ALL_ORIGINS + ROW_ITEMS - 1) / ROW_ITEMS)
#define TAPS ((ALL_TAPS + TAP_ITEMS - 1) / TAP_ITEMS)
#define MY_ORIGIN(i) ((ROWS_FIRST ? MEMBER % ROW_ITEMS : MEMBER / TAP_ITEMS) + (i) * ROW_ITEMS)
#define MY_TAP(j) ((ROWS_FIRST ? MEMBER / ROW_ITEMS : MEMBER % TAP_ITEMS) + (j) * TAP_ITEMS)
#define IS_MINE(i, j)                                                  \
  ((ALL_ORIGINS % ROW_ITEMS == 0 || MY_ORIGIN(i) < ALL_ORIGINS) && \
   (ALL_TAPS % TAP_ITEMS == 0 || MY_TAP(j) < ALL_TAPS))
#define SLOT(tile, i, j) SELF(chunk)(tile, MY_ORIGIN(0), MY_TAP(0), (i) * ROW_ITEMS, (j) * TAP_ITEMS)

// A GPU copies in the background if it can, and otherwise holds chunks while it multiplies.
#define IN_BACKGROUND (COPIES_IN_BACKGROUND && BITS(T) == BITS(CELL) && (ALIGNED || BITS(T) == 32))
#define HOLDS (GPU && !IN_BACKGROUND)
#define CELL_STRIDE (ACROSS ? STRIDE_N : STRIDE_C)

// An element is at an origin plus a tap.
typedef struct {
  Index offset;
  int x, y;
  int count;  // of the rows, or the elements of the run, that exist from here on
} SELF(Place);

typedef struct {
  global const T *image;
  SELF(Place) origins[ORIGINS];
  int used;  // the origins that a CPU need copy
#if HOLDS
  Bundle(T) held[ORIGINS][TAPS];
#endif
} SELF(State);

INLINE void SELF(open)(ENV, SELF(State) *state, const Index z[4], Index first) {
  state->image = (global const T *)BUFFER + OFFSET + PLANE(z);
  const int rows = (int)LESSER(ROWS - first, (Index)SIDE);
  state->used = ACROSS ? (rows + CHUNK - 1) / CHUNK : rows;
  REPEAT(i, ORIGINS) {
    const int own = MY_ORIGIN(i) * (ACROSS ? CHUNK : 1);
    const UNSIGNED(Index) row = first + own, line = row / OUT_WIDTH, n = line / OUT_HEIGHT;
    const int x = (int)(row - line * OUT_WIDTH) * STEP_X - LEFT;
    const int y = (int)(line - n * OUT_HEIGHT) * STEP_Y - TOP;
    const Index offset = (Index)n * STRIDE_N + y * STRIDE_Y + x * STRIDE_X;
    state->origins[i] = (SELF(Place)){offset, x, y, rows - own};
  }
}

INLINE SELF(Place) SELF(tap)(ENV, int step, uint own) {
  const uint chunk = step * LINE + (ACROSS ? own / CHUNK : own);
  const uint each = ((uint)RUN_LENGTH + CHUNK - 1) / CHUNK, tap = HAS_TAPS ? chunk / each : 0;
  const int c = (chunk - tap * each) * CHUNK + (ACROSS ? own % CHUNK : 0);
  const int line = tap / TAPS_X, x = (tap - line * TAPS_X) * DILATION_X, y = line * DILATION_Y;
  const int count = SHORT_STEP && chunk >= CHUNKS ? 0 : SHORT_RUN ? RUN_LENGTH - c : CHUNK;
  return (SELF(Place)){y * STRIDE_Y + x * STRIDE_X + c * STRIDE_C, MERGED ? c : x, y, count};
}

INLINE V(CELL) SELF(cells)(V(T) elements) {
#if WIDENS && FROM_HALF
  return JOIN(vload_half, LANES)(0, (const half *)&elements);
#else
  return TO(CELL, elements);
#endif
}

// The elements from `begin` up to `end`, and ZERO for the others.
INLINE Bundle(T) SELF(elements)(ENV, global const T *from, int begin, int end) {
  if ((ALIGNED || !GPU) && begin <= 0 && end >= CHUNK) {
#if ALIGNED && GPU
    return *(global const Bundle(T) *)from;
#else
    DECLARE_UNALIGNED(Unaligned, V(T));
#define STRIDED(i) from[0x##i * CELL_STRIDE]
    return BUNDLE(T, CONTIGUOUS ? ((global const Unaligned *)from)->value : BY_LANE(T, STRIDED));
#endif
  }
#define CHECKED(i) (begin <= 0x##i && 0x##i < end ? from[0x##i * CELL_STRIDE] : (T)ZERO)
  const bool none = !GPU ? begin >= end : ALIGNED && !SHORT_CHUNK;
  return BUNDLE(T, none ? SPLAT(T, ZERO) : BY_LANE(T, CHECKED));
}

INLINE void SELF(copy)(ENV, SELF(State) *state, int i, int j, SELF(Place) tap, local uchar *tile) {
  const SELF(Place) origin = state->origins[i];
  global const T *from = state->image + (origin.offset + tap.offset);
  const int x = origin.x + tap.x, y = origin.y + tap.y;
  const bool inside = !PADDED || ((uint)y < IN_HEIGHT && (MERGED || (uint)x < IN_WIDTH));
  const bool exists = inside && (ACROSS ? tap.count > 0 : !SHORT_TILE || origin.count > 0);
  int begin = 0, end = !exists ? 0 : ACROSS ? origin.count : tap.count;
  if (PADDED && MERGED) begin = -x, end = min(end, IN_WIDTH - x);
#if HOLDS
  state->held[i][j] = SELF(elements)(env, from, begin, end);
#elif !GPU
  ((local V(CELL) *)tile)[SELF(slot)(i, j)] = SELF(cells)(SELF(elements)(env, from, begin, end));
#elif ALIGNED
  if (PADDED && BITS(T) == 8 && !inside) {
    *SLOT(tile, i, j) = (uchar)ZERO * 0x01010101u;
  } else {
    const int count = SHORT_CHUNK ? clamp(end, 0, CHUNK) : end > 0 ? CHUNK : 0;
    copy_16(SLOT(tile, i, j), from, count * sizeof(T), REUSED);
  }
#else
  EACH(e, CHUNK) {
    copy_4((local T *)SLOT(tile, i, j) + e, from + e * CELL_STRIDE, begin <= e && e < end ? 4 : 0);
  }
#endif
}

// Starts to copy the tile of a step.
INLINE void SELF(fetch)(ENV, SELF(State) *state, int step, local uchar *tile) {
  SELF(Place) taps[TAPS];
  REPEAT(j, TAPS) taps[j] = SELF(tap)(env, step, MY_TAP(j));
#if GPU
  EACH(i, ORIGINS) EACH(j, TAPS) if (IS_MINE(i, j)) SELF(copy)(env, state, i, j, taps[j], tile);
#else
  const int depth = min(CHUNKS - step * LINE, LINE) * (ACROSS ? CHUNK : 1), used = state->used;
  LOOP(outer, ROWS_FIRST ? depth : used) LOOP(inner, ROWS_FIRST ? used : depth) {
    const int i = ROWS_FIRST ? inner : outer, j = ROWS_FIRST ? outer : inner;
    SELF(copy)(env, state, i, j, taps[j], tile);
  }
#endif
}

#if !GPU
// A hint of what `fetch` will read for a step.
INLINE Patch SELF(patch)(ENV, const SELF(State) *state, int step) {
  global const T *start = state->image + (state->origins[0].offset + SELF(tap)(env, step, 0).offset);
  return (Patch){(global const uchar *)start, STRIDE_N * sizeof(T), STRIDE_C * sizeof(T)};
}
#endif

// Ends the copy that `fetch` began, unless it is in the background.
INLINE void SELF(deposit)(ENV, const SELF(State) *state, local uchar *tile) {
#if HOLDS
  EACH(i, ORIGINS) EACH(j, TAPS) {
    if (!IS_MINE(i, j)) continue;
    *SLOT(tile, i, j) = as_uint4(SELF(cells)(AS(T, state->held[i][j])));
  }
#endif
}
#ifdef __cplusplus
)CL"
#endif
