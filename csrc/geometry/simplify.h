// Simplification by edge collapse, cheapest first.
#pragma once

#include "mesh/mesh.h"

// Errors are shares of the bounding box's diagonal.
typedef struct SimplifyOptions {
  uint32_t triangles; // stop at this many or fewer
  double error;       // make no collapse with a greater error; may be infinite
  bool lock_border;   // keep every vertex that is on a border
} SimplifyOptions;

// `result` starts zeroed, and is the caller's to free even on failure. It has more triangles than
// were asked for if no more collapses are allowed.
bool mesh_simplify(const Mesh *mesh, const SimplifyOptions *options, Mesh *result, double *reached,
                   Error *error);
