#include "lua/values.h"

#include "image/srgb.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_QUOTED = 40 };

static bool list_to_vector(lua_State *L, int index, Vector *vector) {
  lua_Unsigned size = lua_rawlen(L, index);
  if (size < 2 || size > 4) return false;
  Vector read = {.size = (int)size};
  bool numbers = true;
  index = lua_absindex(L, index);
  for (int k = 0; k < read.size; k++) {
    numbers &= lua_rawgeti(L, index, k + 1) == LUA_TNUMBER;
    read.at[k] = lua_tonumber(L, -1);
  }
  lua_pop(L, read.size);
  if (numbers) *vector = read;
  return numbers;
}

bool to_vector(lua_State *L, int index, Vector *vector) {
  if (lua_istable(L, index)) return list_to_vector(L, index, vector);
  const Vector *held = test_object(L, index, &VECTOR_TYPE);
  if (held) *vector = *held;
  return held != NULL;
}

static bool all_finite(const double *numbers, int count) {
  for (int k = 0; k < count; k++)
    if (!isfinite(numbers[k])) return false;
  return true;
}

// Scripts assign such lists to thousands of nodes a frame, so this makes as few calls as it can.
static bool list_to_vec3(lua_State *L, int index, Vec3 *vector) {
  if (lua_rawlen(L, index) != 3) return false;
  if (index < 0) index = lua_absindex(L, index);
  bool numbers = lua_rawgeti(L, index, 1) == LUA_TNUMBER;
  numbers &= lua_rawgeti(L, index, 2) == LUA_TNUMBER;
  numbers &= lua_rawgeti(L, index, 3) == LUA_TNUMBER;
  *vector = (Vec3){lua_tonumber(L, -3), lua_tonumber(L, -2), lua_tonumber(L, -1)};
  lua_pop(L, 3);
  return numbers;
}

static bool held_to_vec3(lua_State *L, int index, Vec3 *vector) {
  const Vector *held = test_object(L, index, &VECTOR_TYPE);
  if (held) *vector = (Vec3){held->at[0], held->at[1], held->at[2]};
  return held && held->size == 3;
}

bool to_finite_vec3(lua_State *L, int index, Vec3 *vector) {
  Vec3 read;
  if (!(lua_istable(L, index) ? list_to_vec3(L, index, &read) : held_to_vec3(L, index, &read)))
    return false;
  if (!isfinite(read.x) || !isfinite(read.y) || !isfinite(read.z)) return false;
  *vector = read;
  return true;
}

bool to_finite_mat4(lua_State *L, int index, Mat4 *matrix) {
  const Mat4 *held = test_object(L, index, &MAT4_TYPE);
  for (int row = 0; row < 4; row++)
    if (!held || !all_finite(held->m[row], 4)) return false;
  *matrix = *held;
  return true;
}

// "#rgb", "#rgba", "#rrggbb" or "#rrggbbaa"
static bool parse_color(const char *text, size_t length, Vector *color) {
  size_t digits = length - 1;
  if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != digits) return false;
  if (digits != 3 && digits != 4 && digits != 6 && digits != 8) return false;
  int bits = digits > 4 ? 8 : 4;
  unsigned long packed = strtoul(text + 1, NULL, 16), full = (1UL << bits) - 1;
  color->size = (int)digits * 4 / bits;
  for (int k = color->size - 1; k >= 0; k--, packed >>= bits) {
    double share = (double)(packed & full) / (double)full;
    color->at[k] = k < 3 ? srgb_to_linear(share) : share;
  }
  return true;
}

bool to_color(lua_State *L, int index, Color *color) {
  Vector read = {0};
  if (lua_type(L, index) == LUA_TNUMBER) {
    double grey = lua_tonumber(L, index);
    read = (Vector){3, {grey, grey, grey}};
  } else if (lua_type(L, index) == LUA_TSTRING) {
    if (!parse_color(lua_tostring(L, index), lua_rawlen(L, index), &read)) return false;
  } else if (!to_vector(L, index, &read)) {
    return false;
  }
  Color result = {(float)read.at[0], (float)read.at[1], (float)read.at[2],
                  read.size == 4 ? (float)read.at[3] : 1};
  if (read.size < 3 || !isfinite(result.r + result.g + result.b + result.a)) return false;
  *color = result;
  return true;
}

// A list that stands for a vector is spelled out, since the fault is usually in its numbers.
static const char *describe_list(lua_State *L, int index) {
  lua_Integer count = (lua_Integer)lua_rawlen(L, index);
  int top = lua_gettop(L);
  luaL_checkstack(L, 12, NULL);
  for (int i = 1; i <= count; i++) {
    lua_pushstring(L, i == 1 ? "{ " : ", ");
    if (count > 4 || lua_rawgeti(L, index, i) != LUA_TNUMBER) {
      lua_settop(L, top);
      return lua_pushfstring(L, "a list of %I", count);
    }
  }
  lua_pushliteral(L, " }");
  lua_concat(L, lua_gettop(L) - top);
  return lua_tostring(L, -1);
}

const char *describe_value(lua_State *L, int index) {
  index = lua_absindex(L, index);
  int kind = lua_type(L, index);
  if (kind == LUA_TSTRING && lua_rawlen(L, index) <= MAX_QUOTED)
    return lua_pushfstring(L, "\"%s\"", lua_tostring(L, index));
  if (kind == LUA_TNUMBER || kind == LUA_TBOOLEAN || test_object(L, index, &VECTOR_TYPE))
    return luaL_tolstring(L, index, NULL);
  if (kind == LUA_TTABLE && lua_rawlen(L, index) > 0) return describe_list(L, index);
  if (kind == LUA_TUSERDATA && luaL_getmetafield(L, index, "__name") == LUA_TSTRING)
    return lua_tostring(L, -1);
  return lua_pushstring(L, luaL_typename(L, index));
}

static _Noreturn void raise_bad_argument(lua_State *L, int index, const char *expected) {
  const char *got = lua_isnone(L, index) ? "no value" : describe_value(L, index);
  luaL_argerror(L, index, lua_pushfstring(L, "%s expected, got %s", expected, got));
  abort();
}

Vector check_vector_of(lua_State *L, int index, int size) {
  static const char *const names[] = {"vector", NULL, "vec2", "vec3", "vec4"};
  Vector vector = {0};
  if (to_vector(L, index, &vector) && (size == 0 || vector.size == size)) return vector;
  raise_bad_argument(L, index, names[size]);
}

Vec3 check_vec3(lua_State *L, int index) {
  Vector v = check_vector_of(L, index, 3);
  return (Vec3){v.at[0], v.at[1], v.at[2]};
}

Vec4 check_vec4(lua_State *L, int index) {
  Vector v = check_vector_of(L, index, 4);
  return (Vec4){v.at[0], v.at[1], v.at[2], v.at[3]};
}

Mat4 check_mat4(lua_State *L, int index) { return *(Mat4 *)check_object(L, index, &MAT4_TYPE); }

Color check_color(lua_State *L, int index) {
  Color color;
  if (!to_color(L, index, &color)) raise_bad_argument(L, index, COLOR_FORMS);
  return color;
}

double check_finite(lua_State *L, int index) {
  double number = luaL_checknumber(L, index);
  if (!isfinite(number)) raise_bad_argument(L, index, "a finite number");
  return number;
}

int check_integer_in(lua_State *L, int index, int low, int high) {
  lua_Integer number = luaL_checkinteger(L, index);
  if (number < low || number > high)
    raise_bad_argument(L, index, lua_pushfstring(L, "an integer from %d to %d", low, high));
  return (int)number;
}

const char *check_path(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TSTRING);
  const char *path = lua_tostring(L, index);
  luaL_argcheck(L, strlen(path) == lua_rawlen(L, index), index, "the path holds a zero byte");
  return path;
}

void push_vector(lua_State *L, Vector vector) { *(Vector *)new_object(L, &VECTOR_TYPE) = vector; }
void push_vec3(lua_State *L, Vec3 v) { push_vector(L, (Vector){3, {v.x, v.y, v.z}}); }
void push_vec4(lua_State *L, Vec4 v) { push_vector(L, (Vector){4, {v.x, v.y, v.z, v.w}}); }
void push_color(lua_State *L, Color c) { push_vector(L, (Vector){4, {c.r, c.g, c.b, c.a}}); }

void push_mat4(lua_State *L, const Mat4 *matrix) {
  Mat4 copy = *matrix;
  *(Mat4 *)new_object(L, &MAT4_TYPE) = copy;
}

void set_integer(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}
