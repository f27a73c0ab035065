// C structs as Lua userdata: one way to register, create, check and close them all.
//
// A binding checks its arguments, creates its result with new_object, and only then lets the core
// acquire memory into it, so an error can never leak. Anything that allocates in Lua can run a
// finalizer that closes an object; a closed object is zeroed, so read sizes after the last such
// call.
#pragma once

#include "lua/errors.h"
#include "lua/exports.h"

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

// Pushes the table of a registered type's methods, and adds to it from another file.
void push_methods(lua_State *L, const Type *type);
void add_methods(lua_State *L, const Type *type, const luaL_Reg *methods);

// Pushes a zeroed object.
void *new_object(lua_State *L, const Type *type);

// NULL for a value of another type. Both raise on a closed object.
void *test_object(lua_State *L, int index, const Type *type);
void *check_object(lua_State *L, int index, const Type *type);

// For a pointer that new_object returned.
bool is_closed(const void *object);
// Raises if it is, calling it `name`. Accepts NULL.
void check_open(lua_State *L, const void *object, const char *name);

// Pops a value that the object at `owner` then keeps alive under `key`, and pushes it back.
void keep(lua_State *L, int owner, const char *key);
int push_kept(lua_State *L, int owner, const char *key);

// Pushes an object that is closed when the binding returns or raises.
void *push_temporary(lua_State *L, const Type *type);

// The same for temporary memory.
typedef struct Scratch Scratch;
Scratch *push_scratch(lua_State *L);
