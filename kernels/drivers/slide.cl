#ifdef __cplusplus
R"CL(
#endif
// Slides a window over images of STORED, and folds its taps: into their GREATEST or its INDICES, or
// into their MEAN, the sum of their SQUARES, or their WEIGHTED sum. Integers are summed less ZERO.
//
// Lanes lie along the channels or, if they are WIDE, along the width. A tile is TILE_X vectors side
// by side in each of TILE_Y rows. It reads each input row once: as a SPAN of vectors that holds all
// its taps, or else tap by tap. Its ports have the axes that `SlidingDriver::pinned` gives them.

// T is the type that is folded. A GPU has no narrow lanes. A CPU compares halves as KEYS: shorts in
// the same order, with every NaN on top.
#define KEYS (GREATEST && HALVES && !INDICES && !GPU)
#define MIRRORED(bits) ((bits) ^ ((bits) >> 15 & SPLAT(short, 0x7fff)))
#define NANS SPLAT(ushort, 0x3ff)  // of each sign
#if KEYS
#define T short
#elif GREATEST && GPU && BITS(FOLDED) < 32
#define T int
#else
#define T FOLDED
#endif

#if !GREATEST
#define NOTHING 0
#define PADDING ZERO
#else
#define NOTHING (IS_FLOAT(T) ? (T)-INFINITY : (T)(KEYS ? LOWEST(T) : LOWEST(FOLDED)))
#define PADDING (HALVES ? 0xfc00 : NOTHING)
#endif

// The pixels in a vector, and the column of each.
#if WIDE
#define PIXELS LANES
#define LEAD (-LEFT & (LANES - 1))  // from the start of a vector to a tile's first tap
#define Columns V(int)
#define COLUMNS_FROM(x) ((x) + IOTA)
#define AS_REALS(columns) TO(float, columns)
#else
#define PIXELS 1
#define LEAD 0
#define Columns int
#define COLUMNS_FROM(x) (x)
#define AS_REALS(columns) (float)(columns)
#endif

// Where a tile begins in the output.
typedef struct {
  Index image;
  int channel, x, y;
} Corner;

// The line of a port that holds a vector.
INLINE At SELF(line)(int y, int across, Index image) {
  At at = {0};
  at.y = y, at.z[0] = across, at.z[1] = image, at.cached = true;
  return at;
}
#define LINE(corner, channel, x, y) SELF(line)(y, WIDE ? (channel) : (x), corner.image)
#define OWN_CHANNELS(corner) LESSER(corner.channel + IOTA, SPLAT(int, OUT_CHANNELS - 1))

// The input column of the first tap of vector u. Lanes beyond the output repeat its last pixel.
#define START(corner, u) \
  (LESSER(COLUMNS_FROM(corner.x + (u) * PIXELS), (Columns)(OUT_WIDTH - 1)) * STRIDE_X - LEFT)

#define FROM_HALVES(bits) JOIN(vload_half, LANES)(0, (const half *)&bits)

INLINE V(T) SELF(term)(ENV, V(STORED) stored) {
#if KEYS
  const V(T) value = AS(T, AS(ushort, MIRRORED(AS(short, stored))) - NANS);
#elif HALVES
  // Adding 0 stops a CPU's compiler from comparing the halves themselves, one by one.
  const V(T) value = FROM_HALVES(stored) + (INDICES ? 0.0f : -0.0f);
#elif GREATEST || IS_FLOAT(STORED)
  const V(T) value = TO(T, stored);
#else
  const V(T) value = TO(T, TO(int, stored) - ZERO);
#endif
  return SQUARES ? value * value : value;
}

// The input at column x of row y. If lanes are WIDE, x is a multiple of LANES. It GATHERS lanes one
// by one if they share channels, or if a GPU's run is UNEVEN.
INLINE V(T) SELF(vector)(ENV, Corner corner, int x, int y, bool cached) {
  const V(STORED) padding = SPLAT(STORED, PADDING);
  Bundle(STORED) bundle = BUNDLE(STORED, padding);
  if ((uint)x < (uint)IN_WIDTH & (uint)y < (uint)IN_HEIGHT) {
    At line = LINE(corner, corner.channel / MULTIPLIER, x, y);
    line.cached = cached, line.ahead = TILE_Y * STRIDE_Y;
#if !GATHERS
    V(STORED) found = IN(read)(env, line, WIDE ? x : corner.channel);
#elif WIDE
    V(STORED) found = IN(gather)(env, line, LESSER(x + IOTA, SPLAT(int, IN_WIDTH - 1)));
#else
    V(STORED) found = IN(gather)(env, line, OWN_CHANNELS(corner) / MULTIPLIER);
#endif
    if (WIDE && UNEVEN) found = TO(SIGNED(STORED), x + IOTA < IN_WIDTH) ? found : padding;
    bundle = BUNDLE(STORED, found);
  }
  return SELF(term)(env, AS(STORED, bundle));
}

#if SPAN

#define BLOCK TAPS_X
#define LAST_TAP (LEAD + (TILE_X * PIXELS - 1) * STRIDE_X + (TAPS_X - 1) * DILATION_X)
#define VECTORS ((LAST_TAP / PIXELS | WIDE) + 1)  // REARRANGE likes an even number

// The tile's taps on input row y.
INLINE void SELF(read)(ENV, Corner corner, int first, int y, bool cached, V(T) taps[][BLOCK]) {
  V(T) span[VECTORS];
  EACH(k, VECTORS) {
    span[k] = SELF(vector)(env, corner, corner.x * STRIDE_X - LEFT - LEAD + k * PIXELS, y, cached);
  }
  EACH(u, TILE_X) EACH(i, TAPS_X) {
#if WIDE
#define PLACE(lane) (int)(LEAD + (u * LANES + 0x##lane) * STRIDE_X + i * DILATION_X)
    REARRANGE(taps[u][i], span, VECTORS, PLACE)
#else
    taps[u][i] = span[u * STRIDE_X + i * DILATION_X];
#endif
  }
}

#else

#define BLOCK 1

// The tile's tap `first` on input row y.
INLINE void SELF(read)(ENV, Corner corner, int first, int y, bool cached, V(T) taps[][BLOCK]) {
  EACH(u, TILE_X) {
    const Columns x = START(corner, u) + first * DILATION_X;
#if WIDE
    const int row = BETWEEN(y, 0, IN_HEIGHT - 1);
    const V(int) columns = BETWEEN(x, SPLAT(int, 0), SPLAT(int, IN_WIDTH - 1));
    const V(STORED) found =
        IN(gather)(env, LINE(corner, corner.channel / MULTIPLIER, 0, row), columns);
    const V(int) inside = (columns - x | row - y) == 0;
    taps[u][0] = SELF(term)(env, TO(SIGNED(STORED), inside) ? found : SPLAT(STORED, PADDING));
#else
    taps[u][0] = SELF(vector)(env, corner, x, y, cached);
#endif
  }
}

#endif

#if WEIGHTED
INLINE V(T) SELF(weight)(ENV, Corner corner, int i, int j) {
  const At line = SELF(line)(j, i, WIDE ? corner.channel : 0);
  if (GPU && UNEVEN && !WIDE) return WEIGHTS(gather)(env, line, OWN_CHANNELS(corner));
  return WEIGHTS(read)(env, line, WIDE ? 0 : corner.channel);
}
#endif

INLINE V(T) SELF(fold)(V(T) a, V(T) b) { return GREATEST ? MAXIMUM(T) : a + b; }

// How many of a window's taps, the first of which is at `start`, lie before `end`; and how many lie
// from BEGIN to END, which are those that a mean counts.
#define BEFORE(type, end, start, taps, dilation) \
  LESSER((GREATER((end) - (start), (type)(0)) + (dilation) - 1) / (dilation), (type)(taps))
#define COUNTED(type, axis, start)                                 \
  (BEFORE(type, END_##axis, start, TAPS_##axis, DILATION_##axis) - \
   BEFORE(type, BEGIN_##axis, start, TAPS_##axis, DILATION_##axis))

INLINE void SELF(tile)(ENV, Corner corner) {
  const int top = corner.y * STRIDE_Y - TOP;
  V(T) folded[TILE_Y][TILE_X];
  V(Index) winners[TILE_Y][TILE_X];
  EACH(v, TILE_Y) EACH(u, TILE_X) folded[v][u] = (T)NOTHING, winners[v][u] = -1;

#if UNROLL
  V(T) weights[TAPS_Y][BLOCK];
  EACH(r, (TILE_Y - 1) * STRIDE_Y + TAPS_Y)
#else
  V(T) weights[1][BLOCK];
  LOOP(r, TAPS_Y)
#endif
  for (int first = 0; first < TAPS_X; first += BLOCK) {
    const int y = top + r * DILATION_Y;
    V(T) taps[TILE_X][BLOCK];
    SELF(read)(env, corner, first, y, r + STRIDE_Y < TAPS_Y, taps);
    EACH(v, TILE_Y) {
      const int j = r - v * STRIDE_Y;
      if (j < 0 || j >= TAPS_Y) continue;
#if WEIGHTED
      V(T) *row = weights[UNROLL ? j : 0];
      EACH(i, BLOCK) {
        if (v == 0) row[i] = SELF(weight)(env, corner, first + i, j);
        EACH(u, TILE_X) folded[v][u] += row[i] * taps[u][i];
      }
#elif INDICES
      EACH(u, TILE_X) EACH(i, BLOCK) {
        const V(int) x = START(corner, u) + (first + i) * DILATION_X;
        const V(T) best = folded[v][u], tap = taps[u][i];
        const V(Index) inside = TO(Index, x >= 0 & x < IN_WIDTH & -((uint)y < (uint)IN_HEIGHT));
        const V(Index) wins = TO(Index, !(tap <= best) & best == best) | winners[v][u] < 0;
        winners[v][u] = inside & wins ? (Index)y * IN_WIDTH + TO(Index, x) : winners[v][u];
        folded[v][u] = SELF(fold)(best, tap);
      }
#else
      // A row is folded on its own, so that the windows that have it share the work.
      EACH(u, TILE_X) {
        V(T) row = taps[u][0];
        EACH(i, BLOCK - 1) row = SELF(fold)(row, taps[u][i + 1]);
        folded[v][u] = SELF(fold)(folded[v][u], row);
      }
#endif
    }
  }

  EACH(v, TILE_Y) EACH(u, TILE_X) {
    const int x = corner.x + u * PIXELS, y = corner.y + v;
    if ((u > 0 && !FULL_X && x >= OUT_WIDTH) || (v > 0 && !FULL_Y && y >= OUT_HEIGHT)) continue;
#if INDICES
    const V(Index) plane = corner.image * OUT_CHANNELS + corner.channel + TO(Index, IOTA * !WIDE);
    const V(Index) found = winners[v][u];
    const V(long) result = TO(long, found < 0 ? found : plane * IN_HEIGHT * IN_WIDTH + found);
#elif MEAN
    const Columns columns = COUNTED(Columns, X, START(corner, u));
    const int rows = COUNTED(int, Y, top + v * STRIDE_Y);
    const V(T) result =
        folded[v][u] * (1.0f / (AS_REALS(GREATER(columns, (Columns)(1))) * (float)max(rows, 1)));
#elif KEYS
    const V(short) bits = MIRRORED(AS(short, AS(ushort, folded[v][u]) + NANS));
    const V(FOLDED) result = FROM_HALVES(bits);
#else
    const V(FOLDED) result = TO(FOLDED, folded[v][u]);
#endif
    OUT(write)(env, LINE(corner, corner.channel, x, y), WIDE ? x : corner.channel, result);
  }
}

// A band is a row of tiles. INNER tiles, of different channels, lie at each place in it, and an
// image has PLANES of bands. A GPU's work-item takes a tile, and a CPU's a band.
INLINE void SELF(take)(ENV, UNSIGNED(Index) band, int across, int inner) {
  const UNSIGNED(Index) plane = band / TILES_Y;
  const int channel = (int)(plane % PLANES) + inner * (LANES / PIXELS);
  const int x = across * TILE_X * PIXELS, y = (int)(band % TILES_Y) * TILE_Y;
  SELF(tile)(env, (Corner){plane / PLANES, channel, x, y});
}

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
#if GPU
  const UNSIGNED(Index) item = (UNSIGNED(Index))get_group_id(0) * GROUP + ITEM;
  const UNSIGNED(Index) place = item / INNER, band = place / TILES_X;
  if (band < BANDS) SELF(take)(env, band, place % TILES_X, item % INNER);
#else
  LOOP(across, TILES_X) LOOP(inner, INNER) SELF(take)(env, get_group_id(0), across, inner);
#endif
  OUT(close)(env);
}
#ifdef __cplusplus
)CL"
#endif
