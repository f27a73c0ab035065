// A convex region, as the intersection of half-spaces.
#pragma once

#include "math/box.h"

enum { MAX_POLYTOPE_PLANES = 20, MAX_POLYTOPE_CORNERS = MAX_POLYTOPE_PLANES * MAX_POLYTOPE_PLANES };

// Holds the points where n·p + d is 0 or more for each plane (n, d).
typedef struct Polytope {
  Vec4 planes[MAX_POLYTOPE_PLANES];
  int count;
} Polytope;

Polytope polytope_of_box(Box box);
void polytope_cut(Polytope *polytope, Vec3 normal, double offset);

// Lists both ends of every edge of a bounded polytope, and returns how many those are.
int polytope_corners(const Polytope *polytope, Vec3 corners[MAX_POLYTOPE_CORNERS]);
