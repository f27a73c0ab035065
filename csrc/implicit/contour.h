// A solid's surface as a closed, manifold mesh of triangles.
#pragma once

#include "implicit/solid.h"

enum { MAX_RESOLUTION = 1024 };

// `resolution` is the number of cells along the longest side of the bounds. Fills a zeroed mesh,
// which the caller frees even after a failure.
bool solid_contour(const Solid *solid, int resolution, Mesh *mesh, Error *error);
