// The wide types that every kernel is written on, for *.wide.c files only.
//
// Floats, Ints and Uints hold LANES values and take C's arithmetic operators, with a scalar on
// either side. A Mask holds one truth a lane and takes & | ^. Each operation gives the same bits
// on every instruction set, with one exception: the baseline does not fuse mul_add.
//
// Each instruction set's header supplies these primitives:
//   mul_add(a, b, c)             a * b + c
//   minimum, maximum (_ints)     the second argument if either is NaN
//   square_root, round_down, round_nearest
//   truncate_to_ints, round_to_ints   INT32_MIN for NaN and out of range
//   less, less_equal, equal, less_ints, less_uints, equal_ints
//   mask_not, mask_bits, mask_from_bits
//   choose(mask, a, b)           a where the mask is true, else b
//   gather(table, index)         table[index]; slow, so prefer the next three
//   lookup8, lookup16, lookup64  the same for tables of 8, 16 and 64 floats
//   gather_rows(rows, at, out)   out[k] = rows[lane][at + k], for k below 4
//   load_bytes                   LANES bytes, widened
//   compress(mask, a)            the true lanes, moved to the front; expand undoes it
//   dot_pairs(a, b)              low * low + high * high, over signed 16-bit halves
//   lowest(a)                    the least lane, where none is NaN
#pragma once

#include "base/simd.h"

#include <stdint.h>
#include <string.h>

#if defined(WIDE_AVX512)
#define LANES 16
#define WIDE(name) name##_avx512
#elif defined(WIDE_AVX2)
#define LANES 8
#define WIDE(name) name##_avx2
#elif defined(WIDE_NEON)
#define LANES 4
#define WIDE(name) name##_neon
#else
#define LANES 4
#define WIDE(name) name##_base
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define ALL_LANES ((1U << LANES) - 1)

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t Uints __attribute__((vector_size(4 * LANES)));

// Unlike memcpy, a store through these types does not make the compiler reload every pointer.
typedef Floats UnalignedFloats __attribute__((aligned(4)));
typedef Ints UnalignedInts __attribute__((aligned(4)));

INLINE Floats splat(float value) { return value - (Floats){0}; }
INLINE Ints splat_int(int32_t value) { return value + (Ints){0}; }
INLINE Floats load(const float *from) { return *(const UnalignedFloats *)from; }
INLINE Ints load_ints(const void *from) { return *(const UnalignedInts *)from; }
INLINE void store(float *to, Floats values) { *(UnalignedFloats *)to = values; }
INLINE void store_ints(void *to, Ints values) { *(UnalignedInts *)to = values; }
INLINE Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }

#if defined(WIDE_AVX512)
#include "base/wide_avx512.h"
#elif defined(WIDE_AVX2)
#include "base/wide_avx2.h"
#else
#include "base/wide_128.h"
#endif

INLINE Ints lane_numbers(void) {
  static const int32_t numbers[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load_ints(numbers);
}

INLINE Mask greater(Floats a, Floats b) { return less(b, a); }
INLINE Mask greater_equal(Floats a, Floats b) { return less_equal(b, a); }
INLINE bool any(Mask mask) { return mask_bits(mask) != 0; }
INLINE bool all(Mask mask) { return mask_bits(mask) == ALL_LANES; }
INLINE int count_true(Mask mask) { return __builtin_popcount(mask_bits(mask)); }
INLINE Mask first_lanes(int count) { return less_ints(lane_numbers(), splat_int(count)); }

INLINE Ints choose_ints(Mask mask, Ints a, Ints b) {
  return (Ints)choose(mask, (Floats)a, (Floats)b);
}

INLINE Ints compress_ints(Mask mask, Ints a) { return (Ints)compress(mask, (Floats)a); }
INLINE float highest(Floats a) { return -lowest(-a); }
INLINE Floats absolute(Floats a) { return (Floats)((Ints)a & INT32_MAX); }
INLINE Floats mix(Floats a, Floats b, Floats t) { return mul_add(b - a, t, a); }

// NaN becomes `low`.
INLINE Floats clamp(Floats a, float low, float high) {
  return minimum(maximum(a, splat(low)), splat(high));
}

INLINE Ints clamp_ints(Ints a, int32_t low, int32_t high) {
  return minimum_ints(maximum_ints(a, splat_int(low)), splat_int(high));
}
