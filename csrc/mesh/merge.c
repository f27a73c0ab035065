#include "mesh/operations.h"

#include "base/memory.h"
#include "mesh/normals.h"

#include <string.h>

static bool size_up(Mesh *const *parts, size_t count, Mesh *merged, Error *error) {
  uint64_t positions = 0, corners = 0, faces = 0;
  Box box = EMPTY_BOX;
  for (size_t i = 0; i < count; i++) {
    if (positions == 0) merged->kind = parts[i]->kind;
    if (parts[i]->kind != merged->kind && parts[i]->position_count > 0)
      return FAIL(error, "cannot merge meshes of different kinds (polygons, lines, points)");
    positions += parts[i]->position_count;
    corners += parts[i]->corner_count;
    faces += parts[i]->face_count;
    box = box_union(box, parts[i]->bounds);
  }
  if (faces > MAX_MESH_TRIANGLES || corners - 2 * faces > MAX_MESH_TRIANGLES ||
      positions > 3ULL * MAX_MESH_TRIANGLES)
    return FAIL(error, "the merged mesh would have more than %d triangles", MAX_MESH_TRIANGLES);
  merged->origin = origin_for(box);
  merged->position_count = (uint32_t)positions;
  merged->corner_count = (uint32_t)corners;
  merged->face_count = (uint32_t)faces;
  return true;
}

static bool merge_shape(Mesh *const *parts, size_t count, Mesh *merged) {
  float *position = merged->positions = allocate(merged->position_count, 3 * sizeof(float));
  uint32_t *corners = merged->corners = allocate(merged->corner_count, sizeof(uint32_t));
  uint32_t *start = merged->face_starts = allocate(merged->face_count + 1, sizeof(uint32_t));
  if (!position || !corners || !start) return false;
  uint32_t base = 0, corner = 0;
  for (size_t i = 0; i < count; base += parts[i++]->position_count) {
    const Mesh *part = parts[i];
    Vec3 shift = vec3_sub(part->origin, merged->origin);
    for (uint32_t p = 0; p < part->position_count; p++, position += 3)
      vec3_to_floats(vec3_add(mesh_position(part, p), shift), position);
    for (uint32_t face = 0; face < part->face_count; face++)
      *start++ = corner + face_start(part, face);
    for (uint32_t c = 0; c < part->corner_count; c++) corners[corner++] = base + part->corners[c];
  }
  *start = corner;
  mesh_compact_faces(merged);
  return true;
}

static uint32_t value_count(const Mesh *part, AttributeName name) {
  return part->attributes[name].values ? part->attributes[name].count : part->position_count;
}

// A part that lacks the attribute gets white, or zeros.
static void append_values(const Mesh *part, AttributeName name, float *out) {
  size_t floats = (size_t)value_count(part, name) * attribute_width(name);
  if (part->attributes[name].values) {
    memcpy(out, part->attributes[name].values, floats * sizeof *out);
  } else {
    for (size_t k = 0; k < floats; k++) out[k] = name == ATTRIBUTE_COLOR ? 1 : 0;
  }
}

static bool merge_attribute(Mesh *const *parts, size_t count, AttributeName name, Mesh *merged) {
  uint64_t values = 0;
  bool seams = false;
  for (size_t i = 0; i < count; i++) {
    values += value_count(parts[i], name);
    seams |= parts[i]->attributes[name].indices != NULL;
  }
  if (values > UINT32_MAX) return false;
  size_t width = attribute_width(name);
  Attribute *all = &merged->attributes[name];
  all->values = allocate(values, width * sizeof(float));
  uint32_t *index = all->indices = seams ? allocate(merged->corner_count, sizeof *index) : NULL;
  if (!all->values || (seams && !index)) return false;
  for (size_t i = 0; i < count; all->count += value_count(parts[i++], name)) {
    append_values(parts[i], name, all->values + all->count * width);
    for (uint32_t corner = 0; seams && corner < parts[i]->corner_count; corner++)
      *index++ = all->count + attribute_index(parts[i], name, corner);
  }
  return true;
}

static bool is_wanted(Mesh *const *parts, size_t count, AttributeName name) {
  size_t owners = 0;
  for (size_t i = 0; i < count; i++) owners += mesh_has_own(parts[i], name);
  // Zeros would not do for tangents, which can be made again later.
  if (name == ATTRIBUTE_TANGENT) return owners > 0 && owners == count;
  return owners > 0;
}

bool mesh_merge(Mesh *const *parts, size_t count, Mesh *merged, Error *error) {
  if (!size_up(parts, count, merged, error)) return false;
  if (!merge_shape(parts, count, merged)) return out_of_memory(error);
  mesh_changed(merged);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    if (!is_wanted(parts, count, name)) continue;
    for (size_t i = 0; i < count && name == ATTRIBUTE_NORMAL; i++)
      if (!mesh_ensure_normals(parts[i], error)) return false;
    if (!merge_attribute(parts, count, name, merged)) return out_of_memory(error);
  }
  // Normals that followed the positions in every part go on doing so.
  merged->computed_normals = merged->attributes[ATTRIBUTE_NORMAL].values != NULL;
  for (size_t i = 0; i < count; i++) merged->computed_normals &= parts[i]->computed_normals;
  for (size_t i = 0; i < count && merged->computed_normals; i++)
    if (parts[i]->normal_rule.chosen) merged->normal_rule = parts[i]->normal_rule;
  for (size_t i = 0; i < count; i++) merged->smooths_twins |= parts[i]->smooths_twins;
  return true;
}
