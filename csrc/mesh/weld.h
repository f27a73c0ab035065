// Joining positions that coincide.
#pragma once

#include "mesh/mesh.h"

// Numbers distinct points in the order of their first appearance. Start from {0}.
typedef struct Welder {
  uint32_t *table; // open addressing; a point's number plus one, or 0
  uint32_t mask;
  float *points;
  uint32_t count;
} Welder;

// Both are false if memory runs out. Reserving for the points expected saves growing later.
bool welder_reserve(Welder *welder, size_t points);
bool welder_add(Welder *welder, const float *xyz, size_t count, uint32_t *numbers);
void welder_free(Welder *welder);

// Writes `count` points, from number `first` on. Both are multiples of 3 if the total is. Any
// thread may call it.
typedef void PointSource(const void *context, size_t first, size_t count, float *xyz);

// What a Welder does, but on every thread. It sets the mesh's positions to the distinct points.
bool number_distinct_points(PointSource *source, const void *context, size_t count,
                            uint32_t *numbers, Mesh *mesh, Error *error);

// Sets leaders[i] to an earlier leader within `distance` of point i, or else to i.
bool find_close_points(const float *xyz, uint32_t count, double distance, uint32_t *leaders,
                       Error *error);

// Moves each position onto its leader, in place. Attributes keep their values as seams, and a face
// that collapses is removed. On failure the mesh is fit only to be freed.
bool mesh_join_positions(Mesh *mesh, const uint32_t *leaders, Error *error);
bool mesh_weld(Mesh *mesh, double distance, Error *error);
