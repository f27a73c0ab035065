// What the steps of a soft shadow share.
#pragma once

#include "shadow/wide_map.h"

#define LEAST_RADIUS 1.75F // of a filter, in the finest texels
#define GREATEST_RADIUS (LEAST_RADIUS * (1 << (SOFT_LEVELS - 2)))

// What a disc holds: the share of it that is hidden, and that times the blockers' mean height above
// the receiver and, in a search, the variance of that.
typedef struct Blockers {
  Floats share, height, variance;
} Blockers;

// A vector of points on its way through the steps. A whole batch takes each step before the next,
// so that one vector's divisions overlap with another's.
typedef struct Query {
  Receiver at;
  Floats headroom; // no blocker is higher above it in depth
  Floats hidden;   // the result: the share of the light that is hidden
  Floats sharp;    // and how far a filter of the finest texels should count, where that is darker

  // Away from the middle of a face a round light is a larger ellipse. The stretches' product is 1.
  Floats growth, stretch_x, stretch_y;
  Floats datum;  // a round number near the depth, from which squares keep their precision
  Floats radius; // of the next disc to read, in the finest texels
  Floats weight; // of the next filter
  Blockers found;
  Mask lanes; // that are still at work
} Query;

typedef enum Step { SEARCH, FILTER } Step;

// Sets `found` in each query that has lanes.
void WIDE(find_blockers)(const Layer *layer, Step step, Query *queries, int count);

// From `at`, `headroom` and `lanes` to `hidden` and `sharp`.
void WIDE(soft_shadows)(const Layer *layer, bool perspective, Query *queries, int count);
