#include "lua/formats.h"

void open_formats(lua_State *L) { open_paths(L); }
