// Deciding which draws go to the depth buffer first, and in what order the rest follow.
#pragma once

#include "render/lens.h"

// Start from {0}.
typedef struct Ordering {
  Bins opaque, ordered;
  uint64_t *keys;
} Ordering;

bool order_for_painting(Ordering *ordering, const Pass *pass, const Lineup *lineup,
                        const Lens *lens, const View *view, float zoom, Error *error);

// Every surface that one can point at goes in the opaque bins.
bool order_for_describing(Ordering *ordering, const Pass *pass, const Lineup *lineup,
                          const View *view, Error *error);
void ordering_free(Ordering *ordering);
