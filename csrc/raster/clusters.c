#include "raster/clusters.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/sort.h"
#include "mesh/triangulate.h"

#include <string.h>

// Runs of primitives are filled in parallel. A cluster holds at least a third of its vertex limit.
enum { RUN = 8192, RUN_CLUSTERS = RUN / (CLUSTER_VERTICES / 3) + 1, RUN_SOURCES = 3 * RUN + 3 };
enum { HASH_BITS = 9, LOOKAHEAD = 12 };

typedef struct Run {
  uint32_t cluster_count, vertex_count;
  uint32_t first_cluster, first_vertex;
  Cluster clusters[RUN_CLUSTERS];
} Run;

typedef struct Builder {
  const Mesh *mesh;
  Clusters *result;
  uint32_t count;           // of primitives
  uint32_t *corners;        // three a triangle, if the mesh has larger polygons
  uint32_t *triangle_faces; // likewise
  uint64_t *order;          // keyed by place; NULL for the mesh's own order
  Vec3 grid_low;
  double grid_scale;
  int axis_bits;
  const uint32_t *seams[ATTRIBUTE_COUNT];
  int seam_count;
  Run *runs;
  uint32_t *run_sources;
} Builder;

// The cluster being filled.
typedef struct Filling {
  Cluster cluster;
  uint32_t *sources;
  uint32_t positions[CLUSTER_VERTICES + 3];
  uint8_t table[1 << HASH_BITS]; // a vertex's number plus 1, by its hash
} Filling;

static void sources_of(const Builder *builder, uint32_t primitive, uint32_t sources[3]) {
  MeshKind kind = builder->mesh->kind;
  uint32_t size = kind == MESH_POLYGONS ? 3 : kind == MESH_LINES ? 2 : 1;
  for (uint32_t k = 0; k < 3; k++) {
    uint32_t corner = size * primitive + (k < size ? k : size - 1);
    sources[k] = builder->corners ? builder->corners[corner] : corner;
  }
}

static uint32_t position_of(const Mesh *mesh, uint32_t source) {
  return mesh->kind == MESH_POINTS ? source : mesh->corners[source];
}

static void note_faces(void *context, size_t begin, size_t end) {
  const Builder *builder = context;
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    uint32_t *faces = builder->triangle_faces + (face_start(builder->mesh, face) - 2 * face);
    for (uint32_t k = 2; k < corner_count_of(builder->mesh, face); k++) *faces++ = face;
  }
}

static bool triangulate(Builder *builder, Scratch *scratch, Error *error) {
  const Mesh *mesh = builder->mesh;
  if (mesh->kind != MESH_POLYGONS || builder->count == mesh->face_count) return true;
  builder->corners = scratch_take(scratch, builder->count, 3 * sizeof(uint32_t));
  builder->triangle_faces = scratch_take(scratch, builder->count, sizeof(uint32_t));
  if (scratch->failed) return out_of_memory(error);
  parallel_ranges(note_faces, builder, mesh->face_count, RUN);
  return mesh_triangle_corners(mesh, builder->corners, error);
}

// Moves bit k of a 10-bit number to bit 3k.
static uint32_t spread_bits(double cell) {
  uint32_t bits = (uint32_t)lesser(larger(0, cell), 1023);
  bits = (bits | bits << 16) & 0x030000FF;
  bits = (bits | bits << 8) & 0x0300F00F;
  bits = (bits | bits << 4) & 0x030C30C3;
  return (bits | bits << 2) & 0x09249249;
}

static void key_by_place(void *context, size_t begin, size_t end) {
  const Builder *builder = context;
  const Mesh *mesh = builder->mesh;
  for (uint32_t primitive = (uint32_t)begin; primitive < end; primitive++) {
    uint32_t sources[3];
    sources_of(builder, primitive, sources);
    Vec3 sum = vec3_scale(builder->grid_low, -3);
    for (int k = 0; k < 3; k++)
      sum = vec3_add(sum, mesh_position(mesh, position_of(mesh, sources[k])));
    Vec3 cell = vec3_scale(sum, builder->grid_scale / 3);
    uint32_t key = spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
    builder->order[primitive] = keyed(key, primitive);
  }
}

// Along a Morton curve, primitives that are close in the list are close in space.
static bool order_by_place(Builder *builder, Scratch *scratch, Error *error) {
  const Mesh *mesh = builder->mesh;
  builder->order = scratch_take(scratch, builder->count, sizeof(uint64_t));
  uint64_t *spare = scratch_take(scratch, builder->count, sizeof(uint64_t));
  if (scratch->failed) return out_of_memory(error);
  Vec3 size = box_size(mesh->bounds);
  builder->axis_bits = builder->count > 1 << 20 ? 10 : 8;
  builder->grid_low = vec3_sub(mesh->bounds.low, mesh->origin);
  builder->grid_scale = ((1 << builder->axis_bits) - 0.5) / larger(size.x, larger(size.y, size.z));
  parallel_ranges(key_by_place, builder, builder->count, RUN);
  builder->order = sort_keyed(builder->order, spare, builder->count, 3 * builder->axis_bits);
  return may_continue(error);
}

static bool same_attributes(const Builder *builder, uint32_t a, uint32_t b) {
  for (int k = 0; k < builder->seam_count; k++)
    if (builder->seams[k][a] != builder->seams[k][b]) return false;
  return true;
}

static uint32_t vertex_for(const Builder *builder, Filling *filling, uint32_t source) {
  uint32_t position = position_of(builder->mesh, source);
  uint32_t slot = position * 0x9E3779B1 >> (32 - HASH_BITS);
  for (; filling->table[slot]; slot = (slot + 1) % (1 << HASH_BITS)) {
    uint32_t vertex = filling->table[slot] - 1U;
    if (filling->positions[vertex] == position &&
        same_attributes(builder, filling->sources[vertex], source))
      return vertex;
  }
  uint32_t vertex = filling->cluster.vertex_count++;
  filling->table[slot] = (uint8_t)(vertex + 1);
  filling->positions[vertex] = position;
  filling->sources[vertex] = source;
  return vertex;
}

static uint32_t polygon_edges(const Builder *builder, uint32_t face, const uint32_t corners[3]) {
  if (!builder->corners) return 7;
  uint32_t edges = 0, wrap = corner_count_of(builder->mesh, face) - 1;
  for (int k = 0; k < 3; k++) {
    uint32_t a = corners[(k + 1) % 3], b = corners[(k + 2) % 3], apart = a > b ? a - b : b - a;
    edges |= (uint32_t)(apart == 1 || apart == wrap) << k;
  }
  return edges;
}

static bool try_adding(const Builder *builder, Filling *filling, uint32_t index) {
  Cluster before = filling->cluster;
  uint32_t primitive = builder->order ? (uint32_t)builder->order[index] : index;
  uint32_t face = builder->corners ? builder->triangle_faces[primitive] : primitive;
  uint32_t sources[3];
  sources_of(builder, primitive, sources);
  uint32_t packed = polygon_edges(builder, face, sources) << POLYGON_EDGES;
  for (int k = 0; k < 3; k++) packed |= vertex_for(builder, filling, sources[k]) << 8 * k;
  if (filling->cluster.vertex_count > CLUSTER_VERTICES) {
    filling->cluster = before;
    return false;
  }
  builder->result->primitives[index] = packed;
  builder->result->faces[index] = face;
  filling->cluster.primitive_count++;
  return true;
}

// The curve leaps where it leaves a large cell, and a cluster across a leap has loose bounds.
static bool leaps_at(const Builder *builder, const Cluster *cluster, uint32_t index) {
  if (!builder->order || cluster->primitive_count < CLUSTER_PRIMITIVES / 3) return false;
  const uint64_t *order = builder->order;
  uint64_t span = (order[cluster->first_primitive] ^ order[index - 1]) >> 32;
  return (order[index - 1] ^ order[index]) >> 32 > 16 * (span + 1);
}

static void prefetch_corners(const Builder *builder, size_t index) {
  if (!builder->order || builder->mesh->kind != MESH_POLYGONS || index >= builder->count) return;
  const uint32_t *corners = builder->corners ? builder->corners : builder->mesh->corners;
  __builtin_prefetch(corners + 3 * (size_t)(uint32_t)builder->order[index]);
}

static void fill_run(void *context, size_t begin, size_t end) {
  const Builder *builder = context;
  Run *run = &builder->runs[begin / RUN];
  run->cluster_count = run->vertex_count = 0;
  for (uint32_t index = (uint32_t)begin; index < end;) {
    Filling filling = {.cluster = {run->vertex_count, index, 0, 0},
                       .sources =
                           builder->run_sources + begin / RUN * RUN_SOURCES + run->vertex_count};
    while (index < end && filling.cluster.primitive_count < CLUSTER_PRIMITIVES &&
           !leaps_at(builder, &filling.cluster, index) && try_adding(builder, &filling, index))
      prefetch_corners(builder, ++index + LOOKAHEAD);
    run->clusters[run->cluster_count++] = filling.cluster;
    run->vertex_count += filling.cluster.vertex_count;
  }
}

static void join_run(void *context, size_t index) {
  const Builder *builder = context;
  const Run *run = &builder->runs[index];
  memcpy(builder->result->sources + run->first_vertex, builder->run_sources + index * RUN_SOURCES,
         run->vertex_count * sizeof(uint32_t));
  for (uint32_t k = 0; k < run->cluster_count; k++) {
    Cluster *cluster = &builder->result->list[run->first_cluster + k];
    *cluster = run->clusters[k];
    cluster->first_vertex += run->first_vertex;
  }
}

static bool fill_clusters(Builder *builder, Scratch *scratch) {
  Clusters *result = builder->result;
  size_t run_count = (builder->count + RUN - 1) / RUN;
  builder->runs = scratch_take(scratch, run_count, sizeof(Run));
  builder->run_sources = scratch_take(scratch, builder->count + run_count, 3 * sizeof(uint32_t));
  // A cluster's primitives are read as a table of full size.
  result->primitives = allocate(builder->count + CLUSTER_PRIMITIVES, sizeof(uint32_t));
  result->faces = allocate(builder->count, sizeof(uint32_t));
  if (scratch->failed || !result->primitives || !result->faces) return false;
  parallel_ranges(fill_run, builder, builder->count, RUN);
  for (Run *run = builder->runs; run < builder->runs + run_count; run++) {
    run->first_cluster = result->count;
    run->first_vertex = result->vertex_count;
    result->count += run->cluster_count;
    result->vertex_count += run->vertex_count;
  }
  result->list = allocate(result->count, sizeof(Cluster));
  result->sources = allocate(result->vertex_count, sizeof(uint32_t));
  if (!result->list || !result->sources) return false;
  parallel_for(join_run, builder, run_count);
  return true;
}

static uint32_t primitive_count(const Mesh *mesh) {
  if (mesh->kind == MESH_POLYGONS) return mesh_triangle_count(mesh);
  return mesh->kind == MESH_LINES ? mesh->face_count : mesh->position_count;
}

bool clusters_build(const Mesh *mesh, bool keep_order, Clusters *clusters, Error *error) {
  *clusters = (Clusters){.kind = mesh->kind};
  Builder builder = {.mesh = mesh, .result = clusters, .count = primitive_count(mesh)};
  for (int name = 0; name < ATTRIBUTE_COUNT && mesh->kind != MESH_POINTS; name++) {
    const uint32_t *indices = mesh->attributes[name].indices;
    if (indices) builder.seams[builder.seam_count++] = indices;
  }
  Scratch scratch = {0};
  keep_order |= builder.count <= CLUSTER_PRIMITIVES;
  bool built = triangulate(&builder, &scratch, error) &&
               (keep_order || order_by_place(&builder, &scratch, error)) &&
               (fill_clusters(&builder, &scratch) || out_of_memory(error));
  scratch_release(&scratch);
  if (!built) clusters_free(clusters);
  return built;
}

void clusters_free(Clusters *clusters) {
  release(clusters->list);
  release(clusters->primitives);
  release(clusters->faces);
  release(clusters->sources);
  *clusters = (Clusters){0};
}
