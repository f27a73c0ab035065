// Three-component vectors, one to a lane.
#pragma once

#include "base/wide.h"

typedef struct Floats3 {
  Floats x, y, z;
} Floats3;

INLINE Floats3 splat3(const float v[3]) { return (Floats3){splat(v[0]), splat(v[1]), splat(v[2])}; }
INLINE Floats3 add3(Floats3 a, Floats3 b) { return (Floats3){a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Floats3 sub3(Floats3 a, Floats3 b) { return (Floats3){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Floats3 mul3(Floats3 a, Floats3 b) { return (Floats3){a.x * b.x, a.y * b.y, a.z * b.z}; }
INLINE Floats3 scale3(Floats3 a, Floats s) { return (Floats3){a.x * s, a.y * s, a.z * s}; }

// a * s + b
INLINE Floats3 scale_add3(Floats3 a, Floats s, Floats3 b) {
  return (Floats3){mul_add(a.x, s, b.x), mul_add(a.y, s, b.y), mul_add(a.z, s, b.z)};
}

INLINE Floats dot3(Floats3 a, Floats3 b) { return mul_add(a.z, b.z, mul_add(a.y, b.y, a.x * b.x)); }

INLINE Floats3 cross3(Floats3 a, Floats3 b) {
  return (Floats3){mul_add(a.y, b.z, -(a.z * b.y)), mul_add(a.z, b.x, -(a.x * b.z)),
                   mul_add(a.x, b.y, -(a.y * b.x))};
}

// Finite for a zero vector, so that normalizing one gives zero.
INLINE Floats inverse_length3(Floats3 a) {
  return 1.0F / square_root(maximum(dot3(a, a), splat(1e-37F)));
}

INLINE Floats3 normalize3(Floats3 a) { return scale3(a, inverse_length3(a)); }

INLINE Floats3 choose3(Mask mask, Floats3 a, Floats3 b) {
  return (Floats3){choose(mask, a.x, b.x), choose(mask, a.y, b.y), choose(mask, a.z, b.z)};
}

// The last column of a matrix moves a `point`, and not a direction.
INLINE Floats row_times(const float row[4], Floats3 v, bool point) {
  Floats first = point ? mul_add(v.x, splat(row[0]), splat(row[3])) : v.x * row[0];
  return mul_add(v.z, splat(row[2]), mul_add(v.y, splat(row[1]), first));
}

INLINE Floats3 rows_times(const float (*rows)[4], Floats3 v, bool point) {
  return (Floats3){row_times(rows[0], v, point), row_times(rows[1], v, point),
                   row_times(rows[2], v, point)};
}

// Two unit vectors square to a unit `d` and to each other: Duff and others, "Building an
// Orthonormal Basis, Revisited".
INLINE void axes_around(Floats3 d, Floats3 *across, Floats3 *up) {
  Floats sign = choose(less(d.y, splat(0)), splat(-1), splat(1));
  Floats a = -1.0F / (sign + d.y), b = d.x * d.z * a;
  *across = (Floats3){1.0F + sign * d.x * d.x * a, -sign * d.x, sign * b};
  *up = (Floats3){b, -d.z, sign + d.z * d.z * a};
}
