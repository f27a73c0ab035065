// Choosing among the compiled copies of a kernel.
//
// A file named *.wide.c is compiled once for each instruction set, and defines WIDE(name).
// A header declares all the copies with WIDE_DECLARE. Other wide code calls WIDE(name) directly;
// plain code calls WIDE_PICK(name), the copy for the instruction set in use.
#pragma once

#include <stdbool.h>

typedef enum Simd { SIMD_BASE, SIMD_NEON, SIMD_AVX2, SIMD_AVX512 } Simd;

extern const char *const SIMD_NAMES[];

// The best set that the processor has, or the one that RAST_SIMD names if that is lower.
Simd simd_in_use(void);

// Kernels work on columns: arrays of one float for each item of a batch. A column holds a whole
// number of the widest vectors, so a kernel rounds its count up and treats the surplus as items.
enum { MAX_LANES = 16, BATCH = 512 };

#if defined(__x86_64__)
#define WIDE_DECLARE(result, name, ...)                                                            \
  result name##_base(__VA_ARGS__);                                                                 \
  result name##_avx2(__VA_ARGS__);                                                                 \
  result name##_avx512(__VA_ARGS__)
#define WIDE_PICK(name)                                                                            \
  (simd_in_use() == SIMD_AVX512 ? name##_avx512                                                    \
   : simd_in_use() == SIMD_AVX2 ? name##_avx2                                                      \
                                : name##_base)
#elif defined(__aarch64__)
#define WIDE_DECLARE(result, name, ...)                                                            \
  result name##_base(__VA_ARGS__);                                                                 \
  result name##_neon(__VA_ARGS__)
#define WIDE_PICK(name) (simd_in_use() == SIMD_NEON ? name##_neon : name##_base)
#else
#define WIDE_DECLARE(result, name, ...) result name##_base(__VA_ARGS__)
#define WIDE_PICK(name) name##_base
#endif
