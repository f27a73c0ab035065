#include "image/texture.h"

#include "base/memory.h"
#include "base/pool.h"
#include "image/pixels.h"

#include <stdatomic.h>

enum { CENSUS_GRAIN = 1 << 18 };

typedef struct Census {
  const Image *image;
  atomic_size_t with_alpha;
} Census;

// Alpha as a share of the format's full value.
static inline float alpha_at(const Image *image, size_t index) {
  if (image->format == PIXELS_FLOAT) return ((const Color *)image->pixels)[index].a;
  if (image->format == PIXELS_RGBA16)
    return (float)((const uint16_t *)image->pixels)[4 * index + 3] / UINT16_MAX;
  return (float)((const uint8_t *)image->pixels)[4 * index + 3] / UINT8_MAX;
}

static void count_alphas(void *context, size_t begin, size_t end) {
  Census *census = context;
  const Image *image = census->image;
  if (image->format == PIXELS_RGBA8 && rgba8_is_opaque(pixel_address(image, begin), end - begin))
    return;
  size_t count = 0;
  for (size_t i = begin; i < end; i++) count += alpha_at(image, i) < 1;
  census->with_alpha += count;
}

static void drop(Atlas **atlas) {
  release(*atlas);
  *atlas = NULL;
}

void texture_changed(Texture *texture) {
  static _Atomic uint64_t revisions;
  for (int use = 0; use < USE_COUNT; use++) drop(&texture->atlases[use]);
  drop(&texture->surroundings);
  drop(&texture->blurred_surroundings);
  texture->has_alpha = texture->texels_with_alpha > 0;
  texture->revision = ++revisions;
}

void texture_adopt(Texture *texture, Image *image, Wrap wrap) {
  Census census = {.image = image};
  parallel_ranges(count_alphas, &census, pixel_count(image), CENSUS_GRAIN);
  *texture = (Texture){.image = *image,
                       .filter = FILTER_ANISOTROPIC,
                       .anisotropy = MAX_ANISOTROPY,
                       .wrap = {wrap, wrap},
                       .texels_with_alpha = census.with_alpha};
  *image = (Image){0};
  texture_changed(texture);
}

bool texture_from_image(Texture *texture, const Image *image, Wrap wrap, Error *error) {
  Image copy;
  if (!image_copy(image, &copy, error)) return false;
  texture_adopt(texture, &copy, wrap);
  return true;
}

void texture_copy_options(Texture *texture, const Texture *source) {
  texture->wrap[0] = source->wrap[0];
  texture->wrap[1] = source->wrap[1];
  texture->filter = source->filter;
  texture->anisotropy = source->anisotropy;
  texture->mapping = source->mapping;
  texture->srgb_assumed = source->srgb_assumed;
}

void texture_derive(Texture *texture, Image *image, const Texture *source) {
  texture_adopt(texture, image, WRAP_REPEAT);
  texture_copy_options(texture, source);
}

void texture_set(Texture *texture, int x, int y, Color color) {
  size_t index = (size_t)y * (size_t)texture->image.width + (size_t)x;
  Census before = {.image = &texture->image}, after = {.image = &texture->image};
  count_alphas(&before, index, index + 1);
  image_set(&texture->image, x, y, color);
  count_alphas(&after, index, index + 1);
  texture->texels_with_alpha += after.with_alpha - before.with_alpha;
  texture_changed(texture);
}

void texture_free(Texture *texture) {
  texture_changed(texture);
  image_free(&texture->image);
  *texture = (Texture){0};
}
