#ifdef __cplusplus
R"CL(
#endif
// A costly function from bytes to OUT. The work-group computes it once for each byte, into a
// TABLE in local memory. The FUNCTION is an expression that loads only the ENTRIES, as T.

#if ENTRIES

INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, V(T) out[1]) {
  out[0] = TO(T, dx + (int)at.x);
}

INLINE void SELF(run)(ENV, At at, V(T) out[1]) { SELF(gather)(env, at, IOTA, 0, out); }

#else

INLINE void SELF(share)(ENV, At at) {
  for (at.x = ITEM * ENTRY_LANES; at.x < 256; at.x += GROUP * ENTRY_LANES) {
    JOIN(OUT, ENTRY_LANES) entries;
    FUNCTION(run)(env, at, &entries);
    *(local JOIN(OUT, ENTRY_LANES) *)((local OUT *)TABLE + at.x) = entries;
  }
  BARRIER;
}

#if SIGNED_BYTES
#define Byte char
#else
#define Byte uchar
#endif

INLINE V(OUT) SELF(apply)(ENV, V(Byte) x) {
#define ENTRY(i) ((local const OUT *)TABLE)[(uchar)x.s##i]
  return BY_LANE(OUT, ENTRY);
}

#endif
#ifdef __cplusplus
)CL"
#endif
