// The curve type, rast.curve and rast.mesh.bezier_surface.
#pragma once

#include "lua/object.h"

void open_curves(lua_State *L);
