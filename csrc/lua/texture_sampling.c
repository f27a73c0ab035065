// Textures read through the sampler from Lua: single lookups, and a mesh's displacement.
#include "image/environment.h"
#include "lua/texture.h"
#include "lua/values.h"
#include "mesh/displace.h"

// Each of these rows is a column of which only the first item counts.
typedef float Columns[4][MAX_LANES];

static int push_first(lua_State *L, Columns rgba) {
  push_color(L, (Color){rgba[0][0], rgba[1][0], rgba[2][0], rgba[3][0]});
  return 1;
}

static Vector check_vec2(lua_State *L, int index) {
  Vector vector = {0};
  if (!to_vector(L, index, &vector) || vector.size != 2) luaL_typeerror(L, index, "vec2");
  return vector;
}

static int sample_flat(lua_State *L, Texture *texture, Vector uv) {
  float u[MAX_LANES] = {(float)uv.at[0]}, v[MAX_LANES] = {(float)uv.at[1]}, level[MAX_LANES] = {0};
  Footprints footprints = {.u = u, .v = v, .level = level};
  Columns steps = {0}, rgba;
  if (lua_isnoneornil(L, 4)) {
    level[0] = lua_isnoneornil(L, 3) ? 0 : (float)check_finite(L, 3);
  } else {
    for (int k = 0; k < 4; k++) steps[k][0] = (float)check_vec2(L, 3 + k / 2).at[k % 2];
    footprints = (Footprints){u, v, steps[0], steps[1], steps[2], steps[3], NULL};
  }
  Error error = error_for(L);
  if (!texture_prepare(texture, USE_COLOR, &error)) raise_error(L, &error);
  float *const channels[4] = {rgba[0], rgba[1], rgba[2], rgba[3]};
  WIDE_PICK(texture_sample)(texture, USE_COLOR, &footprints, 1, channels);
  return push_first(L, rgba);
}

// With a roughness, what such a surface mirrors; else the mipmap at `level`.
static int look_towards(lua_State *L, Texture *texture, double level, const float *roughness) {
  Vec3 unit = vec3_normalize(check_vec3(L, 2));
  Columns xyz = {{(float)unit.x}, {(float)unit.y}, {(float)unit.z}}, rgba = {[3] = {1}};
  const float *const direction[3] = {xyz[0], xyz[1], xyz[2]};
  float *const channels[3] = {rgba[0], rgba[1], rgba[2]};
  Error error = error_for(L);
  if (!environment_prepare(texture, roughness != NULL, &error)) raise_error(L, &error);
  if (roughness) {
    WIDE_PICK(environment_reflection)(texture, direction, roughness, 1, channels);
  } else {
    float spread = level > 0 ? environment_texel_angle(texture) * (float)exp2(level) : 0;
    WIDE_PICK(environment_view)(texture, direction, spread, 1, channels);
  }
  return push_first(L, rgba);
}

static int sample(lua_State *L) {
  Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  Vector where = {0};
  if (!to_vector(L, 2, &where) || where.size > 3) luaL_typeerror(L, 2, "uv or direction");
  if (where.size == 2) return sample_flat(L, texture, where);
  return look_towards(L, texture, lua_isnoneornil(L, 3) ? 0 : check_finite(L, 3), NULL);
}

static int reflection(lua_State *L) {
  Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  float roughness[MAX_LANES] = {(float)check_finite(L, 3)};
  luaL_argcheck(L, roughness[0] >= 0 && roughness[0] <= 1, 3, "a roughness is from 0 to 1");
  return look_towards(L, texture, 0, roughness);
}

static int displace(lua_State *L) {
  double amount = check_finite(L, 3);
  Mesh *result = new_object(L, &MESH_TYPE);
  const Mesh *mesh = check_object(L, 1, &MESH_TYPE);
  Texture *texture = check_object(L, 2, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (!mesh_displace(mesh, texture, NULL, amount, result, &error)) raise_error(L, &error);
  return 1;
}

void open_texture_sampling(lua_State *L) {
  static const luaL_Reg methods[] = {{"sample", sample}, {"reflection", reflection}, {NULL, NULL}};
  add_methods(L, &TEXTURE_TYPE, methods);
  add_methods(L, &MESH_TYPE, (luaL_Reg[]){{"displace", displace}, {NULL, NULL}});
}
