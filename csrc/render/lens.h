// From a pass's camera to a View of the renderer's space.
#pragma once

#include "pipeline/job.h"
#include "render/pass.h"

typedef struct Lens {
  Vec3 origin;  // the camera's place in the world, and so the origin of the renderer's space
  Mat4 to_view; // from that space; a turn only
  Mat4 to_clip;
  Vec4 depth; // the View's depth row
} Lens;

bool lens_place(Lens *lens, const Camera *camera, Error *error);

// Sets the depth row, moving the near and far planes to fit the lineup where the camera allows.
void lens_focus(Lens *lens, const Camera *camera, const Lineup *lineup);

// `area` is the part of the viewport that lies in the frame; the view has `zoom` times its pixels.
View lens_view(const Lens *lens, Viewport viewport, Viewport area, int zoom, int samples);
