// What the stages of computing normals share: each face's normal and its weight at a corner.
#pragma once

#include "mesh/mesh.h"

// Aligned arithmetic on four floats, which every target has.
typedef float Float4 __attribute__((vector_size(16)));

typedef struct Facets {
  const Mesh *mesh;
  NormalRule rule;
  const uint32_t *groups;
  float scale;     // brings the mesh near unit size, so that areas neither overflow nor vanish
  Float4 *normals; // a face's unit normal and then its weight, or zeros if it has no area
  float *angles;   // of each corner; NULL unless the rule weighs by them
} Facets;

static inline float dot3(Float4 a, Float4 b) {
  Float4 product = a * b;
  return product[0] + product[1] + product[2];
}

static inline Float4 weighted_normal(const Facets *facets, uint32_t face, uint32_t corner) {
  Float4 normal = facets->normals[face];
  return normal * (facets->angles ? normal[3] * facets->angles[corner] : normal[3]);
}

// False, and +Y, for a sum that has no direction.
static inline bool store_direction(Float4 sum, float *out) {
  double x = sum[0], y = sum[1], z = sum[2], square = x * x + y * y + z * z;
  vec3_to_floats(square > 0 ? vec3_scale((Vec3){x, y, z}, 1 / sqrt(square)) : (Vec3){0, 1, 0}, out);
  return square > 0;
}

// Fills `normals` and `angles` for a range of faces.
void measure_facets(const Facets *facets, uint32_t begin, uint32_t end);

// Gives the positions marked in `creased` one normal for each smooth run of faces around them.
// False if memory runs out.
bool split_at_creases(const Facets *facets, const uint8_t *creased, Attribute *normals);
