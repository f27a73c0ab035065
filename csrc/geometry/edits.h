// Splitting and flipping the edges of a Surface that has labels. A new corner takes its label from
// an old one on the same side of every feature.
#pragma once

#include "geometry/surface.h"

// Puts a vertex in the middle of a side's edge. False if memory runs out.
bool split_edge(Surface *surface, uint32_t side);

// Whether the other diagonal of an inner edge's two triangles is not yet an edge, and would leave
// them facing as they do.
bool can_flip_edge(const Surface *surface, uint32_t side);
void flip_edge(Surface *surface, uint32_t side);
