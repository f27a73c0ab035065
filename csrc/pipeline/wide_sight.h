// A Sight's rays, and how distances along them relate to the depth buffer.
#pragma once

#include "implicit/wide_march.h"
#include "pipeline/sight.h"
#include "pipeline/wide_desk.h"

// At a distance t, the depth is (z + t * z_rate) / (w + t * w_rate).
typedef struct Sightline {
  Ray ray; // a pixel wide, from the near plane to the far one
  Floats z, z_rate, w, w_rate;
} Sightline;

INLINE Floats depth_at(const Sightline *line, Floats t) {
  return mul_add(t, line->z_rate, line->z) / mul_add(t, line->w_rate, line->w);
}

INLINE Floats distance_at(const Sightline *line, Floats depth) {
  return (line->z - depth * line->w) / (depth * line->w_rate - line->z_rate);
}

INLINE Sightline sightline(const Sight *sight, Floats x, Floats y) {
  Floats3 fixed = splat3(sight->fixed), place = splat3(sight->corner);
  place = scale_add3(splat3(sight->by_x), x, scale_add3(splat3(sight->by_y), y, place));
  Sightline line = {.z = splat(sight->origin_depth)};
  if (sight->parallel) {
    line.ray = (Ray){place, fixed, .width = splat(sight->pixel)};
    line.w = splat(1);
  } else {
    line.w_rate = inverse_length3(place);
    line.ray = (Ray){fixed, scale3(place, line.w_rate), .spread = line.w_rate * sight->pixel};
  }
  line.z_rate = dot3(splat3(sight->depth_row), line.ray.direction);
  Floats far = distance_at(&line, splat(0));
  line.ray.start = distance_at(&line, splat(1));
  line.ray.end = choose(greater(far, splat(0)), far, splat(INFINITY));
  return line;
}

INLINE Floats width_at(const Ray *ray, Floats t) { return mul_add(ray->spread, t, ray->width); }

INLINE Floats3 turned(const float rows[3][4], Floats3 v) { return rows_times(rows, v, false); }

INLINE Floats3 placed(const float rows[3][4], Floats3 p) {
  return add3(turned(rows, p), (Floats3){splat(rows[0][3]), splat(rows[1][3]), splat(rows[2][3])});
}

// -1 if the eye is inside the probe's solid, else 1.
INLINE float viewed_side(const Sight *sight, Probe *probe) {
  Vec3 at = vec3_from_floats(sight->fixed);
  Box bounds = probe->solid->bounds;
  if (sight->parallel ||
      vec3_length(vec3_sub(at, vec3_min(vec3_max(at, bounds.low), bounds.high))) > 0)
    return 1;
  Points eye;
  store_points(&eye, 0, splat3(sight->fixed));
  return WIDE(probe_values)(probe, &eye, 1)[0] < 0 ? -1 : 1;
}

// A fragment shader may ask for a shadow while it runs, so solids have memory of their own.
INLINE void *solid_memory(const Desk *desk) {
  return desk->worker->shader_memory + desk->job->lineup->solid_memory_offset;
}

INLINE void report_failure(const Desk *desk, const char *failure) {
  if (failure) desk->job->crew->failure = failure;
}
