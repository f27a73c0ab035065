// Vectors in double precision.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct Vec3 {
  double x, y, z;
} Vec3;

typedef struct Vec4 {
  double x, y, z, w;
} Vec4;

// Linear light with straight alpha.
typedef struct Color {
  float r, g, b, a;
} Color;

static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_scale(Vec3 a, double s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
static inline double vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3_length(Vec3 a) { return sqrt(vec3_dot(a, a)); }
static inline double vec3_at(Vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline Vec3 vec3_from_floats(const float *v) { return (Vec3){v[0], v[1], v[2]}; }

static inline double vec4_dot(Vec4 a, Vec4 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline void vec3_to_floats(Vec3 a, float *out) {
  out[0] = (float)a.x;
  out[1] = (float)a.y;
  out[2] = (float)a.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
  return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// A zero vector stays zero.
static inline Vec3 vec3_normalize(Vec3 a) {
  double length = vec3_length(a);
  return length > 0 ? (Vec3){a.x / length, a.y / length, a.z / length} : a;
}

// Unlike fmin and fmax these compile to one instruction. A NaN in `b` is passed over.
static inline double lesser(double a, double b) { return b < a ? b : a; }
static inline double larger(double a, double b) { return b > a ? b : a; }

// With the sign of the divisor, as Lua's %.
static inline double floored_modulo(double a, double b) {
  double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
  return (Vec3){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
  return (Vec3){larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)};
}
