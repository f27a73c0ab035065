// The instructions that compute one value from others.
#include "shader/machine.h"

#include "math/noise.h"
#include "math/vector.h"
#include "math/wide_elementary.h"
#include "math/wide_noise.h"

static uint64_t bits_of(double a) { return fabs(a) < 0x1p63 ? (uint64_t)(int64_t)a : 0; }

static uint64_t shifted_left(uint64_t bits, double places) {
  if (!(fabs(places) < 64)) return 0;
  return places < 0 ? bits >> (int)-places : bits << (int)places;
}

#define POINT ((const float[]){(float)a, (float)b, (float)c, (float)d})

#define DEFINE_SCALAR(name, ...)                                                                   \
  INSTRUCTION(scalar_##name) {                                                                     \
    __attribute__((unused)) double a = cell_at(machine, operands[1])->exact,                       \
                                   b = cell_at(machine, operands[2])->exact,                       \
                                   c = cell_at(machine, operands[3])->exact,                       \
                                   d = cell_at(machine, operands[4])->exact;                       \
    set_cell(cell_at(machine, operands[0]), __VA_ARGS__);                                          \
    return operands + 5;                                                                           \
  }

SCALAR_INSTRUCTIONS(DEFINE_SCALAR)

#define DEFINE_SHAPED(name, kinds, ...)                                                            \
  INSTRUCTION(name##_##kinds) {                                                                    \
    float *out = machine->columns[operands[0]];                                                    \
    OPEN_SOURCES(operands + 1, #kinds);                                                            \
    EACH_GROUP(machine->level->groups) {                                                           \
      EACH_VECTOR {                                                                                \
        FETCH_SOURCES(#kinds, vector *LANES);                                                      \
        store(out + vector * LANES, __VA_ARGS__);                                                  \
      }                                                                                            \
    }                                                                                              \
    return operands + sizeof #kinds;                                                               \
  }

#define DEFINE_COSTLY(name, kinds, ...)                                                            \
  INSTRUCTION(name##_##kinds) {                                                                    \
    float *out = machine->columns[operands[0]];                                                    \
    OPEN_SOURCES(operands + 1, #kinds);                                                            \
    for (size_t vector = 0; vector < VECTORS; vector++) {                                          \
      if (!has_live_item(machine->level, vector)) continue;                                        \
      FETCH_SOURCES(#kinds, vector *LANES);                                                        \
      store(out + vector * LANES, __VA_ARGS__);                                                    \
    }                                                                                              \
    return operands + sizeof #kinds;                                                               \
  }

COSTLY_INSTRUCTIONS(DEFINE_COSTLY)
PLAIN_INSTRUCTIONS(DEFINE_SHAPED)
FUSED_INSTRUCTIONS(DEFINE_SHAPED)
