// What the files of the glTF binding share. lua/rast/gltf is the only caller.
#pragma once

#include "lua/types.h"

void open_gltf_output(lua_State *L);
void open_deform(lua_State *L);
