// Applying an Effect to the covered samples of one block. Callers pass the effect as a constant,
// so each gets a loop with no decisions in it.
#pragma once

#include "raster/wide_tile.h"

// The tile's pointers, copied where the compiler can see that no store changes them.
typedef struct Buffers {
  Floats *depths;
  Ints *ids;
} Buffers;

INLINE Buffers buffers_of(const Tile *tile) { return (Buffers){tile->depths, tile->ids}; }

INLINE void affect(Buffers buffers, Effect effect, int at, Mask inside, Floats depth, uint32_t id) {
  Floats stored = buffers.depths[at];
  if (effect == KEEP_NEAREST)
    buffers.ids[at] =
        choose_ints(inside & greater(depth, stored), splat_int((int32_t)id), buffers.ids[at]);
  buffers.depths[at] = choose(inside, maximum(depth, stored), stored);
}

// Returns the lanes, for end_report.
INLINE unsigned report_sample(Tile *tile, int samples, int block, int sample, Mask inside,
                              Floats depth) {
  if (!tile->reports_hidden) inside &= greater(depth, tile->depths[block * samples + sample]);
  int at = tile->coverage.count * samples + sample;
  tile->coverage.lanes[at] = (uint16_t)mask_bits(inside);
  tile->coverage.depths[at] = depth;
  return mask_bits(inside);
}

INLINE void end_report(Tile *tile, int samples, unsigned lanes, int block, uint32_t id,
                       bool front) {
  Coverage *coverage = &tile->coverage;
  coverage->blocks[coverage->count] = (struct CoveredBlock){id, (uint16_t)block, front};
  coverage->count += lanes != 0;
  if (coverage->count * samples == COVERAGE_CAPACITY) WIDE(tile_report)(tile);
}

// Calls `function(arguments..., effect, samples)` with constants for the cases that matter.
#define SPECIALIZED(function, effect, samples, ...)                                                \
  do {                                                                                             \
    if ((effect) == KEEP_NEAREST && (samples) == 1)                                                \
      function(__VA_ARGS__, KEEP_NEAREST, 1);                                                      \
    else if ((effect) == KEEP_NEAREST && (samples) == 4)                                           \
      function(__VA_ARGS__, KEEP_NEAREST, 4);                                                      \
    else if ((effect) == KEEP_NEAREST)                                                             \
      function(__VA_ARGS__, KEEP_NEAREST, 8);                                                      \
    else if ((effect) == KEEP_DEPTH && (samples) > 1)                                              \
      function(__VA_ARGS__, KEEP_DEPTH, samples);                                                  \
    else if ((effect) == KEEP_DEPTH)                                                               \
      function(__VA_ARGS__, KEEP_DEPTH, 1);                                                        \
    else if ((effect) == REPORT && (samples) == 1)                                                 \
      function(__VA_ARGS__, REPORT, 1);                                                            \
    else                                                                                           \
      function(__VA_ARGS__, REPORT, samples);                                                      \
  } while (0)
