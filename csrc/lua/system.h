// The few services of the operating system that rast's Lua files need and standard Lua lacks.
#pragma once

#include <lua.h>

void open_system(lua_State *L);
