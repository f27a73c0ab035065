#include "math/bezier.h"

#include <string.h>

enum { MAX_HALVINGS = 24 };

// One round of de Casteljau's algorithm leaves one point fewer.
static void blend_neighbours(Vec4 *points, int degree, double t) {
  for (int i = 0; i < degree; i++) points[i] = blend_control_points(points[i], points[i + 1], t);
}

CurvePoint bezier_at(const Vec4 *points, int degree, double t) {
  Vec4 work[MAX_BEZIER_DEGREE + 1];
  memcpy(work, points, (size_t)(degree + 1) * sizeof *work);
  for (int left = degree; left > 1; left--) blend_neighbours(work, left, t);
  Vec4 a = work[0], b = work[1], at = blend_control_points(a, b, t);
  Vec3 position = {at.x / at.w, at.y / at.w, at.z / at.w};
  Vec3 chord = vec3_sub((Vec3){b.x - a.x, b.y - a.y, b.z - a.z}, vec3_scale(position, b.w - a.w));
  return (CurvePoint){position, vec3_scale(chord, degree / at.w)};
}

void bezier_keep_before(Vec4 *points, int degree, double t) {
  for (int round = 1; round <= degree; round++)
    for (int i = degree; i >= round; i--)
      points[i] = blend_control_points(points[i - 1], points[i], t);
}

void bezier_keep_after(Vec4 *points, int degree, double t) {
  for (int left = degree; left > 0; left--) blend_neighbours(points, left, t);
}

typedef struct Arc {
  const Vec4 *points;
  int degree;
  double tolerance;
} Arc;

// Five-point Gauss-Legendre quadrature of the speed.
static double estimate_length(const Arc *arc, double from, double to) {
  static const double nodes[] = {-0.906179845938664, -0.5384693101056831, 0, 0.5384693101056831,
                                 0.906179845938664};
  static const double weights[] = {0.23692688505618908, 0.47862867049936647, 0.5688888888888889,
                                   0.47862867049936647, 0.23692688505618908};
  double half = (to - from) / 2, sum = 0;
  for (int i = 0; i < 5; i++) {
    CurvePoint point = bezier_at(arc->points, arc->degree, from + half * (1 + nodes[i]));
    sum += weights[i] * vec3_length(point.derivative);
  }
  return sum * half;
}

static double refine_length(const Arc *arc, double from, double to, double whole, int depth) {
  double middle = (from + to) / 2;
  double left = estimate_length(arc, from, middle), right = estimate_length(arc, middle, to);
  if (depth == MAX_HALVINGS || !(fabs(left + right - whole) > arc->tolerance)) return left + right;
  return refine_length(arc, from, middle, left, depth + 1) +
         refine_length(arc, middle, to, right, depth + 1);
}

double bezier_length(const Vec4 *points, int degree) {
  // The tolerance stays above the rounding noise of the coordinates, which no halving removes.
  double reach = 0;
  for (int i = 0; i <= degree; i++)
    reach =
        larger(reach, (fabs(points[i].x) + fabs(points[i].y) + fabs(points[i].z)) / points[i].w);
  Arc arc = {points, degree, 0};
  double whole = estimate_length(&arc, 0, 1);
  arc.tolerance = 1e-12 * whole + 1e-14 * degree * reach;
  return refine_length(&arc, 0, 1, whole, 0);
}

double bernstein(int n, int i, double t) {
  if (i < 0 || i > n) return 0;
  // The binomial coefficient overflows for large n, so the powers of 1 - t are mixed in early.
  double value = 1;
  int powers_left = n - i;
  for (int k = 1; k <= i; k++) {
    value = value * t * (n - i + k) / k;
    for (; powers_left > 0 && fabs(value) > 1; powers_left--) value *= 1 - t;
  }
  for (; powers_left > 0; powers_left--) value *= 1 - t;
  return value;
}
