#include "raster/clusters.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/sort.h"
#include "mesh/triangulate.h"

#include <string.h>

// Runs of primitives are filled in parallel. A cluster holds at least a third of its vertex limit.
enum { RUN = 8192, RUN_CLUSTERS = RUN / (CLUSTER_VERTICES / 3) + 1, RUN_SOURCES = 3 * RUN };
enum { HASH_BITS = 11, LOOKAHEAD = 24 };

typedef float Point __attribute__((vector_size(16)));
typedef int32_t Cells __attribute__((vector_size(16)));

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
  Point grid_low;
  float grid_scale; // a third of the cells in a unit of length
  const uint32_t *seams[ATTRIBUTE_COUNT];
  int seam_count;
  Run *runs;
  uint32_t *run_sources;
} Builder;

// The vertices of the cluster being filled, numbered from 1. Number 0 marks a free slot of the
// table, and is made to match whatever is looked for, so that a search has one test.
typedef struct Filling {
  uint32_t sources[CLUSTER_VERTICES + 4], positions[CLUSTER_VERTICES + 4];
  uint16_t table[1 << HASH_BITS];
} Filling;

static inline void sources_of(const Builder *builder, uint32_t primitive, uint32_t sources[3]) {
  MeshKind kind = builder->mesh->kind;
  uint32_t size = kind == MESH_POLYGONS ? 3 : kind == MESH_LINES ? 2 : 1;
#pragma GCC unroll 3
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

// Moves bit k of each 10-bit number to bit 3k.
static Cells spread_bits(Cells bits) {
  bits &= 1023;
  bits = (bits | bits << 16) & 0x030000FF;
  bits = (bits | bits << 8) & 0x0300F00F;
  bits = (bits | bits << 4) & 0x030C30C3;
  return (bits | bits << 2) & 0x09249249;
}

// The place is that of the primitive's centre. Each point's fourth float is its neighbour's.
static void key_by_place(void *context, size_t begin, size_t end) {
  const Builder *builder = context;
  const Mesh *mesh = builder->mesh;
  Point low = builder->grid_low * builder->grid_scale;
  for (uint32_t primitive = (uint32_t)begin; primitive < end; primitive++) {
    uint32_t sources[3];
    sources_of(builder, primitive, sources);
    Point cell = {0}, point;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
      memcpy(&point, mesh->positions + 3 * (size_t)position_of(mesh, sources[k]), sizeof point);
      point = (Point)((Cells)point & (Cells){-1, -1, -1, 0});
      cell += point * builder->grid_scale - low;
    }
    Cells bits = spread_bits(__builtin_convertvector(cell, Cells));
    builder->order[primitive] = keyed(bits[0] | bits[1] << 1 | bits[2] << 2, primitive);
  }
}

// Along a Morton curve, primitives that are close in the list are close in space.
static bool order_by_place(Builder *builder, Scratch *scratch, Error *error) {
  const Mesh *mesh = builder->mesh;
  builder->order = scratch_take(scratch, builder->count, sizeof(uint64_t));
  uint64_t *spare = scratch_take(scratch, builder->count, sizeof(uint64_t));
  if (scratch->failed) return out_of_memory(error);
  Vec3 size = box_size(mesh->bounds), low = vec3_sub(mesh->bounds.low, mesh->origin);
  int axis_bits = builder->count > 1 << 20 ? 10 : 8;
  double side = larger(size.x, larger(size.y, size.z));
  builder->grid_low = (Point){(float)low.x, (float)low.y, (float)low.z, 0};
  builder->grid_scale = side > 1e-30 ? (float)(((1 << axis_bits) - 0.5) / side / 3) : 0;
  parallel_ranges(key_by_place, builder, builder->count, RUN);
  builder->order = sort_keyed(builder->order, spare, builder->count, 3 * axis_bits);
  return may_continue(error);
}

static inline bool same_attributes(const Builder *builder, uint32_t a, uint32_t b) {
  for (int k = 0; k < builder->seam_count; k++)
    if (builder->seams[k][a] != builder->seams[k][b]) return false;
  return true;
}

// Whether a vertex is new cannot be predicted, so nothing here branches on it.
static inline uint32_t vertex_for(const Builder *builder, Filling *filling, uint32_t source,
                                  uint32_t *count) {
  uint32_t position = position_of(builder->mesh, source);
  uint32_t slot = position * 0x9E3779B1 >> (32 - HASH_BITS), vertex = 0;
  filling->positions[0] = filling->positions[*count + 1] = position;
  filling->sources[0] = filling->sources[*count + 1] = source;
  while (filling->positions[vertex = filling->table[slot]] != position ||
         !same_attributes(builder, filling->sources[vertex], source))
    slot = (slot + 1) % (1 << HASH_BITS);
  uint32_t is_new = vertex == 0;
  *count += is_new;
  vertex |= *count & -is_new;
  filling->table[slot] = (uint16_t)vertex;
  return vertex - 1;
}

static inline uint32_t polygon_edges(const Builder *builder, uint32_t face,
                                     const uint32_t corners[3]) {
  if (!builder->corners) return 7;
  uint32_t edges = 0, wrap = corner_count_of(builder->mesh, face) - 1;
#pragma GCC unroll 3
  for (int k = 0; k < 3; k++) {
    uint32_t a = corners[(k + 1) % 3], b = corners[(k + 2) % 3], apart = a > b ? a - b : b - a;
    edges |= (uint32_t)(apart == 1 || apart == wrap) << k;
  }
  return edges;
}

// The curve leaps where it leaves a large cell, and a cluster across a leap has loose bounds.
static bool leaps_at(const uint64_t *order, uint32_t first, uint32_t index) {
  if (!order || index - first < CLUSTER_PRIMITIVES / 3) return false;
  uint64_t span = (order[first] ^ order[index - 1]) >> 32;
  return (order[index - 1] ^ order[index]) >> 32 > 16 * (span + 1);
}

// Unless it is inlined, GCC drops a call that only prefetches.
__attribute__((always_inline)) static inline void prefetch_corners(const Builder *builder,
                                                                   size_t index) {
  if (!builder->order || builder->mesh->kind != MESH_POLYGONS || index >= builder->count) return;
  const uint32_t *corners = builder->corners ? builder->corners : builder->mesh->corners;
  __builtin_prefetch(corners + 3 * (size_t)(uint32_t)builder->order[index]);
}

// Takes primitives from `first` for as long as they fit, and lists its vertices in
// `vertex_sources`.
static Cluster fill_cluster(const Builder *builder, uint32_t first, uint32_t end,
                            uint32_t *vertex_sources) {
  Filling filling;
  memset(filling.table, 0, sizeof filling.table);
  uint32_t index = first, vertex_count = 0;
  if (end > first + CLUSTER_PRIMITIVES) end = first + CLUSTER_PRIMITIVES;
  for (; index < end && !leaps_at(builder->order, first, index); index++) {
    prefetch_corners(builder, index + LOOKAHEAD);
    uint32_t primitive = builder->order ? (uint32_t)builder->order[index] : index;
    uint32_t face = builder->corners ? builder->triangle_faces[primitive] : primitive;
    uint32_t sources[3], count = vertex_count;
    sources_of(builder, primitive, sources);
    uint32_t packed = polygon_edges(builder, face, sources) << POLYGON_EDGES;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
      packed |= vertex_for(builder, &filling, sources[k], &count) << 8 * k;
    if (count > CLUSTER_VERTICES) break;
    vertex_count = count;
    builder->result->primitives[index] = packed;
    builder->result->faces[index] = face;
  }
  memcpy(vertex_sources, filling.sources + 1, vertex_count * sizeof *vertex_sources);
  return (Cluster){0, first, (uint16_t)vertex_count, (uint16_t)(index - first)};
}

static void fill_run(void *context, size_t begin, size_t end) {
  const Builder *builder = context;
  Run *run = &builder->runs[begin / RUN];
  uint32_t *sources = builder->run_sources + begin / RUN * RUN_SOURCES;
  run->cluster_count = run->vertex_count = 0;
  for (uint32_t index = (uint32_t)begin; index < end;) {
    Cluster cluster = fill_cluster(builder, index, (uint32_t)end, sources + run->vertex_count);
    cluster.first_vertex = run->vertex_count;
    run->clusters[run->cluster_count++] = cluster;
    run->vertex_count += cluster.vertex_count;
    index += cluster.primitive_count;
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
  builder->run_sources = scratch_take(scratch, builder->count, 3 * sizeof(uint32_t));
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
