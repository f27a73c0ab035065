// Laying out runs of known lengths one after another.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Replaces each count by the sum of those before it, and returns the sum of them all.
static inline uint32_t counts_to_starts(uint32_t *counts, size_t length) {
  uint32_t total = 0;
  for (size_t i = 0; i < length; i++) {
    uint32_t count = counts[i];
    counts[i] = total;
    total += count;
  }
  return total;
}
