// Filtered lookups, a batch at a time: the one sampler of materials, shaders and backgrounds.
// Colours come out linear, with straight alpha. Any coordinate is safe, NaN included.
#pragma once

#include "base/error.h"
#include "base/simd.h"

typedef struct Texture Texture;

// Decides whether 8-bit texels are curved, unless the texture's `srgb` option was given, and
// what alpha does: it weights a colour's texels, is one more channel of data, or is ignored.
typedef enum TextureUse { USE_COLOR, USE_DATA, USE_OPAQUE_COLOR, USE_COUNT } TextureUse;

// Columns of coordinates, with (0, 0) at the bottom left, and their change from pixel to pixel.
// Without du_dx the full-size level is read.
typedef struct Footprints {
  const float *u, *v, *du_dx, *dv_dx, *du_dy, *dv_dy;
  const float *level; // optional: the mipmap level, in place of the derivatives
} Footprints;

// Builds, once, what the texture's filter reads. Call it before sampling, outside parallel loops.
// A closed texture is an error.
bool texture_prepare(Texture *texture, TextureUse use, Error *error);

// `count` is at most BATCH.
WIDE_DECLARE(void, texture_sample, const Texture *texture, TextureUse use,
             const Footprints *footprints, int count, float *const rgba[4]);
