// The interpreter's state while it runs one batch, for *.wide.c files.
//
// An instruction works on the groups of vectors that still have a live item. It computes all their
// lanes, since the values of dead ones are never read, so only leaving a loop needs a mask.
#pragma once

#include "base/wide.h"
#include "shader/instructions.h"

enum { VECTORS = BATCH / LANES, GROUP = 4, GROUPS = VECTORS / GROUP, MAX_OPERANDS = 7 };

_Static_assert(GROUPS % 8 == 0 && GROUPS <= 32, "the groups fill whole bytes of an unsigned");

// The live items of one loop or branch.
typedef struct Level {
  unsigned groups;    // a bit for each run of GROUP vectors that has any
  Mask live[VECTORS]; // only those of such groups mean anything
} Level;

// Eight groups are written out, so that every address is a constant offset: an instruction's time
// goes by how many operations the processor must issue. With four lanes that is too much code.
#if LANES >= 8
#define UNROLL_GROUPS UNROLL
#else
#define UNROLL_GROUPS
#endif

// Loops that name each live `group`, and each `vector` in it.
// clang-format off
#define EACH_GROUP(groups)                                                                  \
  for (size_t listed = (groups), start = 0; start < GROUPS; start += 8, listed >>= 8)              \
    UNROLL_GROUPS for (size_t bit = 0, group = start; bit < 8; bit++, group++)                     \
      if (__builtin_expect(listed >> bit & 1, true))
// clang-format on
#define EACH_VECTOR                                                                                \
  UNROLL for (size_t nth = 0, vector = group * GROUP; nth < GROUP; nth++, vector++)

INLINE bool has_live_item(const Level *level, size_t vector) {
  return level->groups >> vector / GROUP & 1 && any(level->live[vector]);
}

typedef struct Machine {
  Level *level;
  float **columns;
  Cell *cells;
  const Program *program;
  const Batch *batch;
  int64_t budget;
  const char *failure;
} Machine;

// Takes its operands, and returns the next instruction, or NULL to stop.
typedef const uint32_t *Instruction(Machine *machine, const uint32_t *operands);

#define INSTRUCTION(name)                                                                          \
  const uint32_t *WIDE(do_##name)(Machine * machine, const uint32_t *operands)
#define DECLARE_SCALAR(name, ...) Instruction WIDE(do_scalar_##name);
#define DECLARE_SHAPED(name, kinds, ...) Instruction WIDE(do_##name##_##kinds);
#define DECLARE_SPECIAL(name) Instruction WIDE(do_##name);
INSTRUCTIONS(DECLARE_SCALAR, DECLARE_SHAPED, DECLARE_SPECIAL)

INLINE Cell *cell_at(const Machine *machine, uint32_t operand) {
  return (Cell *)((char *)machine->cells + (int32_t)operand);
}

INLINE void set_cell(Cell *cell, double value) {
  cell->exact = value;
  cell->rounded = (float)value;
}

INLINE Floats truth(Mask mask) { return choose(mask, splat(1), splat(0)); }
INLINE Mask is_false(Floats a) { return equal_ints((Ints)a, splat_int(0)); }
INLINE Floats positive(Floats a) { return maximum(splat(0), a); }
INLINE Floats squares2(Floats a, Floats b) { return mul_add(b, b, a * a); }
INLINE Floats squares3(Floats a, Floats b, Floats c) { return mul_add(c, c, squares2(a, b)); }

typedef struct Source {
  const float *column;
  Floats scalar;
} Source;

// `kinds` is a literal such as "vs", so these two fold to a load or to a register.
INLINE Source source(const Machine *machine, const uint32_t *operands, const char *kinds,
                     size_t k) {
  if (k >= __builtin_strlen(kinds)) return (Source){0};
  if (kinds[k] == 'v') return (Source){.column = machine->columns[operands[k]]};
  return (Source){.scalar = splat(cell_at(machine, operands[k])->rounded)};
}

INLINE Floats fetch(Source from, const char *kinds, size_t k, size_t at) {
  return k < __builtin_strlen(kinds) && kinds[k] == 'v' ? load(from.column + at) : from.scalar;
}

#define OPEN_SOURCES(operands, kinds)                                                              \
  Source from[MAX_OPERANDS];                                                                       \
  UNROLL for (size_t k = 0; k < MAX_OPERANDS; k++) from[k] = source(machine, operands, kinds, k)

#define FETCH(kinds, k, at) fetch(from[k], kinds, k, at)
#define FETCH_SOURCES(kinds, at)                                                                   \
  __attribute__((unused)) Floats a = FETCH(kinds, 0, at), b = FETCH(kinds, 1, at),                 \
                                 c = FETCH(kinds, 2, at), d = FETCH(kinds, 3, at),                 \
                                 e = FETCH(kinds, 4, at), f = FETCH(kinds, 5, at),                 \
                                 g = FETCH(kinds, 6, at)
