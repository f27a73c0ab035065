// Skins and morph targets, for rast.pose.
#include "mesh/deform.h"

#include "base/memory.h"
#include "lua/values.h"
#include "mesh/normals.h"
#include "mesh/seams.h"

// deform_mesh(rest, posed, targets, weights, joint_matrices) rewrites `posed`.
static int deform_mesh(lua_State *L) {
  enum { REST = 1, POSED, TARGETS, WEIGHTS, JOINTS };
  for (int list = TARGETS; list <= JOINTS; list++) luaL_checktype(L, list, LUA_TTABLE);
  Scratch *scratch = push_scratch(L);
  size_t morph_count = lua_rawlen(L, TARGETS), joint_count = lua_rawlen(L, JOINTS);
  Morph *morphs = scratch_take(scratch, morph_count, sizeof *morphs);
  Mat4 *joints = scratch_take(scratch, joint_count, sizeof *joints);
  if (scratch->failed) raise_message(L, "not enough memory");
  for (size_t i = 0; i < morph_count; i++, lua_pop(L, 2)) {
    lua_rawgeti(L, TARGETS, (lua_Integer)i + 1);
    lua_rawgeti(L, WEIGHTS, (lua_Integer)i + 1);
    morphs[i] = (Morph){check_object(L, -2, &MESH_TYPE), (float)lua_tonumber(L, -1)};
  }
  for (size_t i = 0; i < joint_count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, JOINTS, (lua_Integer)i + 1);
    if (!to_finite_mat4(L, -1, &joints[i])) raise_message(L, "pose: a joint's matrix overflows");
  }
  Error error = error_for(L);
  Pose pose = {morphs, morph_count, joints, joint_count};
  if (!mesh_deform(check_object(L, REST, &MESH_TYPE), &pose, check_object(L, POSED, &MESH_TYPE),
                   &error))
    raise_error(L, &error);
  return 0;
}

// deformable_copy(mesh) gives a copy with one value of each attribute a position, and whether it
// has joints and weights.
static int deformable_copy(lua_State *L) {
  Mesh *copy = new_object(L, &MESH_TYPE);
  Error error = error_for(L);
  if (!mesh_copy(check_object(L, 1, &MESH_TYPE), copy, &error)) raise_error(L, &error);
  mesh_drop_computed(copy);
  if (!mesh_split_seams(copy, &error)) raise_error(L, &error);
  lua_pushboolean(L, mesh_has_own(copy, ATTRIBUTE_JOINTS) && mesh_has_own(copy, ATTRIBUTE_WEIGHTS));
  return 2;
}

void open_deform(lua_State *L) {
  static const luaL_Reg internal[] = {
      {"deform_mesh", deform_mesh}, {"deformable_copy", deformable_copy}, {NULL, NULL}};
  add_internal_functions(L, internal);
}
