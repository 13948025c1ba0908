#ifdef __cplusplus
R"CL(
#endif
// Folds sets of values of T, in a fixed order. It writes each set's FOLD, or else NORMALISES the
// set by statistics of its own.
//
// A set is DEPTH rows of the input. Lanes lie LENGTHWISE, in one set, or else each is in a set of
// its own. Either way a task reads STEPS vectors, or one of PARTS shares of them. On a GPU, a team
// of work-items takes a task's steps in turn. On a CPU, a work-item does a BATCH of tasks, each of
// which may be several COLUMNS of vectors wide.

#define SUM 0
#define PRODUCT 1
#define LEAST 2
#define GREATEST 3

// A team's work-items are ADJACENT, or else teams are. MEMBERS are the bits of a work-item's number
// that give its place in its team; they are among the POSSIBLE_MEMBERS, which is a constant.
#define TEAM (1 << TEAM_SHIFT)
#define MEMBERS ((TEAM - 1) << (ADJACENT ? 0 : GROUP_BITS - TEAM_SHIFT))
#define MEMBER (ADJACENT ? ITEM & (TEAM - 1) : ITEM >> (GROUP_BITS - TEAM_SHIFT))
#define WHICH_TEAM (ADJACENT ? ITEM >> TEAM_SHIFT : ITEM & ((GROUP >> TEAM_SHIFT) - 1))

// What the members of a team hand to one another: one lane is enough if all are of ONE_SET.
#if ONE_SET
#define Handed T
#define HANDED(v) (v).s0
#else
#define Handed V(T)
#define HANDED(v) (v)
#endif

INLINE V(T) SELF(identity)(int fold) {
  if (fold == SUM || fold == PRODUCT) return fold == PRODUCT;
#if IS_FLOAT(T)
  return fold == LEAST ? INFINITY : -INFINITY;
#else
  return fold == LEAST ? HIGHEST(T) : LOWEST(T);
#endif
}

// NaN propagates, and integers wrap.
INLINE V(T) SELF(join)(int fold, V(T) a, V(T) b) {
  if (fold == LEAST || fold == GREATEST) return fold == LEAST ? MINIMUM(T) : MAXIMUM(T);
#if IS_FLOAT(T)
  return fold == SUM ? a + b : a * b;
#else
  const V(UNSIGNED(T)) x = AS(UNSIGNED(T), a), y = AS(UNSIGNED(T), b);
  return AS(T, fold == SUM ? x + y : x * y);
#endif
}

// The fold over the work-items whose numbers differ only in `bits`, which are consecutive.
INLINE V(T) SELF(among)(ENV, int fold, V(T) v, int bits) {
  local Handed *handed = (local Handed *)env->shared + (ITEM & ~bits);
  handed[ITEM & bits] = HANDED(v);
  BARRIER;
  if (NORMALISES || (ITEM & bits) == 0) {
    v = handed[0];
    for (int other = bits; other > 0; other -= bits & -bits) v = SELF(join)(fold, v, handed[other]);
  }
  BARRIER;
  return v;
}

// The fold of all that a team has of each set. Its first member gets it, or all if they normalise.
INLINE V(T) SELF(together)(ENV, int fold, V(T) v) {
#if LENGTHWISE
#define PARTNER(i) ((const T *)&v)[(0x##i ^ 8 >> k) % LANES]
  EACH(k, 4) if (8 >> k < LANES) v = SELF(join)(fold, v, BY_LANE(T, PARTNER));
  v = v.s0;
#endif
#if WARP
  const int near = WARP - 1;
  EACH(k, 5) {
    if (!(MEMBERS >> k & 1)) continue;
    Handed other = HANDED(v);
    EACH(w, sizeof other / 4) ((uint *)&other)[w] = exchanged(((uint *)&other)[w], 1 << k);
    v = SELF(join)(fold, v, other);
  }
#else
  const int near = 15;
  if (POSSIBLE_MEMBERS & near) v = SELF(among)(env, fold, v, MEMBERS & near);
#endif
  return POSSIBLE_MEMBERS & ~near ? SELF(among)(env, fold, v, MEMBERS & ~near) : v;
}

typedef struct {
  Index line;        // the output's row, for a fold
  Index row, x;      // where its sets start
  Index first, end;  // its steps
  Index exists;      // a team with no task repeats the last, since barriers wait for it
} SELF(Task);

INLINE SELF(Task) SELF(task)(ENV, Index given) {
  const UNSIGNED(Index) number = LESSER(given, (Index)TASKS - 1), line = number / TILES;
  const Index first = line % PARTS * SHARE;
  const Index end = PARTS == 1 ? STEPS : LESSER(first + SHARE, (Index)STEPS);
  const Index row = line / PARTS * DEPTH, x = number % TILES * TILE * LANES;
  return (SELF(Task)){line, row, x, first, end, given < TASKS};
}

// Where a step is in a port. The rows of a FLAT set are evenly spaced.
#define DOWN(step) (!LENGTHWISE ? (step) : DEPTH == 1 ? 0 : (UNSIGNED(Index))(step) / VECTORS)
#define X_OF(task, step) (LENGTHWISE ? ((step) - DOWN(step) * VECTORS) * LANES : task.x)
#define ROW_OF(port, task, step) \
  (FLAT ? SELF(below)(port(row)(env, task.row), DOWN(step)) : port(row)(env, task.row + DOWN(step)))

INLINE At SELF(below)(At at, Index rows) {
  at.y += rows;
  return at;
}

// A step past the task's end reads the last, so that no branch keeps loads apart.
INLINE V(T) SELF(read)(ENV, SELF(Task) task, Index step, bool exists) {
  if (!exists) step = task.end - 1;
  return IN(read)(env, ROW_OF(IN, task, step), X_OF(task, step));
}

// `v`, with the identity in the lanes that a step does not have.
INLINE V(T) SELF(masked)(ENV, int fold, V(T) v, SELF(Task) task, Index step, bool exists) {
  const Index left = LENGTH - (Index)X_OF(task, step);
  if (LENGTHWISE && RAGGED && left < LANES)
    v = TO(SIGNED(T), IOTA < (int)left) ? v : SELF(identity)(fold);
  return exists ? v : SELF(identity)(fold);
}

#if NORMALISES

// The centre of a set is its GREATEST value, or for a SUM its mean; normalise.cl has the rest.
// A work-item keeps up to HELD vectors. If it has more, HELD is 0 and each pass reads them again.
#if !GPU
#define EACH_ROUND for (int round = 0; round < ROUNDS; ++round)
#elif HELD
#define EACH_ROUND EACH(round, HELD)
#else
#define EACH_ROUND _Pragma("unroll 4") for (int round = 0; round < ROUNDS; ++round)
#endif
#define MINE (round * TEAM + MEMBER)
#define EXISTS (!GPU || MINE < STEPS)
#define FRESH (SELF(read)(env, task, MINE, EXISTS) - origin)
#define INCLUDE(fold, total, v) \
  total = SELF(join)(fold, total, SELF(masked)(env, fold, v, task, MINE, EXISTS))

INLINE void SELF(run)(ENV, Index number) {
  const SELF(Task) task = SELF(task)(env, number), next = SELF(task)(env, number + 1);
  // Distances from one of the set's own values keep their precision when the mean is large.
  V(T) origin = FOLD == SUM && NORM(centres)() ? SELF(read)(env, task, 0, true) : 0;
  if (LENGTHWISE) origin = origin.s0;

  V(T) held[HELD + !HELD], centre = SELF(identity)(FOLD), total = 0;
  EACH_ROUND {
    const V(T) v = held[HELD ? round : 0] = FRESH;
    INCLUDE(FOLD, centre, v);
  }
  centre = NORM(centres)() ? SELF(together)(env, FOLD, centre) / (FOLD == SUM ? (T)COUNT : 1) : 0;
  EACH_ROUND {
    if (!GPU && HELD) SELF(read)(env, next, MINE, true);  // only its hint to the cache remains
    const V(T) v = NORM(kept)((HELD ? held[round] : FRESH) - centre);
    held[HELD ? round : 0] = v;
    INCLUDE(SUM, total, NORM(term)(v));
  }
  const V(T) factor = NORM(factor)(env, SELF(together)(env, SUM, total), COUNT);
  EACH_ROUND {
    const V(T) v = NORM(result)(HELD ? held[round] : NORM(kept)(FRESH - centre), factor);
    if (task.exists && EXISTS) OUT(write)(env, ROW_OF(OUT, task, MINE), X_OF(task, MINE), v);
  }
}

#else

#define EACH_COLUMN for (int column = 0; column < columns; ++column)

INLINE V(T) SELF(term)(ENV, SELF(Task) task, int column, Index step, bool exists) {
  task.x += column * LANES;
  return SELF(masked)(env, FOLD, SELF(read)(env, task, step, exists), task, step, exists);
}

INLINE void SELF(run)(ENV, Index number) {
  const SELF(Task) task = SELF(task)(env, number);
  const int columns = COLUMNS == 1 ? 1 : (int)LESSER(VECTORS - task.x / LANES, (Index)TILE);
  V(T) totals[COLUMNS];
  EACH_COLUMN totals[column] = SELF(identity)(FOLD);
  Index step = task.first + MEMBER;
  _Pragma("unroll 1") for (; step + (UNROLL - 1) * TEAM < task.end; step += UNROLL * TEAM) {
    EACH_COLUMN {
      V(T) terms[UNROLL];
      EACH(i, UNROLL) terms[i] = SELF(term)(env, task, column, step + i * TEAM, true);
      EACH(i, UNROLL - 1) terms[0] = SELF(join)(FOLD, terms[0], terms[i + 1]);
      totals[column] = SELF(join)(FOLD, totals[column], terms[0]);
    }
  }
  if (step < task.end) {
    REPEAT(i, UNROLL - 1) {
      const bool exists = step + i * TEAM < task.end;
      if (!GPU && !exists) break;
      EACH_COLUMN {
        const V(T) term = SELF(term)(env, task, column, step + i * TEAM, exists);
        totals[column] = SELF(join)(FOLD, totals[column], term);
      }
    }
  }
  EACH_COLUMN {
    const V(T) total = SELF(together)(env, FOLD, totals[column]);
    if (!task.exists || MEMBER > 0) continue;
    OUT(write)(env, OUT(row)(env, task.line), task.x + column * LANES, HANDED(total));
  }
}

#endif

KERNEL {
  if (REHEARSAL) return;
  local Handed handed[GROUP];
  const Env all = {KERNEL_ARGUMENTS, (local uchar *)handed}, *env = &all;
  const Index first = ((Index)get_group_id(0) * (GROUP >> TEAM_SHIFT) + WHICH_TEAM) * BATCH;
  for (int i = 0; i < BATCH && (GPU || first + i < TASKS); ++i) SELF(run)(env, first + i);
  OUT(close)(env);
}
#ifdef __cplusplus
)CL"
#endif
