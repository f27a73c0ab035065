#include "raster/view.h"

// The eye is the one point that has no place on the screen: x·w, y·w and w are all 0 there.
static void find_eye(View *view) {
  Mat4 inverse = MAT4_IDENTITY;
  mat4_invert(&view->to_screen, &inverse);
  Vec4 eye = mat4_apply(&inverse, (Vec4){0, 0, 1, 0});
  Vec3 along = {eye.x, eye.y, eye.z};
  const double *w = view->to_screen.m[3];
  bool parallel = w[0] == 0 && w[1] == 0 && w[2] == 0;
  along = parallel ? vec3_normalize(along) : vec3_scale(along, 1 / eye.w);
  view->eye = (Vec4){along.x, along.y, along.z, parallel ? 0 : 1};
}

void view_aim(View *view, const Mat4 *to_clip, Vec4 depth, Window window) {
  double half_width = window.width / 2 * SUBPIXELS, half_height = window.height / 2 * SUBPIXELS;
  Mat4 to_window = {{{half_width, 0, 0, window.x * SUBPIXELS + half_width},
                     {0, -half_height, 0, window.y * SUBPIXELS + half_height},
                     {0, 0, 0, 0},
                     {0, 0, 0, 1}}};
  view->to_screen = mat4_multiply(&to_window, to_clip);
  double *row = view->to_screen.m[2];
  row[0] = depth.x, row[1] = depth.y, row[2] = depth.z, row[3] = depth.w;
  // Turning y downwards flips the sign that a camera without a mirror has.
  view->mirrored = mat4_determinant(&view->to_screen) > 0;
  find_eye(view);
}
