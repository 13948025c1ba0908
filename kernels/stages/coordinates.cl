#ifdef __cplusplus
R"CL(
#endif
// Where a warp's output pixels lie in its input: by an AFFINE or a PERSPECTIVE matrix, M0 to M8, or
// by two maps. With NEAREST, the pixel of a point is the nearest and not the one before it.

typedef struct {
  V(int) x, y;      // the pixel
  V(float) fx, fy;  // how far past it, from 0 to 1
} SELF(Point);

#define PIXELS(at) (((int)at.x + IOTA) / (int)STEP)

#if AFFINE

// In fixed point, since a float cannot place a point on a large image to within a step of 16-bit
// data. The first lane's point is 32.32.
typedef struct {
  long u, v;
  V(uint) du, dv;  // from the first lane to each lane, as 10.22
} SELF(State);

#define NARROWED(fixed) (uint)((fixed) >> 10)
#define FRACTION(narrow) (TO(float, AS(int, (narrow) & 0x3fffff)) * 0x1p-22f)
#define LANE_U(i) (dx.s##i * U_X)
#define LANE_V(i) (dx.s##i * V_X)

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  const uint x = (uint)at.x / (uint)STEP, y = at.y;
  state->u = U_START + FIXED_TIMES(x, U_X, U_X_REST) + FIXED_TIMES(y, U_Y, U_Y_REST);
  state->v = V_START + FIXED_TIMES(x, V_X, V_X_REST) + FIXED_TIMES(y, V_Y, V_Y_REST);
  const V(int) dx = STEP == 1 ? IOTA : PIXELS(at) - (int)x;
  state->du = TO(uint, BY_LANE(long, LANE_U) >> 10);
  state->dv = TO(uint, BY_LANE(long, LANE_V) >> 10);
}

// The next row's points, counted from `origin`, if they all lie within 1024 pixels past it.
INLINE SELF(Point) SELF(near)(ENV, At at, SELF(State) *state, int2 origin) {
  const V(uint) u = state->du + (NARROWED(state->u) - ((uint)origin.x << 22));
  const V(uint) v = state->dv + (NARROWED(state->v) - ((uint)origin.y << 22));
  state->u += U_Y, state->v += V_Y;
  const SELF(Point) point = {AS(int, u >> 22), AS(int, v >> 22), FRACTION(u), FRACTION(v)};
  return point;
}

INLINE SELF(Point) SELF(next)(ENV, At at, SELF(State) *state) {
  const V(int) dx = STEP == 1 ? IOTA : PIXELS(at) - (int)at.x / (int)STEP;
  const V(long) u = state->u + BY_LANE(long, LANE_U), v = state->v + BY_LANE(long, LANE_V);
  state->u += U_Y, state->v += V_Y;
  const SELF(Point) point = {TO(int, u >> 32), TO(int, v >> 32), FRACTION(TO(uint, u) >> 10),
                             FRACTION(TO(uint, v) >> 10)};
  return point;
}

// A box, from pixel `low` to pixel `high`, that holds every tap of the tile. The host has worked
// out how far they reach from the tile's corner, with room for the error of floats.
INLINE bool SELF(box)(ENV, At tile, int2 *low, int2 *high) {
  const float2 corner = (float2)(M0, M3) * (float)tile.left + (float2)(M1, M4) * (float)tile.top;
  *low = convert_int2(floor(corner + (float2)(LOW_U, LOW_V)));
  *high = convert_int2(floor(corner + (float2)(HIGH_U, HIGH_V)));
  return true;
}

#else

typedef char SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {}

// Any float is a place: far ones come to 2^30, and NaN is far to the left or above.
INLINE SELF(Point) SELF(point)(V(float) u, V(float) v) {
  u = FLOAT_BETWEEN(u, SPLAT(float, -0x1p30f), SPLAT(float, 0x1p30f));
  v = FLOAT_BETWEEN(v, SPLAT(float, -0x1p30f), SPLAT(float, 0x1p30f));
  const V(int) x = FLOOR_INT(u), y = FLOOR_INT(v);
  SELF(Point) point = {x, y, u - TO(float, x), v - TO(float, y)};
  if (NEAREST) point.x -= point.fx >= 0.5f, point.y -= point.fy >= 0.5f;
  return point;
}

#if PERSPECTIVE
INLINE SELF(Point) SELF(next)(ENV, At at, SELF(State) *state) {
  const V(float) x = TO(float, PIXELS(at));
  const float y = at.y;
  const V(float) scale = 1.0f / (M6 * x + (M7 * y + M8));
  return SELF(point)((M0 * x + (M1 * y + M2)) * scale, (M3 * x + (M4 * y + M5)) * scale);
}

INLINE SELF(Point) SELF(near)(ENV, At at, SELF(State) *state, int2 origin) {
  SELF(Point) point = SELF(next)(env, at, state);
  point.x -= origin.x, point.y -= origin.y;
  return point;
}

// There is no box if the horizon crosses the tile, or if floats cannot place the tile's corners to
// within a quarter of a pixel. TERMS_UV and TERMS_W bound the terms of the matrix's rows.
INLINE bool SELF(box)(ENV, At tile, int2 *low, int2 *high) {
  const float4 x = (float)tile.left + (float4)(0, 1, 0, 1) * (float)(TILE_WIDTH - 1);
  const float4 y = (float)tile.top + (float4)(0, 0, 1, 1) * (float)(TILE_HEIGHT - 1);
  const float4 w = M6 * x + M7 * y + M8;
  const float4 u = (M0 * x + M1 * y + M2) / w, v = (M3 * x + M4 * y + M5) / w;
#define OF_FOUR(pick, q) pick(pick((q).s0, (q).s1), pick((q).s2, (q).s3))
  const float2 least = (float2)(OF_FOUR(fmin, u), OF_FOUR(fmin, v));
  const float2 most = (float2)(OF_FOUR(fmax, u), OF_FOUR(fmax, v));
  const float reach = OF_FOUR(fmax, fabs((float4)(least, most)));
  const float nearest_w = fmax(OF_FOUR(fmin, w), -OF_FOUR(fmax, w));
  if (!(TERMS_UV + reach * TERMS_W < 0x1p18f * nearest_w)) return false;
  *low = convert_int2(floor(least - 0.25f)), *high = convert_int2(floor(most + 0.25f)) + 1;
  return true;
}
#endif

#endif
#ifdef __cplusplus
)CL"
#endif
