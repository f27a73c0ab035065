// Simple shapes, centred on the origin, with UVs and exact normals. Each fills a zeroed mesh, which
// the caller frees even after a failure.
#pragma once

#include "mesh/mesh.h"

enum { MAX_GRID_CELLS = 1 << 25 };

bool mesh_plane(Mesh *mesh, double width, double depth, uint32_t segments, Error *error);
bool mesh_box(Mesh *mesh, Vec3 size, Error *error);

// These stand on the Y axis, with the seam of their UVs towards -Z.
bool mesh_sphere(Mesh *mesh, double radius, uint32_t segments, Error *error);
bool mesh_cylinder(Mesh *mesh, double radius, double height, uint32_t segments, Error *error);
bool mesh_cone(Mesh *mesh, double radius, double height, uint32_t segments, Error *error);
bool mesh_torus(Mesh *mesh, double radius, double tube, uint32_t segments, Error *error);

// Quads through (nu + 1) × (nv + 1) points, u fastest, facing along du × dv. Where the border
// meets itself, in a seam or a pole, it is joined.
bool mesh_surface(Mesh *mesh, const double *xyz, uint32_t nu, uint32_t nv, Error *error);
