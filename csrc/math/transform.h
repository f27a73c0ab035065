// The matrices that place things: in the world, before a camera, or flat on a plane.
#pragma once

#include "math/quaternion.h"

// Scales, then rotates, then translates.
typedef struct Trs {
  Vec3 translation;
  Quat rotation;
  Vec3 scale;
} Trs;

static inline Vec3 mat4_column(const Mat4 *matrix, int column) {
  return (Vec3){matrix->m[0][column], matrix->m[1][column], matrix->m[2][column]};
}

Mat4 mat4_translation(Vec3 offset);
Mat4 mat4_scaling(Vec3 factors);
Mat4 mat4_rotation(double angle, Vec3 axis, Vec3 through);

static inline Mat4 mat4_from_trs(const Trs *trs) {
  Mat4 r = quat_to_matrix(trs->rotation);
  Vec3 s = trs->scale, t = trs->translation;
  return (Mat4){{{r.m[0][0] * s.x, r.m[0][1] * s.y, r.m[0][2] * s.z, t.x},
                 {r.m[1][0] * s.x, r.m[1][1] * s.y, r.m[1][2] * s.z, t.y},
                 {r.m[2][0] * s.x, r.m[2][1] * s.y, r.m[2][2] * s.z, t.z},
                 {0, 0, 0, 1}}};
}

bool mat4_is_identity(const Mat4 *matrix);

// Shear is dropped, and a mirror becomes a negative x scale.
Trs mat4_decompose(const Mat4 *matrix);

// The view matrix of an eye that faces along `forward`. If `up` lies along that too, as in a view
// from straight above, the eye is turned as if it had tilted there from the +Z side.
Mat4 mat4_look_along(Vec3 eye, Vec3 forward, Vec3 up);

// Projects onto the plane (n, d) from a light at (x, y, z, 1), or in the direction (x, y, z, 0).
Mat4 mat4_planar_shadow(Vec4 plane, Vec4 light);
