// Normals and tangents worked out from a mesh's shape.
#pragma once

#include "mesh/mesh.h"

// Does nothing unless the mesh has polygons and lacks normals.
bool mesh_ensure_normals(Mesh *mesh, Error *error);

// Ensures normals too. Does nothing more if the mesh has tangents or lacks UVs.
bool mesh_ensure_tangents(Mesh *mesh, Error *error);

// With `groups`, a number for each face, only neighbours in one group other than 0 are averaged.
bool compute_normals(const Mesh *mesh, NormalRule rule, const uint32_t *groups, Attribute *normals,
                     Error *error);

// Replaces each given normal that is zero or not finite by a computed one.
bool mesh_repair_normals(Mesh *mesh, Error *error);

// Brings computed normals and tangents up to date, after mesh_changed. The mesh keeps its caches
// unless a seam has moved. On failure they are dropped, for the next `ensure` to make again.
bool mesh_refresh_computed(Mesh *mesh, Error *error);
bool mesh_refresh_tangents(Mesh *mesh, Error *error);

// Removes the normals and tangents for which mesh_has_own is false.
void mesh_drop_computed(Mesh *mesh);

// Twice the face's area, along its normal.
Vec3 face_area_vector(const Mesh *mesh, uint32_t face);
