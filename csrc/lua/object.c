#include "lua/object.h"

#include "base/memory.h"
#include "lua/fields.h"

#include <stdlib.h>
#include <string.h>

// Comparing `type` is several times faster than luaL_checkudata's lookup by name.
typedef struct Header {
  const Type *type;
  bool closed;
} Header;

enum { COLLECTION_SLACK = 32 << 20, FIELD_SLOTS = 128 };

// Its address is a key in the registry.
static const char baseline_key;

static Header *header_at(lua_State *L, int index, const Type *type) {
  Header *header = lua_touserdata(L, index);
  return header && lua_rawlen(L, index) >= sizeof *header && header->type == type ? header : NULL;
}

bool is_closed(const void *object) { return ((const Header *)object - 1)->closed; }

void check_open(lua_State *L, const void *object, const char *name) {
  if (object && is_closed(object)) raise_message(L, "attempt to use a closed %s", name);
}

void *test_object(lua_State *L, int index, const Type *type) {
  Header *header = header_at(L, index, type);
  if (header && header->closed) raise_message(L, "attempt to use a closed %s", type->name);
  return header ? header + 1 : NULL;
}

void *check_object(lua_State *L, int index, const Type *type) {
  void *object = test_object(L, index, type);
  if (object) return object;
  luaL_typeerror(L, index, type->name);
  abort();
}

static int close_object(lua_State *L) {
  const Type *type = lua_touserdata(L, lua_upvalueindex(1));
  Header *header = header_at(L, 1, type);
  if (!header) return luaL_typeerror(L, 1, type->name);
  type->release(header + 1);
  memset(header + 1, 0, type->size);
  header->closed = true;
  return 0;
}

// Lua sees only the small userdata, not the buffers behind them, so it would collect too late.
static void collect_if_grown(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &baseline_key);
  size_t baseline = (size_t)lua_tointeger(L, -1), used = memory_in_use();
  lua_pop(L, 1);
  if (used >= baseline) {
    if (used - baseline < baseline + COLLECTION_SLACK || lua_gc(L, LUA_GCISRUNNING) != 1) return;
    if (used - baseline < (size_t)lua_gc(L, LUA_GCCOUNT) * 1024) return;
    lua_gc(L, LUA_GCCOLLECT);
  }
  lua_pushinteger(L, (lua_Integer)memory_in_use());
  lua_rawsetp(L, LUA_REGISTRYINDEX, &baseline_key);
}

void *new_object(lua_State *L, const Type *type) {
  if (type->closable) collect_if_grown(L);
  Header *header = lua_newuserdatauv(L, sizeof *header + type->size, type->plain ? 0 : 1);
  *header = (Header){.type = type};
  memset(header + 1, 0, type->size);
  lua_rawgetp(L, LUA_REGISTRYINDEX, type);
  lua_setmetatable(L, -2);
  return header + 1;
}

void keep(lua_State *L, int owner, const char *key) {
  owner = lua_absindex(L, owner);
  if (lua_getiuservalue(L, owner, 1) != LUA_TTABLE) {
    lua_pop(L, 1);
    lua_createtable(L, 0, 2);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, owner, 1);
  }
  lua_insert(L, -2);
  lua_setfield(L, -2, key);
  lua_pop(L, 1);
}

int push_kept(lua_State *L, int owner, const char *key) {
  if (lua_getiuservalue(L, owner, 1) != LUA_TTABLE) return LUA_TNIL;
  int kind = lua_getfield(L, -1, key);
  lua_remove(L, -2);
  return kind;
}

// Lua keeps one copy of each short string, so a field is found by the address of its name.
typedef struct FieldTable {
  const Type *type;
  struct {
    const void *name;
    const Field *field;
  } slots[FIELD_SLOTS];
} FieldTable;

// The name's slot, or else a free one.
static size_t slot_for(const FieldTable *table, const void *name) {
  size_t slot = ((uintptr_t)name >> 4) % FIELD_SLOTS;
  while (table->slots[slot].name != name && table->slots[slot].name)
    slot = (slot + 1) % FIELD_SLOTS;
  return slot;
}

static const Field *field_named(lua_State *L, const FieldTable *table, int key) {
  return table->slots[slot_for(table, lua_topointer(L, key))].field;
}

// The upvalues of these two are the FieldTable, the names in it, and the type's methods.
static int index_object(lua_State *L) {
  const FieldTable *table = lua_touserdata(L, lua_upvalueindex(1));
  if (lua_gettop(L) != 2) lua_settop(L, 2);
  const Field *field = field_named(L, table, 2);
  if (field) {
    push_field(L, &(Access){field, check_object(L, 1, table->type), 1, table->type->name});
  } else {
    lua_rawget(L, lua_upvalueindex(3));
  }
  return 1;
}

static int assign_object(lua_State *L) {
  const FieldTable *table = lua_touserdata(L, lua_upvalueindex(1));
  const Type *type = table->type;
  if (lua_gettop(L) != 3) lua_settop(L, 3);
  const Field *field = field_named(L, table, 2);
  if (!field) raise_unknown_field(L, 2, type->fields, type->name, "field");
  if (field->fixed) raise_message(L, "%s: '%s' cannot be assigned", type->name, field->name);
  const Access access = {field, check_object(L, 1, type), 1, type->name};
  if (field->kind == FIELD_CUSTOM && field->set) {
    field->set(L, &access, 3);
  } else {
    assign_field(L, &access, 3);
  }
  return 0;
}

static void set_closure(lua_State *L, const Type *type, lua_CFunction function, const char *name) {
  lua_pushlightuserdata(L, (void *)type);
  lua_pushcclosure(L, function, 1);
  lua_setfield(L, -2, name);
}

static void set_accessors(lua_State *L, const Type *type) {
  static const luaL_Reg accessors[] = {
      {"__index", index_object}, {"__newindex", assign_object}, {NULL, NULL}};
  FieldTable *table = lua_newuserdatauv(L, sizeof *table, 0);
  *table = (FieldTable){.type = type};
  lua_newtable(L);
  for (const Field *field = type->fields; field && field->name; field++) {
    lua_pushstring(L, field->name);
    size_t slot = slot_for(table, lua_topointer(L, -1));
    table->slots[slot].name = lua_topointer(L, -1);
    table->slots[slot].field = field;
    lua_rawseti(L, -2, field - type->fields + 1);
  }
  push_methods(L, type);
  luaL_setfuncs(L, accessors, 3);
}

void register_type(lua_State *L, const Type *type) {
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, type);
  lua_pushstring(L, type->name);
  lua_setfield(L, -2, "__name");
  lua_newtable(L);
  if (type->methods) luaL_setfuncs(L, type->methods, 0);
  if (type->closable) set_closure(L, type, close_object, "close");
  lua_setfield(L, -2, "methods");
  set_accessors(L, type);
  if (type->release) set_closure(L, type, close_object, "__gc");
  if (type->closable) set_closure(L, type, close_object, "__close");
  if (type->metamethods) luaL_setfuncs(L, type->metamethods, 0);
  lua_pop(L, 1);
  push_internal(L);
  luaL_getsubtable(L, -1, "methods");
  push_methods(L, type);
  lua_setfield(L, -2, type->name);
  lua_pop(L, 2);
}

void push_methods(lua_State *L, const Type *type) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, type);
  lua_getfield(L, -1, "methods");
  lua_remove(L, -2);
}

void add_methods(lua_State *L, const Type *type, const luaL_Reg *methods) {
  push_methods(L, type);
  luaL_setfuncs(L, methods, 0);
  lua_pop(L, 1);
}

void *push_temporary(lua_State *L, const Type *type) {
  void *object = new_object(L, type);
  lua_toclose(L, -1);
  return object;
}

static void release_scratch(void *scratch) { scratch_release(scratch); }

Scratch *push_scratch(lua_State *L) {
  static const Type type = {
      .name = "scratch", .size = sizeof(Scratch), .release = release_scratch, .closable = true};
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &type) == LUA_TNIL) register_type(L, &type);
  lua_pop(L, 1);
  return push_temporary(L, &type);
}
