// All that one thread works on while it draws a tile.
#pragma once

#include "image/wide_encode.h"
#include "pipeline/job.h"
#include "raster/wide_tile.h"
#include "shading/wide_shading.h"

// The fragments of one block that wait together: at most one for each pixel.
typedef struct Span {
  uint16_t block, lanes;
  uint16_t entry;                // in a cut, its place in the coverage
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
  uint16_t run_starts[BATCH + 1]; // a run is the fragments of one cluster
  _Alignas(64) uint32_t ids[BATCH + 3 * LANES];
  int32_t places[BATCH + 2 * LANES]; // x | y << 8 in the tile | a sample that it covers << 16
  Span spans[BATCH];
} Queue;

typedef enum BlockState { BLOCK_BLANK, BLOCK_WHOLE, BLOCK_SPLIT } BlockState;

// Colours that nothing will be blended over, on their way to 8 bits, need not be kept apart.
typedef enum CanvasMode {
  CANVAS_LAYERED, // one colour a pixel, or one a sample once a fragment covers only part of one
  CANVAS_MIXED,   // the sum of a pixel's fragments, each weighted by the samples that it covers
  CANVAS_ENCODED  // finished pixels, where each has one sample
} CanvasMode;

// The tile's colours, with premultiplied alpha.
typedef struct Canvas {
  CanvasMode mode;
  uint16_t states[TILE_BLOCKS];
  uint16_t painted[TILE_BLOCKS]; // the lanes that no longer show the backdrop
  Ints pixels[TILE_BLOCKS];
  Floats colors[MAX_SAMPLES][TILE_BLOCKS][4];
} Canvas;

// What a frame's buffers take from a tile. Whole numbers are held as their bits.
typedef struct Description {
  Floats depths[TILE_BLOCKS], normals[TILE_BLOCKS][4];
  Floats ids[TILE_BLOCKS], owners[TILE_BLOCKS], faces[TILE_BLOCKS];
} Description;

// A vector of triangles, in the form that interpolation reads. Each attribute is its value at the
// first corner, then its differences to the other two.
typedef struct Triangles {
  Floats3 screen[3]; // x·w, y·w and w, in pixels
  Floats3 position[3], normal[3], face_normal;
  Floats u[3], v[3];
  Floats3 unit_normal; // of a remembered one that is flat
  bool flat;
} Triangles;

// A cluster's positions, normals and UVs in the renderer's space, by their place in a record.
typedef struct VertexTable {
  _Alignas(64) float at[RECORD_BASE][CLUSTER_VERTICES];
  uint32_t first_id;
} VertexTable;

// Either the lanes of a block where one sample shows one cluster and no earlier sample shows that
// primitive, or a stretch of blocks that the cluster fills with one primitive to a pixel.
typedef struct Link {
  uint16_t block, lanes, next;
  uint8_t sample, stretch;
} Link;

// The links of one cluster, and the next chain of the same group.
typedef struct Chain {
  uint32_t slot;
  uint16_t first, last, next;
} Chain;

enum { REMEMBERED_TRIANGLES = 4 };

struct Desk { // NOLINT(clang-analyzer-optin.performance.Padding): one a thread, ordered by use
  const Job *job;
  Worker *worker;
  const Floats *traced_depths; // of the solid being shaded: `depths`, unless it is reported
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
  union {
    Canvas canvas;
    Description description;
  };
  Link links[TILE_PIXELS * MAX_SAMPLES + 1];
  Chain chains[TILE_PIXELS * MAX_SAMPLES + 1];
  uint32_t groups_seen[TILE_PIXELS * MAX_SAMPLES + 1];
};

// queue.wide.c
void WIDE(queue_flush)(Desk *desk);
void WIDE(queue_begin)(Desk *desk, const Bins *bins, const Group *group, Drain *drain);
Shading *WIDE(queue_interpolate)(Desk *desk, unsigned needs);
void WIDE(drain_to_canvas)(Desk *desk);

// The queue's counts, held in registers while fragments are added.
typedef struct Tally {
  int count, span_count, run_count;
  uint32_t slot; // of the last run
} Tally;

INLINE Tally open_tally(const Queue *queue) {
  uint32_t last = queue->count ? queue->ids[queue->count - 1] >> PRIMITIVE_BITS : UINT32_MAX;
  return (Tally){queue->count, queue->span_count, queue->run_count, last};
}

INLINE void close_tally(Queue *queue, Tally tally) {
  queue->count = tally.count, queue->span_count = tally.span_count;
  queue->run_count = tally.run_count;
}

// Returns the fragments' span, in which the caller says which samples they cover.
INLINE Span *queue_add(Desk *desk, Tally *tally, unsigned block, unsigned lanes, uint32_t slot,
                       Ints ids, Ints sample) {
  Queue *queue = &desk->queue;
  int added = __builtin_popcount(lanes);
  if (__builtin_expect(tally->count + added > BATCH, 0)) {
    close_tally(queue, *tally);
    WIDE(queue_flush)(desk);
    *tally = (Tally){.slot = UINT32_MAX};
  }
  Ints places = (lane_columns() + lane_rows() * 256) + (block_x(block) + block_y(block) * 256) +
                (sample << 16);
  if (!__builtin_constant_p(lanes) || lanes != ALL_LANES) {
    ids = compress_ints(mask_from_bits(lanes), ids);
    places = compress_ints(mask_from_bits(lanes), places);
  }
  store_ints(queue->ids + tally->count, ids);
  store_ints(queue->places + tally->count, places);
  queue->run_starts[tally->run_count] = (uint16_t)tally->count;
  tally->run_count += slot != tally->slot;
  tally->slot = slot;
  tally->count += added;
  Span *span = &queue->spans[tally->span_count++];
  span->block = (uint16_t)block, span->lanes = (uint16_t)lanes;
  return span;
}

// The values of a span's fragments, which start at `first` in a column, back in their lanes.
INLINE Floats unpack(const Span *span, Operand column, int first) {
  return expand(mask_from_bits(span->lanes), fetch(column, first));
}

INLINE unsigned lanes_at_sample(const Span *span, int sample) {
  return span->whole ? span->lanes : span->samples[sample];
}

// interpolate.wide.c: fills the fragments' columns for the queue.
void WIDE(interpolate)(Desk *desk, unsigned needs);

// traced_fragments.wide.c: the same for solids.
void WIDE(interpolate_traced)(Desk *desk, unsigned needs);

// visible.wide.c: queues each fragment that the tile's ids show, a group at a time.
void WIDE(queue_visible)(Desk *desk, Drain *drain);

// ordered.wide.c: Listeners, with the desk as their context.
void WIDE(take_cut_outs)(void *context, Coverage *coverage);
void WIDE(take_in_order)(void *context, Coverage *coverage);

// canvas.wide.c
void WIDE(canvas_paint)(Desk *desk, const Operand rgba[4]);

// backdrop.wide.c
void WIDE(canvas_begin)(Desk *desk, bool opaque_only);

// resolve.wide.c
void WIDE(canvas_resolve)(Desk *desk);
void WIDE(fill_with_background)(const Job *job, const Tile *tile);

// describe.wide.c
void WIDE(describe_visible)(Desk *desk, bool any_drawn);

// rows.wide.c: `to` and `from` are the tile's first pixel, in rows that are `stride` pixels apart.
// A pixel is one 32-bit word, or `count` floats.
void WIDE(store_words)(const Tile *tile, const Ints *blocks, void *to, size_t stride);
void WIDE(load_words)(const Tile *tile, const void *from, size_t stride, Ints *blocks);
void WIDE(store_floats)(const Tile *tile, const Floats (*blocks)[4], int count, float *to,
                        size_t stride);

INLINE Ints encode_background(const Job *job) {
  Color c = job->background.color;
  return encode_rgba8((Floats[]){splat(c.r), splat(c.g), splat(c.b), splat(c.a)}, job->target.srgb);
}

INLINE char *target_pixel(const Target *target, int x, int y) {
  size_t size = target->format == PIXELS_FLOAT ? 4 * sizeof(float) : 4;
  return (char *)target->pixels + ((size_t)(y - target->top) * target->stride + x) * size;
}
