// Rotations as quaternions. Whatever reads one as a rotation ignores its length.
#pragma once

#include "math/matrix.h"

typedef struct Quat {
  double x, y, z, w;
} Quat;

#define QUAT_IDENTITY ((Quat){0, 0, 0, 1})

static inline double quat_dot(Quat a, Quat b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline Quat quat_scale(Quat q, double s) {
  return (Quat){q.x * s, q.y * s, q.z * s, q.w * s};
}

static inline Quat quat_conjugate(Quat q) { return (Quat){-q.x, -q.y, -q.z, q.w}; }

// A zero quaternion becomes the identity.
Quat quat_normalize(Quat q);

Quat quat_multiply(Quat a, Quat b);
Quat quat_from_axis(double angle, Vec3 axis);
Quat quat_from_euler(Vec3 angles); // Rx · Ry · Rz

// From where a rotation takes the x, y and z axes.
Quat quat_from_axes(const Vec3 axes[3]);

// At constant speed along the shorter arc.
Quat quat_slerp(Quat from, Quat to, double t);

static inline Mat4 quat_to_matrix(Quat q) {
  double norm = quat_dot(q, q), s = norm == 0 ? 0 : 2 / norm;
  double x = q.x, y = q.y, z = q.z, w = q.w;
  return (Mat4){{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
                 {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
                 {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0},
                 {0, 0, 0, 1}}};
}

Vec3 quat_rotate(Quat q, Vec3 v);
