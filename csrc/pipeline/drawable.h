// What the renderer works out from a mesh once, and keeps with it.
#pragma once

#include "raster/geometry.h"
#include "shading/material.h"

// The result lasts until the mesh changes or gains an attribute, and is NULL after an error.
const Geometry *geometry_of(Mesh *mesh, bool keep_order, Error *error);

// The mesh under the material's displacement map. Copies that `pass` has not asked for may go.
Mesh *displaced_mesh(Mesh *mesh, const Material *material, uint64_t pass, Error *error);

bool has_translucent_colors(Mesh *mesh);
