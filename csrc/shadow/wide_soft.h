// What the steps of a soft shadow share.
#pragma once

#include "shadow/wide_map.h"

#define LEAST_RADIUS 1.75F // of a filter, in the finest texels
#define GREATEST_RADIUS (LEAST_RADIUS * (1 << (SOFT_LEVELS - 3)))

enum { PATCH_COLUMNS = 16, PATCH_ROWS = 32 };

// The blockers in a texel: their share of it, and that times their depth and its square.
typedef enum Moment { SHARE, FIRST, SECOND, MOMENT_COUNT } Moment;

typedef struct PatchRow {
  _Alignas(64) float surfaces[PLANE_COUNT][PATCH_COLUMNS];
  float moments[MOMENT_COUNT][PATCH_COLUMNS]; // of the surfaces above the patch's plane
} PatchRow;

// A rectangle of a level's texels, judged against one plane for all the receivers close to it.
typedef struct Patch {
  PatchRow rows[PATCH_ROWS];
  // A bit for each texel with a surface that may block them, and with one that may do so in part.
  unsigned blocking[PATCH_ROWS], disputed[PATCH_ROWS];
  unsigned filled;    // a bit for each row
  const Level *level; // NULL if the patch is not worth keeping
  int left, top;
  float datum, plane, slope_x, slope_y; // from the top left texel
  float margin, thickness;              // the most that a receiver's plane strays, and is thick
} Patch;

// For each step, and for even and odd levels.
typedef struct Patches {
  Patch kept[2][2];
} Patches;

INLINE void forget_patches(Patches *patches) {
  for (int i = 0; i < 4; i++) patches->kept[i / 2][i % 2].level = NULL;
}

typedef struct Search {
  // Away from the middle of a face a round light is a larger ellipse. The stretches' product is 1.
  Floats growth, stretch_x, stretch_y;
  Floats datum; // a round number near the depth, from which squares keep their precision
  const Layer *layer;
  const Receiver *receiver;
  Patches *patches;
  bool filtering; // the first step is over
} Search;

// What a disc holds: the share of it that is hidden, and that times the blockers' mean height above
// the receiver and, unless filtering, its mean square.
typedef struct Blockers {
  Floats share, height, squared;
} Blockers;

// `radius` is in the finest texels.
Blockers WIDE(find_blockers)(const Search *search, Floats radius, Mask lanes);

// The share of a light with a radius that is hidden, with no blocker more than `headroom` above
// in depth. `sharp` gets how far a filter of the finest texels should count, where that is darker.
Floats WIDE(soft_shadow)(const Layer *layer, const Receiver *receiver, Floats headroom,
                         bool perspective, Mask wanted, Patches *patches, Floats *sharp);
