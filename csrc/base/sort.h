// Sorting 64-bit items.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t keyed(uint32_t key, uint32_t value) { return (uint64_t)key << 32 | value; }

// A key that orders as the float does.
static inline uint32_t float_key(float number) {
  union {
    float number;
    uint32_t bits;
  } view = {number};
  return view.bits >> 31 ? ~view.bits : view.bits | 1U << 31;
}

// A stable, parallel radix sort of keyed() items whose keys are below 2^key_bits. `spare` is as
// large as `items`; the result is in the one that is returned.
uint64_t *sort_keyed(uint64_t *items, uint64_t *spare, size_t count, int key_bits);

// By all 64 bits, in place and on one thread. Quick for a handful, and n log n for many.
void sort_keys(uint64_t *keys, size_t count);
