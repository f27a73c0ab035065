// Work on runs of pixels, outside any Image.
#pragma once

#include "base/simd.h"
#include "math/vector.h"

#include <stddef.h>
#include <stdint.h>

// The linear value of each 8-bit code.
const float *byte_values(bool srgb);

bool rgba8_is_opaque(const uint8_t *pixels, size_t count);

WIDE_DECLARE(void, encode_colors, const Color *colors, size_t count, bool srgb, uint8_t *rgba8);
