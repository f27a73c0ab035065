#include "scene/extent.h"

#include "base/wide.h"

enum { BLOCK = 3 * LANES };

typedef struct WideReach {
  Floats low[3], high[3], squared_radius;
} WideReach;

// A block is three vectors of x, y, z, x, y, z... As the lane count is no multiple of 3, each lane
// holds an x in exactly one of them, so two choices collect them all, in some order.
INLINE Floats every_third(const float *from) {
  Ints phase = lane_numbers() % 3;
  Mask in_first = equal_ints(phase, splat_int(0));
  Mask in_second = equal_ints(phase, splat_int(3 - LANES % 3));
  return choose(in_first, load(from),
                choose(in_second, load(from + LANES), load(from + 2 * LANES)));
}

INLINE void include_block(WideReach *reach, const float *xyz, const Rows *rows) {
  Floats x = every_third(xyz), y = every_third(xyz + 1), z = every_third(xyz + 2), squares = {0};
  UNROLL for (int k = 0; k < 3; k++) {
    const float *row = rows->at[k];
    Floats along = row[0] * x + row[1] * y + row[2] * z;
    reach->low[k] = minimum(along, reach->low[k]);
    reach->high[k] = maximum(along, reach->high[k]);
    squares += (along + row[3]) * (along + row[3]);
  }
  reach->squared_radius = maximum(squares, reach->squared_radius);
}

Reach WIDE(reach_of_points)(const float *xyz, size_t count, const Rows *rows) {
  Floats far = splat(INFINITY);
  WideReach wide = {{far, far, far}, {-far, -far, -far}, splat(0)};
  for (; count >= LANES; count -= LANES, xyz += BLOCK) include_block(&wide, xyz, rows);
  if (count > 0) {
    float padded[BLOCK + 2];
    for (size_t i = 0; i < BLOCK + 2; i++) padded[i] = xyz[i < 3 * count ? i : i % 3];
    include_block(&wide, padded, rows);
  }
  Reach reach = {.squared_radius = highest(wide.squared_radius)};
  for (int k = 0; k < 3; k++) {
    reach.low[k] = lowest(wide.low[k]);
    reach.high[k] = highest(wide.high[k]);
  }
  return reach;
}
