// The rays through a view's pixels, in the space of something that it looks at.
#pragma once

#include "pipeline/lineup.h"

// The place (x, y), in pixels, stands for x * by_x + y * by_y + corner: in a perspective view the
// ray's direction, from `fixed`; in a parallel one its origin, with `fixed` as the direction.
typedef struct Sight {
  bool parallel;
  float by_x[3], by_y[3], corner[3], fixed[3];
  float pixel;        // the longer of by_x and by_y
  float depth_row[3]; // depth·w along a ray is origin_depth + t * dot(depth_row, direction)
  float origin_depth;
} Sight;

// `matrix` leads from that space to the view's. False if it flattens the space.
bool sight_of(const View *view, const Mat4 *matrix, Sight *sight);

// From the space of an instance's solid to the renderer's.
Mat4 solid_matrix(const Instance *instance);
