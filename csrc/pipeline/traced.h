// Drawing a solid by tracing rays through its function.
#pragma once

#include "raster/bins.h"

// An Item's `trace`, with the desk as its context.
WIDE_DECLARE(void, trace_tile, void *context, const Item *item, uint32_t first_id, int effect);
