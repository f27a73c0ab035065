// A shadow map as something to look at.
#include "shadow/map.h"

#include <string.h>

static float depth_at(const Level *level, int x, int y) {
  bool inside = x >= 0 && y >= 0 && x < level->width && y < level->height;
  return inside ? level->planes[NEAR_DEPTH][(size_t)y * level->stride + x] : 0;
}

// Grows evenly with the distance from the light.
static double distance_of(const ShadowMap *map, float depth) {
  return map->perspective ? 1.0 / depth : -depth;
}

static float lowest_drawn(const Layer *layer) {
  float lowest = layer->highest;
  for (int y = 0; y < layer->levels[0].height; y++) {
    for (int x = 0; x < layer->levels[0].width; x++) {
      float depth = depth_at(layer->levels, x, y);
      lowest = depth > 0 && depth < lowest ? depth : lowest;
    }
  }
  return lowest;
}

bool map_picture(const ShadowMap *map, int index, int size, Image *image, Error *error) {
  enum { FARTHEST_GREY = 215 };
  if (!image_create(image, size, size, PIXELS_RGBA8, true, error)) return false;
  memset(image->pixels, 0xFF, 4 * pixel_count(image));
  if (index >= map->layer_count) return true;
  const Layer *layer = &map->layers[index];
  const Level *level = layer->levels;
  double near = distance_of(map, layer->highest), far = distance_of(map, lowest_drawn(layer));
  double contrast = !map->is_silhouette && far > near ? FARTHEST_GREY / (far - near) : 0;
  double step = larger(level->width, level->height) / size;
  for (int y = 0; y < size; y++) {
    for (int x = 0; x < size; x++) {
      float depth = depth_at(level, (int)floor((x + 0.5 - size / 2.0) * step + level->width / 2.0),
                             (int)floor((y + 0.5 - size / 2.0) * step + level->height / 2.0));
      if (depth > 0)
        memset(pixel_address(image, (size_t)y * size + x),
               (int)((distance_of(map, depth) - near) * contrast), 3);
    }
  }
  return true;
}
