#include "image/image.h"

#include "base/memory.h"
#include "base/pool.h"
#include "image/pixels.h"
#include "image/srgb.h"

#include <pthread.h>
#include <string.h>

enum { COPY_GRAIN = 1 << 18 };

static float byte_tables[2][UINT8_MAX + 1], curved_shorts[UINT16_MAX + 1];

__attribute__((constructor)) static void fill_byte_tables(void) {
  for (int code = 0; code <= UINT8_MAX; code++) {
    byte_tables[false][code] = (float)code / UINT8_MAX;
    byte_tables[true][code] = (float)srgb_to_linear((double)code / UINT8_MAX);
  }
}

static void fill_curved_shorts(void) {
  for (int code = 0; code <= UINT16_MAX; code++)
    curved_shorts[code] = (float)srgb_to_linear((double)code / UINT16_MAX);
}

const float *byte_values(bool srgb) { return byte_tables[srgb]; }

bool image_create(Image *image, int width, int height, PixelFormat format, bool srgb,
                  Error *error) {
  if (width < 1 || height < 1 || width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE)
    return FAIL(error, "a picture's sides must be from 1 to %d pixels, got %d x %d", MAX_IMAGE_SIDE,
                width, height);
  void *pixels = allocate_zeroed((size_t)width * (size_t)height, pixel_bytes(format));
  if (!pixels) return out_of_memory(error);
  *image = (Image){width, height, format, srgb, pixels};
  return true;
}

static void copy_range(void *context, size_t begin, size_t end) {
  const Image *pair = context;
  memcpy(pixel_address(&pair[1], begin), pixel_address(&pair[0], begin),
         (end - begin) * pixel_bytes(pair->format));
}

bool image_copy(const Image *image, Image *copy, Error *error) {
  if (!image->pixels) return FAIL(error, "attempt to use a closed picture");
  Image pair[2] = {*image, *image};
  pair[1].pixels = allocate(pixel_count(image), pixel_bytes(image->format));
  if (!pair[1].pixels) return out_of_memory(error);
  parallel_ranges(copy_range, pair, pixel_count(image), COPY_GRAIN);
  *copy = pair[1];
  return true;
}

void image_free(Image *image) {
  release(image->pixels);
  *image = (Image){0};
}

static void decode_bytes(const uint8_t *codes, size_t count, bool srgb, Color *out) {
  const float *color = byte_tables[srgb], *alpha = byte_tables[false];
  for (size_t i = 0; i < count; i++, codes += 4)
    out[i] = (Color){color[codes[0]], color[codes[1]], color[codes[2]], alpha[codes[3]]};
}

static float decode_short(uint16_t code, bool srgb) {
  return srgb ? curved_shorts[code] : (float)code / UINT16_MAX;
}

static void decode_shorts(const uint16_t *codes, size_t count, bool srgb, Color *out) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (srgb) pthread_once(&once, fill_curved_shorts);
  for (size_t i = 0; i < count; i++, codes += 4)
    out[i] = (Color){decode_short(codes[0], srgb), decode_short(codes[1], srgb),
                     decode_short(codes[2], srgb), decode_short(codes[3], false)};
}

void image_to_colors(const Image *image, size_t first, size_t count, Color *out) {
  const void *pixels = pixel_address(image, first);
  switch (image->format) {
  case PIXELS_RGBA8: decode_bytes(pixels, count, image->srgb, out); break;
  case PIXELS_RGBA16: decode_shorts(pixels, count, image->srgb, out); break;
  case PIXELS_FLOAT: memcpy(out, pixels, count * sizeof *out); break;
  }
}

static uint16_t encode_short(float value, bool srgb) {
  double held = lesser(1, larger(0, value));
  return (uint16_t)lround((srgb ? linear_to_srgb(held) : held) * UINT16_MAX);
}

static void encode_shorts(const Color *colors, size_t count, bool srgb, uint16_t *codes) {
  for (size_t i = 0; i < count; i++, codes += 4) {
    codes[0] = encode_short(colors[i].r, srgb);
    codes[1] = encode_short(colors[i].g, srgb);
    codes[2] = encode_short(colors[i].b, srgb);
    codes[3] = encode_short(colors[i].a, false);
  }
}

void image_from_colors(Image *image, size_t first, size_t count, const Color *colors) {
  void *pixels = pixel_address(image, first);
  switch (image->format) {
  case PIXELS_RGBA8: WIDE_PICK(encode_colors)(colors, count, image->srgb, pixels); break;
  case PIXELS_RGBA16: encode_shorts(colors, count, image->srgb, pixels); break;
  case PIXELS_FLOAT: memcpy(pixels, colors, count * sizeof *colors); break;
  }
}

static void narrow_shorts(const uint16_t *codes, size_t count, uint8_t *out) {
  for (size_t i = 0; i < count; i++) out[i] = (uint8_t)((codes[i] + 128) / 257);
}

void image_to_rgba8(const Image *image, size_t first, size_t count, uint8_t *out) {
  const void *pixels = pixel_address(image, first);
  switch (image->format) {
  case PIXELS_RGBA8: memcpy(out, pixels, 4 * count); break;
  case PIXELS_RGBA16: narrow_shorts(pixels, 4 * count, out); break;
  case PIXELS_FLOAT: WIDE_PICK(encode_colors)(pixels, count, image->srgb, out); break;
  }
}

Color image_get(const Image *image, int x, int y) {
  Color color = {0};
  image_to_colors(image, (size_t)y * (size_t)image->width + (size_t)x, 1, &color);
  return color;
}

void image_set(Image *image, int x, int y, Color color) {
  image_from_colors(image, (size_t)y * (size_t)image->width + (size_t)x, 1, &color);
}

bool rgba8_is_opaque(const uint8_t *pixels, size_t count) {
  enum { BLOCK = 32 }; // a fixed length, which compilers turn into vector code
  uint8_t common[BLOCK];
  memset(common, UINT8_MAX, BLOCK);
  size_t at = 0;
  for (; at + BLOCK <= 4 * count; at += BLOCK)
    for (size_t k = 0; k < BLOCK; k++) common[k] &= pixels[at + k];
  for (; at < 4 * count; at += 4) common[3] &= pixels[at + 3];
  for (size_t k = 7; k < BLOCK; k += 4) common[3] &= common[k];
  return common[3] == UINT8_MAX;
}
