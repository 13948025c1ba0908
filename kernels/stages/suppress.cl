#ifdef __cplusplus
R"CL(
#endif
// Keeps a pixel that is greater than the four neighbours before it in reading order, and no less
// than the four after it; if STRICT, greater than those too. Any other becomes ZERO.

#define Lanes TAPS(Lanes)

// Of the last row taken in: the pixel, its right neighbour, the greatest of the three in the row,
// and the greatest neighbour before it.
typedef struct {
  Lanes centre[CHANNELS], right[CHANNELS], row[CHANNELS], before[CHANNELS];
} SELF(State);

// Takes in input row y, and gives the results for the row above it.
INLINE void SELF(slide)(ENV, At at, int y, SELF(State) *state, V(T) out[CHANNELS]) {
  Lanes taps[CHANNELS][3];
  TAPS(read)(env, at, 0, y, taps);
  EACH(k, CHANNELS) {
    const Lanes row = TAPS(greater)(TAPS(greater)(taps[k][0], taps[k][1]), taps[k][2]);
    const Lanes centre = state->centre[k], before = state->before[k];
    const Lanes all = TAPS(greater)(TAPS(greater)(before, state->right[k]), row);
    const Lanes zero = TAPS(splat)(ZERO);
    Lanes kept = TAPS(choose)(TAPS(at_least)(STRICT ? all : before, centre), zero, centre);
    // This also drops every pixel that is NaN, or is next to one.
    if (!STRICT || IS_FLOAT(T)) kept = TAPS(choose)(TAPS(at_least)(centre, all), kept, zero);
    out[k] = TAPS(vector)(kept);

    state->before[k] = TAPS(greater)(state->row[k], taps[k][0]);
    state->centre[k] = taps[k][1], state->right[k] = taps[k][2];
    state->row[k] = row;
  }
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  V(T) unused[CHANNELS];
  EACH(k, CHANNELS) state->centre[k] = state->right[k] = state->row[k] = state->before[k] = 0;
  REPEAT(j, 2) SELF(slide)(env, at, at.y - 1 + j, state, unused);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(T) out[CHANNELS]) {
  SELF(slide)(env, at, at.y + 1, state, out);
}
#ifdef __cplusplus
)CL"
#endif
