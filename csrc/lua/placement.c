// The fields that place a node of any kind.
#include "lua/scene.h"

// A camera that is turned by hand stops following its target.
static void moved(Node *node, bool turned) {
  if (node->kind != NODE_CAMERA) return;
  CameraNode *camera = (CameraNode *)node;
  if (turned) camera->aimed = false;
  camera_moved(camera);
}

void get_position(lua_State *L, const Access *access) {
  push_vec3(L, ((Node *)access->target)->trs.translation);
}

void set_position(lua_State *L, const Access *access, int value) {
  Vec3 position;
  if (!to_finite_vec3(L, value, &position)) raise_bad_field(L, access, value, "3 finite numbers");
  node_set_position(access->target, position);
  moved(access->target, false);
}

void get_rotation(lua_State *L, const Access *access) {
  const Node *node = access->target;
  if (node->has_euler) {
    push_vec3(L, node->euler);
  } else {
    push_quat(L, node->trs.rotation);
  }
}

static Quat check_rotation(lua_State *L, const Access *access, int value) {
  const Quat *held = test_object(L, value, &QUAT_TYPE);
  Vector listed = {0};
  if (!held && (!to_vector(L, value, &listed) || listed.size != 4)) listed = (Vector){0};
  Quat quat = held ? *held : (Quat){listed.at[0], listed.at[1], listed.at[2], listed.at[3]};
  if (!isnormal(quat_dot(quat, quat)))
    raise_bad_field(L, access, value, "a quat or 3 Euler angles, all finite");
  return quat;
}

void set_rotation(lua_State *L, const Access *access, int value) {
  Node *node = access->target;
  bool is_euler = to_finite_vec3(L, value, &node->euler);
  if (!is_euler) node->trs.rotation = check_rotation(L, access, value);
  node->has_euler = is_euler;
  node->has_matrix = false;
  moved(node, true);
}

void get_scale(lua_State *L, const Access *access) {
  push_vec3(L, ((Node *)access->target)->trs.scale);
}

void set_scale(lua_State *L, const Access *access, int value) {
  Node *node = access->target;
  double factor = lua_type(L, value) == LUA_TNUMBER ? lua_tonumber(L, value) : NAN;
  Vec3 scale = {factor, factor, factor};
  if (!isfinite(factor) && !to_finite_vec3(L, value, &scale))
    raise_bad_field(L, access, value, "1 or 3 finite numbers");
  node->trs.scale = scale;
  node->has_matrix = false;
  moved(node, false);
}

void get_matrix(lua_State *L, const Access *access) {
  Mat4 matrix = node_matrix(access->target);
  push_mat4(L, &matrix);
}

void set_matrix(lua_State *L, const Access *access, int value) {
  Mat4 matrix = MAT4_IDENTITY;
  if (!lua_isnil(L, value)) assign_as(L, access, value, FIELD_MAT4, &matrix);
  node_set_matrix(access->target, &matrix);
  moved(access->target, true);
}

void get_id(lua_State *L, const Access *access) {
  const Node *node = access->target;
  uint32_t assigned = node_inheritance(node).id;
  lua_pushinteger(L, assigned ? assigned : node->serial);
}

uint32_t check_id(lua_State *L, const Access *access, int value) {
  lua_Integer id = lua_type(L, value) == LUA_TNUMBER ? lua_tointeger(L, value) : 0;
  if (id < 1 || id > UINT32_MAX)
    raise_bad_field(L, access, value, "an integer from 1 to 4294967295");
  return (uint32_t)id;
}

void set_id(lua_State *L, const Access *access, int value) {
  ((Node *)access->target)->own.id = lua_isnil(L, value) ? 0 : check_id(L, access, value);
}
