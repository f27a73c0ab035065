// The faces of a cube map, +X, -X, +Y, -Y, +Z, -Z, laid out as in OpenGL and Vulkan.
#pragma once

#include "math/vector.h"

#include <stddef.h>

// `right` and `down` run from -1 to 1 across the face's picture.
typedef struct CubePoint {
  int face;
  double right, down;
} CubePoint;

// Not of unit length.
static inline Vec3 cube_direction(CubePoint p) {
  double sign = p.face % 2 ? -1 : 1;
  if (p.face < 2) return (Vec3){sign, -p.down, -sign * p.right};
  if (p.face < 4) return (Vec3){p.right, sign, sign * p.down};
  return (Vec3){sign * p.right, -p.down, sign};
}

static inline CubePoint cube_point(Vec3 d) {
  double x = fabs(d.x), y = fabs(d.y), z = fabs(d.z);
  if (x >= y && x >= z) return (CubePoint){d.x < 0, -d.z / d.x, -d.y / x};
  if (y >= z) return (CubePoint){2 + (d.y < 0), d.x / y, d.z / d.y};
  return (CubePoint){4 + (d.z < 0), d.x / d.z, -d.y / z};
}

// The centre of a texel, which may lie past the face's edge.
static inline CubePoint cube_texel(int face, int x, int y, int side) {
  return (CubePoint){face, (2.0 * x + 1) / side - 1, (2.0 * y + 1) / side - 1};
}

// The texel at a row-major index into six faces that lie one below the other.
static inline CubePoint cube_texel_at(size_t index, int side) {
  int row = (int)index / side;
  return cube_texel(row / side, (int)index % side, row % side, side);
}
