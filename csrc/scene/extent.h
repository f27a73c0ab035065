// How far the vertices of some draws reach.
#pragma once

#include "base/simd.h"
#include "render/pass.h"

typedef struct Subject {
  const Draw *draws;
  size_t count;
  bool without_shadow_catchers; // leaves out the draws in a "shadow" material
} Subject;

static inline bool subject_includes(Subject subject, const Draw *draw) {
  return !subject.without_shadow_catchers || draw->material->model != MODEL_SHADOW;
}

// The box around the vertices, after the affine `space` has taken them from the world.
Box subject_box(Subject subject, const Mat4 *space);

// The distance of the farthest vertex from `center`.
double subject_radius(Subject subject, Vec3 center);

// Three rows of an affine map, and what it makes of some points.
typedef struct Rows {
  float at[3][4];
} Rows;

typedef struct Reach {
  float low[3], high[3]; // without the map's last column, which would cost them precision
  float squared_radius;
} Reach;

WIDE_DECLARE(Reach, reach_of_points, const float *xyz, size_t count, const Rows *rows);
