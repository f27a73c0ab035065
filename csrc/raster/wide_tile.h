// The second half of a sort-middle renderer: one tile's samples, and finding what covers them.
//
// A tile is made of blocks of LANES pixels, four wide. Its buffers hold one vector for each sample
// of each block, so that a block is tested and written with single instructions.
#pragma once

#include "base/wide.h"
#include "raster/bins.h"

enum {
  BLOCK_WIDTH = 4,
  BLOCK_HEIGHT = LANES / BLOCK_WIDTH,
  BLOCK_COLUMNS = TILE_WIDTH / BLOCK_WIDTH,
  BLOCK_ROWS = TILE_HEIGHT / BLOCK_HEIGHT,
  TILE_BLOCKS = TILE_PIXELS / LANES,
  COVERAGE_CAPACITY = 128 // in vectors
};

// The blocks that primitives of one item cover, in drawing order.
typedef struct Coverage {
  const Item *item;
  int count;
  struct CoveredBlock {
    uint32_t id;
    uint16_t block;
    bool front;
  } blocks[COVERAGE_CAPACITY];
  uint16_t lanes[COVERAGE_CAPACITY]; // by [entry * samples + sample], like the depths
  Floats depths[COVERAGE_CAPACITY];
} Coverage;

typedef void Listener(void *context, Coverage *coverage);

// What a covered sample does.
typedef enum Effect {
  KEEP_NEAREST, // if it is nearer, writes its depth and id
  KEEP_DEPTH,   // the same without the id
  REPORT        // goes to the listener
} Effect;

// The buffers are indexed by [block * samples + sample]. A greater depth is nearer.
typedef struct Tile {
  int index, x, y, width, height, samples;
  int block_count; // leaves out the rows below the view
  Floats *depths;
  Ints *ids, *counts;
  Listener *listener;
  void *context;
  bool reports_hidden; // samples that are no nearer than the stored depth go to the listener too
  Coverage coverage;
} Tile;

// The pixel of each lane within its block.
INLINE Ints lane_columns(void) { return lane_numbers() & (BLOCK_WIDTH - 1); }
INLINE Ints lane_rows(void) { return lane_numbers() >> 2; }

INLINE int block_x(unsigned block) { return (int)(block % BLOCK_COLUMNS) * BLOCK_WIDTH; }
INLINE int block_y(unsigned block) { return (int)(block / BLOCK_COLUMNS) * BLOCK_HEIGHT; }

// Points the tile at its part of the view, and leaves its buffers as they are.
void WIDE(tile_move)(Tile *tile, const View *view, int index);

// Draws the tile's bin. An item that is `reported` goes to the listener whatever the effect.
void WIDE(tile_rasterize)(Tile *tile, const Bins *bins, Effect effect);

// Adds the weight of each of the bin's faces to the counts, where it is nearer than the stored
// depth, or with `behind` takes it off where it is not. See count.wide.c.
void WIDE(tile_count)(Tile *tile, const Bins *bins, bool behind);

// An entry of the tile's bin.
typedef struct Visit {
  const LargeTriangle *triangle; // NULL for a whole cluster
  uint32_t slot;
  float nearest; // 0 for what should come last
} Visit;

enum { MAX_VISITS = 1024 };

// occlusion.wide.c
void WIDE(sort_near_first)(const Visit *visits, int count, Visit *sorted);
bool WIDE(is_hidden)(const Tile *tile, const ClusterSlot *slot);

// The two ways to draw: see small.wide.c and large.wide.c.
void WIDE(draw_small_cluster)(Tile *tile, const Item *item, const ClusterSlot *cluster,
                              uint32_t first_id, Effect effect);
void WIDE(draw_large_triangle)(Tile *tile, const LargeTriangle *triangle, Effect effect);
void WIDE(tile_report)(Tile *tile);
