// Points of surfaces as one layer of a shadow map sees them.
#pragma once

#include "math/wide_vector.h"
#include "shadow/map.h"

// A texel hides a point if it lies above the point's plane. Comparing with the plane, and not with
// the point's own depth, is what lets a filter be wide and a bias small.
typedef struct Receiver {
  Floats x, y, depth;      // in texels, with centres at +0.5
  Floats slope_x, slope_y; // the plane's change of depth over a texel
  Floats unit;             // the depth of a step as long as a texel is wide
} Receiver;

INLINE Floats row_at(const float row[4], Floats3 p) { return row_times(row, p, true); }
