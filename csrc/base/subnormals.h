// Treating the tiniest floats as zero. Multiplying them is many times slower than usual, and a
// normal such as (0, 1e-20, 1), which real files have, makes one in every dot product.
#pragma once

#include <stdint.h>

typedef uint64_t FloatMode;

#if defined(__x86_64__)
#include <xmmintrin.h>
enum { FLUSH_SUBNORMALS = 0x8040 }; // both as results and as operands
static inline FloatMode float_mode(void) { return _mm_getcsr(); }
static inline void set_float_mode(FloatMode mode) { _mm_setcsr((unsigned)mode); }
#elif defined(__aarch64__)
enum { FLUSH_SUBNORMALS = 1 << 24 };
static inline FloatMode float_mode(void) {
  FloatMode mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
static inline void set_float_mode(FloatMode mode) { __asm__ volatile("msr fpcr, %0" ::"r"(mode)); }
#else
enum { FLUSH_SUBNORMALS = 0 };
static inline FloatMode float_mode(void) { return 0; }
static inline void set_float_mode(FloatMode mode) { (void)mode; }
#endif

// Returns the mode to restore: the thread may be the host's.
static inline FloatMode flush_subnormals(void) {
  FloatMode before = float_mode();
  set_float_mode(before | FLUSH_SUBNORMALS);
  return before;
}
