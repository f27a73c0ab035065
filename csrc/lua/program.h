// A Program as userdata, for the bindings that run one.
#pragma once

#include "lua/object.h"
#include "shader/program.h"

extern const Type PROGRAM_TYPE;

void open_programs(lua_State *L);
