// Triangulating one polygon in the plane.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Point2 {
  double at[2];
} Point2;

// Positive if a, b, c turn counter-clockwise.
static inline double turn(Point2 a, Point2 b, Point2 c) {
  return (b.at[0] - a.at[0]) * (c.at[1] - a.at[1]) - (b.at[1] - a.at[1]) * (c.at[0] - a.at[0]);
}

// Working memory that grows to the largest polygon so far. Start from {0}.
typedef struct EarMemory {
  Point2 *points;
  struct RingVertex *ring;
  struct TreeNode *tree;
  uint64_t *keys;
} EarMemory;

bool ear_memory_reserve(EarMemory *memory, uint32_t count);
void ear_memory_free(EarMemory *memory);

// Writes count - 2 triangles, whatever the outline in `memory->points`, numbering its corners from
// `first`. They cover it exactly if it runs counter-clockwise and does not cross itself.
// Given an `error`, it hurries to a wrong result once may_continue says no.
void clip_ears(const EarMemory *memory, uint32_t count, uint32_t first, uint32_t *triangles,
               Error *error);
