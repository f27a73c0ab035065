// Opening a mesh's seams, for formats in which a vertex has one value of each attribute.
#pragma once

#include "mesh/mesh.h"

// In place. The positions keep their numbers, and the copies that seams need follow them. On
// failure the mesh is fit only to be freed.
bool mesh_split_seams(Mesh *mesh, Error *error);
