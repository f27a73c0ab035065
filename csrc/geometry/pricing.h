// What collapsing an edge would cost, and where its ends should meet, for a batch of edges.
#pragma once

#include "base/simd.h"

#include <stdint.h>

// The sum of squared distances to a set of planes is d·Ad + 2 g·d + c, for an offset d from the
// quadric's own vertex. Measured from there, and not from the origin, floats have digits enough.
typedef struct Quadric {
  float xx, yy, zz, area; // `area` is that of the planes' triangles
  float xy, yz, zx, c;
  float gx, gy, gz, unused;
} Quadric;

// A wedge's record is a row of 4 floats that starts with its area, and then one row for each
// channel: the gradient of one number of an attribute, and its value at the vertex.
enum { MAX_CHANNELS = 12 };

// Where an edge's two ends may meet.
enum { MEET_AT_START = 1, MEET_AT_END = 2, MEET_ANYWHERE = 4 };

typedef struct PriceTables {
  const float *positions; // 4 floats a vertex
  const Quadric *quadrics;
  const float *wedges;
  int channel_count;
  const float *channel_weights;
  float error_limit; // squared
} PriceTables;

typedef struct PriceBatch {
  int count;
  uint32_t side[BATCH], start[BATCH], end[BATCH], start_wedge[BATCH], end_wedge[BATCH];
  int32_t places[BATCH];
  // The results. The cost is infinite past the error limit.
  float cost[BATCH], error[BATCH], x[BATCH], y[BATCH], z[BATCH];
  int32_t keep_start[BATCH];
} PriceBatch;

// Entries past `count` must name vertices and wedges that exist.
WIDE_DECLARE(void, price_edges, const PriceTables *tables, PriceBatch *batch);
