#include "math/matrix.h"

Mat4 mat4_multiply(const Mat4 *a, const Mat4 *b) {
  Mat4 product;
  for (int row = 0; row < 4; row++) {
    const double *left = a->m[row];
    for (int column = 0; column < 4; column++)
      product.m[row][column] = left[0] * b->m[0][column] + left[1] * b->m[1][column] +
                               left[2] * b->m[2][column] + left[3] * b->m[3][column];
  }
  return product;
}

Mat4 mat4_transpose(const Mat4 *matrix) {
  Mat4 transposed;
  for (int row = 0; row < 4; row++)
    for (int column = 0; column < 4; column++) transposed.m[row][column] = matrix->m[column][row];
  return transposed;
}

static Vec3 row_without(const double row[4], int column) {
  return (Vec3){row[column <= 0], row[1 + (column <= 1)], row[2 + (column <= 2)]};
}

static double cofactor(const Mat4 *matrix, int row, int column) {
  Vec3 a = row_without(matrix->m[row <= 0], column);
  Vec3 b = row_without(matrix->m[1 + (row <= 1)], column);
  Vec3 c = row_without(matrix->m[2 + (row <= 2)], column);
  double minor = vec3_dot(a, vec3_cross(b, c));
  return (row + column) % 2 ? -minor : minor;
}

double mat4_determinant(const Mat4 *matrix) {
  double sum = 0;
  for (int column = 0; column < 4; column++)
    sum += matrix->m[3][column] * cofactor(matrix, 3, column);
  return sum;
}

bool mat4_invert(const Mat4 *matrix, Mat4 *inverse) {
  double determinant = mat4_determinant(matrix);
  if (!isnormal(determinant)) return false;
  Mat4 result;
  for (int row = 0; row < 4; row++)
    for (int column = 0; column < 4; column++)
      result.m[column][row] = cofactor(matrix, row, column) / determinant;
  *inverse = result;
  return true;
}

static double row_times(const double row[4], Vec4 v) {
  return row[0] * v.x + row[1] * v.y + row[2] * v.z + row[3] * v.w;
}

Vec4 mat4_apply(const Mat4 *matrix, Vec4 v) {
  return (Vec4){row_times(matrix->m[0], v), row_times(matrix->m[1], v), row_times(matrix->m[2], v),
                row_times(matrix->m[3], v)};
}

Vec3 mat4_point(const Mat4 *matrix, Vec3 point) {
  Vec4 p = {point.x, point.y, point.z, 1};
  Vec3 v = {row_times(matrix->m[0], p), row_times(matrix->m[1], p), row_times(matrix->m[2], p)};
  double w = row_times(matrix->m[3], p);
  return w == 1 ? v : (Vec3){v.x / w, v.y / w, v.z / w};
}

Vec3 mat4_direction(const Mat4 *matrix, Vec3 direction) {
  Vec4 v = mat4_apply(matrix, (Vec4){direction.x, direction.y, direction.z, 0});
  return (Vec3){v.x, v.y, v.z};
}

double mat4_normal_rows(const Mat4 *matrix, Vec3 rows[3]) {
  Vec3 linear[3];
  for (int k = 0; k < 3; k++) linear[k] = row_without(matrix->m[k], 3);
  double determinant = vec3_dot(linear[0], vec3_cross(linear[1], linear[2]));
  for (int k = 0; k < 3; k++)
    rows[k] =
        vec3_scale(vec3_cross(linear[(k + 1) % 3], linear[(k + 2) % 3]), determinant < 0 ? -1 : 1);
  return determinant;
}
