// Projecting a cluster and fetching its primitives: shared by binning and by the tiles, which must
// snap every vertex alike.
#pragma once

#include "base/wide.h"
#include "raster/bins.h"

INLINE Ints vertex_of(Ints primitives, int corner) { return primitives >> 8 * corner & 63; }

typedef struct Projected {
  Floats x, y, depth, w; // x and y in subpixels
} Projected;

// Nothing is fused, so that the baseline covers the very same samples.
INLINE Projected project(const Item *item, const ClusterPoints *points, int first) {
  Floats x = load(points->x + first), y = load(points->y + first), z = load(points->z + first);
  Floats rows[4];
  UNROLL for (int k = 0; k < 4; k++) {
    const float *row = item->to_screen[k];
    rows[k] = (x * row[0] + y * row[1]) + (z * row[2] + row[3]);
  }
  Floats inverse = 1.0F / rows[3];
  return (Projected){rows[0] * inverse, rows[1] * inverse, rows[2] * inverse, rows[3]};
}

INLINE Mask needs_no_clipping(const View *view, const Projected *p) {
  float centre_x = (float)view->width * SUBPIXELS / 2;
  float centre_y = (float)view->height * SUBPIXELS / 2;
  Floats guard = splat((float)GUARD_BAND * SUBPIXELS);
  return less(absolute(p->x - centre_x), guard) & less(absolute(p->y - centre_y), guard) &
         greater(p->w, splat(0)) & less_equal(absolute(p->depth - 0.5F), splat(0.5F));
}

// A vector of triangles, or of the four-cornered shapes that lines and points are drawn as.
typedef struct Shapes {
  Ints x[4], y[4];
} Shapes;

// Twice the area of the first three corners; positive if they run clockwise on the screen.
INLINE Ints signed_area(const Shapes *s) {
  return (s->x[1] - s->x[0]) * (s->y[2] - s->y[0]) - (s->x[2] - s->x[0]) * (s->y[1] - s->y[0]);
}

// Which way round the faces that an item draws may run.
typedef struct Windings {
  bool clockwise, counterclockwise;
} Windings;

INLINE Windings windings_of(const Item *item) {
  bool front = item->faces & FRONT_FACES, back = item->faces & BACK_FACES;
  return item->mirrored ? (Windings){front, back} : (Windings){back, front};
}

// The pixels whose samples a shape may cover, inclusive.
typedef struct Reach {
  Ints left, top, right, bottom;
} Reach;

INLINE Reach reach_of(const Shapes *shapes, int corners, int samples, int width, int height) {
  Ints left = shapes->x[0], right = left, top = shapes->y[0], bottom = top;
  UNROLL for (int k = 1; k < corners; k++) {
    left = minimum_ints(left, shapes->x[k]), right = maximum_ints(right, shapes->x[k]);
    top = minimum_ints(top, shapes->y[k]), bottom = maximum_ints(bottom, shapes->y[k]);
  }
  int margin = sample_margin(samples);
  return (Reach){maximum_ints((left + (margin - 1)) >> SUBPIXEL_BITS, splat_int(0)),
                 maximum_ints((top + (margin - 1)) >> SUBPIXEL_BITS, splat_int(0)),
                 minimum_ints((right - margin) >> SUBPIXEL_BITS, splat_int(width - 1)),
                 minimum_ints((bottom - margin) >> SUBPIXEL_BITS, splat_int(height - 1))};
}

INLINE Mask reaches_nothing(const Reach *reach) {
  return less_ints((reach->right - reach->left) | (reach->bottom - reach->top), splat_int(0));
}

// Turns the ends of a line, in corners 0 and 1, into a rectangle, or a point into a square.
// Corners 0 and 3 lie at the first end.
INLINE void widen(Shapes *s, MeshKind kind, float width) {
  float half = width * (SUBPIXELS / 2.0F);
  Ints across_x = splat_int(0), across_y = round_to_ints(splat(half));
  if (kind == MESH_POINTS) {
    s->x[1] = s->x[0] + across_y, s->y[1] = s->y[0];
    s->x[0] -= across_y;
  } else {
    Floats dx = to_floats(s->x[1] - s->x[0]), dy = to_floats(s->y[1] - s->y[0]);
    Floats scale = half / square_root(maximum(dx * dx + dy * dy, splat(1)));
    across_x = round_to_ints(-dy * scale), across_y = round_to_ints(dx * scale);
  }
  s->x[2] = s->x[1] + across_x, s->y[2] = s->y[1] + across_y;
  s->x[3] = s->x[0] + across_x, s->y[3] = s->y[0] + across_y;
  s->x[0] -= across_x, s->y[0] -= across_y;
  s->x[1] -= across_x, s->y[1] -= across_y;
}
