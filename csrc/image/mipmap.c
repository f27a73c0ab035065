// A level of the sampler's mipmap as a picture of its own.
#include "base/pool.h"
#include "image/signal.h"

typedef struct Readout {
  const Texture *texture;
  Image *result;
  float level;
} Readout;

static void read_texels(void *context, size_t begin, size_t end) {
  const Readout *job = context;
  size_t width = (size_t)job->result->width;
  int count = (int)(end - begin);
  float u[BATCH] = {0}, v[BATCH] = {0}, level[BATCH] = {0}, rgba[4][BATCH];
  for (int i = 0; i < count; i++) {
    size_t x = (begin + (size_t)i) % width, y = (begin + (size_t)i) / width;
    u[i] = ((float)x + 0.5F) / (float)width;
    v[i] = 1 - ((float)y + 0.5F) / (float)job->result->height;
    level[i] = job->level;
  }
  Footprints centres = {.u = u, .v = v, .level = level};
  float *const channels[4] = {rgba[0], rgba[1], rgba[2], rgba[3]};
  WIDE_PICK(texture_sample)(job->texture, USE_COLOR, &centres, count, channels);
  Color *out = (Color *)job->result->pixels + begin;
  for (int i = 0; i < count; i++) out[i] = (Color){rgba[0][i], rgba[1][i], rgba[2][i], rgba[3][i]};
}

bool texture_mipmap(Texture *texture, int level, Image *result, Error *error) {
  const Image *image = &texture->image;
  if (level == 0) return image_copy(image, result, error);
  if (!texture_prepare(texture, USE_COLOR, error) ||
      !image_create(result, mipmap_size(image->width, level), mipmap_size(image->height, level),
                    PIXELS_FLOAT, image->srgb, error))
    return false;
  parallel_ranges(read_texels, &(Readout){texture, result, (float)level}, pixel_count(result),
                  BATCH);
  return true;
}
