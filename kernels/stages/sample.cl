#ifdef __cplusplus
R"CL(
#endif
// Samples T into OUT, NEAREST or BILINEAR, at the points that the stage WHERE gives.
//
// A slanted line of points touches a cache line for each of them. So the group first copies the
// box of input under its tile, border and all, to a PATCH of local memory with room for CAPACITY
// pixels; WIDE reads it in vectors of WIDE_LANES. A tile whose box does not fit gathers from IN.

#if BILINEAR
#define TAPS 2
#define Tap float
#else
#define TAPS 1
#define Tap T
#endif

// The bytes of a colour pixel share a word, so that one load serves them all.
#if BITS(T) == 8 && CHANNELS > 1
#define PACKED 1
#define PLANES 1
#define Texel uint
#else
#define PACKED 0
#define PLANES CHANNELS
#define Texel UNSIGNED(T)
#endif

typedef struct {
  int2 low;
  int pitch, height;
  bool staged, blank;
} SELF(Box);

typedef struct {
  WHERE(State) where;
  SELF(Box) box;
} SELF(State);

INLINE SELF(Box) SELF(box)(ENV, At tile) {
  SELF(Box) box = {0};
#if CAPACITY
  int2 high;
  if (!WHERE(box)(env, tile, &box.low, &high)) return box;
  box.blank = IN(blank)(env, box.low, high);
  box.low.x &= -WIDE_LANES;
  box.pitch = (high.x - box.low.x + WIDE_LANES) & -WIDE_LANES;
  box.height = high.y - box.low.y + 1;
  box.staged = !box.blank && max((uint)box.pitch, (uint)box.height) <= 1024 &&
               box.pitch * box.height <= CAPACITY;
#endif
  return box;
}

#if CAPACITY

#define BATCH (GPU ? 6 : 1)  // loads that are in flight together
#define Wide(type) JOIN(type, WIDE_LANES)
#define AS_WIDE(type, v) JOIN(as_, Wide(type))(v)

INLINE void SELF(keep)(ENV, int offset, const Wide(T) pixels[CHANNELS]) {
  local Texel *to = (local Texel *)PATCH + offset;
#if PACKED
  Wide(uint) texels = 0;
  EACH(k, CHANNELS) texels |= CONVERT(Wide(uint), AS_WIDE(uchar, pixels[k])) << 8 * k;
  *(local Wide(uint) *)to = texels;
#else
  EACH(k, CHANNELS) *(local Wide(Texel) *)(to + k * CAPACITY) = AS_WIDE(Texel, pixels[k]);
#endif
}

// Copies the part of the box that falls to this work-item, from column x and row y on.
INLINE void SELF(copy)(ENV, At tile, SELF(Box) box, int x, int y, int down) {
  Wide(T) pixels[BATCH][CHANNELS];
  const int from = box.low.x + x, last = box.height - 1;
  if (WIDE(holds)(env, from, from) && WIDE(has_lines)(env, box.low.y, box.low.y + last)) {
    for (; y <= last; y += BATCH * down) {
      EACH(i, BATCH) WIDE(run)(env, tile, from, box.low.y + min(y + i * down, last), pixels[i]);
      EACH(i, BATCH) SELF(keep)(env, min(y + i * down, last) * box.pitch + x, pixels[i]);
    }
  } else {
    for (; y <= last; y += down) {
      WIDE(fetch)(env, tile, from, WIDE(line)(env, box.low.y + y), false, pixels[0]);
      SELF(keep)(env, y * box.pitch + x, pixels[0]);
    }
  }
}

INLINE void SELF(share)(ENV, At tile) {
  const SELF(Box) box = SELF(box)(env, tile);
  const int across = min(GROUP, WIDE_LANES == 16 ? 8 : 16);  // work-items that share a row
  if (box.staged) {
    for (int x = (uint)ITEM % across * WIDE_LANES; x < box.pitch; x += across * WIDE_LANES) {
      SELF(copy)(env, tile, box, x, (uint)ITEM / across, GROUP / across);
    }
  }
  BARRIER;
}

// The texels at `offset` and, if BILINEAR, those after them.
INLINE void SELF(texels)(local const Texel *from, V(int) offset, V(Texel) out[TAPS]) {
#if BILINEAR && !GPU
  // A CPU's cost is in the number of loads, and it does not mind their alignment.
  DECLARE_UNALIGNED(Pair, WIDER(Texel));
#define PAIR(i) ((local const Pair *)(from + offset.s##i))->value
  const V(WIDER(Texel)) pairs = BY_LANE(WIDER(Texel), PAIR);
  out[0] = TO(Texel, pairs), out[1] = TO(Texel, pairs >> BITS(Texel));
#else
#define TEXEL(i) from[offset.s##i + tap]
  EACH(tap, TAPS) out[tap] = BY_LANE(Texel, TEXEL);
#endif
}

INLINE void SELF(from_patch)(ENV, SELF(Box) box, WHERE(Point) p,
                             V(Tap) taps[TAPS][TAPS][CHANNELS]) {
  const V(int) offset = p.y * box.pitch + p.x;
  EACH(plane, PLANES) EACH(j, TAPS) {
    V(Texel) texels[TAPS];
    SELF(texels)((local const Texel *)PATCH + plane * CAPACITY + j * box.pitch, offset, texels);
    EACH(i, TAPS) {
#if PACKED && GPU && BILINEAR && LOWEST(T) == 0
#define BYTE(lane) byte_value(texels[i].s##lane, k)
      EACH(k, CHANNELS) taps[j][i][k] = BY_LANE(float, BYTE);
#elif PACKED
      const V(int) bytes = AS(int, texels[i]);
      EACH(k, CHANNELS) {
        taps[j][i][k] = TO(Tap, LOWEST(T) < 0 ? bytes << 24 - 8 * k >> 24 : bytes >> 8 * k & 0xff);
      }
#else
      taps[j][i][plane] = TO(Tap, AS(T, texels[i]));
#endif
    }
  }
}

#endif

INLINE void SELF(blend)(WHERE(Point) p, V(Tap) taps[TAPS][TAPS][CHANNELS],
                        Bundle(OUT) out[CHANNELS]) {
  EACH(k, CHANNELS) {
#if BILINEAR
    const V(float) upper = LERP(taps[0][0][k], taps[0][1][k], p.fx);
    const V(float) lower = LERP(taps[1][0][k], taps[1][1][k], p.fx);
    out[k] = BUNDLE(OUT, ROUND_TO(OUT, LERP(upper, lower, p.fy)));
#else
    out[k] = BUNDLE(OUT, taps[0][0][k]);
#endif
  }
}

INLINE void SELF(gather)(ENV, At at, WHERE(Point) p, Bundle(OUT) out[CHANNELS]) {
  const V(int) channel = ((int)at.x + IOTA) % (int)STEP;
  V(Tap) taps[TAPS][TAPS][CHANNELS];
  at.y = 0;
  REPEAT(n, TAPS * TAPS) {
    const int j = n / TAPS, i = n % TAPS;
    V(T) tap[CHANNELS];
    IN(gather)(env, at, IN(columns)(env, p.x + i, channel), IN(lines)(env, p.y + j), tap);
    EACH(k, CHANNELS) taps[j][i][k] = TO(Tap, tap[k]);
  }
  SELF(blend)(p, taps, out);
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  WHERE(open)(env, at, &state->where);
  state->box = SELF(box)(env, at);
}

#if REMAP

INLINE void SELF(next)(ENV, At at, SELF(State) *state, const V(float) u[CHANNELS],
                       const V(float) v[CHANNELS], V(OUT) out[CHANNELS]) {
  Bundle(OUT) bundles[CHANNELS];
  SELF(gather)(env, at, WHERE(point)(u[0], v[0]), bundles);
  EACH(k, CHANNELS) out[k] = AS(OUT, bundles[k]);
}

#else

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  Bundle(OUT) bundles[CHANNELS];
#if CAPACITY
  if (state->box.staged) {
    const WHERE(Point) p = WHERE(near)(env, at, &state->where, state->box.low);
    V(Tap) taps[TAPS][TAPS][CHANNELS];
    SELF(from_patch)(env, state->box, p, taps);
    SELF(blend)(p, taps, bundles);
  } else
#endif
  if (state->box.blank) {
    EACH(k, CHANNELS) bundles[k] = BUNDLE(OUT, SPLAT(OUT, IN(value)(env)));
  } else {
    SELF(gather)(env, at, WHERE(next)(env, at, &state->where), bundles);
  }
  EACH(k, CHANNELS) out[k] = AS(OUT, bundles[k]);
}

#endif
#ifdef __cplusplus
)CL"
#endif
