// Decoding glTF's binary data. The arguments are the objects that rast.gltf.schema makes, and they
// keep alive every string that is pointed into here.
#include "base/memory.h"
#include "formats/base64.h"
#include "formats/gltf_primitive.h"
#include "lua/values.h"

static size_t size_field(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  size_t value = (size_t)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return value;
}

static const char *place_of(lua_State *L, int table) {
  lua_getfield(L, table, "place");
  const char *place = luaL_checkstring(L, -1);
  lua_pop(L, 1);
  return place;
}

// Points `elements` at the `bufferView` and `byteOffset` of the table on top.
static void locate(lua_State *L, Elements *elements) {
  size_t offset = size_field(L, -1, "byteOffset"), size = 0;
  if (lua_getfield(L, -1, "bufferView") == LUA_TTABLE) {
    size_t start = size_field(L, -1, "start"), length = size_field(L, -1, "byteLength");
    elements->stride = size_field(L, -1, "byteStride");
    lua_getfield(L, -1, "bytes");
    const char *bytes = luaL_checklstring(L, -1, &size);
    luaL_argcheck(L, start <= size && length <= size - start, 1, "a view leaves its buffer");
    offset = offset < length ? offset : length;
    elements->bytes = (const uint8_t *)bytes + start + offset;
    elements->size = length - offset;
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

static void read_sparse(lua_State *L, Accessor *accessor) {
  Elements *indices = &accessor->sparse_indices, *values = &accessor->sparse_values;
  *values = accessor->dense;
  values->count = (uint32_t)size_field(L, -1, "count");
  lua_getfield(L, -1, "values");
  locate(L, values);
  lua_getfield(L, -2, "indices");
  *indices = (Elements){
      .count = values->count, .width = 1, .type = (int)size_field(L, -1, "componentType")};
  locate(L, indices);
  lua_pop(L, 2);
}

// Pops an accessor, or nil for an absent one.
static Accessor pop_accessor(lua_State *L, int widest) {
  Accessor accessor = {0};
  int top = lua_gettop(L);
  if (!lua_isnil(L, top)) {
    lua_getfield(L, top, "normalized");
    accessor.name = place_of(L, top);
    accessor.dense = (Elements){.count = (uint32_t)size_field(L, top, "count"),
                                .width = (int)size_field(L, top, "width"),
                                .type = (int)size_field(L, top, "componentType"),
                                .normalized = lua_toboolean(L, -1)};
    lua_pop(L, 1);
    luaL_argcheck(L, accessor.dense.width > 0 && accessor.dense.width <= widest, 1, "bad width");
    locate(L, &accessor.dense);
    if (lua_getfield(L, top, "sparse") == LUA_TTABLE) read_sparse(L, &accessor);
    Error error = error_for(L);
    if (!accessor_check(&accessor, &error)) raise_error(L, &error);
  }
  lua_settop(L, top - 1);
  return accessor;
}

// The accessor under `semantic` in the table on top, which if present must have `count` elements.
static Accessor vertex_accessor(lua_State *L, const char *semantic, int widest, uint32_t count) {
  lua_getfield(L, -1, semantic);
  Accessor accessor = pop_accessor(L, widest);
  if (accessor.name && accessor.dense.count != count)
    raise_message(L, "%s: %s has %I elements for %I vertices", accessor.name, semantic,
                  (lua_Integer)accessor.dense.count, (lua_Integer)count);
  return accessor;
}

// Pops a table of accessors by semantic, and pushes the mesh that they will be read into.
static VertexSource pop_source(lua_State *L, uint32_t count) {
  VertexSource source = {.positions = vertex_accessor(L, "POSITION", 3, count)};
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    source.attributes[name] =
        vertex_accessor(L, GLTF_SEMANTICS[name], attribute_width(name), count);
  lua_pop(L, 1);
  source.mesh = new_object(L, &MESH_TYPE);
  return source;
}

// Pushes the list under `key` of the first argument, and returns its length.
static size_t push_list(lua_State *L, const char *key) {
  lua_getfield(L, 1, key);
  return lua_rawlen(L, -1);
}

// gltf_read_primitive { place, mode, count, indices, attributes, targets, more_influences } gives
// the mesh, the list of its morph targets, and the number of joints that it needs.
static int read_primitive(lua_State *L) {
  enum { PRIMITIVE = 1, SCRATCH, MESH, TARGETS };
  luaL_checktype(L, PRIMITIVE, LUA_TTABLE);
  lua_settop(L, PRIMITIVE);
  Scratch *scratch = push_scratch(L);
  uint32_t count = (uint32_t)size_field(L, PRIMITIVE, "count"), joints_needed = 0;
  GltfPrimitive primitive = {.name = place_of(L, PRIMITIVE),
                             .mode = (int)size_field(L, PRIMITIVE, "mode")};
  lua_getfield(L, PRIMITIVE, "indices");
  primitive.indices = pop_accessor(L, 1);
  lua_getfield(L, PRIMITIVE, "attributes");
  primitive.vertices = pop_source(L, count);
  lua_newtable(L);

  primitive.target_count = push_list(L, "targets");
  primitive.more_influence_count = push_list(L, "more_influences");
  primitive.targets = scratch_take(scratch, primitive.target_count, sizeof(VertexSource));
  primitive.more_influences =
      scratch_take(scratch, primitive.more_influence_count, sizeof(InfluenceSet));
  if (scratch->failed) raise_message(L, "not enough memory");
  for (size_t i = 0; i < primitive.target_count; i++) {
    lua_rawgeti(L, -2, (lua_Integer)i + 1);
    primitive.targets[i] = pop_source(L, count);
    lua_rawseti(L, TARGETS, (lua_Integer)i + 1);
  }
  for (size_t i = 0; i < primitive.more_influence_count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, -1, (lua_Integer)i + 1);
    primitive.more_influences[i].joints = vertex_accessor(L, "JOINTS_0", 4, count);
    primitive.more_influences[i].weights = vertex_accessor(L, "WEIGHTS_0", 4, count);
  }
  lua_pop(L, 2);

  Error error = error_for(L);
  if (!gltf_read_primitive(&primitive, &joints_needed, &error)) raise_error(L, &error);
  lua_pushinteger(L, joints_needed);
  return 3;
}

// gltf_read_floats(accessor) gives its values as a string of packed floats, all finite.
static int read_floats(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_pushvalue(L, 1);
  Accessor accessor = pop_accessor(L, 16);
  size_t count = (size_t)accessor.dense.count * (size_t)accessor.dense.width;
  float *values = lua_newuserdatauv(L, count * sizeof *values, 0);
  accessor_read_floats(&accessor, (Selection){.count = accessor.dense.count}, values,
                       accessor.dense.width);
  for (size_t i = 0; i < count; i++)
    if (!isfinite(values[i])) raise_message(L, "%s: a value is not finite", accessor.name);
  lua_pushlstring(L, (const char *)values, count * sizeof *values);
  return 1;
}

// decode_base64(text, first) gives the bytes that the text holds from there on, or nil.
static int decode_base64(lua_State *L) {
  size_t length = 0, size = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  size_t skipped = (size_t)luaL_checkinteger(L, 2) - 1;
  luaL_argcheck(L, skipped <= length, 2, "out of range");
  luaL_Buffer buffer;
  char *bytes = luaL_buffinitsize(L, &buffer, length / 4 * 3 + 3);
  if (!base64_decode(text + skipped, length - skipped, (uint8_t *)bytes, &size)) return 0;
  luaL_pushresultsize(&buffer, size);
  return 1;
}

void open_gltf(lua_State *L) {
  static const luaL_Reg internal[] = {{"gltf_read_primitive", read_primitive},
                                      {"gltf_read_floats", read_floats},
                                      {"decode_base64", decode_base64},
                                      {NULL, NULL}};
  add_internal_functions(L, internal);
}
