#include "lua/errors.h"

#include <lauxlib.h>
#include <stdarg.h>
#include <stdlib.h>

// On Ctrl-C the standalone interpreter sets a hook that fires at the very next instruction.
static bool is_interrupted(void *owner) {
  lua_State *L = owner;
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State *main_thread = lua_tothread(L, -1);
  lua_pop(L, 1);
  int events = LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT;
  return (lua_gethookmask(main_thread) & events) == events && lua_gethookcount(main_thread) == 1;
}

Error error_for(lua_State *L) { return (Error){.wants_stop = is_interrupted, .owner = L}; }

void raise_message(lua_State *L, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  luaL_where(L, 1);
  lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  lua_concat(L, 2);
  lua_error(L);
  abort();
}

void raise_error(lua_State *L, const Error *error) { raise_message(L, "%s", error->message); }

void raise_bare_error(lua_State *L, const Error *error) {
  lua_pushstring(L, error->message);
  lua_error(L);
  abort();
}
