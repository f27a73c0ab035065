// The renderer's whole input: what to draw, under which lights, and from where.
#pragma once

#include "pipeline/backdrop.h"
#include "pipeline/draw.h"
#include "render/frame.h"
#include "shading/light.h"

// With fit_near or fit_far, the renderer moves that plane of the projection to enclose the draws.
typedef struct Camera {
  Mat4 view, projection;
  bool fit_near, fit_far;
} Camera;

// In pixels from the top left. It may reach outside the frame.
typedef struct Viewport {
  int x, y, width, height;
} Viewport;

typedef struct Pass {
  const Draw *draws;
  size_t draw_count;
  bool in_order; // each draw has a state; otherwise translucent ones go last, far to near
  const Light *lights;
  int light_count;
  Camera camera;
  Viewport viewport;
  Backdrop backdrop;
  Color background, ambient;
  Texture *background_texture, *environment;
  bool studio; // with no environment, reflective surfaces mirror a soft studio
  double exposure;
  Tonemap tonemap;
  void (*warn)(void *owner, const char *message); // must not raise; gets the Error's owner
} Pass;

// Every mesh and texture must be open.
bool render_pass(Frame *frame, const Pass *pass, Error *error);
void workspace_free(Workspace *workspace);
