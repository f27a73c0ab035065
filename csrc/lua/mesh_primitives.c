// rast.mesh.plane and the other shapes.
#include "lua/mesh.h"
#include "lua/values.h"
#include "mesh/primitives.h"

enum { DEFAULT_SEGMENTS = 64, MAX_SEGMENTS = 4096 };

static double check_length(lua_State *L, int index, double length) {
  luaL_argcheck(L, length >= 1e-30 && length <= 1e30, index, "a positive size expected");
  return length;
}

static double opt_length(lua_State *L, int index, double otherwise) {
  return check_length(L, index, luaL_optnumber(L, index, otherwise));
}

// One number for every side, or a vector.
static Vector opt_sides(lua_State *L, int index, int count) {
  Vector sides;
  if (lua_isnoneornil(L, index) || lua_type(L, index) == LUA_TNUMBER) {
    double side = opt_length(L, index, 1);
    return (Vector){count, {side, side, side}};
  }
  if (!to_vector(L, index, &sides) || sides.size != count)
    luaL_typeerror(L, index, count == 2 ? "number or vec2" : "number or vec3");
  for (int k = 0; k < count; k++) check_length(L, index, sides.at[k]);
  return sides;
}

static uint32_t opt_segments(lua_State *L, int index, int least, int otherwise) {
  return lua_isnoneornil(L, index) ? otherwise : check_integer_in(L, index, least, MAX_SEGMENTS);
}

static int plane(lua_State *L) {
  Vector sides = opt_sides(L, 1, 2);
  uint32_t segments = opt_segments(L, 2, 1, 1);
  Error error = error_for(L);
  if (!mesh_plane(new_object(L, &MESH_TYPE), sides.at[0], sides.at[1], segments, &error))
    raise_error(L, &error);
  return 1;
}

static int box(lua_State *L) {
  Vector sides = opt_sides(L, 1, 3);
  Error error = error_for(L);
  if (!mesh_box(new_object(L, &MESH_TYPE), (Vec3){sides.at[0], sides.at[1], sides.at[2]}, &error))
    raise_error(L, &error);
  return 1;
}

static int sphere(lua_State *L) {
  double radius = opt_length(L, 1, 1);
  uint32_t segments = opt_segments(L, 2, 3, DEFAULT_SEGMENTS);
  Error error = error_for(L);
  if (!mesh_sphere(new_object(L, &MESH_TYPE), radius, segments, &error)) raise_error(L, &error);
  return 1;
}

typedef bool RoundShape(Mesh *mesh, double radius, double second, uint32_t segments, Error *error);

static int push_round_shape(lua_State *L, RoundShape *build, double second_per_radius) {
  double radius = opt_length(L, 1, 1), second = opt_length(L, 2, second_per_radius * radius);
  uint32_t segments = opt_segments(L, 3, 3, DEFAULT_SEGMENTS);
  Error error = error_for(L);
  if (!build(new_object(L, &MESH_TYPE), radius, second, segments, &error)) raise_error(L, &error);
  return 1;
}

static int cylinder(lua_State *L) { return push_round_shape(L, mesh_cylinder, 2); }
static int cone(lua_State *L) { return push_round_shape(L, mesh_cone, 2); }
static int torus(lua_State *L) { return push_round_shape(L, mesh_torus, 0.25); }

static int parametric(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  int nu = lua_isnoneornil(L, 2) ? DEFAULT_SEGMENTS : check_integer_in(L, 2, 1, MAX_GRID_CELLS);
  int nv = lua_isnoneornil(L, 3) ? nu : check_integer_in(L, 3, 1, MAX_GRID_CELLS);
  if ((int64_t)nu * nv > MAX_GRID_CELLS)
    raise_message(L, "mesh.parametric: more than %d cells", MAX_GRID_CELLS);
  push_lua_function(L, "rast.shader", "surface");
  lua_pushvalue(L, 1);
  lua_pushinteger(L, nu);
  lua_pushinteger(L, nv);
  lua_call(L, 3, 1);
  size_t size = 0;
  const void *points = lua_tolstring(L, -1, &size);
  if (size != 3 * sizeof(double) * (nu + 1) * (nv + 1))
    raise_message(L, "mesh.parametric: the surface has the wrong number of points");
  Error error = error_for(L);
  if (!mesh_surface(new_object(L, &MESH_TYPE), points, nu, nv, &error))
    raise_message(L, "mesh.parametric: %s", error.message);
  return 1;
}

const luaL_Reg MESH_PRIMITIVES[] = {{"plane", plane},           {"box", box},   {"sphere", sphere},
                                    {"cylinder", cylinder},     {"cone", cone}, {"torus", torus},
                                    {"parametric", parametric}, {NULL, NULL}};
