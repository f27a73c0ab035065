// A texture as the sampler reads it: every level in one sheet of texels, linear or nearly so.
//
// Each level has a border that continues it as its wrap does, and all share one stride. So the
// 2 x 2 texels of any lookup are two plain loads from one index, with no test for edges.
//
//   mipmap  +-------+      ripmap  +-------+---+-+
//           |   0   |              |  0,0  |1,0| |
//           +---+-+-+              +-------+---+-+
//           | 1 |2|                |  0,1  |1,1| |
#pragma once

#include "image/texture.h"

enum { BORDER = 2, MAX_LEVELS = 16, MAX_ALIKE = 6 };

typedef enum TexelFormat {
  TEXELS_ROOTS,  // one word: the square roots of red, green and blue in 11, 11 and 10 bits
  TEXELS_SHORTS, // two words: RGBA in 16 bits each
  TEXELS_FLOATS  // four words
} TexelFormat;

enum { FULL_ROOT = 2047, FULL_BLUE_ROOT = 1023 };

typedef enum AlphaRole { ALPHA_IS_ONE, ALPHA_IS_DATA, ALPHA_IS_WEIGHT } AlphaRole;

// One block of memory: release() frees it.
struct Atlas {
  _Alignas(64) float *words; // they follow this struct
  int width, height, last_level;
  int faces;               // 1, or the 6 of a cube, each with levels of its own
  int stride, face_stride; // in texels
  TexelFormat format;
  AlphaRole alpha;
  TextureFilter filter;
  int anisotropy;
  Wrap wrap[2];
  // By level. The index of its top left texel is a row's offset plus a column's.
  float widths[MAX_LEVELS], heights[MAX_LEVELS];
  int32_t column_offsets[MAX_LEVELS], row_offsets[MAX_LEVELS], origins[MAX_LEVELS];
};

// One level of one face. `origin` is the index of its top left texel.
typedef struct Region {
  int origin, width, height;
} Region;

static inline int words_per_texel(TexelFormat format) { return 1 << format; }

static inline float *texel_address(Atlas *atlas, int index) {
  return atlas->words + (size_t)index * (size_t)words_per_texel(atlas->format);
}

// Only a ripmap has regions whose two levels differ.
Region atlas_region(const Atlas *atlas, int level_x, int level_y);

// Lays out the levels of `design`, which gives all but the strides, offsets and origins.
Atlas *atlas_create(const Atlas *design, Error *error);

// The same with all the levels that `image` has, filled from it. With `recurve`, linear floats are
// put back on the sRGB curve that they were assumed to be on.
Atlas *atlas_build(const Atlas *design, const Image *image, bool recurve, Error *error);

// `region` is on the first face, and stands for all of them.
void atlas_fill_borders(Atlas *atlas, Region region);

// An atlas's design for `texture` in that use.
Atlas atlas_design(const Texture *texture, TextureUse use);

// These two write up to BATCH texels of one row. `colors` has room for BATCH.
WIDE_DECLARE(void, atlas_store, Atlas *atlas, int index, const Color *colors, int count,
             bool recurve);
WIDE_DECLARE(void, atlas_reduce, Atlas *atlas, Region from, Region to, int x, int y, int count);

// `faces` is a column for a cube, whose footprints must give the level; else it is NULL.
WIDE_DECLARE(void, atlas_sample, const Atlas *atlas, const Footprints *footprints,
             const int32_t *faces, int count, float *const rgba[4]);

// Whether a lookup weighs the same texels in both.
bool atlases_alike(const Atlas *a, const Atlas *b);

// Filters up to MAX_ALIKE such atlases with one plan. `rgba` has four columns for each.
WIDE_DECLARE(void, sample_alike, const Atlas *const *atlases, int atlas_count,
             const Footprints *footprints, int count, float *const *rgba);

// Uses that would read the same values share the colour's atlas.
static inline TextureUse distinct_use(const Texture *texture, TextureUse use) {
  return texture->has_alpha || (use == USE_DATA && texture->srgb_assumed) ? use : USE_COLOR;
}

// NULL until texture_prepare.
static inline const Atlas *texture_atlas(const Texture *texture, TextureUse use) {
  return texture->atlases[distinct_use(texture, use)];
}
