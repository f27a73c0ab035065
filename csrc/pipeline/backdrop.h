// What shows where nothing is drawn.
#pragma once

#include "math/vector.h"

typedef struct Texture Texture;

typedef enum Backdrop {
  BACKDROP_COLOR,
  BACKDROP_TEXTURE,
  BACKDROP_ENVIRONMENT,
  BACKDROP_KEEP // draw over the picture
} Backdrop;

typedef struct Background {
  Backdrop kind;
  Color color;
  const Texture *texture;
  // Rows that take a pixel's (x, y, 1) to the texture's u and v, or to a direction.
  float from_pixel[3][3];
  float spread; // the angle across a pixel
} Background;
