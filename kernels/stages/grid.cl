#ifdef __cplusplus
R"CL(
#endif
// Where the output pixels of a resize lie in its input, in 32.32 fixed point.
//
// Pixel i lies at START + i * PITCH on each axis. If the picture is FRAMED, it is WIDTH by DEPTH
// pixels from LEFT and TOP on, and the rest is blank. With BOXES, each output image has a grid of
// its own, over a row of TABLE.

typedef struct {
  long2 start, pitch;
  Index image;
  bool blank;
} SELF(Grid);

#if BOXES

// A box is x0, y0, x1, y1, after the number of its image if it is NUMBERED. SHARE is 2^64 over the
// output's size.
INLINE SELF(Grid) SELF(open)(ENV, At at) {
  global const float *row = (global const float *)TABLE + OFFSET + at.z[BATCH] * STRIDE_BOX;
#define FIELD(i) row[(NUMBERED + (i)) * STRIDE_FIELD]
  const float2 low = (float2)(FIELD(0), FIELD(1)), high = (float2)(FIELD(2), FIELD(3));
  const float number = row[0];
  SELF(Grid) grid = {0};
  grid.blank = !all(low >= -0x1p24f && low <= high && high <= 0x1p24f) ||
               (NUMBERED && !(number >= 0.0f && number < 0x1p24f && (int)number < IMAGES));
  if (grid.blank) return grid;
  grid.image = NUMBERED ? (Index)number : LESSER(at.z[BATCH], (Index)(IMAGES - 1));
  const long2 corner = (long2)((long)(low.x * 0x1p32f), (long)(low.y * 0x1p32f));
  // A position is never too small, so that one which is whole does not fall to the pixel before.
#define PITCH(axis, share) \
  (long)mul_hi((ulong)((long)(high.axis * 0x1p32f) - corner.axis), (ulong)(share)) + 2
  grid.pitch = (long2)(PITCH(x, SHARE_X), PITCH(y, SHARE_Y));
  grid.start = corner + (grid.pitch + 1 >> 1) - (BILINEAR ? 1L << 31 : 0L);
  return grid;
}

INLINE At SELF(source)(At at, const SELF(Grid) *grid) {
  at.z[BATCH] = grid->image;
  return at;
}

INLINE long SELF(x)(ENV, const SELF(Grid) *grid, int i) { return grid->start.x + i * grid->pitch.x; }
INLINE long SELF(y)(ENV, const SELF(Grid) *grid, int i) { return grid->start.y + i * grid->pitch.y; }
INLINE long SELF(pitch_y)(ENV, const SELF(Grid) *grid) { return grid->pitch.y; }

#else

INLINE SELF(Grid) SELF(open)(ENV, At at) {
  SELF(Grid) grid = {0};
#if FRAMED
  grid.blank = at.x + LANES <= LEFT * STEP || at.x >= (LEFT + WIDTH) * STEP;
#endif
  return grid;
}

INLINE At SELF(source)(At at, const SELF(Grid) *grid) { return at; }

INLINE long SELF(x)(ENV, const SELF(Grid) *grid, int i) {
#if FRAMED
  i = clamp(i - LEFT, 0, WIDTH - 1);
#endif
  return START_X + FIXED_TIMES((uint)i, PITCH_X, REST_X);
}

INLINE long SELF(y)(ENV, const SELF(Grid) *grid, int i) {
#if FRAMED
  i -= TOP;
#endif
  return START_Y + FIXED_TIMES(i, PITCH_Y, REST_Y);
}

INLINE long SELF(pitch_y)(ENV, const SELF(Grid) *grid) { return PITCH_Y; }

#endif

// Whether any of the lanes at `at` has a source, and then which of them do.
#if FRAMED
INLINE bool SELF(shows)(ENV, const SELF(Grid) *grid, At at) {
  return !grid->blank && (uint)(at.y - TOP) < (uint)DEPTH;
}
INLINE V(int) SELF(shown)(ENV, At at) {
  return AS(uint, IOTA + (int)(at.x - LEFT * STEP)) < (uint)(WIDTH * STEP);
}
#else
INLINE bool SELF(shows)(ENV, const SELF(Grid) *grid, At at) { return !grid->blank; }
INLINE V(int) SELF(shown)(ENV, At at) { return -1; }
#endif
#ifdef __cplusplus
)CL"
#endif
