// The module's two tables, and calls from C to the parts of rast that are written in Lua.
#pragma once

#include <lauxlib.h>
#include <lua.h>

// Pushes the module's table, and the one for what only rast's own Lua files call.
void push_module(lua_State *L);
void push_internal(lua_State *L);

// Sets rast[name] to a table of `members`, which calls `construct` (if any) when called itself.
void add_family(lua_State *L, const char *name, lua_CFunction construct, const luaL_Reg *members);
void add_functions(lua_State *L, const luaL_Reg *functions);
void add_internal_functions(lua_State *L, const luaL_Reg *functions);

// Hands a message to rast.on_warning, which may raise.
void give_warning(lua_State *L, const char *message);

// Pushes require(module)[name].
void push_lua_function(lua_State *L, const char *module, const char *name);
