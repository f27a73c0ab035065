// Pixels as an H.264 encoder holds them: a plane of luma, then one of blue and red differences in
// pairs, a pair for each square of four pixels. BT.709, in the range 16 to 235.
#pragma once

#include "base/simd.h"

#include <stdint.h>

// Converts two rows of RGBA8 of an even `width`. It reads up to a vector past them.
WIDE_DECLARE(void, convert_to_nv12, const uint32_t *rows, int width, uint8_t *luma,
             uint8_t *chroma);
