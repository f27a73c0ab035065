// Each face's normal and its weight at a corner: the first stage of computing normals.
#pragma once

#include "base/simd.h"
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

typedef struct Span {
  uint32_t low, high;
} Span;

// Fills `normals` and `angles` for a range of faces, and returns the positions that those use.
WIDE_DECLARE(Span, measure_facets, const Facets *facets, uint32_t begin, uint32_t end);
