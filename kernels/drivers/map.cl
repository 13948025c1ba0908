#ifdef __cplusplus
R"CL(
#endif
// Evaluates and stores expressions at every position of the frame. Each work-group takes a tile.
// Each work-item opens its columns and walks down them, so a stage can carry state between rows.

INLINE At SELF(tile)(ENV) {
  At at = {0};
  uint rest = get_group_id(0);
  at.left = (Index)(rest % TILES_X) * TILE_WIDTH;
  rest /= TILES_X;
  at.top = (Index)(rest % TILES_Y) * TILE_HEIGHT;
  rest /= TILES_Y;
#if OUTER > 1
  at.z[0] = rest % EXTENT_0, rest /= EXTENT_0;
#endif
#if OUTER > 2
  at.z[1] = rest % EXTENT_1, rest /= EXTENT_1;
#endif
#if OUTER > 3
  at.z[2] = rest % EXTENT_2, rest /= EXTENT_2;
#endif
#if OUTER > 0
  at.z[OUTER - 1] = rest;
#endif
  return at;
}

INLINE At SELF(place)(ENV, At at, int column, int row) {
  at.x = at.left + (column * GROUP_X + ITEM_X) * LANES;
  at.y = at.top + ITEM_Y * ROWS + row;
  at.count = RAGGED ? (int)LESSER(RUN - at.x, (Index)LANES) : LANES;
  at.whole = (!RAGGED && !MARGIN) || WHOLE(at.x, RUN);
  return at;
}

INLINE void SELF(walk)(ENV, At tile) {
  const At first = SELF(place)(env, tile, 0, 0);
  if (first.x >= RUN || first.y >= HEIGHT) return;
  const int columns = COLUMNS == 1
      ? 1 : (int)LESSER((RUN - first.x - 1) / (GROUP_X * LANES) + 1, (Index)COLUMNS);

  IN(State) state[STATEFUL ? COLUMNS : 1];
#if STATEFUL
  LOOP(column, columns) IN(open)(env, SELF(place)(env, tile, column, 0), &state[column]);
#endif
#if UNROLL
  EACH(row, ROWS) {
#else
  LOOP(row, ROWS) {
#endif
    if (row > 0 && !FULL_ROWS && first.y + row >= HEIGHT) return;
    for (int column = 0; column < columns; ++column) {
      const At at = SELF(place)(env, tile, column, row);
      IN(next)(env, at, &state[STATEFUL ? column : 0]);
    }
  }
}

KERNEL {
  if (REHEARSAL) return;
#if SHARED_BYTES
  local uint16 shared[SHARED_BYTES / 64];
  const Env env = {KERNEL_ARGUMENTS, (local uchar *)shared};
#else
  const Env env = {KERNEL_ARGUMENTS};
#endif
  const At tile = SELF(tile)(&env);
  IN(share)(&env, tile);
  SELF(walk)(&env, tile);
  IN(flush)(&env, tile);
}
#ifdef __cplusplus
)CL"
#endif
