// Drawing one large triangle in one tile, a row of blocks at a time.
#include "raster/wide_effect.h"

// A sample of pixel (x, y) of the tile is inside if a·x + b·y > limits[sample].
typedef struct Edge {
  int32_t a, b, limits[MAX_SAMPLES];
  int32_t block_limit; // for a block's first pixel: could any sample of the block be inside?
} Edge;

typedef enum Side { OUTSIDE, CROSSING, INSIDE } Side;

static inline int64_t positive_part(int64_t value) { return value > 0 ? value : 0; }

// Edge functions need 64 bits across the guard band. Only an edge that crosses the tile is tested
// in it, and the values of that one fit in 32 once whole pixels are the step.
INLINE Side set_up_edge(const Tile *tile, const LargeTriangle *t, int k, int samples, Edge *edge) {
  int next = k == 2 ? 0 : k + 1;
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

typedef struct DepthPlane {
  float at_samples[MAX_SAMPLES], dx, dy; // in the tile's first pixel, and by pixel
} DepthPlane;

INLINE DepthPlane set_up_depth(const Tile *tile, const LargeTriangle *t, int samples) {
  DepthPlane plane;
  plane.dx = (float)(t->depth_dx * SUBPIXELS), plane.dy = (float)(t->depth_dy * SUBPIXELS);
  for (int s = 0; s < samples; s++) {
    SampleOffset offset = sample_offsets(samples)[s];
    plane.at_samples[s] =
        (float)(t->depth + t->depth_dx * (tile->x * SUBPIXELS + offset.x - t->x[0]) +
                t->depth_dy * (tile->y * SUBPIXELS + offset.y - t->y[0]));
  }
  return plane;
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
        reported |= report_sample(tile, samples, s, inside, depth);
      } else {
        affect(buffers, effect, block * samples + s, inside, depth, id, front);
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
    Side side = set_up_edge(tile, t, k, samples, &edges[k]);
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
