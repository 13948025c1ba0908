#ifdef __cplusplus
R"CL(
#endif
// Samples T into OUT, NEAREST or BILINEAR, at the points that the stage WHERE gives.
//
// A slanted line of points touches a cache line for each of them. So the work-group first copies the
// box of input under its tile, border and all, to a PATCH of local memory with room for CAPACITY
// pixels; WIDE reads it in vectors of WIDE_LANES. A tile whose box does not fit gathers from IN.

#if BILINEAR
#define TAPS 2
#else
#define TAPS 1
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
  box.staged = !box.blank && (long)box.pitch * box.height <= CAPACITY;
#endif
  return box;
}

#if CAPACITY

#define Wide(type) JOIN(type, WIDE_LANES)
#define AS_WIDE(type, v) JOIN(as_, Wide(type))(v)

INLINE void SELF(keep)(ENV, int offset, const Wide(T) pixels[CHANNELS]) {
  local Texel *to = (local Texel *)PATCH + offset;
#if PACKED
  Wide(uint) texels = 0;
  EACH(k, CHANNELS) texels |= JOIN(convert_, Wide(uint))(AS_WIDE(uchar, pixels[k])) << 8 * k;
  *(local Wide(uint) *)to = texels;
#else
  EACH(k, CHANNELS) *(local Wide(Texel) *)(to + k * CAPACITY) = AS_WIDE(Texel, pixels[k]);
#endif
}

INLINE void SELF(share)(ENV, At tile) {
  const SELF(Box) box = SELF(box)(env, tile);
  if (box.staged) {
    // The work-items take the box's vectors in turn.
    const int across = box.pitch / WIDE_LANES, down = GROUP / across, ahead = GROUP % across;
    for (int x = ITEM % across, y = ITEM / across; y < box.height; x += ahead, y += down) {
      Wide(T) pixels[CHANNELS];
      WIDE(fetch)(env, tile, box.low.x + x * WIDE_LANES, WIDE(line)(env, box.low.y + y), pixels);
      SELF(keep)(env, y * box.pitch + x * WIDE_LANES, pixels);
      if (x + ahead >= across) x -= across, ++y;
    }
  }
  if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);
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

INLINE void SELF(from_patch)(ENV, SELF(Box) box, WHERE(Point) p, V(T) taps[TAPS][TAPS][CHANNELS]) {
  const V(int) offset = (p.y - box.low.y) * box.pitch + (p.x - box.low.x);
  EACH(plane, PLANES) EACH(j, TAPS) {
    V(Texel) texels[TAPS];
    SELF(texels)((local const Texel *)PATCH + plane * CAPACITY + j * box.pitch, offset, texels);
    EACH(i, TAPS) {
#if PACKED
      EACH(k, CHANNELS) taps[j][i][k] = AS(T, TO(uchar, texels[i] >> 8 * k));
#else
      taps[j][i][plane] = AS(T, texels[i]);
#endif
    }
  }
}

#endif

INLINE void SELF(blend)(WHERE(Point) p, V(T) taps[TAPS][TAPS][CHANNELS], V(OUT) out[CHANNELS]) {
  EACH(k, CHANNELS) {
#if BILINEAR
    const V(float) upper = LERP(TO(float, taps[0][0][k]), TO(float, taps[0][1][k]), p.fx);
    const V(float) lower = LERP(TO(float, taps[1][0][k]), TO(float, taps[1][1][k]), p.fx);
    out[k] = ROUND_TO(OUT, LERP(upper, lower, p.fy));
#else
    out[k] = taps[0][0][k];
#endif
  }
}

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {
  WHERE(open)(env, at, &state->where);
  state->box = SELF(box)(env, at);
}

#if REMAP
INLINE void SELF(next)(ENV, At at, SELF(State) *state, const V(float) u[CHANNELS],
                       const V(float) v[CHANNELS], V(OUT) out[CHANNELS]) {
  const WHERE(Point) p = WHERE(point)(u[0], v[0]);
#else
INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(OUT) out[CHANNELS]) {
  if (state->box.blank) {
    EACH(k, CHANNELS) out[k] = SPLAT(OUT, IN(value)(env));
    return;
  }
  const WHERE(Point) p = WHERE(next)(env, at, &state->where);
#endif
  V(T) taps[TAPS][TAPS][CHANNELS];
#if CAPACITY
  if (state->box.staged) {
    SELF(from_patch)(env, state->box, p, taps);
    SELF(blend)(p, taps, out);
    return;
  }
#endif
  const V(int) channel = ((int)at.x + IOTA) % (int)STEP;
  at.y = 0;
  V(T) gathered[TAPS][TAPS][CHANNELS];
  REPEAT(j, TAPS) REPEAT(i, TAPS) {
    IN(gather)(env, at, IN(columns)(env, p.x + i, channel), IN(lines)(env, p.y + j), gathered[j][i]);
  }
  SELF(blend)(p, gathered, out);
}
#ifdef __cplusplus
)CL"
#endif
