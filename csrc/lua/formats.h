// What the files of the model-file binding share.
#pragma once

#include "lua/types.h"

void open_paths(lua_State *L);
