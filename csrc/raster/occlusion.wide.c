// Sparing the clusters that lie behind others: near ones are drawn first, and a cluster is dropped
// if the depths in its rectangle are all nearer than it.
#include "raster/wide_tile.h"

enum { BUCKETS = 64, CELL = 4 };

// A counting sort into slices of depth. It keeps equal depths in order, so that of two surfaces in
// one plane the first still shows.
void WIDE(sort_near_first)(const Visit *visits, int count, Visit *sorted) {
  float low = 1, high = 0;
  for (int i = 0; i < count; i++) {
    float nearest = visits[i].nearest;
    low = nearest > 0 && nearest < low ? nearest : low;
    high = nearest > high ? nearest : high;
  }
  float scale = high - low > 1e-30F ? (BUCKETS - 2) / (high - low) : 0;
  uint8_t buckets[MAX_VISITS];
  uint16_t starts[BUCKETS + 1] = {0};
  for (int i = 0; i < count; i++) {
    float nearest = visits[i].nearest;
    buckets[i] = nearest > 0 ? (uint8_t)((high - nearest) * scale) : BUCKETS - 1;
    starts[buckets[i] + 1]++;
  }
  for (int k = 0; k < BUCKETS; k++) starts[k + 1] += starts[k];
  for (int i = 0; i < count; i++) sorted[starts[buckets[i]]++] = visits[i];
}

// In cells of 4 x 4 pixels, so that the answer is the same for any shape of block.
INLINE void cell_range(int low, int high, int origin, int pixels, int range[2]) {
  range[0] = (low > origin ? low - origin : 0) / CELL;
  range[1] = (high - origin < pixels ? high - origin : pixels - 1) / CELL + 1;
}

bool WIDE(is_hidden)(const Tile *tile, const ClusterSlot *slot) {
  int columns[2], rows[2];
  cell_range(slot->left, slot->right, tile->x, tile->width, columns);
  cell_range(slot->top, slot->bottom, tile->y, tile->height, rows);
  if (columns[1] * CELL > tile->width || rows[1] * CELL > tile->height) return false;
  int length = (columns[1] - columns[0]) * tile->samples;
  for (int row = rows[0] * CELL / BLOCK_HEIGHT; row < rows[1] * CELL / BLOCK_HEIGHT; row++) {
    const Floats *depths =
        tile->depths + (ptrdiff_t)(row * BLOCK_COLUMNS + columns[0]) * tile->samples;
    Floats farthest = splat(INFINITY);
    for (int i = 0; i < length; i++) farthest = minimum(depths[i], farthest);
    if (any(less_equal(farthest, splat(slot->nearest)))) return false;
  }
  return true;
}
