// Marching rays through a solid's function: Hart's sphere tracing, and its relatives.
//
// Rays take very different numbers of steps, so they are streamed: each step evaluates a full
// batch, the rays that end leave it, and new ones take their places.
#pragma once

#include "implicit/wide_points.h"

// What is done for the ray with a given tag. Nothing is written where nothing is found.
typedef enum MarchKind {
  // `hits` gets the distance to the surface. If the solid's value is a distance, `notes` gets
  // how far the rays within a width of this one are clear, should it pass that near the surface.
  MARCH_RAY,
  // For distances only: `hits` gets how far every ray within a width of this one is clear.
  MARCH_CONE,
  // For distances only: `notes` gets the least clearance on the way, in widths, if below 1.
  MARCH_CLEARANCE
} MarchKind;

// In the solid's space. At a distance t the width is `width + spread * t`; for MARCH_RAY that is
// the size of a pixel, which sets the precision.
typedef struct Ray {
  Floats3 origin, direction; // unit
  Floats start, end, width, spread;
} Ray;

typedef enum RayColumn {
  RAY_T,
  RAY_END,
  RAY_WIDTH,
  RAY_SPREAD,
  RAY_LAST_T,
  RAY_LAST_VALUE,
  RAY_NOTE,
  RAY_STEPS,
  RAY_TAG,
  RAY_COLUMNS
} RayColumn;

typedef struct March {
  Probe probe;
  float side; // 1 for rays that start outside the solid, and -1 for those inside
  MarchKind kind;
  float *hits, *notes;
  int count;
  float centre[3], half_size[3], diagonal;
  Points origins, directions;
  float columns[RAY_COLUMNS][PADDED_BATCH];
  Brackets brackets; // of the rays that have stepped through the surface
  int32_t bracket_tags[PADDED_BATCH];
} March;

// Readies a march for rays that start outside.
void WIDE(march_open)(March *march, const Solid *solid, void *memory);

INLINE void march_begin(March *march, MarchKind kind, float *hits, float *notes) {
  march->kind = kind, march->hits = hits, march->notes = notes;
}

// Results arrive in any order, and all have by the end of march_finish.
void WIDE(march_add)(March *march, Mask lanes, const Ray *ray, Ints tags);
void WIDE(march_finish)(March *march);
