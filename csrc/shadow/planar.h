// Planar shadows: the casters, flattened onto a plane, mark the samples that they cover.
#pragma once

#include "shadow/casters.h"

typedef struct PlanarShadow {
  Occluder occluder;
  int column;                     // in Fragments.tile_shadows
  float plane[4];                 // in the renderer's space, with a unit normal on the light's side
  float slack, slack_by_distance; // how far off the plane a surface may be, and still lie in it
  View view;
  Bins bins;
} PlanarShadow;

WIDE_DECLARE(void, planar_visibility, const Occluder *occluder, const Fragments *fragments,
             float *visible);
