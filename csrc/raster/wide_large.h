// Setting up a large triangle's edges and depths in one tile.
#pragma once

#include "raster/wide_tile.h"

// A sample of pixel (x, y) of the tile is inside if a·x + b·y > limits[sample].
typedef struct Edge {
  int32_t a, b, limits[MAX_SAMPLES];
  int32_t block_limit; // for a block's first pixel: could any sample of the block be inside?
} Edge;

typedef enum Side { OUTSIDE, CROSSING, INSIDE } Side;

static inline int64_t positive_part(int64_t value) { return value > 0 ? value : 0; }

// Edge functions need 64 bits across the guard band. Only an edge that crosses the tile is tested
// in it, and the values of that one fit in 32 once whole pixels are the step.
INLINE Side set_up_edge(const Tile *tile, const LargeTriangle *t, int k, int next, int samples,
                        Edge *edge) {
  int64_t a = t->y[k] - t->y[next], b = t->x[next] - t->x[k];
  // The top-left rule: a sample exactly on an edge belongs to the triangle right of it or below it.
  int64_t limit = a * (t->x[k] - tile->x * SUBPIXELS) + b * (t->y[k] - tile->y * SUBPIXELS) -
                  (a > 0 || (a == 0 && b > 0));
  int64_t across = a * TILE_WIDTH * SUBPIXELS, down = b * TILE_HEIGHT * SUBPIXELS;
  int64_t most = positive_part(across) + positive_part(down);
  if (most <= limit) return OUTSIDE;
  bool inside = across + down - most > limit;
  if (inside) a = b = 0, limit = -1;
  edge->a = (int32_t)a, edge->b = (int32_t)b;
  int32_t least = INT32_MAX;
  for (int s = 0; s < samples; s++) {
    SampleOffset offset = sample_offsets(samples)[s];
    edge->limits[s] = (int32_t)((limit - a * offset.x - b * offset.y) >> SUBPIXEL_BITS);
    least = edge->limits[s] < least ? edge->limits[s] : least;
  }
  edge->block_limit = (int32_t)(least - positive_part(a * (BLOCK_WIDTH - 1)) -
                                positive_part(b * (BLOCK_HEIGHT - 1)));
  return inside ? INSIDE : CROSSING;
}

typedef struct DepthPlane {
  float at_samples[MAX_SAMPLES], dx, dy; // in the tile's first pixel, and by pixel
} DepthPlane;

INLINE DepthPlane set_up_depth(const Tile *tile, const LargeTriangle *t, int samples) {
  DepthPlane plane = {0};
  plane.dx = (float)(t->depth_dx * SUBPIXELS), plane.dy = (float)(t->depth_dy * SUBPIXELS);
  for (int s = 0; s < samples; s++) {
    SampleOffset offset = sample_offsets(samples)[s];
    plane.at_samples[s] =
        (float)(t->depth + t->depth_dx * (tile->x * SUBPIXELS + offset.x - t->x[0]) +
                t->depth_dy * (tile->y * SUBPIXELS + offset.y - t->y[0]));
  }
  return plane;
}
