// Points, a vector at a time.
#pragma once

#include "implicit/solid.h"
#include "math/wide_vector.h"

INLINE Floats3 load_points(const Points *points, int i) {
  return (Floats3){load(points->at[0] + i), load(points->at[1] + i), load(points->at[2] + i)};
}

INLINE void store_points(Points *points, int i, Floats3 v) {
  store(points->at[0] + i, v.x), store(points->at[1] + i, v.y), store(points->at[2] + i, v.z);
}

// Stores only the lanes of `mask`, without gaps.
INLINE void pack_points(Points *points, int i, Mask mask, Floats3 v) {
  store_points(points, i, (Floats3){compress(mask, v.x), compress(mask, v.y), compress(mask, v.z)});
}

INLINE Floats largest_component(Floats3 v) {
  return maximum(maximum(absolute(v.x), absolute(v.y)), absolute(v.z));
}
