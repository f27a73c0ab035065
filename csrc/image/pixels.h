// The conversions between pixel formats that image.c and the sampler's storage share.
#pragma once

#include "base/simd.h"
#include "math/vector.h"

#include <stddef.h>
#include <stdint.h>

// The linear value of each 8-bit code.
const float *byte_values(bool srgb);

WIDE_DECLARE(void, encode_colors, const Color *colors, size_t count, bool srgb, uint8_t *rgba8);
