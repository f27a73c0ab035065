// Seams and creases, and the wedges into which they divide the corners around a position.
#pragma once

#include "geometry/stitch.h"
#include "mesh/fans.h"

// Marks the sides across which one attribute jumps, and returns how many of them are whole seams.
uint32_t mark_seams(const Stitched *stitched, AttributeName name, uint8_t *marks);

// Marks the seams of every attribute. Normals that show each facet would make most edges seams,
// and say no more than the shape does, so they are dropped instead.
bool mark_all_seams(Stitched *stitched, Error *error);

// Marks as features the edges whose faces meet at more than `angle`.
bool mark_creases(Stitched *stitched, double angle, Error *error);

// Gives one number to each run of corners around a position that no side with a mark in `mask`
// divides, and returns how many there are. Wedges are in the order of their first corners.
uint32_t find_wedges(const Mesh *mesh, const EdgeTable *edges, const uint8_t *marks, int mask,
                     uint32_t *wedges);

static inline bool has_attributes(const Mesh *mesh) {
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (mesh->attributes[name].values) return true;
  return false;
}

// Joint numbers and a tangent's sign cannot be averaged, and weights must stay with their joints.
static inline bool can_blend(AttributeName name) {
  return name != ATTRIBUTE_JOINTS && name != ATTRIBUTE_WEIGHTS && name != ATTRIBUTE_TANGENT;
}
