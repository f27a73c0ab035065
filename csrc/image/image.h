// A rectangle of RGBA pixels with straight alpha, in rows from the top.
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "math/vector.h"

#include <stddef.h>
#include <stdint.h>

enum { MAX_IMAGE_SIDE = 16384 };

// Only a texture's file gives 16 bits.
typedef enum PixelFormat { PIXELS_RGBA8, PIXELS_FLOAT, PIXELS_RGBA16 } PixelFormat;

typedef struct Image {
  int width, height;
  PixelFormat format;
  bool srgb; // whether the 8-bit form of its colours is curved; floats are always linear
  void *pixels;
} Image;

static inline size_t pixel_count(const Image *image) {
  return (size_t)image->width * (size_t)image->height;
}

static inline size_t pixel_bytes(PixelFormat format) {
  return format == PIXELS_RGBA8 ? 4 : format == PIXELS_RGBA16 ? 8 : sizeof(Color);
}

static inline void *pixel_address(const Image *image, size_t index) {
  return (char *)image->pixels + index * pixel_bytes(image->format);
}

// Transparent black. A size below 1 or past the limit is an error.
bool image_create(Image *image, int width, int height, PixelFormat format, bool srgb, Error *error);
bool image_copy(const Image *image, Image *copy, Error *error);
void image_free(Image *image);

Color image_get(const Image *image, int x, int y);
void image_set(Image *image, int x, int y, Color color);

// `count` pixels from the one at row-major index `first`, as RGBA8 or as linear floats.
void image_to_rgba8(const Image *image, size_t first, size_t count, uint8_t *out);
void image_to_colors(const Image *image, size_t first, size_t count, Color *out);

// The other way, with values held to what the format can store.
void image_from_colors(Image *image, size_t first, size_t count, const Color *colors);

// PNG, JPEG, BMP, TGA or HDR, by the path's extension.
bool image_save(const Image *image, const char *path, Error *error);
bool image_encode_png(const Image *image, Bytes *png, Error *error);

// The same formats, told apart by content. `name` is for messages. Any thread may call this.
bool image_decode(const void *bytes, size_t size, const char *name, Image *image, Error *error);
