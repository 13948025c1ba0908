#ifdef __cplusplus
R"CL(
#endif
// Resizes down and then across, which suits many taps: every load from memory is a whole vector.
//
// The stage TALL, a weigh.cl that leaves the width alone, gives WIDE_LANES at a time. The group
// keeps all that its tile needs of them in a PATCH of local memory, whose lines are PITCH apart,
// and gathers the taps of TABLE_X from there.

#define FIRST(x) ((global const int *)TABLE_X + (x))
#define WEIGHT(x, i) (*(global const V(float) *)(FIRST(x) + (Index)((i) + 1) * LINE_X))
#define PATCH_LINE(at, k) ((local float *)PATCH + ((int)(at.y - at.top) * CHANNELS + (k)) * PITCH)
#define Wide JOIN(float, WIDE_LANES)

typedef struct {
  V(int) columns;  // the first taps, in the patch
} SELF(State);

// Where in the input's run the patch begins.
INLINE int SELF(origin)(ENV, At tile) {
  return (*FIRST(tile.left) - (int)tile.left % STEP) & -WIDE_LANES;
}

INLINE void SELF(share)(ENV, At at) {
  const int last = LESSER(at.left + TILE_WIDTH, (Index)RUN) - 1;
  const int origin = SELF(origin)(env, at), end = *FIRST(last) - last % STEP + TAPS_X * STEP;
  LOOP(row, ROWS) {
    at.y = at.top + ITEM_Y * ROWS + row;
    if (at.y >= HEIGHT) break;
    for (at.x = origin + ITEM_X * WIDE_LANES; at.x < end; at.x += GROUP_X * WIDE_LANES) {
      Wide value[CHANNELS];
      TALL(next)(env, at, 0, value);
      EACH(k, CHANNELS) *(local Wide *)(PATCH_LINE(at, k) + (at.x - origin)) = value[k];
    }
  }
  BARRIER;
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  state->columns = *(global const V(int) *)FIRST(at.x) - SELF(origin)(env, at);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(float) out[CHANNELS]) {
  EACH(k, CHANNELS) out[k] = 0;
  _Pragma("unroll 2") for (int i = 0; i < TAPS_X; ++i) {
#define TAP(lane) (PATCH_LINE(at, k) + i * STEP)[state->columns.s##lane]
    EACH(k, CHANNELS) out[k] += WEIGHT(at.x, i) * BY_LANE(float, TAP);
  }
#if ROUNDS
  EACH(k, CHANNELS) out[k] = TO(float, FLOOR_INT(out[k] + 0.5f));
#endif
}
#ifdef __cplusplus
)CL"
#endif
