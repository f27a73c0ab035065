// The mesh methods that rebuild a surface: subdivide, simplify and remesh.
#include "geometry/remesh.h"
#include "geometry/simplify.h"
#include "geometry/subdivide.h"
#include "lua/fields.h"
#include "lua/types.h"

// Call again after anything that may have run Lua code, which could have closed the mesh.
static const Mesh *check_polygons(lua_State *L, const char *what) {
  const Mesh *mesh = check_object(L, 1, &MESH_TYPE);
  if (mesh->kind != MESH_POLYGONS)
    raise_message(L, "%s: the mesh has no faces, only %s", what,
                  mesh->kind == MESH_LINES ? "lines" : "points");
  return mesh;
}

static int subdivide(lua_State *L) {
  static const char *const schemes[] = {"loop", "catmull-clark", NULL};
  static const Field fields[] = {{FIELD(SubdivideOptions, scheme, CHOICE), .names = schemes},
                                 {FIELD(SubdivideOptions, levels, INTEGER), .high = 13},
                                 {FIELD(SubdivideOptions, crease, NUMBER), .high = M_PI},
                                 {0}};
  const char *what = "mesh:subdivide";
  const Mesh *mesh = check_polygons(L, what);
  bool all_triangles = mesh_triangle_count(mesh) == mesh->face_count;
  SubdivideOptions options = {all_triangles ? SCHEME_LOOP : SCHEME_CATMULL_CLARK, 1, M_PI};
  read_options(L, 2, fields, &options, 0, what);
  Mesh *result = new_object(L, &MESH_TYPE);
  Error error = error_for(L);
  if (!mesh_subdivide(check_polygons(L, what), &options, result, &error))
    raise_message(L, "%s: %s", what, error.message);
  return 1;
}

// What the script asked for; NaN or -1 where it did not say.
typedef struct Goal {
  int triangles;
  double ratio, error;
  bool lock_border;
} Goal;

static SimplifyOptions check_goal(lua_State *L, const char *what) {
  static const Field fields[] = {{FIELD(Goal, triangles, INTEGER), .high = INFINITY},
                                 {FIELD(Goal, ratio, NUMBER), .high = 1},
                                 {FIELD(Goal, error, NUMBER), .high = INFINITY},
                                 {FIELD(Goal, lock_border, BOOLEAN)},
                                 {0}};
  Goal goal = {-1, NAN, NAN, false};
  read_options(L, 2, fields, &goal, 0, what);
  if (goal.triangles >= 0 && !isnan(goal.ratio))
    raise_message(L, "%s: give 'triangles' or 'ratio', not both", what);
  if (goal.triangles < 0 && isnan(goal.ratio) && isnan(goal.error))
    raise_message(L, "%s: give 'triangles', 'ratio' or 'error'", what);
  double share = floor(goal.ratio * mesh_triangle_count(check_polygons(L, what)) + 1e-6);
  return (SimplifyOptions){(uint32_t)larger(larger(0, goal.triangles), share),
                           lesser(INFINITY, goal.error), goal.lock_border};
}

static int simplify(lua_State *L) {
  const char *what = "mesh:simplify";
  check_polygons(L, what);
  SimplifyOptions options = check_goal(L, what);
  Mesh *result = new_object(L, &MESH_TYPE);
  Error error = error_for(L);
  double reached = 0;
  if (!mesh_simplify(check_polygons(L, what), &options, result, &reached, &error))
    raise_message(L, "%s: %s", what, error.message);
  if (result->face_count > options.triangles && isinf(options.error)) {
    give_warning(
        L,
        lua_pushfstring(
            L,
            "%s: stopped at %d triangles, not %d, to keep the mesh's topology, borders and seams",
            what, (int)result->face_count, (int)options.triangles));
    lua_pop(L, 1);
  }
  lua_pushnumber(L, reached);
  return 2;
}

static int remesh(lua_State *L) {
  static const Field fields[] = {
      {FIELD(RemeshOptions, edge_length, NUMBER), .high = INFINITY},
      {FIELD(RemeshOptions, iterations, INTEGER), .low = 1, .high = 1000},
      {FIELD(RemeshOptions, crease, NUMBER), .high = M_PI},
      {0}};
  const char *what = "mesh:remesh";
  check_polygons(L, what);
  RemeshOptions options = {NAN, 5, NAN};
  read_options(L, 2, fields, &options, 0, what);
  if (options.edge_length == 0) raise_message(L, "%s: 'edge_length' must be above 0", what);
  Mesh *result = new_object(L, &MESH_TYPE);
  Error error = error_for(L);
  if (!mesh_remesh(check_polygons(L, what), &options, result, &error))
    raise_message(L, "%s: %s", what, error.message);
  return 1;
}

void open_geometry(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"subdivide", subdivide}, {"simplify", simplify}, {"remesh", remesh}, {NULL, NULL}};
  add_methods(L, &MESH_TYPE, methods);
}
