// A mesh as the light meets it: bare triangles, joined wherever their corners coincide.
#pragma once

#include "raster/geometry.h"
#include "shadow/box_tree.h"

// `left` is the triangle in which the edge runs from ends[0] to ends[1], and `right` the one in
// which it runs back. Where three or more triangles meet, each has an edge of its own.
typedef struct ShellEdge {
  uint32_t ends[2], left, right;
} ShellEdge;

// Start from {0}.
typedef struct Shell {
  Mesh mesh; // only positions, in the geometry's coordinates, and corners

  // Made by shell_find_edges. One more plane follows the triangles' own: it is all zeros, and
  // stands for the triangle that an open edge lacks.
  float (*planes)[4];
  ShellEdge *edges;
  uint32_t edge_count;
  bool closed, outward; // every edge has both its triangles; they enclose a positive volume

  BoxTree tree; // of the triangles; made by shell_grow_tree
} Shell;

// The geometry is of polygons. `matrix` moves them, unless it is NULL.
bool shell_build(Shell *shell, const Geometry *geometry, const Mat4 *matrix, Error *error);
void shell_free(Shell *shell);

// The shell of a mesh's own geometry, kept until the mesh changes. NULL after an error.
Shell *shell_of(Mesh *mesh, const Geometry *geometry, Error *error);

// Each does its work only once.
bool shell_find_edges(Shell *shell, Error *error);
bool shell_grow_tree(Shell *shell, Error *error);

static inline const float *shell_position(const Shell *shell, uint32_t index) {
  return shell->mesh.positions + 3 * (size_t)index;
}

static inline const uint32_t *shell_corners(const Shell *shell, uint32_t triangle) {
  return shell->mesh.corners + 3 * (size_t)triangle;
}

// A light in the coordinates of a shell: a position, or with w = 0 a direction towards it.
typedef struct LocalLight {
  float at[4];
} LocalLight;

LocalLight light_under(const Mat4 *matrix, Vec4 light);

// 1 if a triangle faces the light and -1 if not; 0 for the missing one.
static inline int shell_facing(const Shell *shell, uint32_t triangle, LocalLight light) {
  const float *p = shell->planes[triangle], *l = light.at;
  float height = (p[0] * l[0] + p[2] * l[2]) + (p[1] * l[1] + p[3] * l[3]);
  return triangle == shell->mesh.face_count ? 0 : height > 0 ? 1 : -1;
}

// Every triangle, turned to face the light, casts a prism. Their sides cancel except along the
// silhouette. This is how often an edge's side remains: twice where the surface folds over and
// once where it ends, and negative if it faces the other way. So any mesh gives a closed volume.
static inline int silhouette_weight(const Shell *shell, const ShellEdge *edge, LocalLight light) {
  return shell_facing(shell, edge->left, light) - shell_facing(shell, edge->right, light);
}
