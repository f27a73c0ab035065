// The grid of pixels being drawn, and how space maps onto it.
#pragma once

#include "math/matrix.h"

#include <stdint.h>

enum {
  SUBPIXEL_BITS = 8,
  SUBPIXELS = 1 << SUBPIXEL_BITS,
  TILE_WIDTH = 64,
  TILE_HEIGHT = 64,
  TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT,
  MAX_SAMPLES = 8,
  MAX_VIEW_SIDE = 32768,
  // Vertices are clipped to this many pixels around the view's centre, which keeps an edge
  // function within 32 bits across any tile that the edge crosses.
  GUARD_BAND = 24000,
  MAX_PRIMITIVE_WIDTH = 8192
};

typedef struct View {
  // To (x·w, y·w, depth·w, w), with x and y in subpixels from the top left. Depth falls from 1 at
  // the near plane to 0 at the far one, which gives a float the same precision at every distance.
  Mat4 to_screen;
  Vec4 eye;      // where it looks from; with w = 0, the direction towards a parallel viewer
  bool mirrored; // whether it shows a front face clockwise
  int width, height, samples;
} View;

// From the pixel's top left corner, in subpixels.
typedef struct SampleOffset {
  int32_t x, y;
} SampleOffset;

// Vulkan's standard positions, for 1, 4 or 8 samples.
static inline const SampleOffset *sample_offsets(int samples) {
  static const SampleOffset one[] = {{128, 128}};
  static const SampleOffset four[] = {{96, 32}, {224, 96}, {32, 160}, {160, 224}};
  static const SampleOffset eight[] = {{144, 80}, {112, 176}, {208, 144}, {80, 48},
                                       {48, 208}, {16, 112},  {176, 240}, {240, 16}};
  return samples == 1 ? one : samples == 4 ? four : eight;
}

// How near a pixel's border its outermost samples lie, in subpixels.
static inline int sample_margin(int samples) { return SUBPIXELS / 2 / samples; }

static inline int tile_columns(const View *view) { return (view->width - 1) / TILE_WIDTH + 1; }
static inline int tile_rows(const View *view) { return (view->height - 1) / TILE_HEIGHT + 1; }

// Where clip space's square from -1 to 1 lies, in pixels from the view's top left.
typedef struct Window {
  double x, y, width, height;
} Window;

// Sets to_screen, eye and mirrored from a matrix to OpenGL's clip space, with `depth` in place of
// its third row: a row that gives depth·w as described above.
void view_aim(View *view, const Mat4 *to_clip, Vec4 depth, Window window);
