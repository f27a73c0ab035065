// Finding the nearest point of a Surface by walking over it. Unlike a search through space, a walk
// cannot land on the other face of a thin wall or on the wrong side of a seam.
#pragma once

#include "geometry/surface.h"

typedef struct Foot {
  uint32_t triangle;
  float distance; // squared
  Float4 weights; // of the triangle's corners
  Float4 position;
} Foot;

// Walks from `triangle` for as long as that gets nearer to `point`, and crosses no feature.
Foot project_from(const Surface *surface, uint32_t triangle, Float4 point);
