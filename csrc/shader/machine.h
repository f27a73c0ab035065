// The interpreter's state while it runs one batch, for *.wide.c files.
//
// An instruction works on the vectors that still have a live item. It computes all their lanes,
// since the values of dead ones are never read, so only leaving a loop needs a mask.
#pragma once

#include "base/wide.h"
#include "shader/instructions.h"

enum { VECTORS = BATCH / LANES, BLOCK = 4, MAX_OPERANDS = 7 };

// The live items of one loop or branch. Instructions take BLOCK vectors at a time, so the list
// is padded with repeats of its last vector, in which no lane is live.
typedef struct Level {
  int count;
  uint16_t at[VECTORS + BLOCK];    // each vector's first item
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

#define INSTRUCTION(name)                                                                          \
  const uint32_t *WIDE(do_##name)(Machine * machine, const uint32_t *operands)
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
