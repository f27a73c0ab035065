#include "geometry/projection.h"

enum { MAX_FAN_STEPS = 256 };

static Foot foot_on_side(const Float4 corners[3], int side, Float4 point) {
  int next = (side + 1) % 3;
  Float4 along = corners[next] - corners[side];
  float t = dot3(point - corners[side], along) / squared3(along);
  t = t > 0 ? (t < 1 ? t : 1) : 0;
  Foot foot = {.position = t < 1 ? corners[side] + along * t : corners[next]};
  foot.weights[side] = 1 - t;
  foot.weights[next] = t;
  foot.distance = squared3(point - foot.position);
  return foot;
}

static Foot foot_on_triangle(const Surface *surface, uint32_t triangle, Float4 point) {
  Float4 corners[] = {position_at(surface, 3 * triangle), position_at(surface, 3 * triangle + 1),
                      position_at(surface, 3 * triangle + 2)};
  Float4 out = corners[1] - corners[0], back = corners[2] - corners[0], to = point - corners[0];
  Float4 across = cross3(out, back);
  float square = squared3(across);
  float second = dot3(cross3(to, back), across) / square,
        third = dot3(cross3(out, to), across) / square;
  Float4 weights = {1 - second - third, second, third};
  if (weights[0] > 0 && second > 0 && third > 0) {
    Float4 position = corners[0] + out * second + back * third;
    return (Foot){triangle, squared3(point - position), weights, position};
  }
  Foot best = {.distance = INFINITY, .weights = {1}, .position = corners[0]};
  for (int side = 0; side < 3; side++) {
    if (weights[(side + 2) % 3] > 0 && square > 0) continue;
    Foot foot = foot_on_side(corners, side, point);
    if (foot.distance < best.distance) best = foot;
  }
  best.triangle = triangle;
  return best;
}

static bool can_cross(const Surface *surface, uint32_t side) {
  return !(surface->marks[side] & SIDE_FEATURE);
}

static bool improve(const Surface *surface, uint32_t corner, Float4 point, Foot *best) {
  Foot foot = foot_on_triangle(surface, corner / 3, point);
  if (!(foot.distance < best->distance)) return false;
  *best = foot;
  return true;
}

static bool improve_in_fan(const Surface *surface, uint32_t first, Float4 point, Foot *best) {
  uint32_t corner = first;
  for (int step = 0; step < MAX_FAN_STEPS && can_cross(surface, corner); step++) {
    corner = next_in_triangle(surface->opposite[corner]);
    if (corner == first) return false;
    if (improve(surface, corner, point, best)) return true;
  }
  corner = first;
  for (int step = 0; step < MAX_FAN_STEPS && can_cross(surface, previous_in_triangle(corner));
       step++) {
    corner = surface->opposite[previous_in_triangle(corner)];
    if (improve(surface, corner, point, best)) return true;
  }
  return false;
}

// From a side the walk goes on across it. Failing that it looks around the nearest corner, which
// also takes it past triangles that have no area.
static bool take_step(const Surface *surface, Float4 point, Foot *foot) {
  Float4 weights = foot->weights;
  uint32_t first = 3 * foot->triangle, heaviest = 0, lightest = 0;
  for (uint32_t i = 1; i < 3; i++) {
    if (weights[i] > weights[heaviest]) heaviest = i;
    if (weights[i] < weights[lightest]) lightest = i;
  }
  if (weights[lightest] > 0) return false;
  uint32_t side = next_in_triangle(first + lightest);
  if (weights[heaviest] < 1 && can_cross(surface, side) &&
      improve(surface, surface->opposite[side], point, foot))
    return true;
  return improve_in_fan(surface, first + heaviest, point, foot);
}

Foot project_from(const Surface *surface, uint32_t triangle, Float4 point) {
  Foot foot = foot_on_triangle(surface, triangle, point);
  while (take_step(surface, point, &foot)) continue;
  return foot;
}
