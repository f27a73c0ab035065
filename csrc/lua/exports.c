#include "lua/exports.h"

// Their addresses are keys in the registry.
static const char module_key, internal_key;

static void push_registered_table(lua_State *L, const void *key) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}

void push_module(lua_State *L) { push_registered_table(L, &module_key); }

void push_internal(lua_State *L) { push_registered_table(L, &internal_key); }

static int call_family(lua_State *L) {
  if (lua_gettop(L) > 0) lua_remove(L, 1);
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

void add_family(lua_State *L, const char *name, lua_CFunction construct, const luaL_Reg *members) {
  push_module(L);
  luaL_getsubtable(L, -1, name);
  if (members) luaL_setfuncs(L, members, 0);
  if (construct) {
    lua_newtable(L);
    lua_pushcfunction(L, construct);
    lua_pushcclosure(L, call_family, 1);
    lua_setfield(L, -2, "__call");
    lua_setmetatable(L, -2);
  }
  lua_pop(L, 2);
}

void add_functions(lua_State *L, const luaL_Reg *functions) {
  push_module(L);
  luaL_setfuncs(L, functions, 0);
  lua_pop(L, 1);
}

void add_internal_functions(lua_State *L, const luaL_Reg *functions) {
  push_internal(L);
  luaL_setfuncs(L, functions, 0);
  lua_pop(L, 1);
}

void give_warning(lua_State *L, const char *message) {
  push_module(L);
  if (lua_getfield(L, -1, "on_warning") != LUA_TNIL) {
    lua_pushstring(L, message);
    lua_call(L, 1, 1);
  }
  lua_pop(L, 2);
}

void push_lua_function(lua_State *L, const char *module, const char *name) {
  lua_getglobal(L, "require");
  lua_pushstring(L, module);
  lua_call(L, 1, 1);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}
