// The mesh type: its counts, its measures and the operations that make one mesh from another.
#include "lua/mesh.h"

#include "lua/fields.h"
#include "lua/values.h"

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

static void release_mesh(void *mesh) { mesh_free(mesh); }

static const char *const KINDS[] = {"polygons", "lines", "points", NULL};

static const Field FIELDS[] = {
    {FIELD(Mesh, kind, CHOICE), .names = KINDS, .fixed = true},
    {"vertex_count", FIELD_CUSTOM, .get = push_vertex_count, .fixed = true},
    {"face_count", FIELD_CUSTOM, .get = push_face_count, .fixed = true},
    {"triangle_count", FIELD_CUSTOM, .get = push_triangle_count, .fixed = true},
    {0}};

static const luaL_Reg METHODS[] = {
    {"get", get_mesh_data}, {"set", set_mesh_data}, {"bounds", bounds}, {NULL, NULL}};

const Type MESH_TYPE = {.name = "mesh",
                        .size = sizeof(Mesh),
                        .methods = METHODS,
                        .fields = FIELDS,
                        .release = release_mesh,
                        .closable = true};

void open_meshes(lua_State *L) {
  register_type(L, &MESH_TYPE);
  add_family(L, "mesh", construct_mesh, NULL);
}
