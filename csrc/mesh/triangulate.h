// Cutting polygons into triangles.
#pragma once

#include "mesh/mesh.h"

// Writes three corner numbers for each of mesh_triangle_count triangles. The n - 2 triangles of
// face f start at triangle face_start(f) - 2f, wind as it does and, if it is simple, cover it
// exactly.
bool mesh_triangle_corners(const Mesh *mesh, uint32_t *corners, Error *error);

// The same triangles as indices of positions.
bool mesh_triangle_positions(const Mesh *mesh, uint32_t *positions, Error *error);

// Makes every polygon of the mesh into triangles, in place. On failure the mesh is freed.
bool mesh_triangulate(Mesh *mesh, Error *error);
