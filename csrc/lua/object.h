// C structs as Lua userdata: one way to register, create, check and close them all.
//
// A binding checks its arguments, creates its result with new_object, and only then lets the core
// acquire memory into it, so an error can never leak. Anything that allocates in Lua can run a
// finalizer that closes an object; a closed object is zeroed, so read sizes after the last such
// call.
#pragma once

#include "base/error.h"

#include <lauxlib.h>
#include <lua.h>
#include <stddef.h>

typedef struct Field Field;

typedef struct Type {
  const char *name; // as in messages: "mesh"
  size_t size;
  const luaL_Reg *methods;
  const luaL_Reg *metamethods;   // these replace the default __index and __newindex too
  const Field *fields;           // read and assigned by name
  void (*release)(void *object); // must accept a zeroed object
  bool closable;                 // has :close() and __close
  bool plain;                    // a value such as a vector, which keeps nothing alive
} Type;

void register_type(lua_State *L, const Type *type);

// Pushes the table of a type's methods, to which another file may add.
void push_methods(lua_State *L, const Type *type);

// Pushes a zeroed object.
void *new_object(lua_State *L, const Type *type);

// NULL for a value of another type. Both raise on a closed object.
void *test_object(lua_State *L, int index, const Type *type);
void *check_object(lua_State *L, int index, const Type *type);

// For a pointer that new_object returned.
bool is_closed(const void *object);

// Pops a value that the object at `owner` then keeps alive under `key`, and pushes it back.
void keep(lua_State *L, int owner, const char *key);
int push_kept(lua_State *L, int owner, const char *key);

// Pushes a userdata that owns temporary memory until it is collected, or closed by lua_toclose.
typedef struct Scratch Scratch;
Scratch *push_scratch(lua_State *L);

// An Error through which a long operation notices Ctrl-C, and how a binding raises it.
Error error_for(lua_State *L);
_Noreturn void raise_error(lua_State *L, const Error *error);
_Noreturn void raise_message(lua_State *L, const char *format, ...); // lua_pushfstring's formats

// Hands a message to rast.on_warning, which may raise.
void give_warning(lua_State *L, const char *message);

// Pushes the module's table, and the one for what only rast's own Lua files call.
void push_module(lua_State *L);
void push_internal(lua_State *L);

// Sets rast[name] to a table of `members`, which calls `construct` (if any) when called itself.
void add_family(lua_State *L, const char *name, lua_CFunction construct, const luaL_Reg *members);
void add_functions(lua_State *L, const luaL_Reg *functions);
void add_internal_functions(lua_State *L, const luaL_Reg *functions);
