// From a vector of primitive ids to their triangles in the renderer's space.
#pragma once

#include "pipeline/wide_desk.h"

// Where each lane's vertices and matrices are. With `one`, only the first lane is filled in.
typedef struct Corners {
  const float *records[3][LANES];
  const float *instances[LANES];
  _Alignas(64) uint32_t primitives[LANES];
  bool one_instance;
} Corners;

INLINE void find_corners(const Queue *queue, const uint32_t *ids, bool one, Corners *corners) {
  const ClusterSlot *slots = queue->bins->slots;
  size_t stride = queue->group->layout.stride;
  uintptr_t first = (uintptr_t)slots[ids[0] >> PRIMITIVE_BITS].owner, differences = 0;
  for (int lane = 0; lane < (one ? 1 : LANES); lane++) {
    const ClusterSlot *slot = &slots[ids[lane] >> PRIMITIVE_BITS];
    uint32_t primitive = slot->primitives[ids[lane] % CLUSTER_PRIMITIVES];
    const float *records = slot->records;
    UNROLL for (int k = 0; k < 3; k++) {
      corners->records[k][lane] = records + (primitive >> 8 * k & 0xFF) * stride;
    }
    corners->primitives[lane] = primitive;
    corners->instances[lane] = slot->owner;
    differences |= first ^ (uintptr_t)slot->owner;
  }
  corners->one_instance = differences == 0;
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

enum {
  INSTANCE_ROWS = offsetof(Instance, rows) / sizeof(float),
  INSTANCE_NORMAL_ROWS = offsetof(Instance, normal_rows) / sizeof(float)
};

INLINE void fetch_row(const Corners *corners, bool one, int at, Floats row[4]) {
  fetch_four(corners->instances, one || corners->one_instance, at, row);
}

INLINE Floats row_times(const Floats row[4], const Floats v[4], bool point) {
  Floats first = point ? mul_add(row[0], v[0], row[3]) : row[0] * v[0];
  return mul_add(row[2], v[2], mul_add(row[1], v[1], first));
}

// Returns the last number of the first row.
INLINE Floats transform_group(const Corners *corners, bool one, int rows, Floats group[3][4],
                              bool points, Floats3 out[3]) {
  Floats moved[3][3], row[4];
  UNROLL for (int k = 2; k >= 0; k--) {
    fetch_row(corners, one, rows + 4 * k, row);
    UNROLL for (int c = 0; c < 3; c++) moved[c][k] = row_times(row, group[c], points && c == 0);
  }
  UNROLL for (int c = 0; c < 3; c++) out[c] = (Floats3){moved[c][0], moved[c][1], moved[c][2]};
  return row[3];
}

INLINE void divide_by_w(const Corners *corners, bool one, Floats group[3][4], Floats3 position[3]) {
  Floats row[4];
  fetch_row(corners, one, INSTANCE_ROWS + 12, row);
  Floats w = row_times(row, group[0], true);
  Floats3 first = scale3(position[0], 1.0F / w);
  UNROLL for (int c = 1; c < 3; c++) {
    Floats inverse = 1.0F / (w + row_times(row, group[c], false));
    position[c] = sub3(scale3(add3(position[0], position[c]), inverse), first);
  }
  position[0] = first;
}

// The view's rows for x·w, y·w and w, in pixels.
typedef struct ScreenRows {
  float rows[3][4];
} ScreenRows;

INLINE Floats3 on_screen(const ScreenRows *screen, Floats3 v, bool point) {
  Floats out[3];
  UNROLL for (int k = 0; k < 3; k++) {
    const float *row = screen->rows[k];
    out[k] = row_times((Floats[]){splat(row[0]), splat(row[1]), splat(row[2]), splat(row[3])},
                       (Floats[]){v.x, v.y, v.z, v.z}, point);
  }
  return (Floats3){out[0], out[1], out[2]};
}

INLINE void load_triangles(const Corners *corners, bool one, const Group *kind, unsigned needs,
                           const ScreenRows *screen, Triangles *t) {
  Floats group[3][4];
  fetch_group(corners, one, RECORD_POSITION, group);
  transform_group(corners, one, INSTANCE_ROWS, group, true, t->position);
  if (kind->projective) divide_by_w(corners, one, group, t->position);
  UNROLL for (int c = 0; c < 3; c++) {
    t->screen[c] = on_screen(screen, t->position[c], c == 0);
    t->u[c] = group[c][3];
  }
  fetch_group(corners, one, RECORD_NORMAL, group);
  t->orientation = transform_group(corners, one, INSTANCE_NORMAL_ROWS, group, false, t->normal);
  UNROLL for (int c = 0; c < 3; c++) t->v[c] = group[c][3];
  t->face_normal = t->normal[0];
  if (needs & (NEED_FACE_NORMAL | NEED_CENTRE) && kind->kind == MESH_POLYGONS) {
    // Scaling one edge to unit length keeps the product of two tiny ones from underflowing.
    Floats3 across = cross3(normalize3(t->position[1]), t->position[2]);
    t->face_normal = scale3(across, inverse_length3(across) * t->orientation);
  }
}
