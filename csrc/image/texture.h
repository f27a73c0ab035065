// A picture together with how it is sampled. A zeroed Texture is a closed one.
#pragma once

#include "image/image.h"
#include "image/sampler.h"

enum { MAX_ANISOTROPY = 16, CUBE_FACES = 6, MAX_CUBE_SIDE = 4096 };

typedef enum TextureFilter {
  FILTER_NEAREST,
  FILTER_BILINEAR,
  FILTER_BICUBIC,
  FILTER_TRILINEAR,
  FILTER_RIPMAP,
  FILTER_ANISOTROPIC,
  FILTER_EWA
} TextureFilter;

typedef enum Wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } Wrap;
typedef enum Mapping { MAPPING_EQUIRECTANGULAR, MAPPING_SPHERE, MAPPING_CUBE } Mapping;

typedef struct Atlas Atlas;

struct Texture {
  Image image; // a cube map's faces lie one below the other
  TextureFilter filter;
  int anisotropy;
  Wrap wrap[2]; // along u and v
  Mapping mapping;
  bool srgb_assumed; // nobody said that the file's values are colours, so data reads them raw

  bool has_alpha; // some texel's alpha is below 1
  size_t texels_with_alpha;
  uint64_t revision; // unique in the process, and new after each change of pixels or options

  // What the sampler reads, built on demand.
  Atlas *atlases[USE_COUNT], *surroundings, *blurred_surroundings;
};

// Gives a zeroed texture a copy of `image`, the default filter and `wrap`.
bool texture_from_image(Texture *texture, const Image *image, Wrap wrap, Error *error);

// The same without the copy: the pixels become the texture's, and `image` is zeroed.
void texture_adopt(Texture *texture, Image *image, Wrap wrap);

// All but `srgb`, which belongs to the image.
void texture_copy_options(Texture *texture, const Texture *source);

// Adopts `image`, which was computed from `source`, with the options of `source`.
void texture_derive(Texture *texture, Image *image, const Texture *source);

void texture_set(Texture *texture, int x, int y, Color color);

// Call after changing an option.
void texture_changed(Texture *texture);
void texture_free(Texture *texture);

// The texel that stands at `index`, which may lie outside 0..size-1.
static inline int wrap_index(int index, int size, Wrap wrap) {
  if (index >= 0 && index < size) return index;
  if (wrap == WRAP_CLAMP || size <= 1) return index < 0 ? 0 : size - 1;
  int period = wrap == WRAP_MIRROR ? 2 * size : size, phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

static inline int last_mipmap_level(int width, int height) {
  return 31 - __builtin_clz((unsigned)(width | height));
}

static inline int mipmap_size(int size, int level) { return size >> level > 0 ? size >> level : 1; }
