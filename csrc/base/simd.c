#include "base/simd.h"

#include <stdlib.h>
#include <string.h>

const char *const SIMD_NAMES[] = {"base", "neon", "avx2", "avx512", NULL};

static Simd chosen;

static bool is_supported(Simd set) {
#if defined(__x86_64__)
  __builtin_cpu_init();
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi2");
  bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl");
  if (set == SIMD_AVX2) return avx2;
  if (set == SIMD_AVX512) return avx2 && avx512;
#elif defined(__aarch64__)
  if (set == SIMD_NEON) return true;
#endif
  return set == SIMD_BASE;
}

__attribute__((constructor)) static void choose_at_load(void) {
  const char *ceiling = getenv("RAST_SIMD");
  for (Simd set = SIMD_BASE; set <= SIMD_AVX512; set++) {
    if (is_supported(set)) chosen = set;
    if (ceiling && strcmp(ceiling, SIMD_NAMES[set]) == 0) return;
  }
}

Simd simd_in_use(void) { return chosen; }
