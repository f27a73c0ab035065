// Every filter is a weighted sum of quads, squares of 2 x 2 texels. A filter only queues its
// quads; one tight loop for each texel format then loads and adds them, with many loads in flight.
//
// A quad of no weight changes no bit, so a filter may skip one that no lane needs.
#pragma once

#include "base/wide.h"
#include "image/atlas.h"

enum { MAX_QUADS = 32 };

typedef struct Quad {
  Ints index;        // of the top left texel
  Floats weights[4]; // top left, top right, bottom left, bottom right
} Quad;

// One vector's running sums, in the units of the texel format.
typedef struct Sums {
  Floats rgba[4], weight;
} Sums;

typedef struct Taps {
  Quad quads[MAX_QUADS];
  size_t targets[MAX_QUADS], current; // numbers of vectors
  size_t queued, atlas_count;
  const Atlas *atlas;              // gives the layout and the filter
  const Atlas *atlases[MAX_ALIKE]; // each is read at the same quads
  Sums sums[MAX_ALIKE][BATCH / LANES];
} Taps;

// A region of the atlas for each lane.
typedef struct Level {
  Ints origin;
  Floats width, height;
} Level;

void WIDE(taps_flush)(Taps *taps);

// Writes the weighted means of the first `count` items, in four columns for each atlas. The
// fourth may be NULL.
void WIDE(taps_finish)(Taps *taps, int count, float *const *rgba);

INLINE void taps_begin(Taps *taps, const Atlas *atlas) {
  taps->atlas = taps->atlases[0] = atlas;
  taps->atlas_count = 1;
  taps->queued = 0;
}

// Quads now count towards the vector of items that starts at `first`.
INLINE void taps_turn_to(Taps *taps, int first) {
  taps->current = (size_t)first / LANES;
  for (size_t i = 0; i < taps->atlas_count; i++) {
    Sums *sums = &taps->sums[i][taps->current];
    UNROLL for (int k = 0; k < 4; k++) sums->rgba[k] = splat(0);
    sums->weight = splat(0);
  }
}

INLINE void add_quad(Taps *taps, Ints index, Floats a, Floats b, Floats c, Floats d) {
  Quad *quad = &taps->quads[taps->queued];
  quad->index = index;
  quad->weights[0] = a;
  quad->weights[1] = b;
  quad->weights[2] = c;
  quad->weights[3] = d;
  taps->targets[taps->queued] = taps->current;
  if (++taps->queued == MAX_QUADS) WIDE(taps_flush)(taps);
}

INLINE void add_separable(Taps *taps, Ints index, Floats left, Floats right, Floats top,
                          Floats bottom) {
  add_quad(taps, index, left * top, right * top, left * bottom, right * bottom);
}

INLINE Ints offsets_at(const int32_t *table, Ints level) {
  return (Ints)lookup16((const float *)table, level);
}

INLINE Level ripmap_level(const Atlas *atlas, Ints x, Ints y) {
  return (Level){offsets_at(atlas->column_offsets, x) + offsets_at(atlas->row_offsets, y),
                 lookup16(atlas->widths, x), lookup16(atlas->heights, y)};
}

INLINE Level mipmap_level(const Atlas *atlas, Ints level) {
  return (Level){offsets_at(atlas->origins, level), lookup16(atlas->widths, level),
                 lookup16(atlas->heights, level)};
}

// `x` and `y` are whole numbers.
INLINE Ints texel_index(const Taps *taps, Level level, Floats x, Floats y) {
  return level.origin + truncate_to_ints(y) * taps->atlas->stride + truncate_to_ints(x);
}

// Texels' centres lie at whole positions, with y growing downwards.
INLINE Floats position_x(Level level, Floats u) { return mul_add(u, level.width, splat(-0.5F)); }
INLINE Floats position_y(Level level, Floats v) {
  return mul_add(-v, level.height, level.height - 0.5F);
}

// `u` and `v` are from 0 to 1.
INLINE void add_bilinear(Taps *taps, Level level, Floats u, Floats v, Floats weight) {
  Floats x = position_x(level, u), y = position_y(level, v);
  Floats left = round_down(x), top = round_down(y);
  Floats right = x - left, bottom = (y - top) * weight;
  add_separable(taps, texel_index(taps, level, left, top), 1.0F - right, right, weight - bottom,
                bottom);
}

// The two levels around a level of detail, and the share of the coarser one.
typedef struct Blend {
  Ints fine, coarse;
  Floats share;
} Blend;

INLINE Blend blend_levels(Floats detail, int last_level) {
  detail = clamp(detail, 0, (float)last_level);
  Ints fine = truncate_to_ints(detail);
  return (Blend){fine, minimum_ints(fine + 1, splat_int(last_level)), detail - to_floats(fine)};
}

INLINE bool any_weight(Floats weight) { return any(greater(weight, splat(0))); }
