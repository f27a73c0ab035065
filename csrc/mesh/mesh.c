#include "mesh/mesh.h"

#include "base/memory.h"
#include "base/pool.h"

#include <stdatomic.h>

enum { BOUND_PARTS = 64, BOUND_GRAIN = 1 << 15 };

typedef struct Bounding {
  const Mesh *mesh;
  size_t grain;
  Box parts[BOUND_PARTS];
} Bounding;

static void bound_range(void *context, size_t begin, size_t end) {
  Bounding *bounding = context;
  Box box = EMPTY_BOX;
  for (size_t i = begin; i < end; i++)
    box = box_including(box, mesh_position(bounding->mesh, (uint32_t)i));
  bounding->parts[begin / bounding->grain] = box;
}

void mesh_changed(Mesh *mesh) {
  static _Atomic uint64_t revisions;
  Bounding bounding = {.mesh = mesh, .grain = mesh->position_count / BOUND_PARTS + BOUND_GRAIN};
  parallel_ranges(bound_range, &bounding, mesh->position_count, bounding.grain);
  Box box = EMPTY_BOX;
  for (size_t part = 0; part * bounding.grain < mesh->position_count; part++)
    box = box_union(box, bounding.parts[part]);
  mesh->bounds = (Box){vec3_add(box.low, mesh->origin), vec3_add(box.high, mesh->origin)};
  mesh->revision = ++revisions;
}

void mesh_compact_faces(Mesh *mesh) {
  if (!mesh->face_starts) return;
  uint32_t size = mesh->face_count ? corner_count_of(mesh, 0) : mesh->kind == MESH_LINES ? 2 : 3;
  for (uint32_t face = 1; face < mesh->face_count; face++)
    if (corner_count_of(mesh, face) != size) return;
  release(mesh->face_starts);
  mesh->face_starts = NULL;
  mesh->face_size = size;
}

void mesh_drop_caches(Mesh *mesh) {
  for (int name = 0; name < CACHE_COUNT; name++) {
    MeshCache *cache = &mesh->caches[name];
    if (cache->data) cache->release(cache->data);
    *cache = (MeshCache){0};
  }
}

void attribute_free(Attribute *attribute) {
  release(attribute->values);
  release(attribute->indices);
  *attribute = (Attribute){0};
}

void mesh_free(Mesh *mesh) {
  mesh_drop_caches(mesh);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) attribute_free(&mesh->attributes[name]);
  release(mesh->positions);
  release(mesh->corners);
  release(mesh->face_starts);
  *mesh = (Mesh){0};
}

// An absent array stays absent.
static void *copy_words(const void *source, size_t count, bool *complete) {
  void *copy = source ? allocate_copy(source, count, 4) : NULL;
  if (source && !copy) *complete = false;
  return copy;
}

bool mesh_copy(const Mesh *mesh, Mesh *copy, Error *error) {
  bool complete = true;
  *copy = *mesh;
  for (int name = 0; name < CACHE_COUNT; name++) copy->caches[name] = (MeshCache){0};
  copy->positions = copy_words(mesh->positions, 3 * (size_t)mesh->position_count, &complete);
  copy->corners = copy_words(mesh->corners, mesh->corner_count, &complete);
  copy->face_starts = copy_words(mesh->face_starts, mesh->face_count + 1, &complete);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    Attribute *attribute = &copy->attributes[name];
    size_t floats = (size_t)attribute->count * attribute_width(name);
    attribute->values = copy_words(attribute->values, floats, &complete);
    attribute->indices = copy_words(attribute->indices, mesh->corner_count, &complete);
  }
  if (!complete) mesh_free(copy);
  return complete || out_of_memory(error);
}
