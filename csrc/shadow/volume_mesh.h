// A shadow volume as a mesh of its own, to draw by hand.
#pragma once

#include "mesh/mesh.h"

// `light` is a position, or with w = 0 a direction towards the light. The volume is closed, faces
// outwards and reaches `length` beyond the mesh; 0 picks a length. On failure it must be freed.
bool mesh_shadow_volume(Mesh *mesh, Vec4 light, double length, Mesh *volume, Error *error);
