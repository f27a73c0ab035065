// Isotropic remeshing, after Botsch and Kobbelt (2004).
#pragma once

#include "mesh/mesh.h"

enum { MAX_REMESHED_TRIANGLES = 1 << 24 };

typedef struct RemeshOptions {
  double edge_length; // NaN for the one that keeps about as many triangles
  int iterations;
  double crease; // edges whose faces meet at more than this are kept; NaN for those drawn sharp
} RemeshOptions;

// `result` starts zeroed, and is the caller's to free even on failure.
bool mesh_remesh(const Mesh *mesh, const RemeshOptions *options, Mesh *result, Error *error);
