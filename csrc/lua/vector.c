// rast.vec2, vec3 and vec4. Components past a vector's size are always zero.
#include "lua/algebra.h"

static int give(lua_State *L, Vector vector) {
  push_vector(L, vector);
  return 1;
}

static int give_number(lua_State *L, double number) {
  lua_pushnumber(L, number);
  return 1;
}

static const Vector *self(lua_State *L) { return check_object(L, 1, &VECTOR_TYPE); }

// As in GLSL: numbers and vectors join, a lone number repeats, and a lone vector is cut short.
static int construct(lua_State *L, int size) {
  int arguments = lua_gettop(L), count = 0;
  Vector result = {.size = size};
  for (int i = 1; i <= arguments; i++) {
    Vector part = {.size = 1};
    if (lua_type(L, i) == LUA_TNUMBER) {
      part.at[0] = lua_tonumber(L, i);
    } else if (!to_vector(L, i, &part)) {
      luaL_typeerror(L, i, "number or vector");
    }
    for (int k = 0; k < part.size; k++, count++)
      if (count < size) result.at[count] = part.at[k];
  }
  if (count <= 1) {
    for (int k = 1; k < size; k++) result.at[k] = result.at[0];
  } else if (count < size || (count > size && arguments > 1)) {
    raise_message(L, "vec%d: expected %d components, got %d", size, size, count);
  }
  return give(L, result);
}

static int vec2(lua_State *L) { return construct(L, 2); }
static int vec3(lua_State *L) { return construct(L, 3); }
static int vec4(lua_State *L) { return construct(L, 4); }

// A number's size is 0.
static inline Vector operand(lua_State *L, int index) {
  const Vector *held = test_object(L, index, &VECTOR_TYPE);
  if (held) return *held;
  if (lua_type(L, index) == LUA_TNUMBER) return check_spread(L, index, 0);
  Vector listed;
  if (to_vector(L, index, &listed)) return listed;
  raise_message(L, "attempt to combine a vector with %s",
                lua_isnone(L, index) ? "no value" : describe_value(L, index));
}

static inline int combine(lua_State *L, double (*formula)(double, double)) {
  Vector a = operand(L, 1), b = operand(L, 2), result = {.size = a.size ? a.size : b.size};
  if (result.size == 0) luaL_typeerror(L, 1, "vector");
  if (b.size && b.size != result.size)
    raise_message(L, "attempt to combine a vec%d with a vec%d", a.size, b.size);
  for (int k = 0; k < result.size; k++) result.at[k] = formula(a.at[k], b.at[k]);
  return give(L, result);
}

static double sum(double a, double b) { return a + b; }
static double difference(double a, double b) { return a - b; }
static double product(double a, double b) { return a * b; }
static double quotient(double a, double b) { return a / b; }
static double floored_quotient(double a, double b) { return floor(a / b); }

static int add(lua_State *L) { return combine(L, sum); }
static int subtract(lua_State *L) { return combine(L, difference); }
static int multiply(lua_State *L) { return combine(L, product); }
static int divide(lua_State *L) { return combine(L, quotient); }
static int floor_divide(lua_State *L) { return combine(L, floored_quotient); }
static int modulo(lua_State *L) { return combine(L, floored_modulo); }
static int power(lua_State *L) { return combine(L, pow); }
static int minimum(lua_State *L) { return combine(L, lesser); }
static int maximum(lua_State *L) { return combine(L, larger); }

static inline int map(lua_State *L, double (*formula)(double)) {
  Vector v = *self(L);
  for (int k = 0; k < v.size; k++) v.at[k] = formula(v.at[k]);
  return give(L, v);
}

static double negative(double a) { return -a; }
static int negate(lua_State *L) { return map(L, negative); }
static int absolute(lua_State *L) { return map(L, fabs); }
static int round_down(lua_State *L) { return map(L, floor); }

static double dot_of(const Vector *a, const Vector *b) {
  double total = 0;
  for (int k = 0; k < a->size; k++) total += a->at[k] * b->at[k];
  return total;
}

static int dot(lua_State *L) {
  Vector other = check_vector_of(L, 2, self(L)->size);
  return give_number(L, dot_of(self(L), &other));
}

static int length(lua_State *L) {
  const Vector *v = self(L);
  return give_number(L, sqrt(dot_of(v, v)));
}

// In the plane, the result is the z of the cross product.
static int cross(lua_State *L) {
  Vector a = *self(L);
  luaL_argcheck(L, a.size < 4, 1, "vec2 or vec3 expected, got a vec4");
  Vec3 v = vec3_cross(vector_xyz(a), vector_xyz(check_vector_of(L, 2, a.size)));
  return a.size == 2 ? give_number(L, v.z) : give(L, (Vector){3, {v.x, v.y, v.z}});
}

static int normalize(lua_State *L) {
  Vector v = *self(L);
  double magnitude = sqrt(dot_of(&v, &v));
  for (int k = 0; k < v.size && magnitude != 0; k++) v.at[k] /= magnitude;
  return give(L, v);
}

static int reflect(lua_State *L) {
  Vector v = *self(L), normal = check_vector_of(L, 2, v.size);
  double twice = 2 * dot_of(&v, &normal);
  for (int k = 0; k < v.size; k++) v.at[k] -= twice * normal.at[k];
  return give(L, v);
}

static int unpack(lua_State *L) {
  const Vector *v = self(L);
  for (int k = 0; k < v->size; k++) lua_pushnumber(L, v->at[k]);
  return v->size;
}

static int equal(lua_State *L) {
  const Vector *a = test_object(L, 1, &VECTOR_TYPE), *b = test_object(L, 2, &VECTOR_TYPE);
  bool same = a && b && a->size == b->size;
  for (int k = 0; same && k < a->size; k++) same = a->at[k] == b->at[k];
  lua_pushboolean(L, same);
  return 1;
}

static int size(lua_State *L) {
  lua_pushinteger(L, self(L)->size);
  return 1;
}

static int to_string(lua_State *L) {
  const Vector *v = self(L);
  lua_pushfstring(L, "vec%d(%s)", v->size, push_number_list(L, v->at, v->size));
  return 1;
}

static bool swizzle(const Vector *v, const char *letters, size_t count, Vector *picked) {
  static const unsigned char places[256] = {
      ['x'] = 1, ['y'] = 2, ['z'] = 3, ['w'] = 4, ['r'] = 1, ['g'] = 2, ['b'] = 3, ['a'] = 4};
  if (count < 1 || count > 4) return false;
  for (size_t k = 0; k < count; k++) {
    int place = places[(unsigned char)letters[k]];
    if (place == 0 || place > v->size) return false;
    picked->at[picked->size++] = v->at[place - 1];
  }
  return true;
}

static int index_vector(lua_State *L) {
  const Vector *v = self(L);
  if (lua_type(L, 2) != LUA_TSTRING) {
    lua_Integer place = lua_tointeger(L, 2);
    return place >= 1 && place <= v->size ? give_number(L, v->at[place - 1]) : 0;
  }
  size_t count = 0;
  const char *key = lua_tolstring(L, 2, &count);
  Vector picked = {0};
  if (swizzle(v, key, count, &picked))
    return count == 1 ? give_number(L, picked.at[0]) : give(L, picked);
  lua_rawget(L, lua_upvalueindex(1));
  return 1;
}

static const luaL_Reg METHODS[] = {
    {"dot", dot},         {"cross", cross},   {"length", length},    {"normalize", normalize},
    {"reflect", reflect}, {"abs", absolute},  {"floor", round_down}, {"min", minimum},
    {"max", maximum},     {"unpack", unpack}, {NULL, NULL}};

static const luaL_Reg METAMETHODS[] = {
    {"__add", add},    {"__sub", subtract},       {"__mul", multiply},
    {"__div", divide}, {"__idiv", floor_divide},  {"__mod", modulo},
    {"__pow", power},  {"__unm", negate},         {"__eq", equal},
    {"__len", size},   {"__tostring", to_string}, {"__newindex", refuse_assignment},
    {NULL, NULL}};

const Type VECTOR_TYPE = {.name = "vector",
                          .size = sizeof(Vector),
                          .methods = METHODS,
                          .metamethods = METAMETHODS,
                          .plain = true};

void open_vectors(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"vec2", vec2}, {"vec3", vec3}, {"vec4", vec4}, {NULL, NULL}};
  register_type(L, &VECTOR_TYPE);
  set_index(L, &VECTOR_TYPE, index_vector);
  add_functions(L, functions);
}
