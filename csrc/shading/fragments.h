// A batch of points on surfaces that share an appearance, as columns of interpolated values.
#pragma once

#include "shader/stage.h"

// The padding lets a whole vector be read at any item, and staggers the columns in the cache.
typedef struct Column {
  _Alignas(64) float at[BATCH + MAX_LANES];
} Column;

// Columns are numbered as a shader's slots, and these follow. Positions are in the renderer's
// space.
enum {
  SLOT_UV2 = SLOT_COUNT,
  SLOT_TANGENT_SIGN = SLOT_UV2 + 2,
  SLOT_SIDE,                         // 1 on a front face and -1 on a back one
  SLOT_FACE_NORMAL,                  // unit, on the viewer's side
  SLOT_SCALE = SLOT_FACE_NORMAL + 3, // from the mesh's units to the world's
  SLOT_WIRE,                         // how much of the pixel a polygon's edge covers
  SLOT_BEND,                         // the squared turn of the normal to the right, plus that down
  FRAGMENT_SLOTS,
  SITE_SLOTS = SLOT_VIEW + 3 // the leading slots, which are all that lighting reads
};

// Which columns to fill.
typedef enum Need {
  NEED_SITE = 1 << 0, // position, normal and view
  NEED_UV = 1 << 1,
  NEED_UV_SLOPES = 1 << 2,
  NEED_FACE_NORMAL = 1 << 3,
  NEED_COLOR = 1 << 4,
  NEED_UV2 = 1 << 5,     // with its slopes
  NEED_TANGENT = 1 << 6, // with its sign
  NEED_INTERPOLATED = 1 << 7,
  NEED_SLOPES = 1 << 8,  // of every column that a shader can differentiate
  NEED_DETAILS = 1 << 9, // pixel, depth, front, barycentric and scale
  NEED_WIRE = 1 << 10,
  NEED_CORNERS = 1 << 11, // the sites of the triangle's corners
  NEED_CENTRE = 1 << 12,  // the site of its centre, with the face's normal, in corners[0]
  NEED_BEND = 1 << 13,
  NEED_FOOTING = 1 << 14 // a position within the triangle, for rays to start from
} Need;

typedef struct Fragments {
  int count;
  bool in_depth_buffer; // they are the nearest opaque surface, whose shadow volumes are counted
  const Column *tile_shadows; // the visibility under each shadow drawn in the tile, or NULL
  Column values[FRAGMENT_SLOTS];
  Column slopes[2][FRAGMENT_SLOTS]; // for a pixel to the right, and one down
  Column corners[3][SITE_SLOTS];
} Fragments;
