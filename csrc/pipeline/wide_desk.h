// All that one thread works on while it draws a tile.
#pragma once

#include "pipeline/job.h"
#include "raster/wide_tile.h"
#include "shading/wide_shading.h"

// The fragments of one block that wait together: at most one for each pixel.
typedef struct Span {
  uint16_t block, lanes;
  uint16_t link;                 // in a chain, the next span; in a cut, the coverage entry
  uint8_t sample;                // in a chain, the one whose ids it takes
  bool whole;                    // each fragment covers every sample of its pixel
  uint16_t samples[MAX_SAMPLES]; // unless whole, the lanes that cover each sample
} Span;

typedef struct Desk Desk;
typedef void Drain(Desk *desk);

// Fragments of one group, packed without gaps so that every lane of the shading is used.
typedef struct Queue {
  const Bins *bins;
  const Group *group;
  Drain *drain;
  int count, span_count, run_count;
  uint32_t last_slot;
  uint16_t run_starts[BATCH + 1]; // a run is the fragments of one cluster
  _Alignas(64) uint32_t ids[BATCH + 3 * LANES];
  int32_t places[BATCH + 2 * LANES]; // x | y << 8 in the tile | a sample that it covers << 16
  Span spans[BATCH];
} Queue;

typedef enum BlockState { BLOCK_BLANK, BLOCK_WHOLE, BLOCK_SPLIT } BlockState;

// The tile's colours, with premultiplied alpha. A block keeps one colour a pixel until some
// fragment covers only part of one.
typedef struct Canvas {
  uint16_t states[TILE_BLOCKS];
  uint16_t painted[TILE_BLOCKS]; // the lanes that no longer show the backdrop
  Floats colors[MAX_SAMPLES][TILE_BLOCKS][4];
} Canvas;

// A vector of triangles, in the form that interpolation reads. Each attribute is its value at the
// first corner, then its differences to the other two.
typedef struct Triangles {
  Floats3 screen[3]; // x·w, y·w and w, in pixels
  Floats3 position[3], normal[3], face_normal;
  Floats u[3], v[3];
} Triangles;

// A cluster's positions, normals and UVs in the renderer's space, by their place in a record.
typedef struct VertexTable {
  _Alignas(64) float at[RECORD_BASE][CLUSTER_VERTICES];
  uint32_t first_id;
} VertexTable;

// The spans of one cluster, and the next chain of the same group.
typedef struct Chain {
  uint32_t slot;
  uint16_t first, last, next;
} Chain;

enum { REMEMBERED_TRIANGLES = 4 };

struct Desk {
  const Job *job;
  Worker *worker;
  Blend blend;
  float cutoff;
  Tile tile;
  Queue queue;
  uint32_t remembered_ids[REMEMBERED_TRIANGLES];
  Triangles remembered[REMEMBERED_TRIANGLES];
  VertexTable vertex_table;
  Fragments fragments;
  Shading shading;
  Floats depths[TILE_BLOCKS * MAX_SAMPLES];
  Ints ids[TILE_BLOCKS * MAX_SAMPLES], counts[TILE_BLOCKS * MAX_SAMPLES];
  Canvas canvas;
  Span chained[TILE_PIXELS * MAX_SAMPLES + 1];
  Chain chains[TILE_PIXELS * MAX_SAMPLES + 1];
  uint32_t groups_seen[TILE_PIXELS * MAX_SAMPLES];
};

// queue.wide.c
void WIDE(queue_flush)(Desk *desk);
void WIDE(queue_begin)(Desk *desk, const Bins *bins, const Group *group, Drain *drain);
Shading *WIDE(queue_interpolate)(Desk *desk, unsigned needs);
void WIDE(drain_to_canvas)(Desk *desk);

INLINE void queue_add(Desk *desk, const Span *span, uint32_t slot, Ints ids, Ints sample) {
  Queue *queue = &desk->queue;
  int added = __builtin_popcount(span->lanes);
  if (queue->count + added > BATCH) WIDE(queue_flush)(desk);
  Ints places = (lane_columns() + lane_rows() * 256) +
                (block_x(span->block) + block_y(span->block) * 256) + (sample << 16);
  if (added < LANES) {
    ids = compress_ints(mask_from_bits(span->lanes), ids);
    places = compress_ints(mask_from_bits(span->lanes), places);
  }
  int count = queue->count;
  queue->run_starts[queue->run_count] = (uint16_t)count;
  queue->run_count += slot != queue->last_slot || count == 0;
  queue->last_slot = slot;
  queue->count = count + added;
  queue->spans[queue->span_count++] = *span;
  store_ints(queue->ids + count, ids);
  store_ints(queue->places + count, places);
}

// The values of a span's fragments, which start at `first` in a column, back in their lanes.
INLINE Floats unpack(const Span *span, Operand column, int first) {
  Floats packed = fetch(column, first);
  return span->lanes == ALL_LANES ? packed : expand(mask_from_bits(span->lanes), packed);
}

INLINE unsigned lanes_at_sample(const Span *span, int sample) {
  return span->whole ? span->lanes : span->samples[sample];
}

// interpolate.wide.c: fills the fragments' columns for the queue.
void WIDE(interpolate)(Desk *desk, unsigned needs);

// visible.wide.c: queues each fragment that the tile's ids show, a group at a time.
void WIDE(queue_visible)(Desk *desk, Drain *drain);

// ordered.wide.c: Listeners, with the desk as their context.
void WIDE(take_cut_outs)(void *context, Coverage *coverage);
void WIDE(take_in_order)(void *context, Coverage *coverage);

// canvas.wide.c
void WIDE(canvas_paint)(Desk *desk, const Operand rgba[4]);

// backdrop.wide.c
void WIDE(canvas_begin)(Desk *desk);

// resolve.wide.c
void WIDE(canvas_resolve)(Desk *desk);
void WIDE(fill_with_background)(const Job *job, const Tile *tile);

// Writes a row of blocks of 32-bit pixels to rows that are `stride` pixels apart.
void WIDE(store_block_row)(const Ints *blocks, int width, int rows, void *to, size_t stride);

INLINE char *target_pixel(const Target *target, int x, int y) {
  size_t size = target->format == PIXELS_FLOAT ? 4 * sizeof(float) : 4;
  return (char *)target->pixels + ((size_t)(y - target->top) * target->stride + x) * size;
}
