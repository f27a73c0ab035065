// The instructions that compute one value from others.
#include "shader/machine.h"

#include "math/noise.h"
#include "math/vector.h"
#include "math/wide_elementary.h"
#include "math/wide_noise.h"

static double lua_remainder(double a, double b) {
  double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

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

// Too long to repeat at each use.
#define SHARED static __attribute__((noinline))
SHARED Floats power_of(Floats base, Floats exponent) { return power(base, exponent); }
SHARED Floats angle_of(Floats y, Floats x) { return arc_tangent(y, x); }
SHARED Floats logarithm_of(Floats x) { return binary_logarithm(x); }

// While every vector is live there is no list to follow. Otherwise a block is read whole before it
// is written, so that a repeated vector is right even in place.
#define DEFINE_SHAPED(name, kinds, ...)                                                            \
  INSTRUCTION(name##_##kinds) {                                                                    \
    float *out = machine->columns[operands[0]];                                                    \
    OPEN_SOURCES(operands + 1, #kinds);                                                            \
    if (machine->level->count == VECTORS) {                                                        \
      _Pragma("GCC unroll 8") for (size_t at = 0; at < BATCH; at += LANES) {                       \
        FETCH_SOURCES(#kinds, at);                                                                 \
        store(out + at, __VA_ARGS__);                                                              \
      }                                                                                            \
      return operands + sizeof #kinds;                                                             \
    }                                                                                              \
    const uint16_t *block = machine->level->at, *end = block + machine->level->count;              \
    do {                                                                                           \
      Floats results[BLOCK];                                                                       \
      UNROLL for (int k = 0; k < BLOCK; k++) {                                                     \
        FETCH_SOURCES(#kinds, block[k]);                                                           \
        results[k] = __VA_ARGS__;                                                                  \
      }                                                                                            \
      UNROLL for (int k = 0; k < BLOCK; k++) store(out + block[k], results[k]);                    \
    } while ((block += BLOCK) < end);                                                              \
    return operands + sizeof #kinds;                                                               \
  }

PLAIN_INSTRUCTIONS(DEFINE_SHAPED)
FUSED_INSTRUCTIONS(DEFINE_SHAPED)
