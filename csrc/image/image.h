// A rectangle of RGBA pixels with straight alpha, in rows from the top.
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "math/vector.h"

#include <stddef.h>
#include <stdint.h>

enum { MAX_IMAGE_SIDE = 16384 };

typedef enum PixelFormat { PIXELS_RGBA8, PIXELS_FLOAT } PixelFormat;

typedef struct Image {
  int width, height;
  PixelFormat format;
  bool srgb; // whether the 8-bit form of its colours is curved; floats are always linear
  void *pixels;
} Image;

// Transparent black. A size below 1 or past the limit is an error.
bool image_create(Image *image, int width, int height, PixelFormat format, bool srgb, Error *error);
void image_free(Image *image);

Color image_get(const Image *image, int x, int y);
void image_set(Image *image, int x, int y, Color color);

// `count` pixels from the one at row-major index `first`, as RGBA8.
void image_to_rgba8(const Image *image, size_t first, size_t count, uint8_t *out);

// PNG, JPEG, BMP, TGA or HDR, by the path's extension.
bool image_save(const Image *image, const char *path, Error *error);
bool image_encode_png(const Image *image, Bytes *png, Error *error);
