#include "shader/grid.h"

#include "image/pixels.h"
#include "image/wide_encode.h"

void WIDE(count_up)(float first, float divisor, int count, float *column) {
  for (int at = 0; at < count; at += LANES)
    store(column + at, (to_floats(lane_numbers() + at) + first) / divisor);
}

void WIDE(decode_columns)(const Image *image, size_t first, int count, float rgba[4][BATCH]) {
  if (image->format == PIXELS_FLOAT) {
    const float *pixels = pixel_address(image, first);
    for (int i = 0; i < count; i++)
      UNROLL for (int k = 0; k < 4; k++) rgba[k][i] = pixels[4 * i + k];
    return;
  }
  const float *values = byte_values(image->srgb);
  for (int at = 0; at < count; at += LANES) {
    Floats color[4];
    decode_rgba8(load_ints(pixel_address(image, first + (size_t)at)), values, color);
    UNROLL for (int k = 0; k < 4; k++) store(rgba[k] + at, color[k]);
  }
}

static void store_floats(const float *const *outputs, int count, const Color *old, Color *colors) {
  for (int i = 0; i < count; i++)
    colors[i] = outputs[OUTPUT_DISCARD][i] != 0
                    ? old[i]
                    : (Color){outputs[0][i], outputs[1][i], outputs[2][i], outputs[3][i]};
}

void WIDE(encode_columns)(const float *const outputs[FRAGMENT_OUTPUTS], int count,
                          const Image *image, size_t first, void *pixels) {
  if (image->format == PIXELS_FLOAT) {
    store_floats(outputs, count, pixel_address(image, first), (Color *)pixels + first);
    return;
  }
  const uint32_t *old = pixel_address(image, first);
  uint32_t encoded[BATCH];
  for (int at = 0; at < count; at += LANES) {
    Floats rgba[4];
    UNROLL for (int k = 0; k < 4; k++) rgba[k] = load(outputs[k] + at);
    Mask kept = equal(load(outputs[OUTPUT_DISCARD] + at), splat(0));
    store_ints(encoded + at,
               choose_ints(kept, encode_rgba8(rgba, image->srgb), load_ints(old + at)));
  }
  memcpy((uint32_t *)pixels + first, encoded, (size_t)count * sizeof *encoded);
}
