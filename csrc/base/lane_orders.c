#include "base/lane_orders.h"

uint8_t compress_orders[256][8], expand_orders[256][8];

__attribute__((constructor)) static void fill_at_load(void) {
  for (unsigned mask = 0; mask < 256; mask++) {
    uint8_t packed = 0;
    for (uint8_t lane = 0; lane < 8; lane++) {
      if (!(mask >> lane & 1)) continue;
      compress_orders[mask][packed] = lane;
      expand_orders[mask][lane] = packed++;
    }
  }
}
