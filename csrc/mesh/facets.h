// What the stages that sum faces' normals share.
#pragma once

#include "mesh/facet_kernel.h"

static inline float dot3(Float4 a, Float4 b) {
  Float4 product = a * b;
  return product[0] + product[1] + product[2];
}

static inline Float4 weighted_normal(const Facets *facets, Float4 normal, uint32_t corner) {
  return normal * (facets->angles ? normal[3] * facets->angles[corner] : normal[3]);
}

// False, and +Y, for a sum that has no direction.
static inline bool store_direction(Float4 sum, float *out) {
  double x = sum[0], y = sum[1], z = sum[2], square = x * x + y * y + z * z;
  vec3_to_floats(square > 0 ? vec3_scale((Vec3){x, y, z}, 1 / sqrt(square)) : (Vec3){0, 1, 0}, out);
  return square > 0;
}

// Gives the positions marked in `creased` one normal for each smooth run of faces around them.
// False if memory runs out.
bool split_at_creases(const Facets *facets, const uint8_t *creased, Attribute *normals);
