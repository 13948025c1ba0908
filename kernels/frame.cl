#ifdef __cplusplus
R"CL(
#endif
// Where a work-item is, and how a position becomes an address.
//
// A kernel sees its output as planes of HEIGHT rows. A row is a run of RUN positions, and lanes lie
// along it. An image's channels are in one of three places:
//   - in the run, as in memory: STEP positions make a pixel;
//   - beside it: a value is an array of CHANNELS vectors, a number that is scoped to each stage;
//   - among the OUTER axes that number the planes.

#define ENV const Env *env

// PoCL compiles for the size of a launch: see `rehearse` in runtime/compiler.hpp. If the size is also
// declared, PoCL 3.1 may abort when one context reads a binary while another runs that kernel.
// The local id is 0. Seeing it, PoCL 7 adds no barriers to the loops, which it may then miscompile.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define KERNEL kernel void clops(KERNEL_PARAMETERS)
#define REHEARSAL (GROUP == 1 && get_work_dim() + get_local_id(0) > 1)
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void clops(KERNEL_PARAMETERS)
#define REHEARSAL 0
#endif

#if LONG_INDEX
#define Index long
#else
#define Index int
#endif

// It has no bools: NVIDIA's compiler may leave a struct with padding in memory.
typedef struct {
  Index x, y;       // the first lane
  Index z[4];       // the plane
  Index left, top;  // the work-group's tile
  Index skip;       // elements to add to an address
  int count;        // the lanes that exist
  int ahead;        // how many rows down this column's next load will be, if that is known
  int whole;        // whether a vector load may be used
  int cached;       // whether another load has asked for the memory ahead of this one
} At;

// Where a tile of a matrix lies, and the bytes from one column and from one line to the next.
typedef struct {
  global const uchar *start;
  long column, line;
} Patch;

// A work-group is GROUP_X by GROUP_Y work-items; each does COLUMNS vectors by ROWS rows.
#define GROUP_X (1 << GROUP_SHIFT)
#define GROUP_Y (GROUP >> GROUP_SHIFT)
#define ITEM (GROUP > 1 ? (int)get_local_id(0) : 0)
#define ITEM_X (ITEM & (GROUP_X - 1))
#define ITEM_Y (ITEM >> GROUP_SHIFT)
#define MEMBER ((uint)ITEM % TEAM)  // where a driver splits the group into teams
#define BARRIER if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE)
#define TILE_WIDTH (GROUP_X * COLUMNS * LANES)
#define TILE_HEIGHT (GROUP_Y * ROWS)

// Whether a vector at x, and the MARGIN that its load may also touch, lie inside a run.
#define WHOLE(x, run) ((x) >= MARGIN && (x) + LANES + MARGIN <= (run))

// The first element of a tensor that a driver works on straight in memory.
#define MEMORY(type, name) ((global type *)name + name##_AT)

// The rest is for load and store, whose BUFFER, OFFSET and strides are scoped to the stage.
#if OUTER == 0
#define PLANE(z) 0
#elif OUTER == 1
#define PLANE(z) (z[0] * STRIDE_0)
#elif OUTER == 2
#define PLANE(z) (z[0] * STRIDE_0 + z[1] * STRIDE_1)
#elif OUTER == 3
#define PLANE(z) (z[0] * STRIDE_0 + z[1] * STRIDE_1 + z[2] * STRIDE_2)
#else
#define PLANE(z) (z[0] * STRIDE_0 + z[1] * STRIDE_1 + z[2] * STRIDE_2 + z[3] * STRIDE_3)
#endif
#define ROW_OFFSET(at) (PLANE(at.z) + at.y * STRIDE_Y + at.skip)
#define ROW(at) ((global T *)BUFFER + OFFSET + ROW_OFFSET(at))

// Channels may be two axes, C and D, with SIDE of them along the first. Their NEAR strides are those
// that stay within a cell: the SPREAD elements from one position to the next.
#define CHANNEL(k) ((k) % SIDE * STRIDE_C + (k) / SIDE * STRIDE_D)
#define NEAR(k) ((k) % SIDE * NEAR_C + (k) / SIDE * NEAR_D)

// SPLIT: the run holds channels, but this tensor's pixels do not follow one another.
#define ALONG(x) (SPLIT ? (x) / STEP * STRIDE_X + (x) % STEP * STRIDE_C : (x) * STRIDE_X)

// Where the elements at (at.x + dx, at.y + dy) are, from the start of row at.y.
#define OFFSETS(at, dx, dy) (ALONG(at.x + TO(Index, dx)) + TO(Index, dy) * STRIDE_Y)

// `bundle`, in a form that a compiler moves in one piece, however narrow its lanes are.
#define SEALED_WORD(i) sealed(((const uint *)&bundle)[0x##i])
#define SEALED_BUNDLE (BITS(T) < 32 ? VECTOR(uint, WORDS(T), SEALED_WORD) : bundle)

// Word i of the bytes that begin `skew` bits into the aligned `words`.
#define SKEWED_WORD(i) FUNNEL(words[0x##i], words[0x##i + 1], skew)
#ifdef __cplusplus
)CL"
#endif
