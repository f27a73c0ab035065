// The renderer's whole input: what to draw, under which lights, and from where.
#pragma once

#include "mesh/mesh.h"
#include "render/frame.h"
#include "shading/material.h"

typedef enum Test {
  // A test is the set of outcomes that pass: 1 for less, 2 for equal and 4 for greater.
  TEST_NEVER,
  TEST_LESS,
  TEST_EQUAL,
  TEST_LEQUAL,
  TEST_GREATER,
  TEST_NOTEQUAL,
  TEST_GEQUAL,
  TEST_ALWAYS
} Test;

typedef enum StencilOperation {
  STENCIL_KEEP,
  STENCIL_ZERO,
  STENCIL_REPLACE,
  STENCIL_INCREMENT,
  STENCIL_DECREMENT,
  STENCIL_INVERT
} StencilOperation;

typedef enum Blend { BLEND_NONE, BLEND_ALPHA, BLEND_ADD, BLEND_MULTIPLY } Blend;

// As in OpenGL, the test compares `value`, on the left, with the stored 8 bits.
typedef struct Stencil {
  Test test;
  int value;
  StencilOperation fail, depth_fail, pass;
} Stencil;

typedef struct DrawState {
  Test depth_test;
  bool depth_write, color_write;
  Blend blend;
  Stencil front, back;
} DrawState;

#define DEFAULT_DRAW_STATE                                                                         \
  ((DrawState){TEST_LESS, true, true, BLEND_NONE, {.test = TEST_ALWAYS}, {.test = TEST_ALWAYS}})

typedef struct Draw {
  Mesh *mesh;
  const Material *material;
  const DrawState *state; // only in a pass that is `in_order`
  Mat4 matrix;            // from the mesh's coordinates to the world
  uint32_t id, owner;     // for the frame's buffers
  bool cast_shadow, receive_shadow;
} Draw;

typedef enum LightKind { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT } LightKind;

typedef struct Shadow Shadow;

// In world space.
typedef struct Light {
  LightKind kind;
  Vec3 position, direction; // the unit direction in which the light travels
  Color color;
  double intensity, radius;
  double angle, inner_angle; // from a spot's axis to where its light ends, and starts to fade
  Shadow *shadow;            // NULL for none
} Light;

// With fit_near or fit_far, the renderer moves that plane of the projection to enclose the draws.
typedef struct Camera {
  Mat4 view, projection;
  bool fit_near, fit_far;
} Camera;

typedef enum Tonemap { TONEMAP_NONE, TONEMAP_NEUTRAL, TONEMAP_ACES } Tonemap;

typedef enum Backdrop {
  BACKDROP_COLOR,
  BACKDROP_TEXTURE,
  BACKDROP_ENVIRONMENT,
  BACKDROP_KEEP // draw over the picture
} Backdrop;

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
