#include "image/lines.h"

#include "base/wide.h"

enum { SLICE_FLOATS = 4 * BAND, SLICE_VECTORS = SLICE_FLOATS / LANES };

// Each tap's input lies `step` floats after the one before.
INLINE void add_taps(const float *in, ptrdiff_t step, const float *weights, int taps,
                     Floats sums[SLICE_VECTORS]) {
  for (int tap = 0; tap < taps; tap++, in += step) {
    UNROLL for (ptrdiff_t k = 0; k < SLICE_VECTORS; k++) {
      sums[k] = mul_add(load(in + k * LANES), splat(weights[tap]), sums[k]);
    }
  }
}

void WIDE(filter_slices)(const LineFilter *filter, const Slice *line, int begin, int end,
                         Slice *out) {
  for (ptrdiff_t i = begin; i < end; i++, out++) {
    Floats sums[SLICE_VECTORS] = {0};
    add_taps((const float *)&line[filter->firsts[i]], SLICE_FLOATS,
             filter->weights + i * filter->weight_stride, filter->taps, sums);
    UNROLL for (ptrdiff_t k = 0; k < SLICE_VECTORS; k++) store((float *)out + k * LANES, sums[k]);
  }
}

void WIDE(add_filtered_row)(const Color *row, const float *weights, int taps, int count,
                            Color *sums) {
  for (int first = 0; first < count; first += BAND) {
    float *target = (float *)(sums + first);
    Floats held[SLICE_VECTORS];
    UNROLL for (ptrdiff_t k = 0; k < SLICE_VECTORS; k++) held[k] = load(target + k * LANES);
    add_taps((const float *)(row + first), 4, weights, taps, held);
    UNROLL for (ptrdiff_t k = 0; k < SLICE_VECTORS; k++) store(target + k * LANES, held[k]);
  }
}
