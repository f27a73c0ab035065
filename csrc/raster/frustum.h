// Culling boxes against the planes of a view, in an item's own coordinates.
#pragma once

#include "raster/bins.h"

typedef struct Frustum {
  float planes[4][8]; // [coefficient][plane], padded so that the tests compile to vector code
} Frustum;

static inline Frustum frustum_of(const View *view, const Item *item) {
  float margin = (item->width / 2 + 1) * SUBPIXELS;
  float right = (float)view->width * SUBPIXELS + margin;
  float bottom = (float)view->height * SUBPIXELS + margin;
  Frustum frustum = {0};
  for (int k = 0; k < 4; k++) {
    float x = item->to_screen[0][k], y = item->to_screen[1][k];
    float depth = item->to_screen[2][k], w = item->to_screen[3][k];
    float *planes = frustum.planes[k];
    planes[0] = x + margin * w, planes[1] = right * w - x;
    planes[2] = y + margin * w, planes[3] = bottom * w - y;
    planes[4] = depth, planes[5] = w - depth;
  }
  return frustum;
}

static inline bool frustum_excludes(const Frustum *frustum, const float low[3],
                                    const float high[3]) {
  int outside = 0;
  for (int plane = 0; plane < 8; plane++) {
    float reach = frustum->planes[3][plane];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
      float a = frustum->planes[k][plane] * low[k], b = frustum->planes[k][plane] * high[k];
      reach += a > b ? a : b;
    }
    outside |= reach < 0;
  }
  return outside;
}
