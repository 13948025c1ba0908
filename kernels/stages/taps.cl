#ifdef __cplusplus
R"CL(
#endif
// The taps of a window, TAPS_X by TAPS_Y, whose tap (TAPS_X / 2, TAPS_Y / 2) lies on the pixel. A
// tap is read from T as Lanes: numbers of the type LANE, in the form that suits the device.
//
// A row is read BLOCK taps at a time: all of it at once, unless it is so long that it is BLOCKED.
// On a GPU, a block is constant shuffles of a SPAN of aligned vectors.

// Whether the window has tap i of row j. A small mask is compiled in, four rows to a number.
INLINE bool SELF(has)(ENV, int i, int j) {
  if (BLOCKED && (uint)i >= (uint)TAPS_X) return false;
#if defined(MASK_0)
  const long rows = j < 4 ? MASK_0 : j < 8 ? MASK_1 : j < 12 ? MASK_2 : MASK_3;
  return rows >> (j % 4 * 15 + i) & 1;
#elif defined(MASK)
  return MASK[j * TAPS_X + i];
#else
  return true;
#endif
}

// Whether every row is sure to have the whole block that begins at tap `first`.
INLINE bool SELF(has_block)(ENV, int first) {
  return RECTANGLE && (!BLOCKED || (first >= 0 && first + BLOCK <= TAPS_X));
}

#if PAIRS

// A GPU has no narrow lanes, so two share a word: the even bytes of an input word, then the odd.
// Sums and differences work on both at once, provided that each result fits in 16 bits. Only bytes
// are compared.
typedef JOIN(uint, PAIRS) SELF(Lanes);
#define Lanes SELF(Lanes)
#define WORD(v, i) ((const uint *)&v)[i]

INLINE Lanes SELF(splat)(LANE x) { return (Lanes)((uint)x * 0x10001u); }

INLINE Lanes SELF(widen)(const Bundle(T) span[], int first) {
  const uint *words = (const uint *)span;
#define BYTE(i) (first + 0x##i / 2 * 4 + 0x##i % 2)
#define HALVES(word, i) (BYTE(i) % 2 ? odd_bytes(words[word]) : words[word] & 0x00ff00ff)
#define PAIR(i) FUNNEL(HALVES(BYTE(i) / 4, i), HALVES((BYTE(i) + 2) / 4, i), BYTE(i) / 2 % 2 * 16)
  return VECTOR(uint, PAIRS, PAIR);
}

INLINE V(LANE) SELF(vector)(Lanes v) {
#if BITS(LANE) == 8
  return AS(LANE, v.even + v.odd * 256);
#else
  // A negative low half has borrowed from the high one.
  if (LOWEST(LANE) < 0) v = (v + 0x8000) ^ 0x8000;
#define IN_ORDER(i) \
  (0x##i % 2 ? high_halves(WORD(v, 0x##i & ~1), v.s##i) : low_halves(v.s##i, WORD(v, 0x##i | 1)))
  return AS(LANE, VECTOR(uint, PAIRS, IN_ORDER));
#endif
}

#define LESSER_PAIR(i) lesser_pair(a.s##i, b.s##i)
#define GREATER_PAIR(i) greater_pair(a.s##i, b.s##i)
INLINE Lanes SELF(lesser)(Lanes a, Lanes b) { return VECTOR(uint, PAIRS, LESSER_PAIR); }
INLINE Lanes SELF(greater)(Lanes a, Lanes b) { return VECTOR(uint, PAIRS, GREATER_PAIR); }
INLINE Lanes SELF(at_least)(Lanes a, Lanes b) { return (a + 0x01000100 - b) >> 8 & 0x00010001; }
INLINE Lanes SELF(choose)(Lanes flag, Lanes a, Lanes b) { return b ^ ((a ^ b) & flag * 0xff); }

#else

typedef V(LANE) SELF(Lanes);
#define Lanes SELF(Lanes)

INLINE Lanes SELF(splat)(LANE x) { return (Lanes)(x); }

// The lanes from element `first` of a span.
INLINE Lanes SELF(widen)(const Bundle(T) span[], int first) {
#if WORDS(T) && HIGHEST(T) == 255 && IS_FLOAT(LANE)
#define ELEMENT(i) byte_value(((const uint *)span)[(first + 0x##i) / 4], (first + 0x##i) % 4)
#else
#define ELEMENT(i) (LANE)((const T *)span)[first + 0x##i]
#endif
  return BY_LANE(LANE, ELEMENT);
}

INLINE V(LANE) SELF(vector)(Lanes v) { return v; }

INLINE Lanes SELF(lesser)(Lanes a, Lanes b) { return MINIMUM(LANE); }
INLINE Lanes SELF(greater)(Lanes a, Lanes b) { return MAXIMUM(LANE); }

// A flag is 1 or 0. It chooses a or b.
INLINE Lanes SELF(at_least)(Lanes a, Lanes b) { return a >= b ? SPLAT(LANE, 1) : SPLAT(LANE, 0); }
INLINE Lanes SELF(choose)(Lanes flag, Lanes a, Lanes b) { return flag != SPLAT(LANE, 0) ? a : b; }

#endif

INLINE Lanes SELF(lanes)(V(T) v) {
#if GPU
  const Bundle(T) bundle = BUNDLE(T, v);
  return SELF(widen)(&bundle, 0);
#else
  return TO(LANE, v);
#endif
}

// The lanes that lie `offset` positions past a row's first tap, on input row y.
INLINE void SELF(read_one)(ENV, At at, int offset, int y, Lanes out[CHANNELS]) {
  V(T) lanes[CHANNELS];
  IN(fetch)(env, at, at.x - TAPS_X / 2 * STEP + offset, IN(line)(env, y), false, lanes);
  EACH(k, CHANNELS) out[k] = SELF(lanes)(lanes[k]);
}

// The tap at which a row's first block begins. A span must begin a whole vector from the pixel.
INLINE int SELF(first)(ENV) { return BLOCKED && SPAN ? -(-(TAPS_X / 2) & (LANES - 1)) : 0; }

// How far a block reaches on each side of the vector at x, in elements and in vectors.
#define BEFORE (BLOCKED ? 0 : BLOCK / 2 * STEP)
#define AFTER ((BLOCK - 1) * STEP - BEFORE)
#define LEFT ((BEFORE + LANES - 1) / LANES)
#define RIGHT ((AFTER + LANES - 1) / LANES)

// The block that begins at tap `first`, on input row y.
INLINE void SELF(read)(ENV, At at, int first, int y, Lanes taps[CHANNELS][BLOCK]) {
  const int x = at.x + (BLOCKED ? (first - TAPS_X / 2) * STEP : 0), line = IN(line)(env, y);
  V(T) lanes[CHANNELS];
#if SPAN
  Bundle(T) span[CHANNELS][LEFT + 1 + RIGHT];
  const bool branchless = !BLOCKED && IN(shuffles)(env, BEFORE);
  if (!branchless && IN(holds)(env, x - LEFT * LANES, x + RIGHT * LANES) && IN(exists)(line)) {
    EACH(i, LEFT + 1 + RIGHT) {
      IN(run)(env, at, x + (i - LEFT) * LANES, line, lanes);
      EACH(k, CHANNELS) span[k][i] = BUNDLE(T, lanes[k]);
    }
  } else {
    V(T) centre[CHANNELS];
    IN(fetch)(env, at, x, line, !BLOCKED && !RAGGED, centre);
    EACH(i, LEFT + 1 + RIGHT) {
      const int side = i - LEFT;
      if (side && branchless) IN(beside)(env, at, x, line, side, centre, lanes);
      else if (side) IN(fetch)(env, at, x + side * LANES, line, false, lanes);
      EACH(k, CHANNELS) span[k][i] = side ? BUNDLE(T, lanes[k]) : BUNDLE(T, centre[k]);
    }
  }
  EACH(i, BLOCK) EACH(k, CHANNELS) {
    taps[k][i] = SELF(widen)(span[k], LEFT * LANES - BEFORE + i * STEP);
  }
#else
  if (IN(holds)(env, x - BEFORE, x + AFTER) && IN(exists)(line)) {
    EACH(i, BLOCK) {
      at.cached = BLOCKED ? first > 0 || i > 0 : i > 0;
      IN(run)(env, at, x - BEFORE + i * STEP, line, lanes);
      EACH(k, CHANNELS) taps[k][i] = SELF(lanes)(lanes[k]);
    }
  } else {
    V(T) edge[BLOCK][CHANNELS];
    REPEAT(i, BLOCK) IN(fetch)(env, at, x - BEFORE + i * STEP, line, false, edge[i]);
    EACH(i, BLOCK) EACH(k, CHANNELS) taps[k][i] = SELF(lanes)(edge[i][k]);
  }
#endif
}
#ifdef __cplusplus
)CL"
#endif
