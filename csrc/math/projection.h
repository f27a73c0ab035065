// From a camera's space to OpenGL's clip space, and on to pixels.
#pragma once

#include "math/matrix.h"

// A window on the near plane, and the distances of both planes in front of the eye.
typedef struct ViewVolume {
  double left, right, bottom, top, near, far;
} ViewVolume;

Mat4 mat4_orthographic(ViewVolume volume);

// For these two, `far` may be infinite.
Mat4 mat4_frustum(ViewVolume volume);
Mat4 mat4_perspective(double fov, double aspect, double near, double far);

// Takes -1..1 to 0..width and 0..height, with y up, and leaves z alone.
Mat4 mat4_viewport(double width, double height);
