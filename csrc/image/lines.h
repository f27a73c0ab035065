// The inner loops of linear filters, on runs of RGBA floats.
#pragma once

#include "base/simd.h"
#include "image/image.h"

// The least weight that alpha gives a texel, so that a clear area still keeps its own colour.
#define FAINTEST_ALPHA 0x1p-20F

// One pixel from each of BAND rows: a filter along those rows then runs on whole vectors.
enum { BAND = 16 };

typedef struct Slice {
  Color rows[BAND];
} Slice;

// Output i is the sum of `taps` inputs from firsts[i] on, by the weights from i * weight_stride on.
typedef struct LineFilter {
  int outputs, taps, weight_stride;
  int *firsts;
  float *weights;
} LineFilter;

// Writes outputs from `begin` to `end`.
WIDE_DECLARE(void, filter_slices, const LineFilter *filter, const Slice *line, int begin, int end,
             Slice *out);

// sums[i] += weights[0] * row[i] + weights[1] * row[i + 1] + ..., up to a whole number of Slices.
WIDE_DECLARE(void, add_filtered_row, const Color *row, const float *weights, int taps, int count,
             Color *sums);

static inline Color weigh_by_alpha(Color c) {
  float weight = c.a > FAINTEST_ALPHA ? (c.a < 1 ? c.a : 1) : FAINTEST_ALPHA;
  return (Color){c.r * weight, c.g * weight, c.b * weight, weight};
}

// Rounding in a sum must not make an opaque or a clear area translucent.
static inline float settle_alpha(float alpha) {
  return alpha > 0.99999F ? 1 : alpha > 2 * FAINTEST_ALPHA ? alpha : 0;
}

static inline Color unweigh_by_alpha(Color c) {
  float scale = c.a > 0 ? 1 / c.a : 0;
  return (Color){c.r * scale, c.g * scale, c.b * scale, settle_alpha(c.a)};
}
