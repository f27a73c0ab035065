// A single point takes the same path as a shader's, so the two agree to the bit.
#include "math/noise.h"

#include "math/wide_noise.h"

Floats WIDE(noise_of)(const Floats *point, int dimensions) {
  switch (dimensions) {
  case 1: return noise_lanes(point, 1);
  case 2: return noise_lanes(point, 2);
  case 3: return noise_lanes(point, 3);
  default: return noise_lanes(point, 4);
  }
}

float WIDE(noise_at)(const float point[4], int dimensions) {
  const Floats lanes[] = {splat(point[0]), splat(point[1]), splat(point[2]), splat(point[3])};
  return WIDE(noise_of)(lanes, dimensions)[0];
}

float WIDE(hash_at)(const float point[4], int dimensions) {
  const Floats lanes[] = {splat(point[0]), splat(point[1]), splat(point[2]), splat(point[3])};
  return hash_lanes(lanes, dimensions < 4 ? dimensions : 4)[0];
}
