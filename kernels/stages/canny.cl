#ifdef __cplusplus
R"CL(
#endif
// Marks the pixels of a plane of bytes whose Sobel gradient is stronger than that of their two
// neighbours along it: with 1 if its strength is over LOW, and with 2 if it is also over HIGH. The
// strength is |dx| + |dy|, or if EUCLIDEAN, dx^2 + dy^2. Outside the image it is 0.

#if EUCLIDEAN
#define Strength int
#else
#define Strength short
#endif

// Arrays of three are for the pixel's left neighbour, itself, and its right neighbour.
typedef struct {
  V(short) slopes[2][3], sums[2][3];  // along the last two rows that were taken in
  V(short) dx, dy;                    // of the row between those and the one before
  V(Strength) strengths[2][3];        // of the row above that, and of that
} SELF(State);

// Whether the pixel is a peak along its gradient, whose direction is rounded to 45 degrees.
INLINE V(Strength) SELF(is_peak)(V(short) dx, V(short) dy, const V(Strength) above[3],
                                 const V(Strength) level[3], const V(Strength) below[3]) {
  const V(short) x = GREATER(dx, -dx), y = GREATER(dy, -dy);
  // x tan 22.5 degrees is never whole unless x is 0, and then dy decides.
  const V(short) slant = TO(short, TO(int, x) * (2 * 13573) >> 16);
  const V(Strength) flat = TO(Strength, y <= slant), steep = TO(Strength, y > slant + x + x);
  const V(Strength) falls = TO(Strength, (dx ^ dy) >= (short)0);
  const V(Strength) before = flat ? level[0] : steep ? above[1] : falls ? above[0] : above[2];
  const V(Strength) after = flat ? level[2] : steep ? below[1] : falls ? below[2] : below[0];
  // Of two equal pixels in a row or a column, the first is the peak.
  return level[1] > before & level[1] > after + (flat | steep);
}

// Takes in input row y, and gives the marks of row y - 2.
INLINE V(uchar) SELF(slide)(ENV, At at, int y, SELF(State) *state) {
  V(short) taps[1][5], dx[3], dy[3];
  V(Strength) strengths[3];
  TAPS(read)(env, at, 0, y, taps);
  EACH(i, 3) {
    const V(short) *t = taps[0] + i, slope = t[2] - t[0], sum = t[0] + t[1] + t[1] + t[2];
    dx[i] = state->slopes[0][i] + state->slopes[1][i] + state->slopes[1][i] + slope;
    dy[i] = sum - state->sums[0][i];
    state->slopes[0][i] = state->slopes[1][i], state->slopes[1][i] = slope;
    state->sums[0][i] = state->sums[1][i], state->sums[1][i] = sum;
    const V(Strength) a = TO(Strength, dx[i]), b = TO(Strength, dy[i]);
    strengths[i] = EUCLIDEAN ? a * a + b * b : GREATER(a, -a) + GREATER(b, -b);
  }
  if (y < 1 || y > HEIGHT || at.x == 0 || at.x + LANES >= RUN) {
    EACH(i, 3) {
      const V(int) x = (int)at.x + IOTA + i - 1;
      strengths[i] &= TO(Strength, x >= 0 && x < (y < 1 || y > HEIGHT ? 0 : (int)RUN));
    }
  }

  const V(Strength) own = state->strengths[1][1];
  const V(Strength) peak =
      SELF(is_peak)(state->dx, state->dy, state->strengths[0], state->strengths[1], strengths);
  EACH(i, 3) state->strengths[0][i] = state->strengths[1][i], state->strengths[1][i] = strengths[i];
  state->dx = dx[1], state->dy = dy[1];
  return TO(uchar, peak & -((own > (Strength)LOW) + (own > (Strength)HIGH)));
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  EACH(j, 2) EACH(i, 3) state->slopes[j][i] = state->sums[j][i] = 0, state->strengths[j][i] = 0;
  state->dx = state->dy = 0;
  REPEAT(j, 4) SELF(slide)(env, at, at.y - 2 + j, state);
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(uchar) out[1]) {
  out[0] = SELF(slide)(env, at, at.y + 2, state);
}
#ifdef __cplusplus
)CL"
#endif
