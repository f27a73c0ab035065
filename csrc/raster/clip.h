// Clipping one primitive at a time, and binning the large triangles that come of it.
#pragma once

#include "raster/bins.h"

// Snapped to subpixels.
typedef struct ScreenPoint {
  int32_t x, y;
  double depth;
} ScreenPoint;

typedef struct ClipVertex {
  Vec4 at;      // as a View's to_screen gives it
  bool snapped; // it lies inside, at `point`, where unclipped neighbours have it too
  ScreenPoint point;
} ClipVertex;

enum { MAX_CLIPPED = 12 };

// Clips a convex polygon of up to four vertices to the near plane, the guard band and, if asked,
// the far plane. Returns how many points are left. Two vertices are a line, and one a point.
int clip_polygon(const View *view, bool clip_far, const ClipVertex *vertices, int count,
                 ScreenPoint points[MAX_CLIPPED]);

// Where a polygon's outline comes back through the near plane, and then where it leaves. False if
// it does not cross it.
bool find_near_cut(const View *view, const ClipVertex *vertices, int count, ClipVertex ends[2]);

// What the triangles of a primitive have in common.
typedef struct Facing {
  Faces faces;
  bool mirrored;
  uint32_t id;
} Facing;

// Bins a convex polygon as a fan of large triangles.
void bin_polygon(const View *view, BinChunk *chunk, const ScreenPoint *points, int count,
                 Facing facing);

// The same for tile_count, which takes a quadrilateral whole. A front face adds `weight`.
void bin_counted(const View *view, BinChunk *chunk, const ScreenPoint *points, int count,
                 int weight);
