#ifdef __cplusplus
R"CL(
#endif
// Selects the tap of a given RANK among COUNT, in a window of any size. The result is the greatest
// value that COUNT - RANK taps reach, and each pass over the window settles one of its bits.

#define Lanes TAPS(Lanes)
#define Key UNSIGNED(T)

// The value of T that has this place in their order.
INLINE V(T) SELF(value)(V(Key) key) {
#if IS_FLOAT(T)
  key = GREATER(key, SPLAT(uint, 0x007fffff));  // minus infinity; the keys under it are NaN's
  return AS(float, key ^ (AS(uint, ~AS(int, key) >> 31) | 0x80000000u));
#else
  return AS(T, key ^ SPLAT(Key, LOWEST(T)));
#endif
}

// How many taps reach the value of a key.
INLINE void SELF(count)(ENV, At at, const V(Key) keys[CHANNELS], V(ushort) counts[CHANNELS]) {
  Lanes bars[CHANNELS];
  EACH(k, CHANNELS) bars[k] = TAPS(lanes)(SELF(value)(keys[k])), counts[k] = 0;
  LOOP(j, TAPS_Y) {
    for (int first = TAPS(first)(env); first < TAPS_X; first += BLOCK) {
      Lanes taps[CHANNELS][BLOCK];
      TAPS(read)(env, at, first, at.y - TAPS_Y / 2 + j, taps);
      EACH(k, CHANNELS) {
        Lanes count = TAPS(splat)(0);
#define TAKE(n) count += TAPS(at_least)(taps[k][n], bars[k])
        if (TAPS(has_block)(env, first)) EACH(n, BLOCK) TAKE(n);
        else EACH(n, BLOCK) if (TAPS(has)(env, first + n, j)) TAKE(n);
        counts[k] += TO(ushort, TAPS(vector)(count));
      }
    }
  }
}

typedef char SELF(State);

INLINE void SELF(open)(ENV, At at, SELF(State) *state) {}

INLINE void SELF(next)(ENV, At at, SELF(State) *state, V(T) out[CHANNELS]) {
  V(Key) keys[CHANNELS], trials[CHANNELS];
  V(ushort) counts[CHANNELS];
  EACH(k, CHANNELS) keys[k] = 0;
  LOOP(pass, BITS(T)) {
    EACH(k, CHANNELS) trials[k] = keys[k] | SPLAT(Key, (Key)1 << (BITS(T) - 1 - pass));
    SELF(count)(env, at, trials, counts);
    EACH(k, CHANNELS) {
      keys[k] = TO(SIGNED(T), counts[k] >= SPLAT(ushort, COUNT - RANK)) ? trials[k] : keys[k];
    }
  }
  EACH(k, CHANNELS) out[k] = SELF(value)(keys[k]);
#if IS_FLOAT(T)
  // Only NaN fails to reach the least value.
  EACH(k, CHANNELS) trials[k] = 0;
  SELF(count)(env, at, trials, counts);
  EACH(k, CHANNELS) out[k] = TO(int, counts[k]) < COUNT ? SPLAT(float, NAN) : out[k];
#endif
}
#ifdef __cplusplus
)CL"
#endif
