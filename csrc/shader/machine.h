// The interpreter's state while it runs one batch, for *.wide.c files.
//
// An instruction works on the vectors that still have a live item. It computes all their lanes,
// since the values of dead ones are never read, so only leaving a loop needs a mask.
#pragma once

#include "base/wide.h"
#include "shader/instructions.h"

enum { VECTORS = BATCH / LANES, BLOCK = 4 };

// The live items of one loop or branch. Instructions take BLOCK vectors at a time, so the list
// is padded with repeats of its last vector, in which no lane is live.
typedef struct Level {
  int count;
  uint16_t at[VECTORS + BLOCK]; // each vector's first item
  uint16_t lanes[VECTORS + BLOCK]; // its live lanes, as bits
} Level;

typedef struct Machine {
  Level *level;
  float **columns;
  Cell *banks[2];
  const Program *program;
  const Batch *batch;
  int64_t budget;
  const char *failure;
} Machine;

// Takes its operands, and returns the next instruction, or NULL to stop.
typedef const uint32_t *Instruction(Machine *machine, const uint32_t *operands);

#define INSTRUCTION(name) const uint32_t *WIDE(do_##name)(Machine * machine, const uint32_t *operands)
#define DECLARE_SCALAR(name, ...) Instruction WIDE(do_scalar_##name);
#define DECLARE_SHAPED(name, kinds, ...) Instruction WIDE(do_##name##_##kinds);
#define DECLARE_SPECIAL(name) Instruction WIDE(do_##name);
INSTRUCTIONS(DECLARE_SCALAR, DECLARE_SHAPED, DECLARE_SPECIAL)

INLINE Cell *cell_at(const Machine *machine, uint32_t operand) {
  return machine->banks[operand & 1] + (operand >> 1);
}

INLINE void set_cell(Cell *cell, double value) {
  cell->exact = value;
  cell->rounded = (float)value;
}

INLINE Floats truth(Mask mask) { return choose(mask, splat(1), splat(0)); }
INLINE Mask is_false(Floats a) { return equal_ints((Ints)a, splat_int(0)); }

typedef struct Source {
  const float *column;
  Floats scalar;
} Source;

// `kinds` is a literal such as "vs", so these two fold to a load or to a register.
INLINE Source source(const Machine *machine, const uint32_t *operands, const char *kinds, size_t k) {
  if (k >= __builtin_strlen(kinds)) return (Source){0};
  if (kinds[k] == 'v') return (Source){.column = machine->columns[operands[k]]};
  return (Source){.scalar = splat(cell_at(machine, operands[k])->rounded)};
}

INLINE Floats fetch(Source from, const char *kinds, size_t k, size_t at) {
  return k < __builtin_strlen(kinds) && kinds[k] == 'v' ? load(from.column + at) : from.scalar;
}

#define OPEN_SOURCES(operands, kinds)                                                              \
  Source from_a = source(machine, operands, kinds, 0),                                             \
         from_b = source(machine, operands, kinds, 1),                                             \
         from_c = source(machine, operands, kinds, 2),                                             \
         from_d = source(machine, operands, kinds, 3),                                             \
         from_e = source(machine, operands, kinds, 4), from_f = source(machine, operands, kinds, 5)

#define FETCH_SOURCES(kinds, at)                                                                   \
  __attribute__((unused)) Floats a = fetch(from_a, kinds, 0, at), b = fetch(from_b, kinds, 1, at), \
                                 c = fetch(from_c, kinds, 2, at), d = fetch(from_d, kinds, 3, at), \
                                 e = fetch(from_e, kinds, 4, at), f = fetch(from_f, kinds, 5, at)
