// The corners around each position, and attributes made from a value at each of them.
#pragma once

#include "base/memory.h"
#include "mesh/mesh.h"

typedef struct FanCorner {
  uint32_t corner, face;
} FanCorner;

// Position p has the slots from starts[p] up to starts[p + 1], in the order of the corners.
typedef struct Fans {
  uint32_t *starts;
  FanCorner *slots;
  uint32_t slot_count;
} Fans;

// With `wanted`, only the positions that it marks get slots. False if memory runs out.
bool fans_build(const Mesh *mesh, const uint8_t *wanted, Scratch *scratch, Fans *fans);

// Stores a value for each slot in an attribute that so far has one value a position. Equal values
// at a position share an index, and without seams there are no indices. False if memory runs out.
bool fans_store(const Mesh *mesh, const Fans *fans, const float *values, int width,
                Attribute *attribute);

// The same from a value for each corner, or from an index into `values` for each.
bool attribute_from_corners(const Mesh *mesh, const float *values, const uint32_t *indices,
                            int width, Attribute *attribute, Error *error);

// Gives an attribute one value a position if its indices make no seam. False if memory runs out.
bool drop_needless_indices(Mesh *mesh, AttributeName name);

static inline const float *value_at_corner(const Mesh *mesh, AttributeName name, uint32_t corner) {
  return mesh->attributes[name].values +
         (size_t)attribute_index(mesh, name, corner) * (size_t)attribute_width(name);
}

// Of floats' values, so the two zeros hash alike.
static inline uint32_t hash_floats(const float *values, int count) {
  uint64_t hash = 0;
  for (int k = 0; k < count; k++) {
    union {
      float value;
      uint32_t bits;
    } word = {values[k] + 0.0F};
    hash = (hash ^ hash >> 29 ^ word.bits) * 0x9E3779B97F4A7C15U;
  }
  return (uint32_t)(hash >> 32);
}

static inline bool floats_equal(const float *a, const float *b, int count) {
  bool equal = true;
  for (int k = 0; k < count; k++) equal &= a[k] == b[k];
  return equal;
}

// Sets leaders[i] to the first of `count` values that equals value i. `keys` is room for `count`.
void find_equal_values(const float *values, int width, uint32_t count, uint64_t *keys,
                       uint32_t *leaders);
