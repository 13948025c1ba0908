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

// In fixed point, as the sum of a part for the row and a part for each lane, since a float cannot
// place a point on a large image to within a step of 16-bit data. Fractions have 23 bits.
typedef struct {
  long u, v;
  V(int) x, y, fx, fy;
} SELF(State);

#define FRACTION(fixed) (int)((uint)(fixed) >> 9)
#define TO_FLOAT(fraction) (AS(float, ((fraction) & 0x7fffff) | 0x3f800000) - 1.0f)

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  const int x = (int)at.x / (int)STEP;
  state->u = U_START + FIXED_TIMES(x, U_X, U_X_REST) + FIXED_TIMES(at.y, U_Y, U_Y_REST);
  state->v = V_START + FIXED_TIMES(x, V_X, V_X_REST) + FIXED_TIMES(at.y, V_Y, V_Y_REST);
  const V(int) dx = STEP == 1 ? IOTA : PIXELS(at) - x;
#define WHOLE_U(i) (int)(dx.s##i * U_X >> 32)
#define WHOLE_V(i) (int)(dx.s##i * V_X >> 32)
#define PART_U(i) FRACTION(dx.s##i * U_X)
#define PART_V(i) FRACTION(dx.s##i * V_X)
  state->x = BY_LANE(int, WHOLE_U), state->fx = BY_LANE(int, PART_U);
  state->y = BY_LANE(int, WHOLE_V), state->fy = BY_LANE(int, PART_V);
}

INLINE SELF(Point) SELF(next)(ENV, At at, SELF(State) *state) {
  const V(int) fx = state->fx + FRACTION(state->u), fy = state->fy + FRACTION(state->v);
  const SELF(Point) point = {state->x + (fx >> 23) + (int)(state->u >> 32),
                             state->y + (fy >> 23) + (int)(state->v >> 32),
                             TO_FLOAT(fx), TO_FLOAT(fy)};
  state->u += U_Y, state->v += V_Y;
  return point;
}

#else

typedef char SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {}

// Any float is a place: far ones come to 2^30, and NaN is far to the left or above.
INLINE SELF(Point) SELF(point)(V(float) u, V(float) v) {
  u = FLOAT_BETWEEN(u, SPLAT(float, -0x1p30f), SPLAT(float, 0x1p30f));
  v = FLOAT_BETWEEN(v, SPLAT(float, -0x1p30f), SPLAT(float, 0x1p30f));
  const V(float) x = floor(u), y = floor(v);
  SELF(Point) point = {TO(int, x), TO(int, y), u - x, v - y};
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
#endif

#endif

#if AFFINE || PERSPECTIVE
// A box, from pixel `low` to pixel `high`, that holds every tap of the tile. There is none if the
// horizon crosses the tile, or if floats cannot place its corners to within a quarter of a pixel.
INLINE bool SELF(box)(ENV, At tile, int2 *low, int2 *high) {
  const float4 x = (float)tile.left + (float4)(0, 1, 0, 1) * (float)(TILE_WIDTH - 1);
  const float4 y = (float)tile.top + (float4)(0, 0, 1, 1) * (float)(TILE_HEIGHT - 1);
  const float4 w = AFFINE ? 1.0f : M6 * x + M7 * y + M8;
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
#ifdef __cplusplus
)CL"
#endif
