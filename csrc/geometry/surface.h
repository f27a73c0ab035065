// A triangle mesh that can be edited in place, for simplifying and remeshing.
#pragma once

#include "geometry/stitch.h"
#include "mesh/facets.h"

typedef enum VertexKind {
  VERTEX_FREE,
  VERTEX_ON_LINE, // a feature passes through it, along which it may merge with a neighbour
  VERTEX_PINNED,  // it stays, though others may merge into it
  VERTEX_FROZEN   // its triangles are not one fan, so none of its edges collapse
} VertexKind;

typedef struct Surface {
  uint32_t triangle_count, vertex_count;
  // For each corner. A removed triangle has UNUSED as its first corner.
  uint32_t *corners, *opposite;
  uint32_t *labels; // whatever the caller wants carried along, or NULL
  uint8_t *marks;
  // For each vertex.
  Float4 *positions;
  uint8_t *kinds;
  uint32_t *leaving; // the first corner of its fan; edits leave this stale
  double scale;      // a power of two that keeps products of lengths within a float's range
} Surface;

// Puts triangles that are close in space close in memory, and leaves out unused vertices. Takes
// over the edges and marks of `stitched` and the `labels`, even on failure.
bool surface_build(Stitched *stitched, uint32_t *labels, Surface *surface, Error *error);
bool surface_copy(const Surface *surface, Surface *copy, Error *error);
void surface_free(Surface *surface);

// Closes the gaps that removed triangles have left.
bool surface_compact(Surface *surface, Error *error);

// Brings `leaving` up to date, with UNUSED for a vertex that is gone, and counts each vertex's
// triangles. There must be no gaps.
void surface_survey(Surface *surface, uint32_t *degrees);

// Gives `result` the positions and triangles, and the origin and normal rule of `source`.
bool surface_export(const Surface *surface, const Mesh *source, Mesh *result, Error *error);

static inline bool is_removed(const Surface *surface, uint32_t triangle) {
  return surface->corners[3 * (size_t)triangle] == UNUSED;
}

static inline Float4 position_at(const Surface *surface, uint32_t corner) {
  return surface->positions[surface->corners[corner]];
}

// The vertex that faces a side.
static inline uint32_t tip_of(const Surface *surface, uint32_t side) {
  return surface->corners[previous_in_triangle(side)];
}

// The next corner counter-clockwise around a vertex, or UNUSED once its fan is done.
static inline uint32_t next_in_fan(const Surface *surface, uint32_t corner, uint32_t first) {
  uint32_t next = surface->opposite[previous_in_triangle(corner)];
  return is_corner(next) && next != first ? next : UNUSED;
}

#define FOR_EACH_IN_FAN(corner, surface, vertex)                                                   \
  for (uint32_t corner = (surface)->leaving[vertex]; (corner) != UNUSED;                           \
       (corner) = next_in_fan(surface, corner, (surface)->leaving[vertex]))

static inline Float4 rotate3(Float4 a) { return __builtin_shufflevector(a, a, 1, 2, 0, 3); }
static inline Float4 cross3(Float4 a, Float4 b) { return rotate3(a * rotate3(b) - rotate3(a) * b); }
static inline float squared3(Float4 a) { return dot3(a, a); }

// Twice the area of a corner's triangle, along its normal.
static inline Float4 area_vector_at(const Surface *surface, uint32_t corner) {
  Float4 here = position_at(surface, corner);
  return cross3(position_at(surface, next_in_triangle(corner)) - here,
                position_at(surface, previous_in_triangle(corner)) - here);
}
