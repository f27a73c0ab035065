// The edges of a polygon mesh. A corner stands for the side that leaves it for the next corner of
// its face, and an edge is all the sides that join the same two positions.
#pragma once

#include "mesh/mesh.h"

// What a side has in place of an opposite corner.
#define BOUNDARY UINT32_MAX           // no other side lies on its edge
#define NON_MANIFOLD (UINT32_MAX - 1) // several do, or one runs the same way, or its ends are one

typedef struct EdgeTable {
  uint32_t *opposite;     // for each corner, the one whose side runs the other way along its edge
  uint32_t *edge_of;      // for each corner
  uint32_t *first_corner; // for each edge, one corner on it
  uint32_t *face_of;      // for each corner; NULL if the faces are all one size
  uint32_t edge_count;
} EdgeTable;

// Reads only the mesh's corners, faces and position count. On failure the table is left zeroed.
bool edge_table_build(const Mesh *mesh, EdgeTable *table, Error *error);
void edge_table_free(EdgeTable *table);

static inline bool is_corner(uint32_t opposite) { return opposite < NON_MANIFOLD; }

static inline uint32_t face_of_corner(const Mesh *mesh, const EdgeTable *table, uint32_t corner) {
  if (table->face_of) return table->face_of[corner];
  // Division by a constant is several times faster.
  if (mesh->face_size == 3) return corner / 3;
  return mesh->face_size == 4 ? corner / 4 : corner / mesh->face_size;
}

static inline uint32_t next_corner(const Mesh *mesh, const EdgeTable *table, uint32_t corner) {
  uint32_t face = face_of_corner(mesh, table, corner);
  return corner + 1 == face_start(mesh, face + 1) ? face_start(mesh, face) : corner + 1;
}

static inline uint32_t previous_corner(const Mesh *mesh, const EdgeTable *table, uint32_t corner) {
  uint32_t face = face_of_corner(mesh, table, corner);
  return (corner == face_start(mesh, face) ? face_start(mesh, face + 1) : corner) - 1;
}

// The same where every face is known to be a triangle.
static inline uint32_t next_in_triangle(uint32_t corner) {
  return corner + 1 - 3 * (corner % 3 == 2);
}

static inline uint32_t previous_in_triangle(uint32_t corner) {
  return corner - 1 + 3 * (corner % 3 == 0);
}
