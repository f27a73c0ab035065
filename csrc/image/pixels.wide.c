#include "image/pixels.h"

#include "image/wide_encode.h"

void WIDE(encode_colors)(const Color *colors, size_t count, bool srgb, uint8_t *rgba8) {
  for (size_t first = 0; first < count; first += LANES) {
    size_t present = count - first < LANES ? count - first : LANES;
    const float *pixels[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
      pixels[lane] = &colors[first + (lane < present ? lane : 0)].r;
    }
    Floats rgba[4];
    gather_rows(pixels, 0, rgba);
    Ints encoded = encode_rgba8(rgba, srgb);
    if (present == LANES) {
      memcpy(rgba8 + 4 * first, &encoded, sizeof encoded);
    } else {
      memcpy(rgba8 + 4 * first, &encoded, 4 * present);
    }
  }
}
