#include "implicit/wide_points.h"

// Over less than this share of a coordinate, a difference of floats is mostly rounding.
#define LEAST_REACH 5e-5F

const float *WIDE(probe_values)(Probe *probe, const Points *points, int count) {
  static const float empty[PADDED_BATCH] = {[0 ... PADDED_BATCH - 1] = INFINITY};
  const float *inputs[] = {points->at[0], points->at[1], points->at[2]}, *values = NULL;
  if (!probe->failure)
    probe->failure = WIDE(program_run)(probe->solid->program,
                                       &(Batch){count, inputs, &values, probe->memory, NULL});
  return probe->failure ? empty : values;
}

// Scaled first, since a function's gradient may be too small or too large to square.
INLINE Floats3 direction_of(Floats3 v) {
  Floats size = largest_component(v), zero = splat(0);
  v = normalize3((Floats3){v.x / size, v.y / size, v.z / size});
  return choose3(less(dot3(v, v), splat(2)), v, (Floats3){zero, zero, zero});
}

// The corners of a tetrahedron take four values where central differences take six, but their
// error is of the first order. That swamps a gradient near zero, which a distance never has. Any
// other function gets central differences, over a shorter reach.
void WIDE(probe_normals)(Probe *probe, const Points *points, const float *reach, int count,
                         Points *normals) {
  static const float corners[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
  static const float axes[6][3] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                   {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
  const float(*offsets)[3] = probe->solid->is_distance ? corners : axes;
  int last = probe->solid->is_distance ? 3 : 5;
  float share = probe->solid->is_distance ? 1 : 0.25F;
  Points moved;
  for (int k = 0; k <= last; k++) {
    Floats3 offset = splat3(offsets[k]);
    for (int i = 0; i < count; i += LANES) {
      Floats3 point = load_points(points, i);
      Floats step = maximum(load(reach + i) * share, largest_component(point) * LEAST_REACH);
      store_points(&moved, i, scale_add3(offset, step, point));
    }
    const float *values = WIDE(probe_values)(probe, &moved, count);
    for (int i = 0; i < count; i += LANES) {
      Floats3 sum = scale3(offset, load(values + i));
      if (k > 0) sum = add3(sum, load_points(normals, i));
      store_points(normals, i, k < last ? sum : direction_of(sum));
    }
  }
}

INLINE Floats3 point_along(const Brackets *brackets, int i, Floats t) {
  return scale_add3(load_points(&brackets->along, i), t, load_points(&brackets->from, i));
}

INLINE Floats between_ends(const Brackets *brackets, int i, Floats share) {
  return mix(load(brackets->t[0] + i), load(brackets->t[1] + i), share);
}

INLINE void move_end(Brackets *brackets, int end, int i, Mask moves, Floats t, Floats value) {
  store(brackets->t[end] + i, choose(moves, t, load(brackets->t[end] + i)));
  store(brackets->values[end] + i, choose(moves, value, load(brackets->values[end] + i)));
}

static void halve(Probe *probe, Brackets *brackets, Points *middles) {
  for (int i = 0; i < brackets->count; i += LANES)
    store_points(middles, i, point_along(brackets, i, between_ends(brackets, i, splat(0.5F))));
  const float *values = WIDE(probe_values)(probe, middles, brackets->count);
  for (int i = 0; i < brackets->count; i += LANES) {
    Floats t = between_ends(brackets, i, splat(0.5F)), value = load(values + i);
    Mask crossed = less(value, splat(0)) ^ less(load(brackets->values[0] + i), splat(0));
    move_end(brackets, 0, i, mask_not(crossed), t, value);
    move_end(brackets, 1, i, crossed, t, value);
  }
}

void WIDE(probe_crossings)(Probe *probe, Brackets *brackets, int rounds, Points *found) {
  for (int round = 0; round < rounds; round++) halve(probe, brackets, found);
  for (int i = 0; i < brackets->count; i += LANES) {
    Floats first = load(brackets->values[0] + i), second = load(brackets->values[1] + i);
    Floats t = between_ends(brackets, i, clamp(first / (first - second), 0, 1));
    store(brackets->t[0] + i, t);
    store_points(found, i, point_along(brackets, i, t));
  }
}
