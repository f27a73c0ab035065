// 4 × 4 matrices in double precision, for column vectors.
#pragma once

#include "math/vector.h"

typedef struct Mat4 {
  double m[4][4]; // [row][column]
} Mat4;

#define MAT4_IDENTITY ((Mat4){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}})

Mat4 mat4_multiply(const Mat4 *a, const Mat4 *b);
Mat4 mat4_transpose(const Mat4 *matrix);
double mat4_determinant(const Mat4 *matrix);

// False for a singular matrix.
bool mat4_invert(const Mat4 *matrix, Mat4 *inverse);

Vec4 mat4_apply(const Mat4 *matrix, Vec4 v);
Vec3 mat4_point(const Mat4 *matrix, Vec3 point); // with the divide by w
Vec3 mat4_direction(const Mat4 *matrix, Vec3 direction);

// Fills the rows of the matrix that carries normals along, up to a positive factor, and returns
// the determinant of the linear part. Unlike an inverse, it exists for a flattening scale too.
double mat4_normal_rows(const Mat4 *matrix, Vec3 rows[3]);

static inline bool mat4_is_affine(const Mat4 *matrix) {
  const double *w = matrix->m[3];
  return w[0] == 0 && w[1] == 0 && w[2] == 0 && w[3] == 1;
}
