// Meshes and textures as the bytes of a glTF file.
#include "formats/gltf_image.h"
#include "formats/gltf_primitive.h"
#include "lua/fields.h"
#include "lua/values.h"

#include <string.h>

static void set_bytes(lua_State *L, const char *key, const void *bytes, size_t size) {
  lua_pushlstring(L, bytes, size);
  lua_setfield(L, -2, key);
}

static void set_vec3(lua_State *L, const char *key, Vec3 value) {
  push_vec3(L, value);
  lua_setfield(L, -2, key);
}

static void set_positions(lua_State *L, Mesh *mesh, bool keep_origin) {
  Vec3 origin = mesh->origin;
  if (!keep_origin) {
    for (uint32_t i = 0; i < mesh->position_count; i++)
      vec3_to_floats(vec3_add(mesh_position(mesh, i), origin), mesh->positions + 3 * (size_t)i);
    origin = (Vec3){0, 0, 0};
  }
  mesh->origin = (Vec3){0, 0, 0};
  mesh_changed(mesh);
  set_vec3(L, "origin", origin);
  set_vec3(L, "low", mesh->bounds.low);
  set_vec3(L, "high", mesh->bounds.high);
  set_integer(L, "count", mesh->position_count);
  set_bytes(L, "POSITION", mesh->positions, 3 * sizeof(float) * mesh->position_count);
}

// Stores a 16-bit number over the front half of the array that it came from.
static void narrow(void *array, size_t index, uint16_t value) {
  memcpy((char *)array + index * sizeof value, &value, sizeof value);
}

static void set_indices(lua_State *L, Mesh *mesh) {
  static const PrimitiveMode modes[] = {
      [MESH_POLYGONS] = MODE_TRIANGLES, [MESH_LINES] = MODE_LINES, [MESH_POINTS] = MODE_POINTS};
  set_integer(L, "mode", modes[mesh->kind]);
  if (mesh->kind == MESH_POINTS) return;
  bool small = mesh->position_count <= UINT16_MAX; // the index 65535 itself is reserved
  for (size_t i = 0; small && i < mesh->corner_count; i++)
    narrow(mesh->corners, i, (uint16_t)mesh->corners[i]);
  set_integer(L, "index_type", small ? COMPONENT_UINT16 : COMPONENT_UINT32);
  set_bytes(L, "indices", mesh->corners, (size_t)mesh->corner_count * (small ? 2 : 4));
}

static void set_attribute(lua_State *L, const Mesh *mesh, AttributeName name, bool is_target) {
  float *values = mesh->attributes[name].values;
  size_t count = mesh->position_count, size = count * (size_t)attribute_width(name) * sizeof(float);
  if (name == ATTRIBUTE_JOINTS) {
    for (size_t i = 0; i < 4 * count; i++)
      narrow(values, i, (uint16_t)lesser(UINT16_MAX, larger(0, values[i])));
    size /= 2;
  } else if (name == ATTRIBUTE_TANGENT && is_target) { // whose offsets have no sign
    for (size_t i = 0; i < count; i++) memmove(values + 3 * i, values + 4 * i, 3 * sizeof(float));
    size = count * 3 * sizeof(float);
  } else if (name == ATTRIBUTE_COLOR) {
    bool translucent = false;
    for (size_t i = 0; i < count; i++) translucent |= values[4 * i + 3] < 1;
    lua_pushboolean(L, translucent);
    lua_setfield(L, -2, "translucent");
  }
  set_bytes(L, GLTF_SEMANTICS[name], values, size);
}

// gltf_pack_mesh(mesh, normals, keep_origin) gives a table of packed arrays by semantic, with
// `indices`, `index_type`, `mode`, `count`, `low`, `high`, `origin` and `translucent`.
static int pack_mesh(lua_State *L) {
  static const char *const choices[] = {"smooth", "flat", "offsets", NULL};
  NormalChoice choice = check_choice(L, 2, choices, "normals");
  lua_settop(L, 3);
  Mesh *mesh = push_temporary(L, &MESH_TYPE);
  Error error = error_for(L);
  if (!mesh_copy(check_object(L, 1, &MESH_TYPE), mesh, &error) ||
      !gltf_conform_mesh(mesh, choice, &error))
    raise_error(L, &error);
  lua_newtable(L);
  set_positions(L, mesh, lua_toboolean(L, 3));
  set_indices(L, mesh);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (mesh->attributes[name].values) set_attribute(L, mesh, name, choice == AS_MORPH_TARGET);
  return 1;
}

static const Texture *optional_texture(lua_State *L, int index) {
  return lua_isnil(L, index) ? NULL : check_object(L, index, &TEXTURE_TYPE);
}

// gltf_conform_texture(texture or nil, is_data, opacity_map or nil) gives a new texture.
static int conform_texture(lua_State *L) {
  lua_settop(L, 3);
  Texture *result = new_object(L, &TEXTURE_TYPE);
  TextureUse use = lua_toboolean(L, 2) ? USE_DATA : USE_COLOR;
  Image image = {0};
  Error error = error_for(L);
  if (!gltf_conform_image(optional_texture(L, 1), use, optional_texture(L, 3), &image, &error))
    raise_error(L, &error);
  texture_adopt(result, &image, WRAP_REPEAT);
  return 1;
}

// A number that changes whenever the texture does.
static int texture_revision(lua_State *L) {
  const Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  lua_pushinteger(L, (lua_Integer)texture->revision);
  return 1;
}

void open_gltf_output(lua_State *L) {
  static const luaL_Reg internal[] = {{"gltf_pack_mesh", pack_mesh},
                                      {"gltf_conform_texture", conform_texture},
                                      {"texture_revision", texture_revision},
                                      {NULL, NULL}};
  add_internal_functions(L, internal);
}
