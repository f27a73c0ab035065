#include "math/projection.h"

Mat4 mat4_orthographic(ViewVolume v) {
  double width = v.right - v.left, height = v.top - v.bottom, depth = v.far - v.near;
  return (Mat4){{{2 / width, 0, 0, -(v.right + v.left) / width},
                 {0, 2 / height, 0, -(v.top + v.bottom) / height},
                 {0, 0, -2 / depth, -(v.far + v.near) / depth},
                 {0, 0, 0, 1}}};
}

Mat4 mat4_frustum(ViewVolume v) {
  double width = v.right - v.left, height = v.top - v.bottom;
  double reach = isinf(v.far) ? 1 : v.far / (v.far - v.near);
  return (Mat4){{{2 * v.near / width, 0, (v.right + v.left) / width, 0},
                 {0, 2 * v.near / height, (v.top + v.bottom) / height, 0},
                 {0, 0, 1 - 2 * reach, -2 * v.near * reach},
                 {0, 0, -1, 0}}};
}

Mat4 mat4_perspective(double fov, double aspect, double near, double far) {
  double top = near * tan(fov / 2), right = top * aspect;
  return mat4_frustum((ViewVolume){-right, right, -top, top, near, far});
}

Mat4 mat4_viewport(double width, double height) {
  double x = width / 2, y = height / 2;
  return (Mat4){{{x, 0, 0, x}, {0, y, 0, y}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}
