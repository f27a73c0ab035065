#include "mesh/operations.h"

#include "base/memory.h"
#include "mesh/fans.h"

#include <string.h>

typedef struct Selection {
  const Mesh *mesh;
  const FaceRange *ranges;
  size_t count;
  Extractor *extractor;
  uint32_t used; // how many of the extractor's `used` are in use
} Selection;

// `numbers` is all zeros between uses.
static bool prepare(Extractor *extractor, const Mesh *mesh) {
  if (extractor->numbers && extractor->used) return true;
  uint32_t most = mesh->position_count;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (mesh->attributes[name].count > most) most = mesh->attributes[name].count;
  extractor_free(extractor);
  extractor->numbers = allocate_zeroed(most, sizeof(uint32_t));
  extractor->used = allocate(most, sizeof(uint32_t));
  return extractor->numbers && extractor->used;
}

void extractor_free(Extractor *extractor) {
  release(extractor->numbers);
  release(extractor->used);
  *extractor = (Extractor){0};
}

// Numbers what the selected corners name, in the order of first use.
static uint32_t *renumber(Selection *selection, const uint32_t *indices, uint32_t corner_count) {
  uint32_t *result = allocate(corner_count, sizeof *result), *out = result, count = 0;
  uint32_t *numbers = selection->extractor->numbers, *used = selection->extractor->used;
  for (size_t i = 0; result && i < selection->count; i++) {
    uint32_t end = face_start(selection->mesh, selection->ranges[i].end);
    for (uint32_t c = face_start(selection->mesh, selection->ranges[i].begin); c < end; c++) {
      if (!numbers[indices[c]]) {
        used[count++] = indices[c];
        numbers[indices[c]] = count;
      }
      *out++ = numbers[indices[c]] - 1;
    }
  }
  for (uint32_t i = 0; i < count; i++) numbers[used[i]] = 0;
  selection->used = count;
  return result;
}

static float *gather_used(const Selection *selection, const float *values, size_t width) {
  float *gathered = allocate(selection->used, width * sizeof *gathered);
  for (size_t i = 0; gathered && i < selection->used; i++)
    for (size_t k = 0; k < width; k++)
      gathered[i * width + k] = values[selection->extractor->used[i] * width + k];
  return gathered;
}

static bool extract_faces(Selection *selection, Mesh *part) {
  const Mesh *mesh = selection->mesh;
  for (size_t i = 0; i < selection->count; i++)
    part->face_count += selection->ranges[i].end - selection->ranges[i].begin;
  uint32_t *start = part->face_starts = allocate(part->face_count + 1, sizeof *start);
  if (!start) return false;
  for (size_t i = 0; i < selection->count; i++)
    for (uint32_t face = selection->ranges[i].begin; face < selection->ranges[i].end; face++) {
      *start++ = part->corner_count;
      part->corner_count += corner_count_of(mesh, face);
    }
  *start = part->corner_count;
  mesh_compact_faces(part);
  part->corners = renumber(selection, mesh->corners, part->corner_count);
  return part->corners != NULL;
}

static void select_points(Selection *selection) {
  for (size_t i = 0; i < selection->count; i++)
    for (uint32_t p = selection->ranges[i].begin; p < selection->ranges[i].end; p++)
      selection->extractor->used[selection->used++] = p;
}

static bool extract_attributes(Selection *selection, bool with_seams, Mesh *part) {
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    const Attribute *whole = &selection->mesh->attributes[name];
    Attribute *own = &part->attributes[name];
    if (!whole->values || (whole->indices != NULL) != with_seams) continue;
    if (with_seams) own->indices = renumber(selection, whole->indices, part->corner_count);
    own->values = gather_used(selection, whole->values, attribute_width(name));
    own->count = selection->used;
    if (!own->values || (with_seams && (!own->indices || !drop_needless_indices(part, name))))
      return false;
  }
  return true;
}

bool mesh_extract(const Mesh *mesh, const FaceRange *ranges, size_t count, Extractor *extractor,
                  Mesh *part, Error *error) {
  Selection selection = {mesh, ranges, count, extractor, 0};
  *part = (Mesh){.kind = mesh->kind,
                 .origin = mesh->origin,
                 .normal_rule = mesh->normal_rule,
                 .smooths_twins = mesh->smooths_twins,
                 .computed_normals = mesh->computed_normals,
                 .computed_tangents = mesh->computed_tangents};
  if (!prepare(extractor, mesh)) return out_of_memory(error);
  if (mesh->kind == MESH_POINTS) {
    select_points(&selection);
  } else if (!extract_faces(&selection, part)) {
    return out_of_memory(error);
  }
  part->positions = gather_used(&selection, mesh->positions, 3);
  if (!part->positions) return out_of_memory(error);
  part->position_count = selection.used;
  mesh_changed(part);
  return (extract_attributes(&selection, false, part) &&
          extract_attributes(&selection, true, part)) ||
         out_of_memory(error);
}
