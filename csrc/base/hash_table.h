// What hash tables with open addressing share.
#pragma once

#include <stddef.h>

// A power of two that leaves the table at most half full.
static inline size_t table_size_for(size_t entries) {
  size_t size = 64;
  while (size < 2 * entries) size *= 2;
  return size;
}
