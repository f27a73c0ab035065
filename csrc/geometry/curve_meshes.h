// Meshes made from curves. Each fills a zeroed mesh, which the caller frees even after a failure.
#pragma once

#include "math/curve.h"
#include "mesh/mesh.h"

// `segments` lines, at even steps of the parameter.
bool mesh_along_curve(const Curve *curve, uint32_t segments, Mesh *mesh, Error *error);

typedef struct Tube {
  double radius;
  uint32_t segments, sides;
} Tube;

// A closed solid: a ring if the curve ends where and as it starts, and otherwise capped.
bool mesh_tube(const Curve *curve, Tube tube, Mesh *mesh, Error *error);

// The control points of a Bézier surface, row after row. u runs along a row.
typedef struct ControlNet {
  const Vec3 *points;
  int rows, columns;
} ControlNet;

enum { MAX_NET_SIZE = 32 };

bool mesh_bezier_surface(ControlNet net, uint32_t segments, Mesh *mesh, Error *error);
