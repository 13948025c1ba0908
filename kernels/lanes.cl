#ifdef __cplusplus
R"CL(
#endif
// The vocabulary of every stage. A value is a vector of LANES neighbouring elements. LANES is
// scoped to a stage, so everything here is a macro.

#define INLINE static inline __attribute__((always_inline))
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

// Loops: always unrolled, never unrolled, and whichever suits the device. A GPU keeps an array in
// registers only if every index is a constant; a CPU prefers short code.
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)
#define LOOP(i, n) _Pragma("unroll 1") for (int i = 0; i < (n); ++i)
#if GPU
#define REPEAT EACH
#else
#define REPEAT LOOP
#endif

#define V(type) JOIN(type, LANES)
#define AS(type, v) JOIN(as_, V(type))(v)
#define TO(type, v) JOIN(convert_, V(type))(v)
#define SPLAT(type, x) ((V(type))((type)(x)))

// VECTOR(type, n, f) is (typeN)(f(0), f(1), ...). The index is a hex digit, so that f can use it as
// a component, v.s##i, or as a number, 0x##i.
#define LIST_1(f) f(0)
#define LIST_2(f) f(0), f(1)
#define LIST_4(f) LIST_2(f), f(2), f(3)
#define LIST_8(f) LIST_4(f), f(4), f(5), f(6), f(7)
#define LIST_16(f) LIST_8(f), f(8), f(9), f(A), f(B), f(C), f(D), f(E), f(F)
#define VECTOR(type, n, f) ((JOIN(type, n))(JOIN(LIST_, n)(f)))
#define BY_LANE(type, f) VECTOR(type, LANES, f)
#define LANE_NUMBER(i) 0x##i
#define IOTA BY_LANE(int, LANE_NUMBER)

// Facts about a type, usable in #if where they are numbers.
//                   bits  signed  unsigned  twice as wide  lowest  highest
#define FACTS_uchar  8,  char,  uchar,  ushort, 0,         UCHAR_MAX
#define FACTS_char   8,  char,  uchar,  short,  SCHAR_MIN, SCHAR_MAX
#define FACTS_ushort 16, short, ushort, uint,   0,         USHRT_MAX
#define FACTS_short  16, short, ushort, int,    SHRT_MIN,  SHRT_MAX
#define FACTS_uint   32, int,   uint,   ulong,  0,         4294967295L
#define FACTS_int    32, int,   uint,   long,   INT_MIN,   INT_MAX
#define FACTS_ulong  64, long,  ulong,  void,   0,         ULONG_MAX
#define FACTS_long   64, long,  ulong,  void,   LONG_MIN,  LONG_MAX
#define FACTS_float  32, int,   uint,   void,   0,         0
#define FACT_0(a, b, c, d, e, f) a
#define FACT_1(a, b, c, d, e, f) b
#define FACT_2(a, b, c, d, e, f) c
#define FACT_3(a, b, c, d, e, f) d
#define FACT_4(a, b, c, d, e, f) e
#define FACT_5(a, b, c, d, e, f) f
#define FACT(pick, facts) pick(facts)
#define BITS(type) FACT(FACT_0, JOIN(FACTS_, type))
#define SIGNED(type) FACT(FACT_1, JOIN(FACTS_, type))
#define UNSIGNED(type) FACT(FACT_2, JOIN(FACTS_, type))
#define WIDER(type) FACT(FACT_3, JOIN(FACTS_, type))
#define LOWEST(type) FACT(FACT_4, JOIN(FACTS_, type))
#define HIGHEST(type) FACT(FACT_5, JOIN(FACTS_, type))
#define IS_FLOAT(type) (HIGHEST(type) == 0)

// One instruction on either device class. With a NaN in `a`, they give `b`.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define BETWEEN(v, low, high) LESSER(GREATER(v, low), high)
#if GPU
#define FLOAT_BETWEEN(v, low, high) fmin(fmax(v, low), high)
#else
#define FLOAT_BETWEEN BETWEEN
#endif
#define LERP(a, b, t) ((a) + (t) * ((b) - (a)))

// Floats below 2^22 to the nearest int, ties to even: adding 1.5 * 2^23 leaves the integer in the
// low bits of the mantissa.
#define NEAREST_INT(v) (AS(int, (v) + 12582912.0f) - 0x4b400000)

// Floats that are known to be in the range of `type`, by the stage's rounding policy.
#define ROUND_TO(type, v) \
  (IS_FLOAT(type) ? TO(type, v) : TO(type, TRUNCATE ? TO(int, v) : NEAREST_INT(v)))

// The same bytes as 32-bit words, which is how a GPU holds them. WORDS is their number.
typedef uint uint1;
#define as_uint1 as_uint
#define Words JOIN(uint, WORDS)
#define AS_WORDS(v) JOIN(as_uint, WORDS)(v)
#define FUNNEL(low, high, bits) ((uint)(upsample((uint)(high), (uint)(low)) >> ((bits) & 31)))

// An lvalue of `type` at an address that is aligned only to its elements.
#define DECLARE_UNALIGNED(name, type) typedef struct __attribute__((packed)) { type value; } name

// i * step in 32.32 fixed point, where `rest` holds 32 more bits of the step. The result is less
// than 2^-31 too small for any i.
#define FIXED_TIMES(i, step, rest) ((long)(i) * (step) + mul_hi((uint)(i), (uint)(rest)))

// table[index] in each lane, or 0 where the index is 16 or more.
INLINE uchar16 pick_bytes(uchar16 table, uchar16 index) {
#if defined(__SSSE3__) && defined(__clang__)
  typedef char Bytes __attribute__((vector_size(16)));
  const uchar16 marked = LESSER(index, (uchar16)(16)) + (uchar16)(0x70);
  return as_uchar16(__builtin_ia32_pshufb128((Bytes)as_char16(table), (Bytes)as_char16(marked)));
#else
  return index < (uchar16)(16) ? shuffle(table, index) : (uchar16)(0);
#endif
}
#ifdef __cplusplus
)CL"
#endif
