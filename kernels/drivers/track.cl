#ifdef __cplusplus
R"CL(
#endif
// One level of Lucas-Kanade tracking, on which the frames are SCALE of their full size. A work-group
// moves a WINDOW of the frame BEFORE over the one AFTER, until the two match best.
//
// There are COUNT points for each pair of frames. A row of the POINTS has COLUMNS of: x and y in the
// full frame, 0 if it is not to be followed, and the motion so far. The RESULT has all five, or
// after the last level, the new x and y and whether they were found.

// The window is CELLS: its rows, in vectors. A work-item has SHARE of them. The patch has a margin.
#define ACROSS ((WINDOW + LANES - 1) / LANES)
#define CELLS (WINDOW * ACROSS)
#define SHARE ((CELLS + GROUP - 1) / GROUP)
#define PATCH_ACROSS ((WINDOW + LANES + 1) / LANES)
#define PITCH ((ACROSS + 1) * LANES)
#define EACH_CELL(i, cell) REPEAT(i, SHARE) for (int cell = i * GROUP + ITEM; cell < CELLS; cell = CELLS)

typedef struct {
  global const uchar *pixels;
  long pitch;
} SELF(Frame);

// The lanes from (x, y) on. Beyond its edges, a frame repeats them.
INLINE V(float) SELF(pixels)(ENV, SELF(Frame) frame, int x, int y, bool inside) {
  typedef struct __attribute__((packed)) { V(uchar) value; } Unaligned;
  if (inside) return TO(float, ((global const Unaligned *)(frame.pixels + y * frame.pitch + x))->value);
  global const uchar *row = frame.pixels + BETWEEN(y, 0, HEIGHT - 1) * frame.pitch;
  const V(int) columns = BETWEEN(x + IOTA, SPLAT(int, 0), SPLAT(int, WIDTH - 1));
#define PIXEL(i) row[columns.s##i]
  return TO(float, BY_LANE(uchar, PIXEL));
}

// A square of `side` pixels, whose top left lies between whole ones.
typedef struct {
  SELF(Frame) frame;
  float2 fraction;
  int x, y, inside, none;
} SELF(Square);

INLINE SELF(Square) SELF(square)(ENV, SELF(Frame) frame, float2 corner, int side) {
  const int2 cut = CONVERT(int2, corner), at = cut + (CONVERT(float2, cut) > corner);
  const int reach = (side + LANES - 1) / LANES * LANES;
  const int inside = at.x >= 0 && at.y >= 0 && at.x + reach < WIDTH && at.y + side < HEIGHT;
  return (SELF(Square)){frame, corner - CONVERT(float2, at), at.x, at.y, inside};
}

INLINE V(float) SELF(sample)(ENV, SELF(Square) square, int x, int y) {
  V(float) rows[2];
  EACH(j, 2) {
#define CORNER(i) SELF(pixels)(env, square.frame, square.x + x + i, square.y + y + j, square.inside)
    const V(float) left = CORNER(0);
    rows[j] = LERP(left, CORNER(1), square.fraction.x);
  }
  return LERP(rows[0], rows[1], square.fraction.y);
}

// Which of those lanes lie within the frame.
INLINE V(int) SELF(within)(ENV, float2 corner, int x, int y) {
  const V(float) column = corner.x + TO(float, x + IOTA);
  const float last = corner.y + y >= 0 && corner.y + y <= HEIGHT - 1 ? WIDTH - 1 : -1;
  return column >= 0.0f && column <= last;
}

// The sums of three vectors' lanes over the whole work-group, in a fixed order.
INLINE float4 SELF(totals)(local float4 *handed, V(float) a, V(float) b, V(float) c) {
  V(float) terms[3] = {a, b, c};
  EACH(step, 31 - clz(LANES)) EACH(k, 3) {
#define PARTNER(i) ((const float *)&terms[k])[0x##i ^ 1 << step]
    terms[k] += BY_LANE(float, PARTNER);
  }
  float4 sum = {terms[0].s0, terms[1].s0, terms[2].s0, 0};
#if GROUP > 1
  handed[ITEM] = sum;
  BARRIER;
  if (ITEM < 8) EACH(i, GROUP / 8 - 1) handed[ITEM] += handed[ITEM + 8 * (i + 1)];
  BARRIER;
  sum = 0;
  EACH(i, SMALLER(GROUP, 8)) sum += handed[i];
  BARRIER;
#endif
  return sum;
}

// Whether a point is within `margin` of the frame. NaN is not.
INLINE bool SELF(holds)(ENV, float2 point, float margin) {
  return point.x >= -margin && point.y >= -margin && point.x <= WIDTH - 1 + margin &&
         point.y <= HEIGHT - 1 + margin;
}

KERNEL {
  if (REHEARSAL) return;
  const Env all = {KERNEL_ARGUMENTS}, *env = &all;
  local float patch[(WINDOW + 2) * PITCH];
  local float4 handed[GROUP];
  const size_t which = get_group_id(0), pair = (uint)which / (uint)COUNT;
  global const float *given = MEMORY(const float, POINTS) + which * COLUMNS;
  const SELF(Frame) before = {MEMORY(const uchar, BEFORE) + pair * BEFORE_STRIDE, BEFORE_PITCH};
  const SELF(Frame) after = {MEMORY(const uchar, AFTER) + pair * AFTER_STRIDE, AFTER_PITCH};
  const float2 start = {given[0], given[1]};
  const bool wanted = (COLUMNS < 3 || given[2] != 0) && SELF(holds)(env, start * SCALE, LAST ? 0.5f : 2);
  global float *result = MEMORY(float, RESULT) + which * (LAST ? 3 : 5);
  if (!wanted) {
    if (ITEM == 0) vstore3((float3)(start, 0), 0, result);
    return;
  }
  const float2 point = start * SCALE, corner = point - (float)(WINDOW / 2);
  float2 motion = COLUMNS < 5 ? 0 : (float2)(given[3], given[4]) * SCALE;

  const SELF(Square) around = SELF(square)(env, before, corner - 1, WINDOW + 2);
  for (int cell = ITEM; cell < (WINDOW + 2) * PATCH_ACROSS; cell += GROUP) {
    const int x = cell % PATCH_ACROSS * LANES, y = cell / PATCH_ACROSS;
    JOIN(vstore, LANES)(SELF(sample)(env, around, x, y), 0, patch + y * PITCH + x);
  }
  BARRIER;

  // Scharr's derivatives, in levels for each pixel. They are 0 outside the window and the frame.
  V(float) model[SHARE], dx[SHARE], dy[SHARE], xx = 0, xy = 0, yy = 0;
  EACH_CELL(i, cell) {
    const int x = cell % ACROSS * LANES, y = cell / ACROSS;
    const V(int) counts = x + IOTA < WINDOW && SELF(within)(env, corner, x, y);
#define NEAR_BY(u, v) JOIN(vload, LANES)(0, patch + (y + 1 + v) * PITCH + x + 1 + u)
    const V(float) falling = NEAR_BY(1, 1) - NEAR_BY(-1, -1), rising = NEAR_BY(1, -1) - NEAR_BY(-1, 1);
    model[i] = counts ? NEAR_BY(0, 0) : 0.0f;
    dx[i] = counts ? (3 * (falling + rising) + 10 * (NEAR_BY(1, 0) - NEAR_BY(-1, 0))) * 0x1p-5f : 0.0f;
    dy[i] = counts ? (3 * (falling - rising) + 10 * (NEAR_BY(0, 1) - NEAR_BY(0, -1))) * 0x1p-5f : 0.0f;
    xx += dx[i] * dx[i], xy += dx[i] * dy[i], yy += dy[i] * dy[i];
  }
  const float4 g = SELF(totals)(handed, xx, xy, yy);
  const float least = (g.x + g.z - sqrt((g.x - g.z) * (g.x - g.z) + 4 * g.y * g.y)) / 2;
  const float determinant = g.x * g.z - g.y * g.y;
  const bool textured = least >= TEXTURE * (WINDOW * WINDOW) && determinant > 0;

  float2 last = 0;
  bool moving = textured && SELF(holds)(env, point + motion, WINDOW);
  for (int round = 0; round < ITERATIONS && moving; ++round) {
    const SELF(Square) there = SELF(square)(env, after, corner + motion, WINDOW);
    V(float) along_x = 0, along_y = 0;
    EACH_CELL(i, cell) {
      const int x = cell % ACROSS * LANES, y = cell / ACROSS;
      V(float) error = model[i] - SELF(sample)(env, there, x, y);
      // What has left the frame says nothing.
      if (!there.inside) error = SELF(within)(env, corner + motion, x, y) ? error : 0.0f;
      along_x += error * dx[i], along_y += error * dy[i];
    }
    const float4 b = SELF(totals)(handed, along_x, along_y, 0);
    const float2 step = (float2)(g.z * b.x - g.y * b.y, g.x * b.y - g.y * b.x) / determinant;
    // If a step undoes the last, the answer lies between them.
    const float2 both = step + last;
    const bool swings = round > 0 && both.x * both.x + both.y * both.y <= EPSILON * EPSILON;
    motion += swings ? step / 2 : step;
    last = step;
    moving = !swings && step.x * step.x + step.y * step.y > EPSILON * EPSILON &&
             SELF(holds)(env, point + motion, WINDOW);
  }

  if (ITEM != 0) return;
  if (LAST) {
    const bool found = textured && SELF(holds)(env, point + motion, 0.5f);
    vstore3((float3)(found ? start + motion : start, found), 0, result);
  } else {
    vstore3((float3)(start, 1), 0, result);
    vstore2(motion / SCALE, 0, result + 3);
  }
}
#ifdef __cplusplus
)CL"
#endif
