#ifdef __cplusplus
R"CL(
#endif
// sums[m][n] = the sum over k of A[m][k] * B[n][k], for each of some pairs of matrices. A work-group
// takes TILE_M by TILE_N sums. In each step it copies DEPTH values of k of both operands to one of
// STAGES buffers, AHEAD of the one that its TILE multiplies. The sums then go through local memory
// to the epilogue.
//
// Where there are few sums, TEAMS in a work-group take turns along k, each with its own memory, and
// k is cut into PARTS of SHARE steps, which give a result each.

typedef struct {
  A(State) a;
  B(State) b;
} SELF(Operands);

#define MY_TEAM (TEAMS > 1 ? ITEM / TEAM : 0)
#define MY_MEMORY (env->shared + MY_TEAM * TEAM_BYTES)
#define A_AT(stage) (MY_MEMORY + (stage) * (A_BYTES + B_BYTES))
#define B_AT(stage) (A_AT(stage) + A_BYTES)

INLINE void SELF(fetch)(ENV, SELF(Operands) *operands, int step, int stage) {
  A(fetch)(env, &operands->a, step * TEAMS + MY_TEAM, A_AT(stage));
  B(fetch)(env, &operands->b, step * TEAMS + MY_TEAM, B_AT(stage));
}

INLINE void SELF(deposit)(ENV, const SELF(Operands) *operands, int stage) {
  A(deposit)(env, &operands->a, A_AT(stage));
  B(deposit)(env, &operands->b, B_AT(stage));
}

// Neighbouring work-items go along a row, or DOWN a column if the output lies that way.
#define ITEMS_X (DOWN ? GROUP / SMALLER(TILE_M, GROUP) : SMALLER(TILE_N / LANES, GROUP))
#define ITEMS_Y (GROUP / ITEMS_X)

INLINE void SELF(put)(ENV, Index top, Index left, int y, int x) {
  V(SUM) sum = 0;
  EACH(team, TEAMS) {
    local const SUM *sums = (local const SUM *)(env->shared + team * TEAM_BYTES + SUMS_AT);
    const V(SUM) term = *(local const V(SUM) *)(sums + y * PITCH + x);
    sum = team == 0 ? term : sum + term;
  }
  OUT(write)(env, OUT(row)(env, top + y), left + x, sum);
}

INLINE void SELF(finish)(ENV, Index top, Index left, int2 size) {
#if GPU
  for (int x = (DOWN ? ITEM / ITEMS_Y : ITEM % ITEMS_X) * LANES; x < size.x; x += ITEMS_X * LANES) {
    int y = DOWN ? ITEM % ITEMS_Y : ITEM / ITEMS_X;
    // Several rows at a time, so that the epilogue's loads overlap.
    _Pragma("unroll 1") for (; TILE_M >= 4 * ITEMS_Y && y + 3 * ITEMS_Y < size.y; y += 4 * ITEMS_Y) {
      EACH(i, 4) SELF(put)(env, top, left, y + i * ITEMS_Y, x);
    }
    _Pragma("unroll 1") for (; y < size.y; y += ITEMS_Y) SELF(put)(env, top, left, y, x);
    if (ITEMS_X * LANES >= TILE_N) break;
  }
#else
  const int vectors = (size.x + LANES - 1) / LANES;
  LOOP(outer, DOWN ? vectors : size.y) LOOP(inner, DOWN ? size.y : vectors) {
    SELF(put)(env, top, left, DOWN ? inner : outer, (DOWN ? outer : inner) * LANES);
  }
#endif
  OUT(close)(env);
}

KERNEL {
  if (REHEARSAL) return;
  local uint16 shared[TEAMS * TEAM_BYTES / 64] __attribute__((aligned(ALIGNMENT)));
  const Env all = {KERNEL_ARGUMENTS, (local uchar *)shared}, *env = &all;
  local SUM *sums = (local SUM *)(MY_MEMORY + SUMS_AT);

  // Tiles go down bands of 8 before they go across, so that those that run together share most.
  const uint tiles = TILES_M * TILES_N, result = (uint)get_group_id(0) / tiles;
  const uint tile = (uint)get_group_id(0) % tiles, band = tile / (8 * TILES_N) * 8;
  const uint height = min(TILES_M - band, 8u), rest = tile - band * TILES_N;
  const Index top = (Index)(band + rest % height) * TILE_M, left = (Index)(rest / height) * TILE_N;
  const int2 size = {LESSER(COLUMNS - left, (Index)TILE_N), LESSER(ROWS - top, (Index)TILE_M)};

  const uint extents[4] = {EXTENT_0, EXTENT_1, EXTENT_2, EXTENT_3};
  Index z[4];
  uint part = result;
  EACH(i, 4) z[i] = part % extents[i], part /= extents[i];
  const int first = PARTS ? part * SHARE : 0, steps = PARTS ? min(SHARE, STEPS - first) : STEPS;

  SELF(Operands) operands;
  A(open)(env, &operands.a, z, top);
  B(open)(env, &operands.b, z, left);
  TILE(State) state;
  TILE(open)(&state, sums, size);

  EACH(step, AHEAD) {
    if (step < steps) {
      SELF(fetch)(env, &operands, first + step, step);
      SELF(deposit)(env, &operands, step);
    }
    end_copies();
  }
  int stage = 0, spare = AHEAD;
  LOOP(step, steps) {
    AWAIT_COPIES(AHEAD - 1);
    TILE(ready)();
    BARRIER;
    TILE(start)(&state, A_AT(stage), B_AT(stage));
    const bool more = step + AHEAD < steps;
    if (more) SELF(fetch)(env, &operands, first + step + AHEAD, spare);
    end_copies();
#if !GPU
    state.next = B(patch)(env, &operands.b, first + min(step + 1, steps - 1));
#endif
    const int depth = CHUNK * min(CHUNKS - (first + step) * LINE, LINE);
    TILE(multiply)(&state, A_AT(stage), B_AT(stage), depth);
    if (more) SELF(deposit)(env, &operands, spare);
    stage = stage == STAGES - 1 ? 0 : stage + 1;
    spare = spare == STAGES - 1 ? 0 : spare + 1;
  }
  TILE(close)(&state);
  BARRIER;
  TILE(spill)(&state, sums);
  BARRIER;
  SELF(finish)(env, (Index)result * ROWS + top, left, size);
}
#ifdef __cplusplus
)CL"
#endif
