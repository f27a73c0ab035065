// rast.material
#include "lua/scene.h"

#include <string.h>

static const char *const MODELS[] = {"blinn-phong", "pbr", "unlit", "shadow", NULL};
static const char *const FREQUENCIES[] = {"phong", "gouraud", "flat", "faceted", NULL};
static const char *const CULLS[] = {"none", "back", "front", NULL};
static const char *const ALPHA_MODES[] = {"auto", "opaque", "blend", NULL};

static const float NO_TRANSFORM[2][3] = {{1, 0, 0}, {0, 1, 0}};

static void get_transform(lua_State *L, const Access *access) {
  const Map *map = member_of(access);
  Mat3 matrix = {{[2] = {0, 0, 1}}};
  bool moves = false;
  for (int k = 0; k < 6; k++) {
    matrix.m[k / 3][k % 3] = map->transform[k / 3][k % 3];
    moves |= map->transform[k / 3][k % 3] != NO_TRANSFORM[k / 3][k % 3];
  }
  if (moves) {
    *(Mat3 *)new_object(L, &MAT3_TYPE) = matrix;
  } else {
    lua_pushnil(L);
  }
}

static void set_transform(lua_State *L, const Access *access, int value) {
  const Mat3 *matrix = test_object(L, value, &MAT3_TYPE);
  if (!matrix && !lua_isnil(L, value)) raise_bad_field(L, access, value, "a mat3");
  float rows[2][3];
  for (int k = 0; k < 6; k++) {
    rows[k / 3][k % 3] = matrix ? (float)matrix->m[k / 3][k % 3] : NO_TRANSFORM[k / 3][k % 3];
    if (!isfinite(rows[k / 3][k % 3])) raise_bad_field(L, access, value, "a finite mat3");
  }
  memcpy(((Map *)member_of(access))->transform, rows, sizeof rows);
}

static void get_uv_set(lua_State *L, const Access *access) {
  lua_pushinteger(L, ((Map *)member_of(access))->second_uvs ? 2 : 1);
}

static void set_uv_set(lua_State *L, const Access *access, int value) {
  int set = 1;
  if (!lua_isnil(L, value)) assign_as(L, access, value, FIELD_INTEGER, &set);
  ((Map *)member_of(access))->second_uvs = set == 2;
}

static void get_wireframe(lua_State *L, const Access *access) {
  Color color = ((Material *)access->target)->wireframe;
  if (isnan(color.r)) {
    lua_pushnil(L);
  } else {
    push_color(L, color);
  }
}

static void set_wireframe(lua_State *L, const Access *access, int value) {
  Color *color = &((Material *)access->target)->wireframe;
  if (!lua_toboolean(L, value)) {
    *color = default_material().wireframe;
  } else if (lua_isboolean(L, value)) {
    *color = (Color){0.01F, 0.01F, 0.01F, 1};
  } else {
    assign_as(L, access, value, FIELD_COLOR, color);
  }
}

static bool is_shader(lua_State *L, int index) {
  if (!lua_istable(L, index) || luaL_getmetafield(L, index, "__name") == LUA_TNIL) return false;
  bool named = lua_type(L, -1) == LUA_TSTRING && strcmp(lua_tostring(L, -1), "shader") == 0;
  lua_pop(L, 1);
  return named;
}

static void set_shader(lua_State *L, const Access *access, int value) {
  LuaMaterial *held = access->target;
  if (!lua_isnil(L, value) && !is_shader(L, value))
    raise_bad_field(L, access, value, "a shader from rast.shader");
  set_kept(L, access, value);
  held->has_shader = !lua_isnil(L, value);
  held->material.shader = NULL;
}

#define IN_MAP(key, map)                                                                           \
  .name = (key), .kind = FIELD_CUSTOM, .offset = offsetof(Material, maps[map])
// clang-format off
#define MAP_FIELDS(key, map)                                                                 \
  {.name = (key), .kind = FIELD_OBJECT, .offset = offsetof(Material, maps[map].texture),     \
   .type = &TEXTURE_TYPE},                                                                   \
  {IN_MAP(key "_transform", map), .get = get_transform, .set = set_transform},               \
  {IN_MAP(key "_uv_set", map), .low = 1, .high = 2, .get = get_uv_set, .set = set_uv_set}
// clang-format on

enum { MAX_STROKE = 1024 };

static const Field FIELDS[] = {
    {FIELD(Material, color, COLOR), .optional = true},
    {FIELD(Material, model, CHOICE), .names = MODELS},
    {FIELD(Material, shading, CHOICE), .names = FREQUENCIES},
    {FIELD(Material, cull, CHOICE), .names = CULLS},
    {FIELD(Material, ambient, COLOR), .optional = true},
    {FIELD(Material, specular, COLOR)},
    {FIELD(Material, shininess, NUMBER), .high = INFINITY},
    {FIELD(Material, metallic, NUMBER), .high = 1},
    {FIELD(Material, roughness, NUMBER), .high = 1},
    {FIELD(Material, emissive, COLOR)},
    {FIELD(Material, reflectivity, NUMBER), .high = 1},
    {FIELD(Material, opacity, NUMBER), .high = 1},
    {FIELD(Material, alpha_cutoff, NUMBER), .high = INFINITY, .optional = true},
    {FIELD(Material, alpha_mode, CHOICE), .names = ALPHA_MODES},
    {FIELD(Material, normal_scale, NUMBER)},
    {FIELD(Material, occlusion_strength, NUMBER), .high = 1},
    {FIELD(Material, bump_scale, NUMBER)},
    {FIELD(Material, displacement_scale, NUMBER)},
    {POSITIVE("line_width", offsetof(Material, line_width)), .high = MAX_STROKE},
    {POSITIVE("point_size", offsetof(Material, point_size)), .high = MAX_STROKE},
    CUSTOM("wireframe", get_wireframe, set_wireframe),
    CUSTOM("name", NULL, set_name),
    CUSTOM("shader", NULL, set_shader),
    CUSTOM("uniforms", get_table, set_table),
    MAP_FIELDS("texture", MAP_COLOR),
    MAP_FIELDS("emissive_map", MAP_EMISSIVE),
    MAP_FIELDS("specular_map", MAP_SPECULAR),
    MAP_FIELDS("metallic_roughness_map", MAP_METALLIC_ROUGHNESS),
    MAP_FIELDS("occlusion_map", MAP_OCCLUSION),
    MAP_FIELDS("opacity_map", MAP_OPACITY),
    MAP_FIELDS("normal_map", MAP_NORMAL),
    MAP_FIELDS("bump_map", MAP_BUMP),
    MAP_FIELDS("displacement_map", MAP_DISPLACEMENT),
    {0}};

// Pushes the material, and above it its uniforms.
static LuaMaterial *new_material(lua_State *L) {
  LuaMaterial *held = new_object(L, &MATERIAL_TYPE);
  held->material = default_material();
  push_kept_table(L, -1, "uniforms");
  return held;
}

static int construct(lua_State *L) {
  lua_settop(L, 1);
  LuaMaterial *held = new_material(L);
  lua_pop(L, 1);
  read_options(L, 1, FIELDS, held, 2, "material");
  return 1;
}

static int clone(lua_State *L) {
  enum { ORIGINAL = 1, OPTIONS, COPY, UNIFORMS, OLD_UNIFORMS };
  const LuaMaterial *original = check_object(L, ORIGINAL, &MATERIAL_TYPE);
  lua_settop(L, OPTIONS);
  LuaMaterial *copy = new_material(L);
  push_kept_table(L, ORIGINAL, "uniforms");
  for (lua_pushnil(L); lua_next(L, OLD_UNIFORMS); lua_rawset(L, UNIFORMS)) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  copy_kept(L, ORIGINAL, COPY);
  *copy = *original;
  lua_settop(L, UNIFORMS);
  keep(L, COPY, "uniforms");
  read_options(L, OPTIONS, FIELDS, copy, COPY, "material");
  return 1;
}

void instantiate_shader(lua_State *L, int index) {
  index = lua_absindex(L, index);
  LuaMaterial *held = check_object(L, index, &MATERIAL_TYPE);
  if (!held->has_shader) return;
  push_lua_function(L, "rast.shader", "instantiate");
  push_kept(L, index, "shader");
  push_kept_table(L, index, "uniforms");
  lua_call(L, 2, 1);
  ShaderInstance *instance = check_object(L, -1, &SHADER_INSTANCE_TYPE);
  keep(L, index, "shader instance");
  held->material.shader = held->has_shader ? instance : NULL;
}

void check_textures_open(lua_State *L, const Material *material) {
  for (int name = 0; name < MAP_COUNT; name++)
    check_open(L, material->maps[name].texture, "texture");
  check_open(L, material->shader, "shader");
}

static const luaL_Reg METHODS[] = {{"clone", clone}, {NULL, NULL}};

const Type MATERIAL_TYPE = {
    .name = "material", .size = sizeof(LuaMaterial), .methods = METHODS, .fields = FIELDS};

void open_materials(lua_State *L) {
  static const luaL_Reg functions[] = {{"material", construct}, {NULL, NULL}};
  register_type(L, &MATERIAL_TYPE);
  add_functions(L, functions);
}
