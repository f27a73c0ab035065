// The curve type, rast.curve and rast.mesh.bezier_surface.
#include "geometry/curve_meshes.h"
#include "lua/fields.h"
#include "lua/values.h"

#include <limits.h>

enum {
  MAX_SEGMENTS = 1 << 22,
  MAX_SIDES = 1024,
  MAX_SURFACE_SEGMENTS = 4096,
  MAX_BERNSTEIN = 1 << 16
};

static const Type CURVE_TYPE;

// Leaves on the stack a block that lives as long as it stays there.
static void *push_room(lua_State *L, size_t count, size_t size) {
  return lua_newuserdatauv(L, count * size, 0);
}

static int check_length(lua_State *L, int list, int least, int most, const char *what,
                        const char *noun) {
  if (!lua_istable(L, list))
    raise_message(L, "%s: expected a list of %s, got %s", what, noun, describe_value(L, list));
  lua_Integer count = luaL_len(L, list);
  if (count >= least && count <= most) return (int)count;
  if (least == most) raise_message(L, "%s: expected %d %s, got %I", what, least, noun, count);
  raise_message(L, "%s: expected from %d to %d %s, got %I", what, least, most, noun, count);
}

// Points must all have as many dimensions as `points->dimensions`, or as the first if that is 0.
static void read_points(lua_State *L, int list, PointList *points, const char *what) {
  for (int i = 0; i < points->count; i++) {
    Vector vector = {0};
    lua_geti(L, list, i + 1);
    bool is_point = to_vector(L, lua_gettop(L), &vector) && vector.size <= 3;
    points->at[i] = (Vec3){vector.at[0], vector.at[1], vector.size == 3 ? vector.at[2] : 0};
    if (!is_point || !isfinite(vec3_length(points->at[i])))
      raise_message(L, "%s: point %d must be 2 or 3 finite numbers, got %s", what, i + 1,
                    describe_value(L, lua_gettop(L)));
    if (points->dimensions == 0) points->dimensions = vector.size;
    if (vector.size != points->dimensions)
      raise_message(L, "%s: point %d has %d numbers, not %d", what, i + 1, vector.size,
                    points->dimensions);
    lua_pop(L, 1);
  }
}

static PointList check_points(lua_State *L, int most, const char *what) {
  PointList points = {.count = check_length(L, 1, 2, most, what, "points")};
  points.at = push_room(L, points.count, sizeof(Vec3));
  read_points(L, 1, &points, what);
  return points;
}

static int finish(lua_State *L, bool done, const Error *error, const char *what) {
  if (!done) raise_message(L, "%s: %s", what, error->message);
  return 1;
}

static int bezier(lua_State *L) {
  const char *what = "curve.bezier";
  PointList points = check_points(L, MAX_BEZIER_DEGREE + 1, what);
  Error error = error_for(L);
  return finish(L, curve_from_pieces(points, points.count - 1, new_object(L, &CURVE_TYPE), &error),
                &error, what);
}

static int piecewise(lua_State *L) {
  const char *what = "curve.piecewise";
  PointList points = check_points(L, MAX_CURVE_POINTS, what);
  if (points.count % 3 != 1)
    raise_message(L, "%s: expected 3n + 1 points (4, 7, 10, ...), got %d", what, points.count);
  Error error = error_for(L);
  return finish(L, curve_from_pieces(points, 3, new_object(L, &CURVE_TYPE), &error), &error, what);
}

static int catmull_rom(lua_State *L) {
  static const Field fields[] = {{.name = "closed", .kind = FIELD_BOOLEAN}, {0}};
  const char *what = "curve.catmull_rom";
  bool closed = false;
  lua_settop(L, 2);
  read_options(L, 2, fields, &closed, 0, what);
  PointList points = check_points(L, MAX_CURVE_POINTS, what);
  Error error = error_for(L);
  return finish(L, curve_catmull_rom(points, closed, new_object(L, &CURVE_TYPE), &error), &error,
                what);
}

// NULL if the options, at index 2, lack `name`.
static const double *optional_numbers(lua_State *L, const char *name, int count, const char *what) {
  if (lua_isnil(L, 2) || lua_getfield(L, 2, name) == LUA_TNIL) return NULL;
  int list = lua_gettop(L);
  double *numbers = push_room(L, check_length(L, list, count, count, what, name), sizeof *numbers);
  for (int i = 0; i < count; i++) {
    numbers[i] = lua_geti(L, list, i + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!isfinite(numbers[i]))
      raise_message(L, "%s: %s[%d] must be a finite number, got %s", what, name, i + 1,
                    describe_value(L, lua_gettop(L)));
    lua_pop(L, 1);
  }
  return numbers;
}

static int bspline(lua_State *L) {
  static const Field fields[] = {
      {FIELD(Spline, degree, INTEGER), .low = 1, .high = MAX_SPLINE_DEGREE},
      {FIELD(Spline, knots, CUSTOM)},
      {FIELD(Spline, weights, CUSTOM)},
      {0}};
  const char *what = "curve.bspline";
  lua_settop(L, 2);
  PointList points = check_points(L, MAX_CURVE_POINTS, what);
  Spline spline = {.degree = points.count > 3 ? 3 : points.count - 1};
  read_options(L, 2, fields, &spline, 0, what);
  if (spline.degree >= points.count)
    raise_message(L, "%s: degree %d needs %d points or more, got %d", what, spline.degree,
                  spline.degree + 1, points.count);
  spline.knots = optional_numbers(L, "knots", points.count + spline.degree + 1, what);
  spline.weights = optional_numbers(L, "weights", points.count, what);
  Error error = error_for(L);
  return finish(L, curve_bspline(points, &spline, new_object(L, &CURVE_TYPE), &error), &error,
                what);
}

static int bernstein_polynomial(lua_State *L) {
  int n = check_integer_in(L, 1, 0, MAX_BERNSTEIN), i = check_integer_in(L, 2, INT_MIN, INT_MAX);
  lua_pushnumber(L, bernstein(n, i, check_finite(L, 3)));
  return 1;
}

static int push_point(lua_State *L, const Curve *curve, Vec3 point) {
  push_vector(
      L, (Vector){curve->dimensions, {point.x, point.y, curve->dimensions == 3 ? point.z : 0}});
  return 1;
}

static int at(lua_State *L) {
  const Curve *curve = check_object(L, 1, &CURVE_TYPE);
  return push_point(L, curve, curve_at(curve, check_finite(L, 2)).position);
}

static int tangent(lua_State *L) {
  const Curve *curve = check_object(L, 1, &CURVE_TYPE);
  return push_point(L, curve, curve_at(curve, check_finite(L, 2)).derivative);
}

// A finalizer that runs while a result is being created may close the curve, so each method that
// creates one checks the curve again afterwards.
static int split(lua_State *L) {
  check_object(L, 1, &CURVE_TYPE);
  double t = check_finite(L, 2);
  Curve *before = new_object(L, &CURVE_TYPE), *after = new_object(L, &CURVE_TYPE);
  Error error = error_for(L);
  if (!curve_split(check_object(L, 1, &CURVE_TYPE), t, before, after, &error))
    raise_error(L, &error);
  return 2;
}

static int length(lua_State *L) {
  double total = 0;
  Error error = error_for(L);
  if (!curve_length(check_object(L, 1, &CURVE_TYPE), &total, &error)) raise_error(L, &error);
  lua_pushnumber(L, total);
  return 1;
}

static int continuity(lua_State *L) {
  double order = curve_continuity(check_object(L, 1, &CURVE_TYPE));
  if (isinf(order)) {
    lua_pushnumber(L, order);
  } else {
    lua_pushinteger(L, (lua_Integer)order);
  }
  return 1;
}

// A multiple of the piece count, so that evenly spaced joints fall on vertices.
static int default_segments(const Curve *curve) {
  int each = curve->degree == 1 ? 1 : curve->piece_count > 4096 ? 4 : 16;
  while (curve->degree > 1 && each * curve->piece_count < 64) each *= 2;
  return each * curve->piece_count;
}

typedef struct MeshOptions {
  double radius;
  int segments, sides;
} MeshOptions;

static int to_mesh(lua_State *L) {
  static const Field fields[] = {
      {FIELD(MeshOptions, radius, NUMBER), .high = INFINITY},
      {FIELD(MeshOptions, segments, INTEGER), .low = 1, .high = MAX_SEGMENTS},
      {FIELD(MeshOptions, sides, INTEGER), .low = 3, .high = MAX_SIDES},
      {0}};
  MeshOptions options = {0, default_segments(check_object(L, 1, &CURVE_TYPE)), 24};
  read_options(L, 2, fields, &options, 0, "curve:mesh");
  Mesh *mesh = new_object(L, &MESH_TYPE);
  const Curve *curve = check_object(L, 1, &CURVE_TYPE);
  Error error = error_for(L);
  Tube tube = {options.radius, options.segments, options.sides};
  bool done = tube.radius > 0 ? mesh_tube(curve, tube, mesh, &error)
                              : mesh_along_curve(curve, tube.segments, mesh, &error);
  return finish(L, done, &error, "curve:mesh");
}

static int bezier_surface(lua_State *L) {
  const char *what = "mesh.bezier_surface";
  Vec3 points[MAX_NET_SIZE * MAX_NET_SIZE];
  ControlNet net = {points, check_length(L, 1, 2, MAX_NET_SIZE, what, "rows"), 0};
  int segments = lua_isnoneornil(L, 2) ? 32 : check_integer_in(L, 2, 1, MAX_SURFACE_SEGMENTS);
  for (int row = 0; row < net.rows; row++) {
    const char *where = lua_pushfstring(L, "%s: row %d", what, row + 1);
    lua_geti(L, 1, row + 1);
    net.columns = check_length(L, lua_gettop(L), row ? net.columns : 2,
                               row ? net.columns : MAX_NET_SIZE, where, "points");
    read_points(L, lua_gettop(L),
                &(PointList){points + (ptrdiff_t)row * net.columns, net.columns, 3}, where);
    lua_pop(L, 2);
  }
  Error error = error_for(L);
  return finish(L, mesh_bezier_surface(net, segments, new_object(L, &MESH_TYPE), &error), &error,
                what);
}

static void release_curve(void *curve) { curve_free(curve); }

static const Field FIELDS[] = {{FIELD(Curve, degree, INTEGER), .fixed = true},
                               {FIELD(Curve, dimensions, INTEGER), .fixed = true},
                               {0}};

static const luaL_Reg METHODS[] = {
    {"at", at},         {"tangent", tangent},       {"split", split},
    {"length", length}, {"continuity", continuity}, {"mesh", to_mesh},
    {NULL, NULL}};

static const Type CURVE_TYPE = {.name = "curve",
                                .size = sizeof(Curve),
                                .methods = METHODS,
                                .fields = FIELDS,
                                .release = release_curve,
                                .closable = true};

void open_curves(lua_State *L) {
  static const luaL_Reg curves[] = {{"bezier", bezier},
                                    {"piecewise", piecewise},
                                    {"catmull_rom", catmull_rom},
                                    {"bspline", bspline},
                                    {"bernstein", bernstein_polynomial},
                                    {NULL, NULL}};
  static const luaL_Reg meshes[] = {{"bezier_surface", bezier_surface}, {NULL, NULL}};
  register_type(L, &CURVE_TYPE);
  add_family(L, "curve", NULL, curves);
  add_family(L, "mesh", NULL, meshes);
}
