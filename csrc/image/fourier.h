// The discrete Fourier transform of a grid of any size, in n log n, on KISS FFT.
#pragma once

#include "base/error.h"

typedef struct Complex {
  float re, im;
} Complex;

// In place, and with no scaling either way. The forward transform's exponent is negative.
bool fourier_transform(Complex *grid, int width, int height, bool inverse, Error *error);
