// Ordering items by small integer keys, in linear time.
#pragma once

#include "mesh/starts.h"

#include <string.h>

// Lists the items from the lowest key up, keeping ties in order. `starts` is room for `range`.
static inline void order_by_key(const uint16_t *keys, uint32_t count, uint32_t *starts,
                                size_t range, uint32_t *order) {
  memset(starts, 0, range * sizeof *starts);
  for (uint32_t i = 0; i < count; i++) starts[keys[i]]++;
  counts_to_starts(starts, range);
  for (uint32_t i = 0; i < count; i++) order[starts[keys[i]]++] = i;
}
