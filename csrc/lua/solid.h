// A Solid as userdata.
#pragma once

#include "lua/object.h"
#include "pipeline/draw.h"

extern const Type SOLID_TYPE;

// Adds the draws' solids to the values of the table at `set`, and returns whether there was any.
// This runs no finalizer.
bool collect_solids(lua_State *L, const Draw *draws, size_t count, int set);

// Gives each solid among a table's values its program, with the uniforms as they are now. This
// runs Lua.
void refresh_solids(lua_State *L, int table);

// Accepts NULL.
void check_solid_open(lua_State *L, const Solid *solid);
