// Drawing one large triangle in one tile, a row of blocks at a time.
#include "raster/wide_effect.h"
#include "raster/wide_large.h"

// The blocks of a row that the triangle may touch, as bits. They are contiguous.
INLINE unsigned blocks_touched(const Edge edges[3], int y) {
  unsigned touched = 0;
  UNROLL for (int column = 0; column < BLOCK_COLUMNS; column += LANES) {
    Mask inside = mask_from_bits(ALL_LANES);
    UNROLL for (int k = 0; k < 3; k++) {
      inside &= less_ints(splat_int(edges[k].block_limit),
                          (lane_numbers() + column) * (BLOCK_WIDTH * edges[k].a) + edges[k].b * y);
    }
    touched |= mask_bits(inside) << column;
  }
  return touched;
}

// The blocks along one axis that lie between the triangle's extremes.
INLINE void block_range(const int32_t at[3], int origin, int pixels, int block, int range[2]) {
  int32_t low = at[0] < at[1] ? at[0] : at[1], high = at[0] ^ at[1] ^ low;
  low = ((at[2] < low ? at[2] : low) >> SUBPIXEL_BITS) - origin;
  high = ((at[2] > high ? at[2] : high) >> SUBPIXEL_BITS) - origin;
  range[0] = (low > 0 ? low : 0) / block;
  range[1] = (high < pixels ? high : pixels - 1) / block;
}

// With `whole`, the triangle covers the tile and no edge is tested.
INLINE void draw_row(Tile *tile, const LargeTriangle *t, const Edge edges[3],
                     const DepthPlane *plane, int row, unsigned touched, bool whole, Effect effect,
                     int samples) {
  int first = __builtin_ctz(touched), end = 32 - __builtin_clz(touched);
  int x = first * BLOCK_WIDTH, y = row * BLOCK_HEIGHT, tested = whole ? 0 : 3;
  Ints values[3];
  UNROLL for (int k = 0; k < 3; k++) {
    values[k] =
        lane_columns() * edges[k].a + lane_rows() * edges[k].b + (edges[k].a * x + edges[k].b * y);
  }
  Floats columns = to_floats(lane_columns() + x), down = to_floats(lane_rows() + y) * plane->dy;
  Buffers buffers = buffers_of(tile);
  uint32_t id = t->id;
  bool front = t->front;
  for (int block = row * BLOCK_COLUMNS + first; block < row * BLOCK_COLUMNS + end; block++) {
    Floats slope = columns * plane->dx + down;
    unsigned reported = 0;
    UNROLL for (int s = 0; s < samples; s++) {
      Mask inside = mask_from_bits(ALL_LANES);
      UNROLL for (int k = 0; k < tested; k++) {
        inside &= less_ints(splat_int(edges[k].limits[s]), values[k]);
      }
      Floats depth = slope + plane->at_samples[s];
      if (effect == REPORT) {
        reported |= report_sample(tile, samples, block, s, inside, depth);
      } else {
        affect(buffers, effect, block * samples + s, inside, depth, id);
      }
    }
    if (effect == REPORT) end_report(tile, samples, reported, block, id, front);
    UNROLL for (int k = 0; k < 3; k++) values[k] += BLOCK_WIDTH * edges[k].a;
    columns += (float)BLOCK_WIDTH;
  }
}

INLINE void draw(Tile *tile, const LargeTriangle *t, Effect effect, int samples) {
  Edge edges[3];
  bool whole = true;
  UNROLL for (int k = 0; k < 3; k++) {
    Side side = set_up_edge(tile, t, k, (k + 1) % 3, samples, &edges[k]);
    if (side == OUTSIDE) return;
    whole &= side == INSIDE;
  }
  DepthPlane plane = set_up_depth(tile, t, samples);
  int columns[2], rows[2];
  block_range(t->x, tile->x, tile->width, BLOCK_WIDTH, columns);
  block_range(t->y, tile->y, tile->height, BLOCK_HEIGHT, rows);
  unsigned between = (2U << columns[1]) - (1U << columns[0]);
  if (whole) {
    for (int row = rows[0]; row <= rows[1]; row++)
      draw_row(tile, t, edges, &plane, row, between, true, effect, samples);
    return;
  }
  for (int row = rows[0]; row <= rows[1]; row++) {
    unsigned touched = between & blocks_touched(edges, row * BLOCK_HEIGHT);
    if (touched) draw_row(tile, t, edges, &plane, row, touched, false, effect, samples);
  }
}

void WIDE(draw_large_triangle)(Tile *tile, const LargeTriangle *triangle, Effect effect) {
  SPECIALIZED(draw, effect, tile->samples, tile, triangle);
}
