// rast.quat
#include "lua/algebra.h"

#include <string.h>

Quat check_quat(lua_State *L, int index) {
  const Quat *held = test_object(L, index, &QUAT_TYPE);
  if (held) return *held;
  Vector listed = {0};
  if (!to_vector(L, index, &listed) || listed.size != 4) luaL_typeerror(L, index, "quat");
  return (Quat){listed.at[0], listed.at[1], listed.at[2], listed.at[3]};
}

void push_quat(lua_State *L, Quat quat) { *(Quat *)new_object(L, &QUAT_TYPE) = quat; }

static int give(lua_State *L, Quat quat) {
  push_quat(L, quat);
  return 1;
}

static Vector components(lua_State *L) {
  Quat q = check_quat(L, 1);
  return (Vector){4, {q.x, q.y, q.z, q.w}};
}

static int construct(lua_State *L) {
  if (lua_gettop(L) == 0) return give(L, QUAT_IDENTITY);
  if (lua_gettop(L) == 1) return give(L, check_quat(L, 1));
  double parts[4];
  for (int k = 0; k < 4; k++) parts[k] = luaL_checknumber(L, k + 1);
  return give(L, (Quat){parts[0], parts[1], parts[2], parts[3]});
}

static int rotate(lua_State *L) {
  double angle = check_finite(L, 1);
  return give(L, quat_from_axis(angle, check_direction(L, 2)));
}

static int euler(lua_State *L) {
  double a = check_finite(L, 1), b = check_finite(L, 2), c = check_finite(L, 3);
  return give(L, quat_from_euler((Vec3){a, b, c}));
}

static int multiply(lua_State *L) {
  Quat q = check_quat(L, 1);
  const Quat *other = test_object(L, 2, &QUAT_TYPE);
  if (other) return give(L, quat_multiply(q, *other));
  push_vec3(L, quat_rotate(q, check_vec3(L, 2)));
  return 1;
}

static int slerp(lua_State *L) {
  Quat from = check_quat(L, 1), to = check_quat(L, 2);
  return give(L, quat_slerp(from, to, check_finite(L, 3)));
}

static int inverse(lua_State *L) {
  Quat q = check_quat(L, 1);
  if (quat_dot(q, q) == 0) raise_message(L, "quat: zero has no inverse");
  return give(L, quat_scale(quat_conjugate(q), 1 / quat_dot(q, q)));
}

static int normalize(lua_State *L) { return give(L, quat_normalize(check_quat(L, 1))); }
static int negate(lua_State *L) { return give(L, quat_scale(check_quat(L, 1), -1)); }

static int dot(lua_State *L) {
  Quat q = check_quat(L, 1);
  lua_pushnumber(L, quat_dot(q, check_quat(L, 2)));
  return 1;
}

static int matrix(lua_State *L) {
  Mat4 rotation = quat_to_matrix(check_quat(L, 1));
  push_mat4(L, &rotation);
  return 1;
}

static int unpack(lua_State *L) {
  Vector parts = components(L);
  for (int k = 0; k < 4; k++) lua_pushnumber(L, parts.at[k]);
  return 4;
}

static int equal(lua_State *L) {
  const Quat *a = test_object(L, 1, &QUAT_TYPE), *b = test_object(L, 2, &QUAT_TYPE);
  lua_pushboolean(L, a && b && a->x == b->x && a->y == b->y && a->z == b->z && a->w == b->w);
  return 1;
}

static int to_string(lua_State *L) {
  Vector parts = components(L);
  lua_pushfstring(L, "quat(%s)", push_number_list(L, parts.at, 4));
  return 1;
}

static lua_Integer place_named(lua_State *L, int key) {
  static const char letters[] = "xyzw";
  if (lua_type(L, key) != LUA_TSTRING) return lua_tointeger(L, key);
  const char *letter = lua_rawlen(L, key) == 1 ? strchr(letters, *lua_tostring(L, key)) : NULL;
  return letter ? letter - letters + 1 : 0;
}

static int index_quat(lua_State *L) {
  Vector parts = components(L);
  lua_Integer place = place_named(L, 2);
  if (place >= 1 && place <= 4) {
    lua_pushnumber(L, parts.at[place - 1]);
  } else {
    lua_rawget(L, lua_upvalueindex(1));
  }
  return 1;
}

static const luaL_Reg METHODS[] = {{"slerp", slerp}, {"inverse", inverse}, {"normalize", normalize},
                                   {"dot", dot},     {"matrix", matrix},   {"unpack", unpack},
                                   {NULL, NULL}};

static const luaL_Reg METAMETHODS[] = {{"__mul", multiply},
                                       {"__unm", negate},
                                       {"__eq", equal},
                                       {"__tostring", to_string},
                                       {"__newindex", refuse_assignment},
                                       {NULL, NULL}};

const Type QUAT_TYPE = {.name = "quat",
                        .size = sizeof(Quat),
                        .methods = METHODS,
                        .metamethods = METAMETHODS,
                        .plain = true};

void open_quaternions(lua_State *L) {
  static const luaL_Reg members[] = {{"rotate", rotate}, {"euler", euler}, {NULL, NULL}};
  register_type(L, &QUAT_TYPE);
  set_index(L, &QUAT_TYPE, index_quat);
  add_family(L, "quat", construct, members);
}
