// Face normals and corner angles, a vector of faces at a time. A triangle among quads is taken as
// a quad whose last corner is its first; a larger polygon is then redone on its own.
#include "mesh/facet_kernel.h"

#include "math/wide_vector.h"
#include "mesh/normals.h"

#define PI ((float)M_PI)

// atan2, but from 0 to 2π, and 0 at the origin. Halving the angle lets a short series serve.
INLINE Floats angle_of(Floats y, Floats x) {
  Floats across = absolute(y), along = absolute(x);
  Floats t = minimum(across, along) / maximum(maximum(across, along), splat(1e-37F));
  t = t / (1 + square_root(mul_add(t, t, splat(1))));
  Floats square = t * t, series = splat(1.0F / 13);
  UNROLL for (int k = 11; k >= 1; k -= 2) series = mul_add(-series, square, splat(1.0F / (float)k));
  Floats angle = 2 * t * series;
  angle = choose(greater(across, along), PI / 2 - angle, angle);
  angle = choose(less(x, splat(0)), PI - angle, angle);
  return choose(less(y, splat(0)), 2 * PI - angle, angle);
}

// Unlike cross3 it is not fused, so it is exactly zero for a side crossed with itself.
INLINE Floats3 plain_cross(Floats3 a, Floats3 b) {
  return (Floats3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE Floats3 load_points(const float *const rows[LANES], float scale) {
  Floats columns[4];
  gather_rows(rows, 0, columns);
  return (Floats3){columns[0] * scale, columns[1] * scale, columns[2] * scale};
}

INLINE Floats corner_angle(Floats3 ahead, Floats3 behind, Floats3 normal) {
  Floats sine = dot3(plain_cross(ahead, behind), normal);
  return angle_of(sine, dot3(ahead, behind));
}

static bool weighs_by_area(const Facets *facets) {
  return facets->rule.weight == WEIGHT_AREA || facets->rule.weight == WEIGHT_AREA_AND_ANGLE;
}

static void measure_polygon(const Facets *facets, uint32_t face) {
  const Mesh *mesh = facets->mesh;
  Vec3 vector = face_area_vector(mesh, face);
  double length = vec3_length(vector);
  float unit[3];
  vec3_to_floats(vec3_normalize(vector), unit);
  double weight = weighs_by_area(facets) ? length * facets->scale * facets->scale : length > 0;
  facets->normals[face] = (Float4){unit[0], unit[1], unit[2], (float)weight};
  uint32_t start = face_start(mesh, face), count = corner_count_of(mesh, face);
  for (uint32_t first = 0; facets->angles && first < count; first += LANES) {
    Floats3 points[3];
    for (uint32_t k = 0; k < 3; k++) {
      const float *rows[LANES];
      for (uint32_t lane = 0; lane < LANES; lane++) {
        size_t position = mesh->corners[start + (first + lane + k + count - 1) % count];
        rows[lane] = mesh->positions + 3 * position;
      }
      points[k] = load_points(rows, facets->scale);
    }
    Floats angles =
        corner_angle(sub3(points[2], points[1]), sub3(points[0], points[1]), splat3(unit));
    for (uint32_t lane = 0; lane < LANES && first + lane < count; lane++)
      facets->angles[start + first + lane] = angles[lane];
  }
}

// `size` is 3 or 4 if every face has that many corners, and otherwise 0.
INLINE void store_angles(const Facets *facets, const Floats3 p[4], Floats3 normal, Floats length,
                         uint32_t first, uint32_t count, uint32_t size) {
  float angles[4][LANES], *out = facets->angles + face_start(facets->mesh, first);
  Floats3 closing = sub3(p[3], p[0]);
  Mask is_triangle = equal(dot3(closing, closing), splat(0));
  int sides = size == 3 ? 3 : 4;
  UNROLL for (int k = 0; k < sides; k++) {
    Floats3 before = k > 0 ? p[k - 1] : size == 3 ? p[2] : choose3(is_triangle, p[2], p[3]);
    Floats3 ahead = sub3(p[(k + 1) % 4], p[k]), behind = sub3(before, p[k]);
    store(angles[k],
          size == 3 ? angle_of(length, dot3(ahead, behind)) : corner_angle(ahead, behind, normal));
  }
  for (uint32_t lane = 0; lane < count; lane++) {
    uint32_t corners = size ? size : corner_count_of(facets->mesh, first + lane);
    UNROLL for (uint32_t k = 0; k < 4; k++) {
      if (k < corners) out[k] = angles[k][lane];
    }
    out += corners;
  }
}

INLINE void measure_vector(const Facets *facets, uint32_t first, uint32_t count, uint32_t size) {
  const Mesh *mesh = facets->mesh;
  const float *rows[4][LANES];
  for (uint32_t lane = 0; lane < LANES; lane++) {
    uint32_t face = first + (lane < count ? lane : 0);
    const uint32_t *corners = mesh->corners + (size ? size * face : face_start(mesh, face));
    uint32_t last = (size ? size : corner_count_of(mesh, face)) == 3 ? 0 : 3;
    UNROLL for (uint32_t k = 0; k < 4; k++) {
      rows[k][lane] = mesh->positions + 3 * (size_t)corners[k < 3 ? k : last];
    }
  }
  Floats3 p[4];
  UNROLL for (int k = 0; k < 4; k++) {
    p[k] = k == 3 && size == 3 ? p[0] : load_points(rows[k], facets->scale);
  }
  Floats3 vector = plain_cross(sub3(p[2], p[0]), sub3(p[3], p[1]));
  Floats length = square_root(dot3(vector, vector));
  Mask has_area = greater(length, splat(1e-18F));
  Floats3 normal = choose3(has_area, scale3(vector, 1 / length), (Floats3){{0}, {0}, {0}});
  float columns[4][LANES];
  store(columns[0], normal.x);
  store(columns[1], normal.y);
  store(columns[2], normal.z);
  store(columns[3], choose(has_area, weighs_by_area(facets) ? length : splat(1), splat(0)));
  Float4 *out = facets->normals + first;
  for (uint32_t lane = 0; lane < count; lane++)
    out[lane] = (Float4){columns[0][lane], columns[1][lane], columns[2][lane], columns[3][lane]};
  if (facets->angles) store_angles(facets, p, normal, length, first, count, size);
}

static Span span_of(const uint32_t *indices, uint32_t count) {
  Ints low = splat_int((int32_t)indices[0]), high = low;
  for (uint32_t i = 0; i < count; i += LANES) {
    Ints next = choose_ints(first_lanes((int)(count - i)), load_ints(indices + i), low);
    low = minimum_ints(low, next);
    high = maximum_ints(high, next);
  }
  Span span = {indices[0], indices[0]};
  for (int lane = 0; lane < LANES; lane++) {
    if ((uint32_t)low[lane] < span.low) span.low = low[lane];
    if ((uint32_t)high[lane] > span.high) span.high = high[lane];
  }
  return span;
}

Span WIDE(measure_facets)(const Facets *facets, uint32_t begin, uint32_t end) {
  const Mesh *mesh = facets->mesh;
  uint32_t size = mesh->face_starts ? 0 : mesh->face_size;
  for (uint32_t first = begin; first < end; first += LANES) {
    uint32_t count = end - first < LANES ? end - first : LANES;
    if (size == 3) {
      measure_vector(facets, first, count, 3);
    } else if (size == 4) {
      measure_vector(facets, first, count, 4);
    } else {
      measure_vector(facets, first, count, 0);
      for (uint32_t face = first; face < first + count; face++)
        if (corner_count_of(mesh, face) > 4) measure_polygon(facets, face);
    }
  }
  return span_of(mesh->corners + face_start(mesh, begin),
                 face_start(mesh, end) - face_start(mesh, begin));
}
