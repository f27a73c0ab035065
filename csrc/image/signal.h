// Pictures as signals. Each result is a new float image, and filtering is in linear light.
#pragma once

#include "image/texture.h"

enum { MAX_SIGMA = 4096, MAX_KERNEL_SIDE = 255 };

// Rows of weights from the top. The centre is at (width / 2, height / 2), rounded down.
typedef struct Kernel {
  int width, height;
  const float *weights;
} Kernel;

// These two continue the picture past its edges by the texture's wrap.
bool texture_convolve(const Texture *texture, const Kernel *kernel, Image *result, Error *error);
bool texture_blur(const Texture *texture, double sigma, Image *result, Error *error);

bool texture_resize(const Texture *texture, int width, int height, Image *result, Error *error);

// The level as the sampler holds it.
bool texture_mipmap(Texture *texture, int level, Image *result, Error *error);
