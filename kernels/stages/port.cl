#ifdef __cplusplus
R"CL(
#endif
// An elementwise expression as a driver sees it: a matrix of T whose rows have LENGTH positions. The
// driver reads an input through it, or WRITES its results through the epilogue to the outputs.

INLINE At SELF(row)(ENV, Index row) {
  const Index extents[4] = {EXTENT_0, EXTENT_1, EXTENT_2, EXTENT_3};
  UNSIGNED(Index) rest = row;
  At at = {0};
  at.y = ROW_AXES > 1 ? rest % EXTENT_Y : rest;
  rest /= EXTENT_Y;
  EACH(i, ROW_AXES - 1) {
    at.z[i] = i + 2 < ROW_AXES ? rest % extents[i] : rest;
    rest /= extents[i];
  }
  return at;
}

// The lanes from x on, where x is a multiple of LANES and is under LENGTH.
INLINE At SELF(place)(ENV, At at, Index x) {
  at.x = x;
  at.count = SHORT_END ? (int)LESSER(LENGTH - x, (Index)LANES) : LANES;
  at.whole = (!SHORT_END && !MARGIN) || WHOLE(x, LENGTH);
  return at;
}

#if WRITES

INLINE void SELF(write)(ENV, At row, Index x, V(T) value) {
  IN(State) state = {.given = value};
  IN(next)(env, SELF(place)(env, row, x), &state);
}

// A work-item calls this after its last write.
INLINE void SELF(close)(ENV) { IN(flush)(env, (At){0}); }

#else

// Lanes past the end of the row repeat its last position.
INLINE V(T) SELF(read)(ENV, At row, Index x) {
  V(T) value[1];
  IN(run)(env, SELF(place)(env, row, x), value);
  return value[0];
}

// Any positions of a row, all of which exist.
INLINE V(T) SELF(gather)(ENV, At row, V(int) x) {
  V(T) value[1];
  IN(gather)(env, row, x, 0, value);
  return value[0];
}

#endif
#ifdef __cplusplus
)CL"
#endif
