// Filtered lookups, a batch at a time: the one sampler of materials, shaders and backgrounds.
// Colours come out linear, with straight alpha. Any coordinate is safe, NaN included.
#pragma once

#include "base/error.h"
#include "base/simd.h"

typedef struct Texture Texture;

// Decides whether 8-bit texels are curved, unless the texture's `srgb` option was given.
typedef enum TextureUse { USE_COLOR, USE_DATA } TextureUse;

// Columns of coordinates, with (0, 0) at the bottom left, and their change from pixel to pixel.
// Without du_dx the full-size level is read.
typedef struct Footprints {
  const float *u, *v, *du_dx, *dv_dx, *du_dy, *dv_dy;
} Footprints;

// Builds, once, what the texture's filter reads. Call it before sampling, outside parallel loops.
// A closed texture is an error.
bool texture_prepare(Texture *texture, TextureUse use, Error *error);

// `count` is at most BATCH.
WIDE_DECLARE(void, texture_sample, const Texture *texture, TextureUse use,
             const Footprints *footprints, int count, float *const rgba[4]);
