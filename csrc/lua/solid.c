// The userdata behind rast.sdf, whose fields, methods and operators are in lua/rast/sdf.
#include "lua/solid.h"

#include "implicit/contour.h"
#include "lua/accessors.h"
#include "lua/program.h"
#include "lua/values.h"

// Its address is the registry's key to a weak table, which leads from a Solid to its userdata.
static const char solids_key;

static void release_solid(void *solid) { solid_free(solid); }

const Type SOLID_TYPE = {.name = "sdf", .size = sizeof(Solid), .release = release_solid};

static int new_solid(lua_State *L) {
  Solid *solid = new_object(L, &SOLID_TYPE);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &solids_key);
  lua_pushvalue(L, -2);
  lua_rawsetp(L, -2, solid);
  lua_pop(L, 1);
  return 1;
}

// shape_solid(solid, low, high, is_distance)
static int shape_solid(lua_State *L) {
  Box bounds = {check_vec3(L, 2), check_vec3(L, 3)};
  Solid *solid = check_object(L, 1, &SOLID_TYPE);
  Error error = error_for(L);
  if (!solid_set_bounds(solid, bounds, &error)) raise_error(L, &error);
  solid->is_distance = lua_toboolean(L, 4);
  return 0;
}

// program_solid(solid, program)
static int program_solid(lua_State *L) {
  check_object(L, 1, &SOLID_TYPE);
  const Program *program = check_object(L, 2, &PROGRAM_TYPE);
  lua_settop(L, 2);
  keep(L, 1, "program");
  ((Solid *)check_object(L, 1, &SOLID_TYPE))->program = program;
  return 0;
}

void check_solid_open(lua_State *L, const Solid *solid) {
  if (solid && (!solid->program || is_closed(solid->program)))
    raise_message(L, "attempt to use an sdf that is closed, or was added during the render");
}

bool collect_solids(lua_State *L, const Draw *draws, size_t count, int set) {
  bool found = false;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &solids_key);
  for (size_t i = 0; i < count; i++) {
    if (!draws[i].solid) continue;
    if (lua_rawgetp(L, -1, draws[i].solid) == LUA_TNIL)
      raise_message(L, "an sdf cannot be drawn once it has been collected");
    lua_rawsetp(L, set, draws[i].solid);
    found = true;
  }
  lua_pop(L, 1);
  return found;
}

void refresh_solids(lua_State *L, int table) {
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (!test_object(L, -1, &SOLID_TYPE)) continue;
    push_lua_function(L, "rast.sdf", "refresh");
    lua_pushvalue(L, -2);
    lua_call(L, 1, 0);
  }
}

typedef struct MeshOptions {
  int resolution;
} MeshOptions;

// mesh_solid(solid, options)
static int mesh_solid(lua_State *L) {
  static const Field fields[] = {
      {FIELD(MeshOptions, resolution, INTEGER), .low = 2, .high = MAX_RESOLUTION}, {0}};
  MeshOptions options = {128};
  read_options(L, 2, fields, &options, 0, "sdf:mesh");
  Mesh *mesh = new_object(L, &MESH_TYPE);
  const Solid *solid = check_object(L, 1, &SOLID_TYPE);
  check_solid_open(L, solid);
  Error error = error_for(L);
  if (!solid_contour(solid, options.resolution, mesh, &error))
    raise_message(L, "sdf:mesh: %s", error.message);
  return 1;
}

void open_implicit(lua_State *L) {
  static const luaL_Reg internal[] = {{"new_solid", new_solid},
                                      {"shape_solid", shape_solid},
                                      {"program_solid", program_solid},
                                      {"mesh_solid", mesh_solid},
                                      {NULL, NULL}};
  register_type(L, &SOLID_TYPE);
  add_internal_functions(L, internal);
  make_weak_table(L, &solids_key);
}
