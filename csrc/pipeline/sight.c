#include "pipeline/sight.h"

#include "math/transform.h"

static Vec3 first_three(const double *row) { return (Vec3){row[0], row[1], row[2]}; }

// Three rows of the map to the screen fix a point: x·w and y·w with w, or in a parallel view,
// where w is the same everywhere, with the depth.
bool sight_of(const View *view, const Mat4 *matrix, Sight *sight) {
  Mat4 screen = mat4_multiply(&view->to_screen, matrix), fixing = MAT4_IDENTITY, inverse;
  bool parallel = vec3_length(first_three(screen.m[3])) == 0;
  double unit = parallel ? 1 / screen.m[3][3] : 1;
  for (int k = 0; k < 4; k++) {
    fixing.m[0][k] = screen.m[0][k] * unit / SUBPIXELS;
    fixing.m[1][k] = screen.m[1][k] * unit / SUBPIXELS;
    fixing.m[2][k] = screen.m[parallel ? 2 : 3][k] * unit;
  }
  if (!mat4_invert(&fixing, &inverse)) return false;
  Mat4 columns = mat4_transpose(&inverse);
  Vec3 by_x = first_three(columns.m[0]), by_y = first_three(columns.m[1]);
  Vec3 third = first_three(columns.m[2]), eye = first_three(columns.m[3]);
  Vec3 depth_row = vec3_scale(first_three(screen.m[2]), unit);
  *sight = (Sight){parallel, .pixel = (float)larger(vec3_length(by_x), vec3_length(by_y))};
  vec3_to_floats(by_x, sight->by_x);
  vec3_to_floats(by_y, sight->by_y);
  vec3_to_floats(parallel ? vec3_add(eye, third) : third, sight->corner);
  vec3_to_floats(parallel ? vec3_normalize(vec3_scale(third, -1)) : eye, sight->fixed);
  vec3_to_floats(depth_row, sight->depth_row);
  sight->origin_depth = parallel ? 1 : (float)(vec3_dot(depth_row, eye) + screen.m[2][3]);
  return true;
}

Mat4 solid_matrix(const Instance *instance) {
  Mat4 to_stand_in = mat4_translation(vec3_scale(instance->pairing->mesh->origin, -1));
  return mat4_multiply(&instance->matrix, &to_stand_in);
}
