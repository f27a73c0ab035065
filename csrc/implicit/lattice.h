// A solid sampled on a grid: the signs at its points, and where the surface crosses its edges.
// Only the bricks of cells that the surface passes through are kept.
#pragma once

#include "implicit/solid.h"

enum { BRICK_SIDE = 8, BRICK_CELLS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE };

typedef struct Crossing {
  float share; // of the way along its edge
  float normal[3];
} Crossing;

// A cell owns the three edges that leave its first corner. Cells are numbered with x fastest.
typedef struct Brick {
  int first_cell[3];
  uint32_t crossing_count;
  uint8_t inside[BRICK_CELLS];          // each cell's set of inside corners
  uint16_t first_crossing[BRICK_CELLS]; // of its own edges, in the order of the axes

  // For whoever builds a mesh.
  uint32_t first_vertex, first_quad;
  uint16_t cell_vertices[BRICK_CELLS + 1];

  Crossing crossings[];
} Brick;

// The outermost points count as outside, so the surface is closed.
typedef struct Lattice {
  float low[3], spacing;
  int cells[3], bricks[3];
  Brick **table; // by place, with x fastest; NULL where there is no surface
  Brick **list;  // those that exist, in the same order
  size_t count;
} Lattice;

// Fills a zeroed lattice, with `resolution` cells along the longest side of the solid's bounds.
// The caller frees it even after a failure.
bool lattice_sample(Lattice *lattice, const Solid *solid, int resolution, Error *error);
void lattice_free(Lattice *lattice);

// A bit for each axis along which a cell's own edge is crossed.
static inline unsigned own_crossings(unsigned inside) {
  return ((inside >> 1 & 3) | (inside >> 2 & 4)) ^ (inside & 1 ? 7 : 0);
}

static inline unsigned count_axes(unsigned axes) { return axes - (axes >> 1) - (axes >> 2); }
