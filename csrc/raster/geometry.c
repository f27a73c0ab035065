#include "raster/geometry.h"

#include "base/memory.h"
#include "base/pool.h"

#include <string.h>

enum { CLUSTERS_A_TASK = 32 };

typedef struct Filling {
  Geometry *geometry;
  const Mesh *mesh;
  const Deformer *deformer;
} Filling;

static uint8_t place_group(Layout *layout, bool present, int floats) {
  if (!present) return 0;
  uint8_t offset = layout->stride;
  layout->stride += (uint8_t)((floats + 3) / 4 * 4);
  return offset;
}

Layout layout_for(const Mesh *mesh, bool colored, int varying_count) {
  const Attribute *attributes = mesh->attributes;
  Layout layout = {.stride = RECORD_BASE,
                   .has_normals = attributes[ATTRIBUTE_NORMAL].values != NULL,
                   .has_uvs = attributes[ATTRIBUTE_UV].values != NULL};
  layout.color = place_group(&layout, colored || attributes[ATTRIBUTE_COLOR].values, 4);
  layout.tangent = place_group(&layout, attributes[ATTRIBUTE_TANGENT].values != NULL, 4);
  layout.uv2 = place_group(&layout, attributes[ATTRIBUTE_UV2].values != NULL, 2);
  layout.varyings = place_group(&layout, varying_count > 0, varying_count);
  return layout;
}

static inline const float *value_at(const Mesh *mesh, AttributeName name, uint32_t source) {
  static const float zeros[4], ones[4] = {1, 1, 1, 1};
  const float *values = mesh->attributes[name].values;
  if (!values) return name == ATTRIBUTE_COLOR ? ones : zeros;
  size_t index = mesh->kind == MESH_POINTS ? source : attribute_index(mesh, name, source);
  return values + index * attribute_width(name);
}

static void load_record(const Mesh *mesh, Layout layout, uint32_t source, float *record) {
  size_t position = mesh->kind == MESH_POINTS ? source : mesh->corners[source];
  const float *uv = value_at(mesh, ATTRIBUTE_UV, source);
  memcpy(record + RECORD_POSITION, mesh->positions + 3 * position, 3 * sizeof(float));
  memcpy(record + RECORD_NORMAL, value_at(mesh, ATTRIBUTE_NORMAL, source), 3 * sizeof(float));
  record[RECORD_U] = uv[0];
  record[RECORD_V] = uv[1];
  if (layout.stride == RECORD_BASE) return;
  memset(record + RECORD_BASE, 0, (layout.stride - RECORD_BASE) * sizeof(float));
  if (layout.color)
    memcpy(record + layout.color, value_at(mesh, ATTRIBUTE_COLOR, source), 4 * sizeof(float));
  if (layout.tangent)
    memcpy(record + layout.tangent, value_at(mesh, ATTRIBUTE_TANGENT, source), 4 * sizeof(float));
  if (layout.uv2)
    memcpy(record + layout.uv2, value_at(mesh, ATTRIBUTE_UV2, source), 2 * sizeof(float));
}

static void fill_clusters(void *context, size_t task, int worker) {
  const Filling *filling = context;
  Geometry *geometry = filling->geometry;
  const Clusters *clusters = geometry->clusters;
  uint32_t begin = (uint32_t)task * CLUSTERS_A_TASK;
  uint32_t end =
      begin + CLUSTERS_A_TASK < clusters->count ? begin + CLUSTERS_A_TASK : clusters->count;
  size_t first = clusters->list[begin].first_vertex, stride = geometry->layout.stride;
  size_t last = end < clusters->count ? clusters->list[end].first_vertex : clusters->vertex_count;
  const Deformer *deformer = filling->deformer;
  if (deformer) deformer->run(deformer->context, geometry->records, first, last, worker);
  for (size_t vertex = first; !deformer && vertex < last; vertex++)
    load_record(filling->mesh, geometry->layout, clusters->sources[vertex],
                geometry->records + vertex * stride);
  for (uint32_t index = begin; index < end; index++) WIDE_PICK(shape_cluster)(geometry, index);
}

bool geometry_fill(Geometry *geometry, const Mesh *mesh, const Clusters *clusters, Layout layout,
                   const Deformer *deformer) {
  // A cluster's records are read a whole vector at a time.
  if (!RESERVE(geometry->records, ((size_t)clusters->vertex_count + MAX_LANES) * layout.stride) ||
      !RESERVE(geometry->points, clusters->count) || !RESERVE(geometry->bounds, clusters->count))
    return false;
  geometry->clusters = clusters;
  geometry->layout = layout;
  parallel_workers(fill_clusters, &(Filling){geometry, mesh, deformer},
                   (clusters->count + CLUSTERS_A_TASK - 1) / CLUSTERS_A_TASK,
                   deformer ? deformer->workers : pool_threads());
  geometry->box = EMPTY_BOX;
  for (uint32_t index = 0; index < clusters->count; index++) {
    const ClusterBounds *bounds = &geometry->bounds[index];
    Box box = {vec3_from_floats(bounds->low), vec3_from_floats(bounds->high)};
    geometry->box = box_union(geometry->box, box);
  }
  return true;
}

void geometry_free(Geometry *geometry) {
  release(geometry->records);
  release(geometry->points);
  release(geometry->bounds);
  *geometry = (Geometry){0};
}
