// Curves over 0..1. Every kind is converted to a chain of Bézier pieces when it is made, so
// evaluating, splitting and measuring are each written once. A zeroed Curve is safe to free.
#pragma once

#include "base/error.h"
#include "math/bezier.h"

#include <stddef.h>

enum { MAX_SPLINE_DEGREE = 31, MAX_CURVE_POINTS = 1 << 20 };

typedef struct Curve {
  int dimensions; // 2 or 3; a flat curve has z = 0
  int degree, piece_count;
  Vec4 *points;   // degree + 1 for each piece
  double *breaks; // piece_count + 1 increasing parameters, from 0 to 1
} Curve;

typedef struct PointList {
  Vec3 *at;
  int count, dimensions;
} PointList;

typedef struct Spline {
  int degree;
  const double *knots;   // count + degree + 1 of them, or NULL for evenly spaced, clamped ones
  const double *weights; // one a point, or NULL
} Spline;

// Pieces of `degree` that share their end points and take equal shares of the parameter.
bool curve_from_pieces(PointList points, int degree, Curve *curve, Error *error);
bool curve_catmull_rom(PointList points, bool closed, Curve *curve, Error *error);
bool curve_bspline(PointList points, const Spline *spline, Curve *curve, Error *error);
void curve_free(Curve *curve);

static inline Vec4 *curve_piece(const Curve *curve, int piece) {
  return curve->points + (size_t)piece * (size_t)(curve->degree + 1);
}

// These clamp t to 0..1. A joint belongs to the piece that starts there.
CurvePoint curve_at(const Curve *curve, double t);
bool curve_split(const Curve *curve, double t, Curve *before, Curve *after, Error *error);

bool curve_length(const Curve *curve, double *length, Error *error);

// How many derivatives agree at the worst joint: -1 at a gap, and infinity if they all do.
double curve_continuity(const Curve *curve);
