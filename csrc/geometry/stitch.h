// Making a mesh, as it came, into one whose faces know their neighbours.
#pragma once

#include "mesh/edges.h"

// What is known of a corner's side.
enum {
  SIDE_CUT = 1,     // an attribute jumps across it at the position that it leaves
  SIDE_FEATURE = 2, // it is part of a line that must hold: a border, a crease or a whole seam
  SIDE_OPEN = SIDE_CUT | SIDE_FEATURE // it has no opposite
};

typedef struct Stitched {
  Mesh mesh;
  EdgeTable edges;
  uint8_t *marks; // for each corner
} Stitched;

// Copies the mesh without what was computed to draw it. Border positions that coincide become one,
// repeated corners and faces of fewer than three go, and the open sides are marked.
bool stitch(const Mesh *mesh, bool triangulate, Stitched *stitched, Error *error);
void stitched_free(Stitched *stitched);

// In place of the number of a corner, a vertex or a wedge.
#define UNUSED UINT32_MAX
