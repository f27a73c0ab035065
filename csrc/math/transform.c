#include "math/transform.h"

static void set_translation(Mat4 *matrix, Vec3 offset) {
  matrix->m[0][3] = offset.x;
  matrix->m[1][3] = offset.y;
  matrix->m[2][3] = offset.z;
}

Mat4 mat4_translation(Vec3 offset) {
  Mat4 matrix = MAT4_IDENTITY;
  set_translation(&matrix, offset);
  return matrix;
}

Mat4 mat4_scaling(Vec3 factors) {
  return (Mat4){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}, {0, 0, 0, 1}}};
}

// Rodrigues' formula: cos · I + (1 - cos) · n nᵀ + sin · [n]×.
Mat4 mat4_rotation(double angle, Vec3 axis, Vec3 through) {
  Vec3 n = vec3_normalize(axis);
  double c = cos(angle), s = sin(angle), k = 1 - c;
  Mat4 matrix = {{{c + k * n.x * n.x, k * n.x * n.y - s * n.z, k * n.x * n.z + s * n.y, 0},
                  {k * n.x * n.y + s * n.z, c + k * n.y * n.y, k * n.y * n.z - s * n.x, 0},
                  {k * n.x * n.z - s * n.y, k * n.y * n.z + s * n.x, c + k * n.z * n.z, 0},
                  {0, 0, 0, 1}}};
  set_translation(&matrix, vec3_sub(through, mat4_direction(&matrix, through)));
  return matrix;
}

bool mat4_is_identity(const Mat4 *matrix) {
  for (int k = 0; k < 16; k++)
    if (matrix->m[k / 4][k % 4] != (k / 4 == k % 4)) return false;
  return true;
}

// The unit vector across the unit `axis` that is nearest to `wanted`, or else to `fallback`.
static Vec3 unit_across(Vec3 axis, Vec3 wanted, Vec3 fallback) {
  const Vec3 choices[] = {vec3_normalize(wanted), fallback, {0, 1, 0}, {1, 0, 0}};
  Vec3 side = {0};
  for (int k = 0; k < 4 && vec3_dot(side, side) < 1e-20; k++) side = vec3_cross(axis, choices[k]);
  return vec3_normalize(vec3_cross(side, axis));
}

// Starts from the longest axis, so that one scaled to nothing is rebuilt from the others.
static void make_orthonormal(Vec3 axes[3]) {
  int a = 0;
  for (int k = 1; k < 3; k++)
    if (vec3_length(axes[k]) > vec3_length(axes[a])) a = k;
  int b = (a + 1) % 3, c = (a + 2) % 3;
  axes[a] = vec3_length(axes[a]) > 0 ? vec3_normalize(axes[a]) : (Vec3){1, 0, 0};
  axes[b] = unit_across(axes[a], axes[b], vec3_cross(vec3_normalize(axes[c]), axes[a]));
  axes[c] = vec3_cross(axes[a], axes[b]);
}

Trs mat4_decompose(const Mat4 *matrix) {
  Vec3 axes[3] = {mat4_column(matrix, 0), mat4_column(matrix, 1), mat4_column(matrix, 2)};
  Vec3 scale = {vec3_length(axes[0]), vec3_length(axes[1]), vec3_length(axes[2])};
  if (vec3_dot(axes[0], vec3_cross(axes[1], axes[2])) < 0) {
    scale.x = -scale.x;
    axes[0] = vec3_scale(axes[0], -1);
  }
  make_orthonormal(axes);
  return (Trs){mat4_column(matrix, 3), quat_from_axes(axes), scale};
}

Mat4 mat4_look_along(Vec3 eye, Vec3 forward, Vec3 up) {
  Vec3 z = vec3_normalize(vec3_scale(forward, -1));
  Vec3 y = unit_across(z, up, (Vec3){0, 0, -z.y}), x = vec3_cross(y, z);
  return (Mat4){{{x.x, x.y, x.z, -vec3_dot(x, eye)},
                 {y.x, y.y, y.z, -vec3_dot(y, eye)},
                 {z.x, z.y, z.z, -vec3_dot(z, eye)},
                 {0, 0, 0, 1}}};
}

// (P · L) I - L Pᵀ
Mat4 mat4_planar_shadow(Vec4 plane, Vec4 light) {
  const double p[4] = {plane.x, plane.y, plane.z, plane.w};
  const double l[4] = {light.x, light.y, light.z, light.w};
  double height = p[0] * l[0] + p[1] * l[1] + p[2] * l[2] + p[3] * l[3];
  Mat4 matrix;
  for (int row = 0; row < 4; row++)
    for (int column = 0; column < 4; column++)
      matrix.m[row][column] = (row == column ? height : 0) - l[row] * p[column];
  return matrix;
}
