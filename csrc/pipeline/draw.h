// One mesh to draw, and how it meets the depth buffer, the stencil buffer and the picture.
#pragma once

#include "implicit/solid.h"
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
  const Solid *solid; // if set, it is traced, and `mesh` is its stand-in
  const Material *material;
  const DrawState *state; // only in a pass that is `in_order`
  Mat4 matrix;            // from the mesh's coordinates to the world
  uint32_t id, owner;     // for the frame's buffers
  bool cast_shadow, receive_shadow;
} Draw;
