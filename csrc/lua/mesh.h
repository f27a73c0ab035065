// What the files of the mesh binding share.
#pragma once

#include "lua/types.h"
#include "mesh/mesh.h"

// rast.mesh, mesh:set and mesh:get.
int construct_mesh(lua_State *L);
int set_mesh_data(lua_State *L);
int get_mesh_data(lua_State *L);

extern const char *const MESH_KIND_NAMES[];

// rast.mesh.plane and its kind.
extern const luaL_Reg MESH_PRIMITIVES[];

// The names of a mesh's data: its attributes in their order, and then these.
enum { DATA_POSITIONS = ATTRIBUTE_COUNT, DATA_TRIANGLES, DATA_FACES, DATA_LINES, DATA_COUNT };
extern const char *const MESH_DATA_NAMES[];
