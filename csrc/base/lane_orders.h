// For each mask of up to 8 lanes, the lane that each lane takes its value from. These stand in
// for the compress and expand instructions that only AVX-512 has.
#pragma once

#include <stdint.h>

extern uint8_t compress_orders[256][8], expand_orders[256][8];
