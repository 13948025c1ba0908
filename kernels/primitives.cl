#ifdef __cplusplus
R"CL(
#endif
// Primitives: each has one instruction on some devices, and a portable form beside it.

#ifdef __NV_CL_C_VERSION

INLINE uint permute(uint low, uint high, uint selector) {
  uint bytes;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selector));
  return bytes;
}

// Bytes 1 and 3 of a word, as two 16-bit numbers.
INLINE uint odd_bytes(uint word) { return permute(word, 0, 0x4341); }

// One 16-bit half of each of two words, as a word.
INLINE uint low_halves(uint a, uint b) { return permute(a, b, 0x5410); }
INLINE uint high_halves(uint a, uint b) { return permute(a, b, 0x7632); }

// Byte k of a word, as a float. It is put in the mantissa of 2^23, since converting is slower.
INLINE float byte_value(uint word, int k) {
  return as_float(permute(word, 0x4b000000, 0x7650 + k)) - 0x1p23f;
}

// The word itself. The compiler cannot see the bytes in it, and so does not split a wide store.
INLINE uint sealed(uint word) {
  asm("" : "+r"(word));
  return word;
}

#else

INLINE uint odd_bytes(uint word) { return word >> 8 & 0x00ff00ff; }
INLINE uint low_halves(uint a, uint b) { return (a & 0xffff) | b << 16; }
INLINE uint high_halves(uint a, uint b) { return a >> 16 | (b & 0xffff0000); }
INLINE float byte_value(uint word, int k) { return (int)(word >> 8 * k & 0xff); }
INLINE uint sealed(uint word) { return word; }

#endif

#define PTX_BINARY(type, name, instruction, kind)                          \
  INLINE type name(type a, type b) {                                       \
    type result;                                                           \
    asm(instruction " %0, %1, %2;" : "=" kind(result) : kind(a), kind(b)); \
    return result;                                                         \
  }

// The lesser and the greater of each 16-bit half of two words.
#if defined(__NV_CL_C_VERSION) && NVIDIA_ARCH >= 90
PTX_BINARY(uint, lesser_pair, "min.u16x2", "r")
PTX_BINARY(uint, greater_pair, "max.u16x2", "r")
#else
INLINE uint lesser_pair(uint a, uint b) { return as_uint(min(as_ushort2(a), as_ushort2(b))); }
INLINE uint greater_pair(uint a, uint b) { return as_uint(max(as_ushort2(a), as_ushort2(b))); }
#endif

// The lesser and the greater of two floats, or NaN if either is NaN.
#if defined(__NV_CL_C_VERSION) && NVIDIA_ARCH >= 80
PTX_BINARY(float, lesser_real, "min.NaN.f32", "f")
PTX_BINARY(float, greater_real, "max.NaN.f32", "f")
#else
INLINE float lesser_real(float a, float b) { return a < b || a != a ? a : b; }
INLINE float greater_real(float a, float b) { return a > b || a != a ? a : b; }
#endif

// The word of the work-item whose number differs from this one's in `bits`. All the WARP work-items
// that run in step must call it. Where WARP is 0, local memory serves instead.
#if defined(__NV_CL_C_VERSION) && NVIDIA_ARCH >= 30
#define WARP 32
INLINE uint exchanged(uint word, int bits) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(bits));
  return word;
}
#else
#define WARP 0
#endif

// Adds to `sum` the dot product of two words of bytes, each of char or uchar.
#if defined(__NV_CL_C_VERSION) && NVIDIA_ARCH >= 61
#define WORD_OF_char ".s32"
#define WORD_OF_uchar ".u32"
#define DOT_BYTES(sum, a_type, a, b_type, b) \
  asm("dp4a" JOIN(WORD_OF_, a_type) JOIN(WORD_OF_, b_type) " %0, %1, %2, %0;" \
      : "+r"(sum) : "r"(a), "r"(b))
#else
INLINE int total_of(int4 terms) { return terms.x + terms.y + terms.z + terms.w; }
#define BYTES_OF(type, word) CONVERT(int4, JOIN(as_, JOIN(type, 4))(word))
#define DOT_BYTES(sum, a_type, a, b_type, b) \
  sum += total_of(BYTES_OF(a_type, a) * BYTES_OF(b_type, b))
#endif

// Copies to local memory that go on in the background: of so many bytes, and zeros for the rest.
// `end_copies` closes a batch, and AWAIT_COPIES waits for all but the last few batches.
#if defined(__NV_CL_C_VERSION) && NVIDIA_ARCH >= 80 && GPU
#define COPIES_IN_BACKGROUND 1
INLINE uint local_address(local const void *place) { return (uint)(size_t)place; }
#define COPY_IN_BACKGROUND(cache, size) \
  asm volatile("cp.async" cache ".shared.global [%0], [%1], " #size ", %2;" \
               ::"r"(local_address(to)), "l"(from), "r"(bytes))
INLINE void copy_4(local void *to, global const void *from, int bytes) {
  COPY_IN_BACKGROUND(".ca", 4);
}
INLINE void copy_16(local void *to, global const void *from, int bytes, bool reused) {
  if (reused) COPY_IN_BACKGROUND(".ca", 16);
  if (!reused) COPY_IN_BACKGROUND(".cg", 16);
}
INLINE void end_copies(void) { asm volatile("cp.async.commit_group;"); }
#define AWAIT_COPIES(but) asm volatile("cp.async.wait_group %0;" ::"n"(but) : "memory")
#else
#define COPIES_IN_BACKGROUND 0
INLINE void end_copies(void) {}
#define AWAIT_COPIES(but)
#endif

// table[index] in each lane, or 0 where the index is 16 or more.
INLINE uchar16 pick_bytes(uchar16 table, uchar16 index) {
#if defined(__SSSE3__) && defined(__clang__)
  typedef char Bytes __attribute__((vector_size(16)));
  const uchar16 marked = index + LESSER(~index, (uchar16)(0x70));
  return as_uchar16(__builtin_ia32_pshufb128((Bytes)as_char16(table), (Bytes)as_char16(marked)));
#else
  return index < (uchar16)(16) ? shuffle(table, index) : (uchar16)(0);
#endif
}

// Lane i of `result` becomes element place(i) of `count` vectors of T; each place is a constant.
// A CPU's compiler would move bytes one at a time.
#define REARRANGE(result, vectors, count, place)                                               \
  if (!GPU && BITS(T) == 8 && (count) * LANES % 16 == 0) {                                     \
    union { V(T) given[count]; uchar16 tables[((count) * LANES + 15) / 16]; } all;             \
    union { V(uchar) lanes; uchar16 whole; V(T) value; } index = {.whole = 0}, picked = index; \
    EACH(v, count) all.given[v] = vectors[v];                                                  \
    index.lanes = TO(uchar, BY_LANE(int, place));                                              \
    EACH(v, (count) * LANES / 16) {                                                            \
      picked.whole |= pick_bytes(all.tables[v], index.whole - (uchar)(16 * v));                \
    }                                                                                          \
    result = picked.value;                                                                     \
  } else {                                                                                     \
    const V(int) places = BY_LANE(int, place);                                                 \
    const T *elements = (const T *)vectors;                                                    \
    result = BY_LANE(T, PLACED_ELEMENT);                                                       \
  }
#define PLACED_ELEMENT(i) elements[places.s##i]

// a * b / 2^15, rounded half up.
INLINE short16 times_q15(short16 a, short16 b) {
#if defined(__AVX2__) && defined(__clang__)
  typedef short Shorts __attribute__((vector_size(32)));
  return as_short16(__builtin_ia32_pmulhrsw256((Shorts)a, (Shorts)b));
#else
  return CONVERT(short16, CONVERT(int16, a) * CONVERT(int16, b) + 0x4000 >> 15);
#endif
}

// A hint that an address, which need not be valid, will soon be read.
INLINE void foresee(global const void *address) {
#if defined(__SSE2__) && defined(__clang__)
  __builtin_prefetch((const char *)(size_t)address);
#endif
}

// A store that goes past the cache, and so need not read it first. `streamed` ends a series.
#if defined(__SSE2__) && defined(__clang__)
INLINE void stream(global uint4 *to, uint4 words) { __builtin_nontemporal_store(words, to); }
INLINE void streamed(void) { __builtin_ia32_sfence(); }
#else
INLINE void stream(global uint4 *to, uint4 words) { *to = words; }
INLINE void streamed(void) {}
#endif
#ifdef __cplusplus
)CL"
#endif
