#include "pipeline/drawable.h"

#include "base/memory.h"
#include "image/texture.h"
#include "mesh/displace.h"

#include <string.h>

typedef struct Drawable {
  Clusters clusters;
  Geometry geometry;
  uint64_t revision; // of the mesh, when the geometry was filled
} Drawable;

typedef struct Displacement {
  uint64_t mesh_revision, texture_revision;
  double scale;
  float transform[2][3];
} Displacement;

typedef struct Displaced {
  struct Displaced *next;
  Displacement displacement;
  uint64_t pass;
  Mesh mesh;
} Displaced;

typedef struct DrawingCache {
  Drawable drawables[2]; // by keep_order
  Displaced *displaced;
  uint64_t colors_revision;
  bool translucent_colors;
} DrawingCache;

static void drop_displaced_before(DrawingCache *cache, uint64_t pass) {
  for (Displaced **link = &cache->displaced; *link;) {
    Displaced *entry = *link;
    if (entry->pass >= pass) {
      link = &entry->next;
      continue;
    }
    *link = entry->next;
    mesh_free(&entry->mesh);
    release(entry);
  }
}

static void release_cache(void *data) {
  DrawingCache *cache = data;
  for (int order = 0; order < 2; order++) {
    clusters_free(&cache->drawables[order].clusters);
    geometry_free(&cache->drawables[order].geometry);
  }
  drop_displaced_before(cache, UINT64_MAX);
  release(cache);
}

static DrawingCache *cache_of(Mesh *mesh) {
  MeshCache *cache = &mesh->caches[CACHE_DRAWING];
  if (!cache->data) *cache = (MeshCache){allocate_zeroed(1, sizeof(DrawingCache)), release_cache};
  return cache->data;
}

static void *no_memory(Error *error) {
  out_of_memory(error);
  return NULL;
}

static const Clusters *clusters_of(Mesh *mesh, bool keep_order, Error *error) {
  DrawingCache *cache = cache_of(mesh);
  if (!cache) return no_memory(error);
  Clusters *clusters = &cache->drawables[keep_order].clusters;
  return clusters->list || clusters_build(mesh, keep_order, clusters, error) ? clusters : NULL;
}

const Geometry *geometry_of(Mesh *mesh, bool keep_order, Error *error) {
  const Clusters *clusters = clusters_of(mesh, keep_order, error);
  if (!clusters) return NULL;
  Drawable *drawable = &cache_of(mesh)->drawables[keep_order];
  if (drawable->revision != mesh->revision &&
      !geometry_fill(&drawable->geometry, mesh, clusters, layout_for(mesh, false, 0), NULL))
    return no_memory(error);
  drawable->revision = mesh->revision;
  return &drawable->geometry;
}

static bool same_displacement(const Displacement *a, const Displacement *b) {
  for (int k = 0; k < 6; k++)
    if (a->transform[k / 3][k % 3] != b->transform[k / 3][k % 3]) return false;
  return a->mesh_revision == b->mesh_revision && a->texture_revision == b->texture_revision &&
         a->scale == b->scale;
}

Mesh *displaced_mesh(Mesh *mesh, const Material *material, uint64_t pass, Error *error) {
  const Map *map = &material->maps[MAP_DISPLACEMENT];
  Displacement wanted = {
      mesh->revision, map->texture->revision, material->displacement_scale, {{0}}};
  memcpy(wanted.transform, map->transform, sizeof wanted.transform);
  DrawingCache *cache = cache_of(mesh);
  if (!cache) return no_memory(error);
  Displaced *entry = cache->displaced;
  while (entry && !same_displacement(&entry->displacement, &wanted)) entry = entry->next;
  if (!entry) {
    drop_displaced_before(cache, pass);
    entry = allocate_zeroed(1, sizeof *entry);
    if (!entry) return no_memory(error);
    if (!mesh_displace(mesh, map->texture, map->transform, wanted.scale, &entry->mesh, error)) {
      mesh_free(&entry->mesh);
      release(entry);
      return NULL;
    }
    entry->displacement = wanted;
    entry->next = cache->displaced;
    cache->displaced = entry;
  }
  entry->pass = pass;
  return &entry->mesh;
}

bool has_translucent_colors(Mesh *mesh) {
  const Attribute *colors = &mesh->attributes[ATTRIBUTE_COLOR];
  if (!colors->values) return false;
  DrawingCache *cache = mesh->caches[CACHE_DRAWING].data;
  if (cache && cache->colors_revision == mesh->revision) return cache->translucent_colors;
  bool translucent = false;
  for (size_t i = 0; i < colors->count; i++) translucent |= colors->values[4 * i + 3] < 1;
  if (cache) cache->colors_revision = mesh->revision, cache->translucent_colors = translucent;
  return translucent;
}
