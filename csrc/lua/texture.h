// What the files that bind textures share.
#pragma once

#include "image/texture.h"
#include "lua/fields.h"
#include "lua/types.h"

// What every constructor takes, and those with rast.texture's own keys.
extern const Field TEXTURE_OPTIONS[], NEW_TEXTURE_OPTIONS[];

void open_texture_sources(lua_State *L);
void open_texture_sampling(lua_State *L);
void open_texture_signals(lua_State *L);
