// One Bézier piece, over 0..1. Control points are homogeneous (x·w, y·w, z·w, w), so that the same
// code serves rational curves.
#pragma once

#include "math/vector.h"

enum { MAX_BEZIER_DEGREE = 1023 };

// A point of a curve, and the derivative there.
typedef struct CurvePoint {
  Vec3 position, derivative;
} CurvePoint;

static inline Vec4 control_point(Vec3 point, double weight) {
  return (Vec4){point.x * weight, point.y * weight, point.z * weight, weight};
}

// Exactly `a` at 0 and `b` at 1, and exact in a weight that they share.
static inline Vec4 blend_control_points(Vec4 a, Vec4 b, double t) {
  double s = 1 - t;
  return (Vec4){s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z,
                a.w == b.w ? a.w : s * a.w + t * b.w};
}

CurvePoint bezier_at(const Vec4 *points, int degree, double t);

// Replace the points by those of the part before or after t.
void bezier_keep_before(Vec4 *points, int degree, double t);
void bezier_keep_after(Vec4 *points, int degree, double t);

double bezier_length(const Vec4 *points, int degree);

// The i-th Bernstein polynomial of degree n; 0 unless i is from 0 to n.
double bernstein(int n, int i, double t);
