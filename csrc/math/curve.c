#include "math/curve.h"

#include "base/memory.h"

#include <string.h>

// Room for the pieces, which start with equal shares of the parameter.
static bool curve_create(int dimensions, int degree, int pieces, Curve *curve, Error *error) {
  *curve = (Curve){dimensions, degree, pieces, allocate(pieces, (degree + 1) * sizeof(Vec4)),
                   allocate(pieces + 1, sizeof(double))};
  if (!curve->points || !curve->breaks) {
    curve_free(curve);
    return out_of_memory(error);
  }
  for (int i = 0; i <= pieces; i++) curve->breaks[i] = (double)i / pieces;
  return true;
}

void curve_free(Curve *curve) {
  release(curve->points);
  release(curve->breaks);
  *curve = (Curve){0};
}

// Stretches the breaks to run from 0 to 1.
static void normalize_breaks(Curve *curve) {
  double start = curve->breaks[0], span = curve->breaks[curve->piece_count] - start;
  for (int i = 0; i < curve->piece_count; i++)
    curve->breaks[i] = i > 0 ? (curve->breaks[i] - start) / span : 0;
  curve->breaks[curve->piece_count] = 1;
}

bool curve_from_pieces(PointList points, int degree, Curve *curve, Error *error) {
  int pieces = (points.count - 1) / degree;
  if (!curve_create(points.dimensions, degree, pieces, curve, error)) return false;
  for (int piece = 0; piece < pieces; piece++)
    for (int i = 0; i <= degree; i++)
      curve_piece(curve, piece)[i] = control_point(points.at[piece * degree + i], 1);
  return true;
}

// A third of the derivative at a point: the way from it to its outgoing handle.
static Vec3 catmull_rom_handle(PointList points, bool closed, int i) {
  int last = points.count - 1, wrap_back = closed ? last : 0, wrap_on = closed ? 0 : last;
  Vec3 chord = vec3_sub(points.at[i < last ? i + 1 : wrap_on], points.at[i ? i - 1 : wrap_back]);
  return vec3_scale(chord, closed || (i > 0 && i < last) ? 1.0 / 6 : 1.0 / 3);
}

bool curve_catmull_rom(PointList points, bool closed, Curve *curve, Error *error) {
  int pieces = closed ? points.count : points.count - 1;
  if (!curve_create(points.dimensions, 3, pieces, curve, error)) return false;
  for (int from = 0; from < pieces; from++) {
    int to = (from + 1) % points.count;
    Vec4 *piece = curve_piece(curve, from);
    piece[0] = control_point(points.at[from], 1);
    piece[1] =
        control_point(vec3_add(points.at[from], catmull_rom_handle(points, closed, from)), 1);
    piece[2] = control_point(vec3_sub(points.at[to], catmull_rom_handle(points, closed, to)), 1);
    piece[3] = control_point(points.at[to], 1);
  }
  return true;
}

static double knot_at(const Spline *spline, int point_count, int i) {
  if (spline->knots) return spline->knots[i];
  return lesser(larger(i, spline->degree), point_count);
}

// Turns the control points of one span into Bézier points, by inserting each of its ends until it
// is a knot `degree` times over. `knots` are the 2 * degree around the span.
static void clamp_span(Vec4 *points, const double *knots, int degree) {
  double from = knots[degree - 1], to = knots[degree];
  for (int round = 1; round <= degree; round++)
    for (int i = 0; i + round <= degree; i++) {
      double low = knots[i + round - 1], t = (from - low) / (knots[i + degree] - low);
      points[i] = blend_control_points(points[i], points[i + 1], t);
    }
  for (int round = 1; round <= degree; round++)
    for (int i = degree; i >= round; i--) {
      double t = (to - from) / (knots[degree + i - round] - from);
      points[i] = blend_control_points(points[i - 1], points[i], t);
    }
}

static bool check_spline(const Spline *spline, int point_count, Error *error) {
  for (int i = 0; spline->weights && i < point_count; i++)
    if (!(spline->weights[i] > 0)) return FAIL(error, "weight %d is not above 0", i + 1);
  if (!spline->knots) return true;
  for (int i = 1; i <= point_count + spline->degree; i++)
    if (spline->knots[i] < spline->knots[i - 1])
      return FAIL(error, "knot %d is less than the one before it", i + 1);
  double span = spline->knots[point_count] - spline->knots[spline->degree];
  if (span > 0 && isfinite(span)) return true;
  return FAIL(error, "knots %d to %d must span a range", spline->degree + 1, point_count + 1);
}

bool curve_bspline(PointList points, const Spline *spline, Curve *curve, Error *error) {
  int degree = spline->degree, pieces = 0;
  if (!check_spline(spline, points.count, error) ||
      !curve_create(points.dimensions, degree, points.count - degree, curve, error))
    return false;
  for (int first = 0; first + degree < points.count; first++) {
    double knots[2 * MAX_SPLINE_DEGREE] = {0};
    for (int i = 0; i < 2 * degree; i++) knots[i] = knot_at(spline, points.count, first + 1 + i);
    if (knots[degree - 1] == knots[degree]) continue;
    Vec4 *piece = curve_piece(curve, pieces);
    for (int i = 0; i <= degree; i++)
      piece[i] =
          control_point(points.at[first + i], spline->weights ? spline->weights[first + i] : 1);
    clamp_span(piece, knots, degree);
    curve->breaks[pieces] = knots[degree - 1];
    curve->breaks[++pieces] = knots[degree];
  }
  curve->piece_count = pieces;
  normalize_breaks(curve);
  return true;
}

// A place on a curve: the piece, its share of the parameter, and the parameter within it.
typedef struct Place {
  int piece;
  double width, t;
} Place;

static Place locate(const Curve *curve, double t) {
  int low = 0, high = curve->piece_count;
  t = lesser(larger(0, t), 1);
  while (high - low > 1) {
    int middle = (low + high) / 2;
    *(curve->breaks[middle] <= t && curve->breaks[middle] < 1 ? &low : &high) = middle;
  }
  double width = curve->breaks[high] - curve->breaks[low];
  return (Place){low, width, (t - curve->breaks[low]) / width};
}

CurvePoint curve_at(const Curve *curve, double t) {
  Place place = locate(curve, t);
  CurvePoint point = bezier_at(curve_piece(curve, place.piece), curve->degree, place.t);
  point.derivative = vec3_scale(point.derivative, 1 / place.width);
  return point;
}

static bool copy_pieces(const Curve *curve, int first, int count, Curve *copy, Error *error) {
  if (!curve_create(curve->dimensions, curve->degree, count, copy, error)) return false;
  memcpy(copy->points, curve_piece(curve, first), sizeof(Vec4) * count * (curve->degree + 1));
  memcpy(copy->breaks, curve->breaks + first, sizeof(double) * (count + 1));
  return true;
}

bool curve_split(const Curve *curve, double t, Curve *before, Curve *after, Error *error) {
  Place place = locate(curve, t);
  bool at_joint = place.t == 0 && place.piece > 0;
  if (!copy_pieces(curve, 0, place.piece + !at_joint, before, error) ||
      !copy_pieces(curve, place.piece, curve->piece_count - place.piece, after, error))
    return false;
  if (!at_joint) bezier_keep_before(curve_piece(before, place.piece), curve->degree, place.t);
  bezier_keep_after(after->points, curve->degree, place.t);
  before->breaks[before->piece_count] = after->breaks[0] = lesser(larger(0, t), 1);
  normalize_breaks(before);
  normalize_breaks(after);
  return true;
}

bool curve_length(const Curve *curve, double *length, Error *error) {
  *length = 0;
  for (int piece = 0; piece < curve->piece_count; piece++) {
    if (piece % 256 == 0 && !may_continue(error)) return false;
    *length += bezier_length(curve_piece(curve, piece), curve->degree);
  }
  return true;
}

// Two rational pieces that agree in this many Taylor terms are one curve.
enum { MAX_TERMS = 2 * MAX_SPLINE_DEGREE + 1 };

// The Taylor series of a piece about one of its ends, in a parameter that runs `pace` times as
// fast as the piece's own, and for each term how large a difference could be mere rounding.
typedef struct Series {
  Vec3 terms[MAX_TERMS];
  double noise[MAX_TERMS];
} Series;

static double coordinate_noise(const Vec4 *points, int degree) {
  double extent = 0, reach = 0;
  Vec3 first = vec3_scale((Vec3){points->x, points->y, points->z}, 1 / points->w);
  for (int i = 0; i <= degree; i++) {
    Vec3 point = vec3_scale((Vec3){points[i].x, points[i].y, points[i].z}, 1 / points[i].w);
    extent = larger(extent, vec3_length(vec3_sub(point, first)));
    reach = larger(reach, vec3_length(point));
  }
  return 1e-10 * extent + 1e-14 * reach;
}

static void expand_piece(const Vec4 *points, int degree, bool at_end, double pace, Series *series) {
  Vec4 differences[MAX_SPLINE_DEGREE + 1];
  double weights[MAX_TERMS] = {0}, factor = 1, noise = coordinate_noise(points, degree);
  memcpy(differences, points, (degree + 1) * sizeof(Vec4));
  for (int k = 0; k <= 2 * degree; k++) {
    Vec4 end = k > degree ? (Vec4){0} : differences[at_end ? degree - k : 0];
    // The series of the position is that of the homogeneous point divided by that of its weight.
    Vec3 term = vec3_scale((Vec3){end.x, end.y, end.z}, factor);
    weights[k] = end.w * factor;
    for (int i = 1; i <= k; i++)
      term = vec3_sub(term, vec3_scale(series->terms[k - i], weights[i]));
    series->terms[k] = vec3_scale(term, 1 / weights[0]);
    series->noise[k] = noise + 1e-10 * (k > 0 ? vec3_length(series->terms[k]) : 0);
    for (int i = 0; i < degree - k; i++) {
      Vec4 a = differences[i], b = differences[i + 1];
      differences[i] = (Vec4){b.x - a.x, b.y - a.y, b.z - a.z, b.w - a.w};
    }
    double growth = k < degree ? pace * (degree - k) / (k + 1) : pace;
    factor *= growth;
    noise *= 2 * growth;
  }
}

static double continuity_after(const Curve *curve, int piece) {
  const double *breaks = curve->breaks + piece;
  double left = breaks[1] - breaks[0], right = breaks[2] - breaks[1], step = lesser(left, right);
  Series before, after;
  expand_piece(curve_piece(curve, piece), curve->degree, true, step / left, &before);
  expand_piece(curve_piece(curve, piece + 1), curve->degree, false, step / right, &after);
  for (int k = 0; k <= 2 * curve->degree; k++)
    if (vec3_length(vec3_sub(before.terms[k], after.terms[k])) > before.noise[k] + after.noise[k])
      return k - 1;
  return INFINITY;
}

double curve_continuity(const Curve *curve) {
  double worst = INFINITY;
  for (int piece = 0; piece + 1 < curve->piece_count; piece++)
    worst = lesser(worst, continuity_after(curve, piece));
  return worst;
}
