// Mesh data to Lua. Making a table can run a finalizer that closes or changes the mesh, so each
// list is made from a private copy.
#include "base/memory.h"
#include "lua/fields.h"
#include "lua/mesh.h"
#include "mesh/normals.h"
#include "mesh/triangulate.h"

#include <limits.h>
#include <string.h>

static void *take(lua_State *L, Scratch *scratch, size_t count, size_t size) {
  return check_memory(L, count <= INT_MAX ? scratch_take(scratch, count, size) : NULL);
}

static void push_indices(lua_State *L, const uint32_t *indices, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushinteger(L, (lua_Integer)indices[i] + 1);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void push_values(lua_State *L, const Attribute *attribute, size_t count, size_t width,
                        Vec3 origin, Scratch *scratch) {
  float *values = take(L, scratch, count * width, sizeof *values);
  for (size_t i = 0; i < count; i++) {
    size_t index = attribute->indices ? attribute->indices[i] : i;
    for (size_t k = 0; k < width; k++) values[i * width + k] = attribute->values[index * width + k];
  }
  const double offsets[4] = {origin.x, origin.y, origin.z, 0};
  lua_createtable(L, (int)(count * width), 0);
  for (size_t at = 0; at < count * width;)
    for (size_t k = 0; k < width; k++) {
      lua_pushnumber(L, offsets[k] + values[at++]);
      lua_rawseti(L, -2, (lua_Integer)at);
    }
}

static void push_attribute(lua_State *L, Mesh *mesh, AttributeName name, Scratch *scratch) {
  Error error = error_for(L);
  if ((name == ATTRIBUTE_NORMAL && !mesh_ensure_normals(mesh, &error)) ||
      (name == ATTRIBUTE_TANGENT && !mesh_ensure_tangents(mesh, &error)))
    raise_error(L, &error);
  const Attribute *attribute = &mesh->attributes[name];
  if (attribute->values) {
    size_t count = attribute->indices ? mesh->corner_count : mesh->position_count;
    push_values(L, attribute, count, attribute_width(name), (Vec3){0, 0, 0}, scratch);
  } else {
    lua_pushnil(L);
  }
}

static void push_triangles(lua_State *L, const Mesh *mesh, Scratch *scratch) {
  size_t count = 3 * (size_t)mesh_triangle_count(mesh);
  uint32_t *indices = take(L, scratch, count, sizeof *indices);
  Error error = error_for(L);
  if (!mesh_triangle_positions(mesh, indices, &error)) raise_error(L, &error);
  push_indices(L, indices, count);
}

static uint32_t *copy_corners(lua_State *L, const Mesh *mesh, Scratch *scratch) {
  uint32_t *corners = take(L, scratch, mesh->corner_count, sizeof *corners);
  if (mesh->corner_count) memcpy(corners, mesh->corners, mesh->corner_count * sizeof *corners);
  return corners;
}

static void push_faces(lua_State *L, const Mesh *mesh, Scratch *scratch) {
  uint32_t count = mesh->kind == MESH_POLYGONS ? mesh->face_count : 0;
  uint32_t *corners = copy_corners(L, mesh, scratch);
  uint32_t *starts = take(L, scratch, count + 1, sizeof *starts);
  for (uint32_t face = 0; face <= count; face++) starts[face] = face_start(mesh, face);
  lua_createtable(L, (int)count, 0);
  for (uint32_t face = 0; face < count; face++) {
    push_indices(L, corners + starts[face], starts[face + 1] - starts[face]);
    lua_rawseti(L, -2, face + 1);
  }
}

int get_mesh_data(lua_State *L) {
  lua_settop(L, 2);
  Scratch *scratch = push_scratch(L);
  Mesh *mesh = check_object(L, 1, &MESH_TYPE);
  int data = check_choice(L, 2, MESH_DATA_NAMES, "mesh:get");
  switch (data) {
  case DATA_POSITIONS:
    push_values(L, &(Attribute){.values = mesh->positions}, mesh->position_count, 3, mesh->origin,
                scratch);
    break;
  case DATA_TRIANGLES: push_triangles(L, mesh, scratch); break;
  case DATA_FACES: push_faces(L, mesh, scratch); break;
  case DATA_LINES:
    push_indices(L, copy_corners(L, mesh, scratch),
                 mesh->kind == MESH_LINES ? mesh->corner_count : 0);
    break;
  default: push_attribute(L, mesh, data, scratch);
  }
  return 1;
}
