// How the surface passes through one cell of a grid, given which of its corners are inside.
//
// Bits 0, 1 and 2 of a corner's number are its x, y and z. Edge 4·axis + u + 2·v runs along
// `axis`, at u on the next axis and v on the one after. Face 2·axis + side is square to `axis`.
#pragma once

#include <stdint.h>

enum { CELL_EDGES = 12, CELL_CASES = 256, NO_PATCH = -1, NO_TUNNEL = -1 };

// The separate pieces of surface in a cell, each of which gets a vertex.
typedef struct Patches {
  int8_t count, of_edge[CELL_EDGES];
} Patches;

// A face with inside corners on one diagonal only is crossed twice, and those corners are kept
// apart. If one patch makes both crossings, the face is a tunnel. Two cells that share a tunnel
// would join their vertices twice, so they join the corners instead, which splits both patches
// (Wenger, "Isosurfaces", on manifold dual marching cubes).
typedef struct CellCase {
  Patches patches, at_shared_tunnel;
  int8_t tunnel;
} CellCase;

static inline int edge_start(int edge) {
  int axis = edge / 4;
  return (edge & 1) << (axis + 1) % 3 | (edge >> 1 & 1) << (axis + 2) % 3;
}

// By the set of inside corners.
void list_cell_cases(CellCase cases[CELL_CASES]);
