// Shadows by tracing rays to the light: a tree of the casters, each with a tree of its triangles.
#pragma once

#include "shadow/casters.h"

typedef struct Obstacle {
  const Shell *shell;
  FloatBox box;         // in the renderer's space
  float to_local[3][4]; // from there to the shell's coordinates
  float stretch[3];     // the most that a unit step moves each of those
  float clearance;      // how far off a surface a ray must start, given the floats of this one
  Shell *own;           // made in the renderer's space, where a matrix has no affine inverse
} Obstacle;

// A point of the light, on the unit disc.
typedef struct DiscPoint {
  float x, y, square; // the square of its radius
} DiscPoint;

// Start from {0}. Its memory is reused from one build to the next.
typedef struct Rays {
  Obstacle *obstacles;
  uint32_t obstacle_count;
  BoxTree tree;
  Lamp lamp;
  float size; // a sphere's radius; under a directional lamp, 1 - the cosine of the angular radius
  DiscPoint *points;
  int point_count;
} Rays;

// One sample, or a light without a radius, gives a hard shadow.
bool rays_prepare(Rays *rays, const Casting *casting, const Casters *casters, int samples,
                  Error *error);
void rays_free(Rays *rays);

// Writes the share of the light that each fragment sees.
WIDE_DECLARE(void, trace_to_light, const Rays *rays, const Fragments *fragments, float *visible);
