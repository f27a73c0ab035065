// The mesh type: its counts, its measures and the operations that make one mesh from another.
#include "lua/mesh.h"

#include "base/memory.h"
#include "lua/fields.h"
#include "lua/values.h"
#include "mesh/normals.h"
#include "mesh/operations.h"
#include "mesh/triangulate.h"
#include "mesh/weld.h"
#include "shadow/volume_mesh.h"

static void push_vertex_count(lua_State *L, const Access *access) {
  lua_pushinteger(L, ((const Mesh *)access->target)->position_count);
}

static void push_face_count(lua_State *L, const Access *access) {
  const Mesh *mesh = access->target;
  lua_pushinteger(L, mesh->kind == MESH_POLYGONS ? mesh->face_count : 0);
}

static void push_triangle_count(lua_State *L, const Access *access) {
  lua_pushinteger(L, mesh_triangle_count(access->target));
}

static int bounds(lua_State *L) {
  const Mesh *mesh = check_object(L, 1, &MESH_TYPE);
  Box box = mesh->position_count ? mesh->bounds : (Box){{0, 0, 0}, {0, 0, 0}};
  push_vec3(L, box.low);
  push_vec3(L, box.high);
  return 2;
}

static int push_measure(lua_State *L, bool wants_volume) {
  double area = 0, volume = 0;
  Error error = error_for(L);
  if (!mesh_measure(check_object(L, 1, &MESH_TYPE), &area, &volume, &error)) raise_error(L, &error);
  lua_pushnumber(L, wants_volume ? volume : area);
  return 1;
}

static int area(lua_State *L) { return push_measure(L, false); }
static int volume(lua_State *L) { return push_measure(L, true); }

// Pushes a copy of the first argument, for an operation to change.
static Mesh *push_copy(lua_State *L) {
  check_object(L, 1, &MESH_TYPE);
  Mesh *copy = new_object(L, &MESH_TYPE);
  Error error = error_for(L);
  if (!mesh_copy(check_object(L, 1, &MESH_TYPE), copy, &error)) raise_error(L, &error);
  mesh_drop_computed(copy);
  mesh_changed(copy);
  return copy;
}

static int transform(lua_State *L) {
  Mat4 matrix = check_mat4(L, 2);
  Error error = error_for(L);
  if (!mesh_transform(push_copy(L), &matrix, &error))
    raise_message(L, "mesh:transform: %s", error.message);
  return 1;
}

static int triangulate(lua_State *L) {
  Error error = error_for(L);
  if (!mesh_triangulate(push_copy(L), &error)) raise_error(L, &error);
  return 1;
}

static int weld(lua_State *L) {
  double distance = lua_isnoneornil(L, 2) ? 0 : check_finite(L, 2);
  luaL_argcheck(L, distance >= 0, 2, "the distance cannot be negative");
  Mesh *copy = push_copy(L);
  Error error = error_for(L);
  if (!mesh_weld(copy, distance, &error) || !mesh_refresh_computed(copy, &error))
    raise_error(L, &error);
  return 1;
}

static int with_normals(lua_State *L) {
  static const char *const weights[] = {"area", "uniform", "angle", NULL};
  static const Field fields[] = {{FIELD(NormalRule, weight, CHOICE), .names = weights},
                                 {FIELD(NormalRule, crease, NUMBER), .high = M_PI},
                                 {0}};
  NormalRule rule = {true, WEIGHT_AREA, M_PI};
  read_options(L, 2, fields, &rule, 0, "mesh:with_normals");
  Mesh *copy = push_copy(L);
  if (copy->kind != MESH_POLYGONS) raise_message(L, "mesh:with_normals: the mesh has no faces");
  attribute_free(&copy->attributes[ATTRIBUTE_NORMAL]);
  attribute_free(&copy->attributes[ATTRIBUTE_TANGENT]);
  copy->normal_rule = rule;
  Error error = error_for(L);
  if (!mesh_ensure_normals(copy, &error)) raise_error(L, &error);
  return 1;
}

static int shadow_volume(lua_State *L) {
  Vec4 light = check_vec4(L, 2);
  double size = fabs(light.x) + fabs(light.y) + fabs(light.z) + light.w;
  luaL_argcheck(L, isfinite(size) && size > 0 && light.w >= 0, 2,
                "a position with w = 1, or a direction towards the light with w = 0, expected");
  double length = lua_isnoneornil(L, 3) ? 0 : check_finite(L, 3);
  luaL_argcheck(L, length > 0 || lua_isnoneornil(L, 3), 3, "the length must be positive");
  check_object(L, 1, &MESH_TYPE);
  Mesh *swept = new_object(L, &MESH_TYPE);
  Error error = error_for(L);
  if (!mesh_shadow_volume(check_object(L, 1, &MESH_TYPE), light, length, swept, &error))
    raise_message(L, "mesh:shadow_volume: %s", error.message);
  return 1;
}

static int merge(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  Scratch *scratch = push_scratch(L);
  Mesh *merged = new_object(L, &MESH_TYPE);
  size_t count = lua_rawlen(L, 1);
  Mesh **parts = (Mesh **)check_memory(L, scratch_take(scratch, count, sizeof(Mesh *)));
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    parts[i] = test_object(L, -1, &MESH_TYPE);
    if (!parts[i])
      raise_message(L, "mesh.merge: item %I must be a mesh, got %s", (lua_Integer)i + 1,
                    describe_value(L, -1));
    lua_pop(L, 1);
  }
  Error error = error_for(L);
  if (!mesh_merge(parts, count, merged, &error)) raise_message(L, "mesh.merge: %s", error.message);
  return 1;
}

static void release_mesh(void *mesh) { mesh_free(mesh); }

const char *const MESH_KIND_NAMES[] = {"polygons", "lines", "points", NULL};

static void push_has_colors(lua_State *L, const Access *access) {
  lua_pushboolean(L, ((const Mesh *)access->target)->attributes[ATTRIBUTE_COLOR].values != NULL);
}

static const Field FIELDS[] = {
    {FIELD(Mesh, kind, CHOICE), .names = MESH_KIND_NAMES, .fixed = true},
    {"vertex_count", FIELD_CUSTOM, .get = push_vertex_count, .fixed = true},
    {"face_count", FIELD_CUSTOM, .get = push_face_count, .fixed = true},
    {"triangle_count", FIELD_CUSTOM, .get = push_triangle_count, .fixed = true},
    {"has_colors", FIELD_CUSTOM, .get = push_has_colors, .fixed = true},
    {0}};

static const luaL_Reg METHODS[] = {{"get", get_mesh_data},
                                   {"set", set_mesh_data},
                                   {"bounds", bounds},
                                   {"area", area},
                                   {"volume", volume},
                                   {"transform", transform},
                                   {"triangulate", triangulate},
                                   {"weld", weld},
                                   {"with_normals", with_normals},
                                   {"shadow_volume", shadow_volume},
                                   {NULL, NULL}};

const Type MESH_TYPE = {.name = "mesh",
                        .size = sizeof(Mesh),
                        .methods = METHODS,
                        .fields = FIELDS,
                        .release = release_mesh,
                        .closable = true};

void open_meshes(lua_State *L) {
  register_type(L, &MESH_TYPE);
  add_family(L, "mesh", construct_mesh, MESH_PRIMITIVES);
  add_family(L, "mesh", NULL, (luaL_Reg[]){{"merge", merge}, {NULL, NULL}});
}
