// From a vector of primitive ids, all of one cluster, to their triangles in the renderer's space.
#pragma once

#include "pipeline/wide_desk.h"
#include "raster/wide_cluster.h"

// The cluster that a run of fragments lies on.
typedef struct Patch {
  const uint32_t *primitives;
  const float *records;
  const Instance *instance;
  uint32_t first_id, stride;
  bool projective;
} Patch;

// Each lane's three records. With `one`, only the first lane is filled in.
typedef struct Corners {
  const float *records[3][LANES];
  _Alignas(64) uint32_t primitives[LANES];
} Corners;

// The lanes past a run's end hold the ids of another cluster, and take its first primitive.
INLINE Ints places_in_cluster(const Patch *patch, Ints ids) {
  Uints place = (Uints)ids - patch->first_id;
  return choose_ints(less_uints(place, (Uints)splat_int(CLUSTER_PRIMITIVES)), (Ints)place,
                     splat_int(0));
}

INLINE void find_corners(const Patch *patch, Ints ids, bool one, Corners *corners) {
  store_ints(corners->primitives, places_in_cluster(patch, ids));
  int lanes = one ? 1 : LANES;
  UNROLL for (int lane = 0; lane < lanes; lane++) {
    uint32_t primitive = corners->primitives[lane] = patch->primitives[corners->primitives[lane]];
    UNROLL for (int k = 0; k < 3; k++) {
      corners->records[k][lane] =
          patch->records + (size_t)(primitive >> 8 * k & 0xFF) * patch->stride;
    }
  }
}

INLINE void fetch_four(const float *const rows[LANES], bool one, int at, Floats out[4]) {
  if (one) {
    UNROLL for (int k = 0; k < 4; k++) out[k] = splat(rows[0][at + k]);
  } else {
    gather_rows(rows, at, out);
  }
}

// Four floats of a record at the first corner, then their differences to the other two.
INLINE void fetch_group(const Corners *corners, bool one, int at, Floats group[3][4]) {
  UNROLL for (int c = 0; c < 3; c++) fetch_four(corners->records[c], one, at, group[c]);
  UNROLL for (int k = 0; k < 4; k++) group[1][k] -= group[0][k], group[2][k] -= group[0][k];
}

// The first two groups of a record, with the position and normal in the renderer's space.
typedef struct Vertex {
  Floats at[RECORD_BASE];
} Vertex;

INLINE Floats3 three_at(const Floats *at) { return (Floats3){at[0], at[1], at[2]}; }

// Without the dust below 2^-54 that sums of normals gather, a flat face's normals are equal.
INLINE Floats cleaned(Floats component) { return (component + 0x1p-30F) - 0x1p-30F; }

INLINE Vertex place_vertex(const Patch *patch, const float *const records[LANES], bool one) {
  const Instance *instance = patch->instance;
  Floats first[4], second[4];
  fetch_four(records, one, RECORD_POSITION, first);
  fetch_four(records, one, RECORD_NORMAL, second);
  Floats3 p = rows_times(instance->rows, three_at(first), true);
  if (patch->projective) p = scale3(p, 1.0F / row_times(instance->rows[3], three_at(first), true));
  Floats3 n = rows_times(instance->normal_rows, three_at(second), false);
  return (Vertex){{p.x, p.y, p.z, first[3], cleaned(n.x), cleaned(n.y), cleaned(n.z), second[3]}};
}

// With 16 lanes a cluster's vertices fit in four vectors, so it pays to place them all once and
// fetch them with permutes.
enum { USES_VERTEX_TABLE = LANES >= 16 };

INLINE void fill_vertex_table(const Patch *patch, int vertex_count, VertexTable *table) {
  for (int i = 0; i < vertex_count; i += LANES) {
    const float *records[LANES];
    for (int lane = 0; lane < LANES; lane++)
      records[lane] = patch->records + (size_t)(i + lane) * patch->stride;
    Vertex vertex = place_vertex(patch, records, false);
    UNROLL for (int k = 0; k < RECORD_BASE; k++) store(table->at[k] + i, vertex.at[k]);
  }
}

INLINE void look_up_vertices(const Patch *patch, const VertexTable *table, Ints ids, bool with_uvs,
                             Vertex vertices[3]) {
  const float *primitives = (const float *)patch->primitives;
  Ints place = ids & 63;
  Ints primitive = (Ints)choose(equal_ints(ids & 64, splat_int(0)), lookup64(primitives, place),
                                lookup64(primitives + 64, place));
  UNROLL for (int k = 0; k < RECORD_BASE; k++) {
    UNROLL for (int c = 0; c < 3; c++) {
      bool wanted = with_uvs || (k != RECORD_U && k != RECORD_V);
      vertices[c].at[k] = wanted ? lookup64(table->at[k], vertex_of(primitive, c)) : splat(0);
    }
  }
}

// `to_screen` has the view's rows for x·w, y·w and w, in pixels.
INLINE void join_vertices(Vertex vertices[3], const float (*to_screen)[4], Triangles *t) {
  UNROLL for (int c = 0; c < 3; c++) {
    Floats *at = vertices[c].at;
    UNROLL for (int k = 0; k < RECORD_BASE; k++) at[k] = c ? at[k] - vertices[0].at[k] : at[k];
    t->position[c] = three_at(at + RECORD_POSITION), t->normal[c] = three_at(at + RECORD_NORMAL);
    t->u[c] = at[RECORD_U], t->v[c] = at[RECORD_V];
    t->screen[c] = rows_times(to_screen, t->position[c], c == 0);
  }
}

// Scaling one edge to unit length keeps the product of two tiny ones from underflowing.
INLINE Floats3 face_normal(const Patch *patch, const Triangles *t) {
  Floats3 across = cross3(normalize3(t->position[1]), t->position[2]);
  return scale3(across, inverse_length3(across) * patch->instance->orientation);
}
