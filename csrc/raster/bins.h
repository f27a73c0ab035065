// The first half of a sort-middle renderer: which primitives may touch each tile, in order.
//
// A cluster of primitives that are small on the screen goes into a bin whole, as one number, and is
// set up in the tile. So a dense mesh needs no memory for each triangle. The triangles of any other
// cluster are clipped, set up here and binned one by one.
#pragma once

#include "base/memory.h"
#include "raster/geometry.h"
#include "raster/view.h"

// A small primitive spans fewer pixels than this, which keeps its edges within 16 bits.
enum { SMALL_PRIMITIVE = 96, MAX_BIN_CHUNKS = 64 };

// A primitive's id is its cluster's slot, followed by its place in the cluster.
#define NO_PRIMITIVE UINT32_MAX
#define MAX_SLOTS ((1U << (32 - PRIMITIVE_BITS)) - 1)

typedef enum Faces { FRONT_FACES = 1, BACK_FACES = 2, ALL_FACES = 3 } Faces;

typedef struct Item Item;

// Draws an item into the tile that has this context, with an Effect.
typedef void Tracer(void *context, const Item *item, uint32_t first_id, int effect);

// One draw, as the rasterizer sees it.
struct Item {
  const Geometry *geometry;
  const Mat4 *matrix; // from the geometry's coordinates to the view's space
  const void *owner;
  Faces faces;
  float width;    // of lines and points, in pixels
  uint32_t group; // the owner's number for it
  bool reported;  // its coverage goes to the tile's Listener and not into the depth buffer
  Tracer *trace;  // if set, it draws in each tile that the geometry's box may touch

  // Set by bins_fill.
  bool mirrored;
  uint32_t cluster_count, first_slot;
  float eye[4]; // in the geometry's coordinates; all 0 where that is not known
  float to_screen[4][4];
};

// One cluster of one item.
typedef struct ClusterSlot {
  const uint32_t *primitives;
  const float *records;
  const ClusterPoints *points;
  const void *owner;
  uint32_t item, group;
  uint8_t vertex_count, primitive_count;
  bool reported;
  // If it is binned whole: the pixels that it may cover, inclusive, and its greatest depth.
  uint16_t left, top, right, bottom;
  float nearest;
} ClusterSlot;

// In subpixels, clockwise on the screen. Only a face that is counted has a fourth corner, which
// may repeat the third, and its id is its weight.
typedef struct LargeTriangle {
  int32_t x[4], y[4];
  double depth, depth_dx, depth_dy; // at the first vertex, and by subpixel
  uint32_t id;
  bool front;
} LargeTriangle;

// An entry is a slot, or this bit and the number of a large triangle of the same chunk.
#define LARGE_ENTRY (1U << 31)

typedef struct PendingEntry {
  uint32_t tile, entry;
} PendingEntry;

// What one task has binned. A tile reads the chunks in order.
typedef struct BinChunk {
  _Alignas(CACHE_LINE) PendingEntry *pending;
  uint32_t *entries, *starts; // sorted by tile
  LargeTriangle *triangles;
  uint32_t count, capacity, triangle_count, triangle_capacity;
  bool failed;
} BinChunk;

// Start from {0}. Its memory is reused from one fill to the next.
typedef struct Bins {
  const View *view;
  Item *items;
  uint32_t item_count;
  ClusterSlot *slots;

  BinChunk *chunks;
  uint32_t chunk_count;
  bool in_order; // or else a tile may draw what is near first
} Bins;

// Makes room for `count` items, for the caller to write and count.
bool bins_begin(Bins *bins, const View *view, size_t count);
bool bins_fill(Bins *bins, Error *error);

// For triangles that belong to no mesh: `produce` adds those of its share of `work` to a chunk.
typedef void Producer(void *context, BinChunk *chunk, size_t begin, size_t end);
bool bins_produce(Bins *bins, Producer *produce, void *context, size_t work, Error *error);

bool bins_touch(const Bins *bins, int tile);
void bins_free(Bins *bins);

static inline void chunk_add(BinChunk *chunk, uint32_t tile, uint32_t entry) {
  if (chunk->count == chunk->capacity) {
    uint32_t capacity = 2 * chunk->capacity + 1024;
    chunk->failed = chunk->failed || capacity > LARGE_ENTRY || !RESERVE(chunk->pending, capacity);
    if (chunk->failed) return;
    chunk->capacity = capacity;
  }
  chunk->pending[chunk->count++] = (PendingEntry){tile, entry};
}

// Bins clusters begin..end of an item.
WIDE_DECLARE(void, bin_clusters, const Bins *bins, BinChunk *chunk, uint32_t item, uint32_t begin,
             uint32_t end);
