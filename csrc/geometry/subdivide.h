// Loop (1987) and Catmull-Clark (1978) subdivision, with the crease rules of Hoppe et al. (1994).
#pragma once

#include "mesh/mesh.h"

typedef enum Scheme { SCHEME_LOOP, SCHEME_CATMULL_CLARK } Scheme;

enum { MAX_SUBDIVIDED_TRIANGLES = 1 << 26 };

typedef struct SubdivideOptions {
  Scheme scheme;
  int levels;
  double crease; // edges whose faces meet at more than this stay sharp
} SubdivideOptions;

// `result` starts zeroed, and is the caller's to free even on failure.
bool mesh_subdivide(const Mesh *mesh, const SubdivideOptions *options, Mesh *result, Error *error);
