// The error quadrics of Garland and Heckbert (1997), one a vertex.
#pragma once

#include "geometry/pricing.h"
#include "geometry/surface.h"

// Stands in for an area of zero, so that areas can be divided by.
#define LEAST_AREA 1e-12F

// Adds weight × (normal·d + offset)².
static inline void quadric_add_plane(Quadric *q, Float4 normal, float offset, float weight) {
  Float4 scaled = normal * weight;
  Float4 squares = scaled * normal, products = scaled * rotate3(normal), slope = scaled * offset;
  *q = (Quadric){q->xx + squares[0],  q->yy + squares[1],
                 q->zz + squares[2],  q->area,
                 q->xy + products[0], q->yz + products[1],
                 q->zx + products[2], q->c + weight * offset * offset,
                 q->gx + slope[0],    q->gy + slope[1],
                 q->gz + slope[2],    0};
}

// Each vertex gets the planes of its triangles, and one upright on each feature or fold at it.
void find_quadrics(const Surface *surface, Quadric *quadrics);

// The sum of two quadrics, measured from a point that is at the given offsets from their vertices.
Quadric merge_quadrics(const Quadric *a, Float4 from_a, const Quadric *b, Float4 from_b);
