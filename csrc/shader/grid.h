// Runs a program over every point of a grid, on all threads.
#pragma once

#include "image/image.h"
#include "shader/stage.h"

// The point in column x of row y has u = (x + offset) / columns and v = (y + offset) / rows, or 1
// minus that when `from_top`. They are the inputs at SLOT_UV.
typedef struct Grid {
  int width, height;
  double offset, columns, rows;
  bool from_top;
} Grid;

static inline Grid pixel_grid(int width, int height) {
  return (Grid){width, height, 0.5, width, height, true};
}

// Stores each point's first four outputs as floats, row after row.
bool grid_colors(const Program *program, Grid grid, void *colors, Error *error);

// The same with three outputs, as doubles.
bool grid_points(const Program *program, Grid grid, void *points, Error *error);

// Replaces each pixel that a fragment program does not discard. It reads uv, its derivatives,
// pixel and color. On failure the picture is as it was.
bool image_apply(const Program *program, Image *image, Error *error);

// What grid.c asks of grid.wide.c. Each rounds `count` up to whole vectors.
WIDE_DECLARE(void, count_up, float first, float divisor, int count, float *column);
WIDE_DECLARE(void, decode_columns, const Image *image, size_t first, int count,
             float rgba[4][BATCH]);
WIDE_DECLARE(void, encode_columns, const float *const outputs[FRAGMENT_OUTPUTS], int count,
             const Image *image, size_t first, void *pixels);
