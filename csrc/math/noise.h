// Repeatable randomness over points of one to four dimensions, rounded to floats.
#pragma once

#include "base/simd.h"

// From 0 up to, but not including, 1.
WIDE_DECLARE(float, hash_at, const float point[4], int dimensions);

// Gradient noise (Perlin, "Improving Noise", 2002): -1 to 1, and 0 at whole coordinates.
WIDE_DECLARE(float, noise_at, const float point[4], int dimensions);
