// The functions on numbers and vectors alike, and what the algebraic types share.
#include "lua/algebra.h"

Vector check_spread(lua_State *L, int index, int size) {
  if (lua_type(L, index) != LUA_TNUMBER) return check_vector_of(L, index, size);
  double number = lua_tonumber(L, index);
  return (Vector){size, {number, number, number, number}};
}

Vec3 check_direction(lua_State *L, int index) {
  Vec3 direction = check_vec3(L, index);
  double length = vec3_length(direction);
  luaL_argcheck(L, length > 0 && isfinite(length), index,
                "a direction must be finite and not zero");
  return direction;
}

void check_fov(lua_State *L, double fov, const char *what) {
  if (fov > 0 && fov < M_PI) return;
  const char *given = push_number_list(L, &fov, 1);
  if (fov > 0 && fov < 180)
    raise_message(L, "%s: 'fov' is in radians, got %s (did you mean math.rad(%s)?)", what, given,
                  given);
  raise_message(L, "%s: 'fov' must be above 0 and below pi radians, got %s", what, given);
}

const char *push_number_list(lua_State *L, const double *numbers, int count) {
  for (int k = 0; k < count; k++) {
    const char *comma = k ? ", " : "";
    if (fabs(numbers[k]) < 1e15 && numbers[k] == floor(numbers[k])) {
      lua_pushfstring(L, "%s%I", comma, (lua_Integer)numbers[k]);
    } else {
      lua_pushfstring(L, "%s%f", comma, numbers[k]);
    }
  }
  lua_concat(L, count);
  return lua_tostring(L, -1);
}

int refuse_assignment(lua_State *L) {
  raise_message(L, "%s is immutable: make a new one", describe_value(L, 1));
}

void set_index(lua_State *L, const Type *type, lua_CFunction index) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, type);
  push_methods(L, type);
  lua_pushcclosure(L, index, 1);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

typedef double Formula(double a, double b, double c);

// Applies `formula` to `count` arguments: by component if any of them is a vector.
static inline int apply(lua_State *L, int count, Formula *formula) {
  Vector in[3] = {0}, out = {0};
  for (int i = 0; i < count; i++) {
    if (lua_type(L, i + 1) != LUA_TNUMBER && !lua_istable(L, i + 1) && !lua_isuserdata(L, i + 1))
      luaL_typeerror(L, i + 1, "number or vector");
    in[i] = check_spread(L, i + 1, out.size);
    out.size = in[i].size;
  }
  if (out.size == 0) {
    lua_pushnumber(L, formula(in[0].at[0], in[1].at[0], in[2].at[0]));
    return 1;
  }
  for (int k = 0; k < out.size; k++) out.at[k] = formula(in[0].at[k], in[1].at[k], in[2].at[k]);
  push_vector(L, out);
  return 1;
}

static double mixed(double a, double b, double t) { return a * (1 - t) + b * t; }
static double clamped(double x, double low, double high) { return lesser(high, larger(low, x)); }

static double stepped(double edge, double x, double unused) {
  (void)unused;
  return x < edge ? 0 : 1;
}

static double smoothed(double from, double to, double x) {
  double t = clamped((x - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

static double fraction(double x, double unused, double also_unused) {
  (void)unused, (void)also_unused;
  return x - floor(x);
}

static int mix(lua_State *L) { return apply(L, 3, mixed); }
static int clamp(lua_State *L) { return apply(L, 3, clamped); }
static int step(lua_State *L) { return apply(L, 2, stepped); }
static int smoothstep(lua_State *L) { return apply(L, 3, smoothed); }
static int fract(lua_State *L) { return apply(L, 1, fraction); }

// Each weight is the signed area of the triangle that p makes with the other two corners.
static int barycentric(lua_State *L) {
  Vector first = check_vector_of(L, 1, 0);
  if (first.size == 4) luaL_argerror(L, 1, "vec2 or vec3 expected, got a vec4");
  Vec3 a = vector_xyz(check_vector_of(L, 2, first.size));
  Vec3 ab = vec3_sub(vector_xyz(check_vector_of(L, 3, first.size)), a);
  Vec3 ac = vec3_sub(vector_xyz(check_vector_of(L, 4, first.size)), a);
  Vec3 ap = vec3_sub(vector_xyz(first), a), normal = vec3_cross(ab, ac);
  double whole = vec3_dot(normal, normal);
  if (whole == 0) raise_message(L, "barycentric: the triangle is degenerate: it has no area");
  double v = vec3_dot(vec3_cross(ap, ac), normal) / whole;
  double w = vec3_dot(vec3_cross(ab, ap), normal) / whole;
  push_vec3(L, (Vec3){1 - v - w, v, w});
  return 1;
}

static int color(lua_State *L) {
  push_color(L, check_color(L, 1));
  return 1;
}

// type_of(value): the name of a rast object's type, or else Lua's; for a vector, its size too.
static int type_of(lua_State *L) {
  luaL_checkany(L, 1);
  const Vector *vector = test_object(L, 1, &VECTOR_TYPE);
  if (luaL_getmetafield(L, 1, "__name") != LUA_TSTRING) lua_pushstring(L, luaL_typename(L, 1));
  if (vector) lua_pushinteger(L, vector->size);
  return vector ? 2 : 1;
}

void open_math(lua_State *L) {
  static const luaL_Reg functions[] = {{"mix", mix},
                                       {"clamp", clamp},
                                       {"step", step},
                                       {"smoothstep", smoothstep},
                                       {"fract", fract},
                                       {"color", color},
                                       {"barycentric", barycentric},
                                       {NULL, NULL}};
  static const luaL_Reg internal[] = {{"type_of", type_of}, {NULL, NULL}};
  add_functions(L, functions);
  add_internal_functions(L, internal);
  open_vectors(L);
  open_quaternions(L);
  open_matrices(L);
}
