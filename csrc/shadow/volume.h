// Stencil shadow volumes: each caster's silhouette is swept away from the light, and each tile
// counts the faces of these volumes along its samples' lines of sight.
#pragma once

#include "shadow/casters.h"

// One caster's volume, and the parts of it that the count needs.
typedef struct Volume {
  const Shell *shell;
  LocalLight light;
  Mat4 to_screen, far_to_screen; // from the shell's coordinates, to where they start and end
  bool behind;                   // it is counted behind the surface (z-fail), else in front
  bool near_cap, far_cap;
  bool mended;       // where the near plane cuts it open, the cut is covered
  size_t first_step; // its edges, and then any caps, are numbered on from here
} Volume;

// The volumes of one of the two counts.
typedef struct Extrusion {
  const View *view;
  Vec4 near_centre; // of the view's near plane, as to_screen gives it
  Volume *volumes;
  uint32_t count;
  size_t steps;
  Bins bins;
} Extrusion;

static inline size_t volume_steps(const Volume *volume) {
  bool capped = volume->near_cap || volume->far_cap;
  return (size_t)volume->shell->edge_count + (capped ? volume->shell->mesh.face_count : 0);
}

// Bins the faces that come of steps begin..end of one volume.
WIDE_DECLARE(void, extrude, const Extrusion *extrusion, const Volume *volume, BinChunk *chunk,
             uint32_t begin, uint32_t end);
