#ifdef __cplusplus
R"CL(
#endif
// The FAST-9 score of a plane of bytes. A pixel's contrast is the most by which 9 pixels in a row,
// on the circle of 16 around it, are all brighter or all darker. Where that is over the THRESHOLD,
// the score is 1 less. Elsewhere, and wherever the circle leaves the image, it is 0.

#define Lanes TAPS(Lanes)
#define LOW TAPS(lesser)
#define HIGH TAPS(greater)

// The greatest of the arcs' least pixels; if `dark`, the least of their greatest.
INLINE Lanes SELF(best_arc)(const Lanes circle[16], bool dark) {
#define WORSE(a, b) (dark ? HIGH(a, b) : LOW(a, b))
#define BETTER(a, b) (dark ? LOW(a, b) : HIGH(a, b))
  Lanes twos[8], fours[8], best;
  EACH(i, 8) twos[i] = WORSE(circle[2 * i], circle[2 * i + 1]);
  EACH(i, 8) fours[i] = WORSE(twos[i], twos[(i + 1) % 8]);
  EACH(i, 8) {
    // Two arcs share these eight pixels, and each has one of the two at their ends.
    const Lanes eight = WORSE(fours[i], fours[(i + 2) % 8]);
    const Lanes nine = WORSE(eight, BETTER(circle[(2 * i + 15) % 16], circle[(2 * i + 8) % 16]));
    best = i == 0 ? nine : BETTER(best, nine);
  }
  return best;
}

INLINE Lanes SELF(contrast)(Lanes centre, Lanes bright, Lanes dark) {
  return HIGH(HIGH(bright, centre) - centre, centre - LOW(dark, centre));
}

INLINE Lanes SELF(score)(ENV, At at, Lanes threshold) {
  const Lanes zero = TAPS(splat)(0), one = TAPS(splat)(1);
  if (at.y < 3 || at.y >= HEIGHT - 3) return zero;
  Lanes rows[7][1][7], circle[16];
#define TAP(x, y) rows[3 + (y)][0][3 + (x)]

  // Every arc has an end of each diameter, so two diameters rule out most of a photograph.
  EACH(j, 7) if (j % 3 == 0) TAPS(read)(env, at, 0, at.y - 3 + j, rows[j]);
  const Lanes bound = SELF(contrast)(
      TAP(0, 0), LOW(HIGH(TAP(0, -3), TAP(0, 3)), HIGH(TAP(-3, 0), TAP(3, 0))),
      HIGH(LOW(TAP(0, -3), TAP(0, 3)), LOW(TAP(-3, 0), TAP(3, 0))));
  if (!any(HIGH(bound, threshold) != threshold)) return zero;

  EACH(j, 7) if (j % 3 != 0) TAPS(read)(env, at, 0, at.y - 3 + j, rows[j]);
  EACH(i, 4) {
    // A quarter of the circle, from the top, and the same turned three times.
    const int x = i, y = i < 2 ? -3 : i - 4;
    circle[i] = TAP(x, y), circle[i + 4] = TAP(-y, x);
    circle[i + 8] = TAP(-x, -y), circle[i + 12] = TAP(y, -x);
  }
  const Lanes contrast =
      SELF(contrast)(TAP(0, 0), SELF(best_arc)(circle, false), SELF(best_arc)(circle, true));
  return TAPS(choose)(TAPS(at_least)(threshold, contrast), one, contrast) - one;
}

// The column's thresholds. Nothing is over that of a pixel near the edge.
typedef Lanes SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  const V(int) x = (int)at.x + IOTA;
  *state = TAPS(lanes)(TO(uchar, x < 3 || x >= (int)RUN - 3 ? 255 : SPLAT(int, THRESHOLD)));
}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(uchar) out[1]) {
  out[0] = TAPS(vector)(SELF(score)(env, at, *state));
}
#ifdef __cplusplus
)CL"
#endif
