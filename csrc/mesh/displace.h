// Moving a surface along its normals by a height map.
#pragma once

#include "mesh/mesh.h"

typedef struct Texture Texture;

// The texture's red, read as data, moves each point by that share of `amount`. `uv_transform`,
// which may be NULL, takes (u, v, 1) to the texture's coordinates. Points that coincide move as
// one, so no seam opens; normals follow the new shape, and creases stay.
bool mesh_displace(const Mesh *mesh, Texture *texture, const float uv_transform[2][3],
                   double amount, Mesh *result, Error *error);
