#ifdef __cplusplus
R"CL(
#endif
// The inner product of NVIDIA's tensor cores, for halves or bytes. Each of UNITS_M by UNITS_N units
// keeps its sums in registers, as blocks of 16 by 8. A unit is a warp, or one of the WARPGROUPS of
// sm_90, which multiply straight from local memory and in the background. An instruction takes two
// chunks of k.

#define UNIT_ROWS (TILE_M / UNITS_M)
#define UNIT_COLUMNS (TILE_N / UNITS_N)
#define BAND (WARPGROUPS ? 64 : 16)  // the rows of an instruction
#define BANDS (UNIT_ROWS / BAND)
#define UNIT (MEMBER / (2 * BAND))
#define UNIT_TOP (UNIT / UNITS_N * UNIT_ROWS)
#define UNIT_LEFT (UNIT % UNITS_N * UNIT_COLUMNS)
#define LANE (MEMBER % 32)

#if IS_FLOAT(SUM)
#define TYPES "k16" LAYOUTS ".f32.f16.f16"
#define KEPT "+f"
#else
#define TYPES "k32" LAYOUTS ".s32" BYTE_NAME(A_BYTE) BYTE_NAME(B_BYTE)
#define BYTE_NAME(type) JOIN(BYTE_NAME_, type)
#define BYTE_NAME_char ".s8"
#define BYTE_NAME_uchar ".u8"
#define KEPT "+r"
#endif
#define SUMS_8(s) KEPT((s)[0]), KEPT((s)[1]), KEPT((s)[2]), KEPT((s)[3])

typedef struct {
  SUM sums[BANDS][UNIT_COLUMNS / 2];
} SELF(State);

INLINE void SELF(open)(SELF(State) *state, local SUM *sums, int2 size) {
  EACH(i, BANDS) EACH(j, UNIT_COLUMNS / 2) state->sums[i][j] = 0;
}

#if WARPGROUPS

// The driver compiles source for plain sm_90, which lacks these instructions. So each is written as
// a comment, which runtime/compiler.hpp brings to life in the PTX.
#define SM_90A "//sm_90a "

#define LAYOUTS ""
#define SUMS_16(s) SUMS_8(s), SUMS_8(s + 4)
#define SUMS_32(s) SUMS_16(s), SUMS_16(s + 8)
#define SUMS_64(s) SUMS_32(s), SUMS_32(s + 16)
#define SUMS_128(s) SUMS_64(s), SUMS_64(s + 32)
#define SUMS_256(s) SUMS_128(s), SUMS_128(s + 64)
#define NAMES_16 "%0,%1,%2,%3,%4,%5,%6,%7"
#define NAMES_32 NAMES_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define NAMES_64 NAMES_32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define NAMES_128 NAMES_64 \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define NAMES_256 NAMES_128 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95" \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#if IS_FLOAT(SUM)
#define MODES ", 1, 1, 0, " QUOTED(B_ACROSS)
#else
#define MODES ""
#endif

// How an instruction finds a tile, from a chunk in the first of 8 lines: its address, the chunks
// from one panel and from 8 lines to the next, and the shuffle of a line.
INLINE ulong SELF(descriptor)(local uchar *tile, int slot) {
  const uint low = (local_address(tile) & 0x3ffff) / 16 + slot + (DEPTH * LINE << 16);
  return upsample((uint)(8 * LINE | 8u / LINE << 30), low);
}

INLINE void SELF(ready)(void) { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

INLINE void SELF(start)(SELF(State) *state, local uchar *a, local uchar *b) {
  asm volatile(SM_90A "wgmma.fence.sync.aligned;" ::: "memory");
  EACH(k, LINE / 2) EACH(i, BANDS) {
    const int row = (UNIT_TOP + i * BAND) * LINE + 2 * k;
    const int column = UNIT_LEFT * LINE + (B_ACROSS ? 16 * LINE : 2) * k;
    asm volatile(SM_90A "wgmma.mma_async.sync.aligned.m64n" QUOTED(WIDTH) TYPES
                 " {" JOIN(NAMES_, WIDTH) "}, %[a], %[b], 1" MODES ";"
                 : JOIN(SUMS_, WIDTH)(state->sums[i])
                 : [a] "l"(SELF(descriptor)(a, row)), [b] "l"(SELF(descriptor)(b, column)));
  }
  asm volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory");
}

// A step may go on while the next starts, if there is a stage to spare.
INLINE void SELF(multiply)(SELF(State) *state, local uchar *a, local uchar *b, int depth) {
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned %0;"
               ::"n"(STAGES > AHEAD + 1 ? 1 : 0) : "memory");
}

INLINE void SELF(close)(SELF(State) *state) {
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" ::: "memory");
  EACH(i, BANDS) asm volatile("" : JOIN(SUMS_, WIDTH)(state->sums[i]));
}

#else

#define LAYOUTS ".row.col"
#if IS_FLOAT(SUM)
#define ADDEND ".f32"
#else
#define ADDEND ".s32"
#endif

// Four matrices of 8 chunks, each named by one lane, dealt out as the instruction takes them.
#define LOAD_MATRICES(words, how, chunk)                                            \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])     \
               : "r"(local_address(chunk)))

INLINE void SELF(multiply)(SELF(State) *state, local uchar *a, local uchar *b, int depth) {
  EACH(k, LINE / 2) {
    uint rows[BANDS][4], columns[UNIT_COLUMNS / 16][4];
    EACH(i, BANDS) {
      LOAD_MATRICES(rows[i], "", A(chunk)(a, UNIT_TOP + LANE % 16, LANE / 16, 16 * i, 2 * k));
    }
    EACH(j, UNIT_COLUMNS / 16) {
#if B_ACROSS
      const uint column = UNIT_LEFT / 8 + LANE / 16;
      LOAD_MATRICES(columns[j], ".trans", B(chunk)(b, column, LANE % 16, 2 * j, 16 * k));
#else
      const uint column = UNIT_LEFT + LANE / 16 * 8 + LANE % 8;
      LOAD_MATRICES(columns[j], "", B(chunk)(b, column, LANE / 8 % 2, 16 * j, 2 * k));
#endif
    }
    EACH(i, BANDS) EACH(j, UNIT_COLUMNS / 8) {
      asm("mma.sync.aligned.m16n8" TYPES ADDEND
          " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : SUMS_8(state->sums[i] + 4 * j)
          : "r"(rows[i][0]), "r"(rows[i][1]), "r"(rows[i][2]), "r"(rows[i][3]),
            "r"(columns[j / 2][j % 2 * 2]), "r"(columns[j / 2][j % 2 * 2 + 1]));
    }
  }
}

INLINE void SELF(ready)(void) {}
INLINE void SELF(start)(SELF(State) *state, local uchar *a, local uchar *b) {}
INLINE void SELF(close)(SELF(State) *state) {}

#endif

INLINE void SELF(spill)(const SELF(State) *state, local SUM *sums) {
  sums += (UNIT_TOP + MEMBER % (2 * BAND) / 32 * 16 + LANE / 4) * PITCH + UNIT_LEFT + LANE % 4 * 2;
  EACH(i, BANDS) EACH(j, UNIT_COLUMNS / 4) {
    const V(SUM) pair = {state->sums[i][2 * j], state->sums[i][2 * j + 1]};
    *(local V(SUM) *)(sums + (i * BAND + j % 2 * 8) * PITCH + j / 2 * 8) = pair;
  }
}
#ifdef __cplusplus
)CL"
#endif
