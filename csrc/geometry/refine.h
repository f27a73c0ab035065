// One level of subdivision, for one set of indices and the values that they name. The finer level
// has a value for each old one, then for each edge and then, in Catmull-Clark, for each face.
#pragma once

#include "geometry/stitch.h"
#include "geometry/subdivide.h"

typedef struct Level {
  Scheme scheme;
  const Mesh *mesh; // only its corners, its faces and its position count are read
  const EdgeTable *edges;
  const uint8_t *marks; // features are sharp
  bool holds_borders;   // values on a border stay as they are, so that a seam keeps its outline
} Level;

static inline uint32_t first_face_value(const Level *level) {
  return level->mesh->position_count + level->edges->edge_count;
}

static inline uint32_t refined_value_count(const Level *level) {
  return first_face_value(level) + (level->scheme == SCHEME_LOOP ? 0 : level->mesh->face_count);
}

// Makes `fine` a mesh with faces and no values. False if memory runs out; the caller frees it.
bool refine_faces(const Level *level, bool with_edges, Stitched *fine);

// Returns a new block, or NULL if memory runs out.
float *refine_values(const Level *level, const float *values, int width);

// For values that cannot be averaged: each new one is a copy of an old neighbour.
float *inherit_values(const Level *level, const float *values, int width);
