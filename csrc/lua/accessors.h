// Getters and setters for the FIELD_CUSTOM fields that several types have.
#pragma once

#include "lua/fields.h"

#define CUSTOM(key, getter, setter)                                                                \
  { .name = (key), .kind = FIELD_CUSTOM, .get = (getter), .set = (setter) }

// A double that must be above 0, and a Vec3 that must not be zero.
#define POSITIVE(key, where)                                                                       \
  .name = (key), .kind = FIELD_CUSTOM, .offset = (where), .get = get_number, .set = set_positive
#define DIRECTION(key, where)                                                                      \
  .name = (key), .kind = FIELD_CUSTOM, .offset = (where), .get = get_vec3, .set = set_direction

static inline void *member_of(const Access *access) {
  return (char *)access->target + access->field->offset;
}

// Assigns as if the field were of another kind.
void assign_as(lua_State *L, const Access *access, int value, FieldKind kind, void *member);

void get_number(lua_State *L, const Access *access);
void set_positive(lua_State *L, const Access *access, int value);
void get_vec3(lua_State *L, const Access *access);
void set_direction(lua_State *L, const Access *access, int value);

// The owner keeps the value under the field's name: anything, or only a string.
void set_kept(lua_State *L, const Access *access, int value);
void set_name(lua_State *L, const Access *access, int value);

// A kept table, which reads as an empty one until it is assigned.
void get_table(lua_State *L, const Access *access);
void set_table(lua_State *L, const Access *access, int value);

// Raises.
void set_nothing(lua_State *L, const Access *access, int value);

// Pushes the table that `owner` keeps under `key`, making it if need be.
void push_kept_table(lua_State *L, int owner, const char *key);

// Puts a table with weak values in the registry under the address `key`, unless there is one.
void make_weak_table(lua_State *L, const void *key);

// Has the object at `to`, which must keep something already, keep all that `from` keeps.
void copy_kept(lua_State *L, int from, int to);
