#include "lua/accessors.h"

#include "lua/values.h"

void assign_as(lua_State *L, const Access *access, int value, FieldKind kind, void *member) {
  Field field = *access->field;
  field.kind = kind;
  field.offset = 0;
  assign_field(L, &(Access){&field, member, access->owner, access->what}, value);
}

void get_number(lua_State *L, const Access *access) {
  double number = *(double *)member_of(access);
  if (isnan(number)) {
    lua_pushnil(L);
  } else {
    lua_pushnumber(L, number);
  }
}

void set_positive(lua_State *L, const Access *access, int value) {
  if (lua_type(L, value) == LUA_TNUMBER && lua_tonumber(L, value) <= 0)
    raise_bad_field(L, access, value, "above 0");
  assign_as(L, access, value, FIELD_NUMBER, member_of(access));
}

void get_vec3(lua_State *L, const Access *access) { push_vec3(L, *(Vec3 *)member_of(access)); }

void set_direction(lua_State *L, const Access *access, int value) {
  Vec3 direction;
  if (!to_finite_vec3(L, value, &direction) || !isnormal(vec3_length(direction)))
    raise_bad_field(L, access, value, "3 finite numbers, not all zero");
  *(Vec3 *)member_of(access) = direction;
}

void set_kept(lua_State *L, const Access *access, int value) {
  lua_pushvalue(L, value);
  keep(L, access->owner, access->field->name);
}

void set_name(lua_State *L, const Access *access, int value) {
  if (lua_type(L, value) != LUA_TSTRING && !lua_isnil(L, value))
    raise_bad_field(L, access, value, "a string");
  set_kept(L, access, value);
}

void push_kept_table(lua_State *L, int owner, const char *key) {
  owner = lua_absindex(L, owner);
  if (push_kept(L, owner, key) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_newtable(L);
  if (push_kept(L, owner, key) == LUA_TTABLE) { // a finalizer got there first
    lua_remove(L, -2);
    return;
  }
  lua_copy(L, -2, -1);
  keep(L, owner, key);
}

void make_weak_table(lua_State *L, const void *key) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) == LUA_TNIL) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, key);
  }
  lua_pop(L, 1);
}

void get_table(lua_State *L, const Access *access) {
  push_kept_table(L, access->owner, access->field->name);
}

void set_table(lua_State *L, const Access *access, int value) {
  if (!lua_istable(L, value) && !lua_isnil(L, value)) raise_bad_field(L, access, value, "a table");
  set_kept(L, access, value);
}

void set_nothing(lua_State *L, const Access *access, int value) {
  (void)value;
  raise_message(L, "%s: '%s' cannot be assigned", access->what, access->field->name);
}

void copy_kept(lua_State *L, int from, int to) {
  from = lua_absindex(L, from);
  lua_getiuservalue(L, to, 1);
  lua_getiuservalue(L, from, 1);
  for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, -5)) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  lua_pop(L, 2);
}
