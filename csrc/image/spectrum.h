// A picture as a sum of waves.
#pragma once

#include "image/fourier.h"
#include "image/texture.h"

// Two real channels share each complex transform. A zeroed Spectrum is a closed one.
typedef struct Spectrum {
  int width, height;
  Complex *red_green, *blue_alpha;
  Texture options; // those of the source; it has no pixels
} Spectrum;

bool spectrum_of(const Texture *texture, Spectrum *spectrum, Error *error);
void spectrum_free(Spectrum *spectrum);

// Each channel's coefficient of the wave with that many cycles across and down the picture.
void spectrum_get(const Spectrum *spectrum, int64_t across, int64_t down, Complex rgba[4]);

bool spectrum_inverse(const Spectrum *spectrum, Image *result, Error *error);

// The logarithm of the magnitudes as greys, with zero frequency at (width / 2, height / 2).
bool spectrum_picture(const Spectrum *spectrum, Image *result, Error *error);

// Keeps the waves of up to `cutoff` cycles a pixel or, with `high`, all the others. Alpha stays.
bool texture_cut_off(const Texture *texture, double cutoff, bool high, Image *result, Error *error);
