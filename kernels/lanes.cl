#ifdef __cplusplus
R"CL(
#endif
// The vocabulary of every stage. A value is a vector of LANES neighbouring elements. LANES is
// scoped to a stage, so everything here is a macro.

#define INLINE static inline __attribute__((always_inline))
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define QUOTED_(a) #a
#define QUOTED(a) QUOTED_(a)
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))  // of two constants

// Loops: always unrolled, never unrolled, and whichever suits the device. A GPU keeps an array in
// registers only if every index is a constant; a CPU prefers short code.
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)
#define LOOP(i, n) _Pragma("unroll 1") for (int i = 0; i < (n); ++i)
#if GPU
#define REPEAT EACH
#else
#define REPEAT LOOP
#endif

// A cast of each lane. clang's own is used where it exists, since NVIDIA's convert_long extends
// the sign of a uint.
#if defined(__clang__) || defined(__NV_CL_C_VERSION)
#define CONVERT(vector, v) __builtin_convertvector(v, vector)
#else
#define CONVERT(vector, v) JOIN(convert_, vector)(v)
#endif

#define V(type) JOIN(type, LANES)
#define AS(type, v) JOIN(as_, V(type))(v)
#define TO(type, v) CONVERT(V(type), v)
#define SPLAT(type, x) ((V(type))((type)(x)))

// VECTOR(type, n, f) is (typeN)(f(0), f(1), ...). The index is a hex digit, so that f can use it as
// a component, v.s##i, or as a number, 0x##i.
typedef uint uint1;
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
//                   bits signed unsigned wider  lowest  highest
#define FACTS_uchar  8,   char,  uchar,  ushort, 0,      255
#define FACTS_char   8,   char,  uchar,  short,  (-128), 127
#define FACTS_ushort 16,  short, ushort, uint,   0,      65535
#define FACTS_short  16,  short, ushort, int,    (-32768), 32767
#define FACTS_uint   32,  int,   uint,   ulong,  0,      4294967295L
#define FACTS_int    32,  int,   uint,   long,   (-2147483647 - 1), 2147483647
#define FACTS_long   64,  long,  ulong,  void,   (-9223372036854775807L - 1), 9223372036854775807L
#define FACTS_ulong  64,  long,  ulong,  void,   0,      18446744073709551615UL
#define FACTS_float  32,  int,   uint,   void,   0,      0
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

// Each is one instruction on its device class. FLOAT_BETWEEN turns NaN into `low`.
#if GPU
#define LESSER min
#define GREATER max
#define FLOAT_BETWEEN(v, low, high) fmin(fmax(v, low), high)
#else
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define FLOAT_BETWEEN BETWEEN
#endif
#define BETWEEN(v, low, high) LESSER(GREATER(v, low), high)
#define LERP(a, b, t) ((a) + (t) * ((b) - (a)))

// An int whose low 16 bits are those of the integer nearest to a float below 2^22, ties to even:
// adding 1.5 * 2^23 leaves that integer in the low bits of the mantissa.
#define NEAREST_BITS(v) AS(int, (v) + 12582912.0f)
#define NEAREST_INT(v) (NEAREST_BITS(v) - as_int(12582912.0f))

// The int at or below each float that is within its range. PoCL's floor is several times slower.
#define FLOOR_INT(v) (TO(int, v) + (TO(float, TO(int, v)) > (v)))

// Floats to `type`: float, or 16 bits at most that are known to hold them. It obeys TRUNCATE.
#define ROUND_TO(type, v) \
  (IS_FLOAT(type) ? TO(type, v) : TO(type, TRUNCATE ? TO(int, v) : NEAREST_BITS(v)))

// A GPU holds narrow lanes in 32-bit words, but takes a vector apart wherever two branches meet,
// unless it crosses as a BUNDLE. WORDS counts a bundle's words, and is 0 where there are none.
#if GPU
#define WORDS(type) JOIN(JOIN(WORDS_, BITS(type)), JOIN(_, LANES))
#else
#define WORDS(type) 0
#endif
#define WORDS_8_2 0
#define WORDS_8_4 1
#define WORDS_8_8 2
#define WORDS_8_16 4
#define WORDS_16_2 1
#define WORDS_16_4 2
#define WORDS_16_8 4
#define WORDS_16_16 8
#define WORDS_32_2 2
#define WORDS_32_4 4
#define WORDS_32_8 8
#define WORDS_32_16 16
#define WORDS_64_2 4
#define WORDS_64_4 8
#define WORDS_64_8 16
#define WORDS_64_16 0
#define BUNDLE_0(type) V(type)
#define BUNDLE_1(type) uint
#define BUNDLE_2(type) uint2
#define BUNDLE_4(type) uint4
#define BUNDLE_8(type) uint8
#define BUNDLE_16(type) uint16
#define Bundle(type) JOIN(BUNDLE_, WORDS(type))(type)
#define BUNDLE(type, v) JOIN(as_, Bundle(type))(v)

// Bits `bits` to `bits + 31` of two words.
#define FUNNEL(low, high, bits) ((uint)(upsample((uint)(high), (uint)(low)) >> ((bits) & 31)))

// A struct whose `value` is a `type` at an address that is aligned only to a T.
#define DECLARE_UNALIGNED(name, type) \
  typedef struct __attribute__((packed, aligned(sizeof(T)))) { type value; } name

// i * step in 32.32 fixed point, where `rest` holds 32 more bits of the step. The result is less
// than 2^-31 too small for any i.
#define FIXED_TIMES(i, step, rest) ((long)(i) * (step) + mul_hi((uint)(i), (uint)(rest)))

#ifdef __cplusplus
)CL"
#endif
