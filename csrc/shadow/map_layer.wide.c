// The summaries of a layer: the range of depths in each cell, and its coarser levels.
#include "base/wide.h"
#include "shadow/map.h"

#if LANES == 16
#define EVERY_OTHER(k)                                                                             \
  FOUR_OTHERS(k), FOUR_OTHERS((k) + 8), FOUR_OTHERS((k) + 16), FOUR_OTHERS((k) + 24)
#elif LANES == 8
#define EVERY_OTHER(k) FOUR_OTHERS(k), FOUR_OTHERS((k) + 8)
#else
#define EVERY_OTHER(k) FOUR_OTHERS(k)
#endif
#define FOUR_OTHERS(k) (k), (k) + 2, (k) + 4, (k) + 6

INLINE Floats evens(Floats a, Floats b) { return __builtin_shufflevector(a, b, EVERY_OTHER(0)); }
INLINE Floats odds(Floats a, Floats b) { return __builtin_shufflevector(a, b, EVERY_OTHER(1)); }

// Halves a tile's row of values until each cell has one, at the front.
INLINE void fold_cells(Floats *values, bool high) {
  UNROLL for (int length = TILE_WIDTH; length > TILE_WIDTH / CELL; length /= 2) {
    UNROLL for (int k = 0; k * LANES < length / 2; k++) {
      Floats a = values[2 * (size_t)k], b = length > LANES ? values[2 * k + 1] : a;
      values[k] = high ? maximum(evens(a, b), odds(a, b)) : minimum(evens(a, b), odds(a, b));
    }
  }
}

void WIDE(measure_cells)(Layer *layer, int x, int y) {
  enum { VECTORS = TILE_WIDTH / LANES };
  size_t stride = layer->levels[0].stride;
  for (size_t top = y; (int)top < y + TILE_HEIGHT; top += CELL) {
    const float *depths = layer->levels[0].planes[NEAR_DEPTH] + top * stride + x;
    Floats low[VECTORS], high[VECTORS];
    UNROLL for (size_t k = 0; k < VECTORS; k++) {
      low[k] = high[k] = load(depths + k * LANES);
      UNROLL for (size_t row = 1; row < CELL; row++) {
        Floats depth = load(depths + row * stride + k * LANES);
        low[k] = minimum(low[k], depth), high[k] = maximum(high[k], depth);
      }
    }
    fold_cells(low, false), fold_cells(high, true);
    DepthRange *cells = layer->cells + top / CELL * layer->cell_columns + x / CELL;
    UNROLL for (int k = 0; k < TILE_WIDTH / CELL; k++) cells[k] =
        (DepthRange){low[k / LANES][k % LANES], high[k / LANES][k % LANES]};
  }
}

// The surfaces in the four texels that become one. A surface with no share has a depth of 0.
typedef struct Surfaces {
  Floats depths[8], shares[8];
} Surfaces;

// Reads the two texels under each of the coarse ones from x, with zeros beyond the level.
INLINE void read_pairs(const Level *fine, Plane plane, int x, int y, Floats pair[2]) {
  pair[0] = pair[1] = splat(0);
  if (y >= fine->height) return;
  const float *from = fine->planes[plane] + (size_t)y * fine->stride + 2 * (size_t)x;
  Floats a = load(from), b = load(from + LANES);
  if (2 * (x + LANES) > fine->width) {
    a = choose(first_lanes(fine->width - 2 * x), a, splat(0));
    b = choose(first_lanes(fine->width - 2 * x - LANES), b, splat(0));
  }
  pair[0] = evens(a, b), pair[1] = odds(a, b);
}

// The far surface is likely a receiver, which must not shade itself, so it takes in only what
// lies close to it.
INLINE void merge(const Surfaces *surfaces, int count, Floats merged[PLANE_COUNT]) {
  Floats high = splat(0), low = splat(1), sums[PLANE_COUNT] = {0};
  UNROLL for (int k = 0; k < count; k++) high = maximum(high, surfaces->depths[k]);
  UNROLL for (Plane plane = 0; plane < PLANE_COUNT; plane++) merged[plane] = splat(0);
  if (!any(greater(high, splat(0)))) return;
  UNROLL for (int k = 0; k < count; k++) {
    Floats depth = surfaces->depths[k];
    low = minimum(low, choose(greater(depth, splat(0)), depth, splat(1)));
  }
  Floats split = minimum(mix(low, high, splat(0.2F)), high);
  UNROLL for (int k = 0; k < count; k++) {
    Floats depth = surfaces->depths[k], share = surfaces->shares[k];
    Floats far = choose(less(depth, split), share, splat(0)), near = share - far;
    sums[NEAR_SHARE] += near, sums[NEAR_DEPTH] = mul_add(near, depth, sums[NEAR_DEPTH]);
    sums[FAR_SHARE] += far, sums[FAR_DEPTH] = mul_add(far, depth, sums[FAR_DEPTH]);
  }
  UNROLL for (Plane plane = NEAR_DEPTH; plane < PLANE_COUNT; plane += 2) {
    merged[plane] = sums[plane] / maximum(sums[plane + 1], splat(1e-20F));
    merged[plane + 1] = sums[plane + 1] * 0.25F;
  }
}

INLINE void halve(const Level *fine, const Level *coarse, int row, bool first) {
  for (int x = 0; x < coarse->width; x += LANES) {
    Surfaces surfaces;
    UNROLL for (int k = 0; k < 4; k += 2) {
      int y = 2 * row + k / 2;
      read_pairs(fine, NEAR_DEPTH, x, y, surfaces.depths + k);
      if (first) continue;
      read_pairs(fine, NEAR_SHARE, x, y, surfaces.shares + k);
      read_pairs(fine, FAR_DEPTH, x, y, surfaces.depths + 4 + k);
      read_pairs(fine, FAR_SHARE, x, y, surfaces.shares + 4 + k);
    }
    UNROLL for (int k = 0; k < 4; k++) {
      if (first)
        surfaces.shares[k] = choose(greater(surfaces.depths[k], splat(0)), splat(1), splat(0));
    }
    Floats merged[PLANE_COUNT];
    merge(&surfaces, first ? 4 : 8, merged);
    UNROLL for (Plane plane = 0; plane < PLANE_COUNT; plane++) {
      store(coarse->planes[plane] + (size_t)row * coarse->stride + x, merged[plane]);
    }
  }
}

void WIDE(halve_row)(const Level *fine, const Level *coarse, int row) {
  if (fine->planes[NEAR_SHARE]) {
    halve(fine, coarse, row, false);
  } else {
    halve(fine, coarse, row, true);
  }
}
