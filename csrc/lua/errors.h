// From the core's errors to Lua's.
#pragma once

#include "base/error.h"

#include <lua.h>

// An Error through which a long operation notices Ctrl-C.
Error error_for(lua_State *L);

// These two start the message with the caller's file and line.
_Noreturn void raise_error(lua_State *L, const Error *error);
_Noreturn void raise_message(lua_State *L, const char *format, ...); // lua_pushfstring's formats
// For a caller that is one of rast's own Lua files.
_Noreturn void raise_bare_error(lua_State *L, const Error *error);

// Passes on a block that was just allocated, and raises if there is none.
static inline void *check_memory(lua_State *L, void *block) {
  if (!block) raise_message(L, "not enough memory");
  return block;
}
