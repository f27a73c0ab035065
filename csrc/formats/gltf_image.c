#include "formats/gltf_image.h"

#include "base/pool.h"

typedef struct Conforming {
  Image colors, opacities; // without pixels if absent
  bool opacity_in_alpha;
  Image *image;
} Conforming;

static Image as_used(const Texture *texture, TextureUse use) {
  Image image = texture ? texture->image : (Image){0};
  if (texture && use == USE_DATA && texture->srgb_assumed) image.srgb = false;
  return image;
}

static Color stretched(const Image *source, const Image *onto, int x, int y) {
  if (!source->pixels) return (Color){1, 1, 1, 1};
  return image_get(source, (2 * x + 1) * source->width / (2 * onto->width),
                   (2 * y + 1) * source->height / (2 * onto->height));
}

static void conform_row(void *context, size_t row) {
  const Conforming *conforming = context;
  for (int x = 0, y = (int)row; x < conforming->image->width; x++) {
    Color color = stretched(&conforming->colors, conforming->image, x, y);
    Color opacity = stretched(&conforming->opacities, conforming->image, x, y);
    color.a *= conforming->opacity_in_alpha ? opacity.a : opacity.r;
    image_set(conforming->image, x, y, color);
  }
}

bool gltf_conform_image(const Texture *texture, TextureUse use, const Texture *opacity_map,
                        Image *image, Error *error) {
  Conforming conforming = {as_used(texture, use), as_used(opacity_map, USE_DATA),
                           opacity_map && opacity_map->has_alpha, image};
  const Image *colors = &conforming.colors, *opacities = &conforming.opacities;
  if (!opacity_map && colors->format == PIXELS_RGBA8 && colors->srgb == (use == USE_COLOR))
    return image_copy(colors, image, error);
  int width = (int)larger(colors->width, opacities->width);
  int height = (int)larger(colors->height, opacities->height);
  if (!image_create(image, width, height, PIXELS_RGBA8, use == USE_COLOR, error)) return false;
  parallel_for(conform_row, &conforming, (size_t)height);
  return true;
}
