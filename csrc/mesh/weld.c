#include "mesh/weld.h"

#include "mesh/fans.h"

#include <string.h>

// Moves the leaders' values to the front.
static void keep_leaders(float *values, size_t width, const uint32_t *leaders, uint32_t count) {
  for (size_t i = 0, kept = 0; i < count; i++)
    if (leaders[i] == i)
      memmove(values + width * kept++, values + width * i, width * sizeof(float));
}

static bool index_attributes(Mesh *mesh) {
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    Attribute *attribute = &mesh->attributes[name];
    if (!attribute->values || attribute->indices) continue;
    attribute->indices = allocate_copy(mesh->corners, mesh->corner_count, sizeof(uint32_t));
    if (!attribute->indices) return false;
  }
  return true;
}

static void move_corner(Mesh *mesh, uint32_t from, uint32_t to, uint32_t position) {
  mesh->corners[to] = position;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    uint32_t *indices = mesh->attributes[name].indices;
    if (indices) indices[to] = indices[from];
  }
}

// Of corners in a row that now share a position, the first stays.
static bool renumber_faces(Mesh *mesh, const uint32_t *numbers) {
  uint32_t *starts = allocate((size_t)mesh->face_count + 1, sizeof *starts), faces = 0, end = 0;
  if (!starts) return false;
  for (uint32_t face = 0; face < mesh->face_count; face++) {
    uint32_t start = starts[faces] = end;
    for (uint32_t corner = face_start(mesh, face); corner < face_start(mesh, face + 1); corner++) {
      uint32_t position = numbers[mesh->corners[corner]];
      if (end == start || position != mesh->corners[end - 1])
        move_corner(mesh, corner, end++, position);
    }
    if (end - start > 1 && mesh->corners[end - 1] == mesh->corners[start]) end--;
    if (end - start >= (mesh->kind == MESH_LINES ? 2U : 3U)) {
      faces++;
    } else {
      end = start;
    }
  }
  starts[faces] = end;
  release(mesh->face_starts);
  mesh->face_starts = starts;
  mesh->face_count = faces;
  mesh->corner_count = end;
  mesh_compact_faces(mesh);
  return true;
}

static bool join_attribute(Mesh *mesh, AttributeName name, const uint32_t *leaders, Error *error) {
  Attribute *old = &mesh->attributes[name], joined;
  if (!old->values) return true;
  if (mesh->kind == MESH_POINTS) {
    keep_leaders(old->values, attribute_width(name), leaders, old->count);
    old->count = mesh->position_count;
    return true;
  }
  if (!attribute_from_corners(mesh, old->values, old->indices, attribute_width(name), &joined,
                              error))
    return false;
  attribute_free(old);
  *old = joined;
  return true;
}

bool mesh_join_positions(Mesh *mesh, const uint32_t *leaders, Error *error) {
  uint32_t *numbers = allocate(mesh->position_count, sizeof *numbers), count = 0;
  if (!numbers) return out_of_memory(error);
  for (uint32_t p = 0; p < mesh->position_count; p++)
    numbers[p] = leaders[p] == p ? count++ : numbers[leaders[p]];
  bool done =
      mesh->kind == MESH_POINTS || (index_attributes(mesh) && renumber_faces(mesh, numbers));
  release(numbers);
  if (!done) return out_of_memory(error);
  keep_leaders(mesh->positions, 3, leaders, mesh->position_count);
  mesh->position_count = count;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (!may_continue(error) || !join_attribute(mesh, name, leaders, error)) return false;
  mesh_drop_caches(mesh);
  mesh_changed(mesh);
  return true;
}

bool mesh_weld(Mesh *mesh, double distance, Error *error) {
  uint32_t *leaders = allocate(mesh->position_count, sizeof *leaders);
  if (!leaders) return out_of_memory(error);
  bool done = find_close_points(mesh->positions, mesh->position_count, distance, leaders, error) &&
              mesh_join_positions(mesh, leaders, error);
  release(leaders);
  return done;
}
