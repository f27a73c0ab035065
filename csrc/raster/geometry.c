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

typedef struct Run {
  float *records;
  const uint32_t *sources;
  size_t count, stride;
} Run;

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

// Copies one attribute into a run of records. Inlining gives each width a loop of its own.
static inline void load_values(Run run, const float *values, const uint32_t *indices, int offset,
                               size_t width) {
  float *record = run.records + offset;
  for (size_t i = 0; i < run.count; i++, record += run.stride) {
    size_t index = indices ? indices[run.sources[i]] : run.sources[i];
    memcpy(record, values + index * width, width * sizeof(float));
  }
}

static const uint32_t *indices_of(const Mesh *mesh, const uint32_t *own) {
  return mesh->kind == MESH_POINTS ? NULL : own ? own : mesh->corners;
}

static inline void load_attribute(Run run, const Mesh *mesh, AttributeName name, int offset) {
  const Attribute *attribute = &mesh->attributes[name];
  if (attribute->values)
    load_values(run, attribute->values, indices_of(mesh, attribute->indices), offset,
                attribute_width(name));
}

static void load_records(Run run, const Mesh *mesh, Layout layout) {
  size_t floats = run.count * run.stride;
  memset(run.records, 0, floats * sizeof(float));
  load_attribute(run, mesh, ATTRIBUTE_UV, RECORD_U);
  for (size_t at = 0; layout.has_uvs && at < floats; at += run.stride) {
    run.records[at + RECORD_V] = run.records[at + RECORD_U + 1]; // the two lie apart in a record
    run.records[at + RECORD_U + 1] = 0;
  }
  load_values(run, mesh->positions, indices_of(mesh, NULL), RECORD_POSITION, 3);
  load_attribute(run, mesh, ATTRIBUTE_NORMAL, RECORD_NORMAL);
  for (size_t at = layout.color; layout.color && at < floats; at += run.stride)
    memcpy(run.records + at, (const float[]){1, 1, 1, 1}, 4 * sizeof(float));
  load_attribute(run, mesh, ATTRIBUTE_COLOR, layout.color);
  load_attribute(run, mesh, ATTRIBUTE_TANGENT, layout.tangent);
  load_attribute(run, mesh, ATTRIBUTE_UV2, layout.uv2);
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
  Run run = {geometry->records + first * stride, clusters->sources + first, last - first, stride};
  if (!deformer) load_records(run, filling->mesh, geometry->layout);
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
