#include "math/polytope.h"

static Vec3 normal_of(Vec4 plane) { return (Vec3){plane.x, plane.y, plane.z}; }

Polytope polytope_of_box(Box box) {
  return (Polytope){{{1, 0, 0, -box.low.x},
                     {0, 1, 0, -box.low.y},
                     {0, 0, 1, -box.low.z},
                     {-1, 0, 0, box.high.x},
                     {0, -1, 0, box.high.y},
                     {0, 0, -1, box.high.z}},
                    6};
}

void polytope_cut(Polytope *polytope, Vec3 normal, double offset) {
  double length = vec3_length(normal);
  if (!(length > 0) || !isfinite(offset)) return;
  normal = vec3_scale(normal, 1 / length);
  polytope->planes[polytope->count++] = (Vec4){normal.x, normal.y, normal.z, offset / length};
}

// An edge is what the other planes leave of the line where two meet.
static bool find_edge(const Polytope *polytope, int first, int second, Vec3 ends[2]) {
  Vec4 a = polytope->planes[first], b = polytope->planes[second];
  Vec3 along = vec3_cross(normal_of(a), normal_of(b));
  double squared = vec3_dot(along, along), from = -INFINITY, to = INFINITY;
  if (squared < 1e-20) return false;
  Vec3 across = vec3_sub(vec3_scale(normal_of(a), b.w), vec3_scale(normal_of(b), a.w));
  Vec3 start = vec3_scale(vec3_cross(across, along), 1 / squared);
  for (int k = 0; k < polytope->count && from <= to; k++) {
    if (k == first || k == second) continue;
    Vec3 normal = normal_of(polytope->planes[k]);
    double height = vec3_dot(normal, start) + polytope->planes[k].w, rate = vec3_dot(normal, along);
    if (rate > 0) from = larger(from, -height / rate);
    if (rate < 0) to = lesser(to, -height / rate);
    if (rate == 0 && height < 0) return false;
  }
  ends[0] = vec3_add(start, vec3_scale(along, from));
  ends[1] = vec3_add(start, vec3_scale(along, to));
  return from <= to && isfinite(to - from);
}

int polytope_corners(const Polytope *polytope, Vec3 corners[MAX_POLYTOPE_CORNERS]) {
  int count = 0;
  for (int first = 0; first < polytope->count; first++)
    for (int second = 0; second < first; second++)
      count += find_edge(polytope, first, second, corners + count) ? 2 : 0;
  return count;
}
