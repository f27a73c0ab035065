#include "geometry/quadrics.h"

#include "base/pool.h"

enum { GRAIN = 2048 };

// How much a feature's outline counts, beside the surface over a square on one of its edges.
#define FEATURE_WEIGHT 2.0F

typedef struct Finding {
  const Surface *surface;
  Quadric *quadrics;
} Finding;

static void add_upright_plane(Quadric *quadric, Float4 edge, Float4 normal) {
  quadric_add_plane(quadric, cross3(edge, normal), 0, FEATURE_WEIGHT);
}

// The two faces of a blade lie in nearly one plane, which alone would let its edge wear away.
static inline void add_fold(Quadric *quadric, Float4 edge, Float4 left, Float4 right) {
  float folded = -dot3(left, right);
  if (folded > 0)
    quadric_add_plane(quadric, cross3(edge, left - right), 0, FEATURE_WEIGHT * folded / 4);
}

static Quadric quadric_of(const Surface *surface, uint32_t vertex) {
  Quadric quadric = {.area = LEAST_AREA};
  Float4 here = surface->positions[vertex], first_out = {0}, first_normal = {0}, last_normal = {0};
  FOR_EACH_IN_FAN(corner, surface, vertex) {
    uint32_t previous = previous_in_triangle(corner);
    Float4 out = position_at(surface, next_in_triangle(corner)) - here;
    Float4 back = position_at(surface, previous) - here, across = cross3(out, back);
    float area = sqrtf(squared3(across));
    if (area < LEAST_AREA) continue;
    Float4 normal = across / area;
    quadric_add_plane(&quadric, normal, 0, area);
    quadric.area += area;
    if (surface->marks[corner] & SIDE_FEATURE) add_upright_plane(&quadric, out, normal);
    if (surface->marks[previous] & SIDE_FEATURE) add_upright_plane(&quadric, back, normal);
    add_fold(&quadric, out, last_normal, normal);
    if (corner == surface->leaving[vertex]) {
      first_out = out;
      first_normal = normal;
    }
    last_normal = normal;
  }
  if (is_corner(surface->opposite[surface->leaving[vertex]]))
    add_fold(&quadric, first_out, last_normal, first_normal);
  return quadric;
}

static void find_in_range(void *context, size_t begin, size_t end) {
  const Finding *finding = context;
  const Surface surface = *finding->surface;
  for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++)
    finding->quadrics[vertex] = quadric_of(&surface, vertex);
}

void find_quadrics(const Surface *surface, Quadric *quadrics) {
  parallel_ranges(find_in_range, &(Finding){surface, quadrics}, surface->vertex_count, GRAIN);
}

static inline Quadric moved(Quadric q, Float4 d) {
  Float4 before = {q.gx, q.gy, q.gz};
  Float4 after = before + (Float4){q.xx, q.xy, q.zx} * d[0] + (Float4){q.xy, q.yy, q.yz} * d[1] +
                 (Float4){q.zx, q.yz, q.zz} * d[2];
  q.c += dot3(d, before + after);
  q.gx = after[0];
  q.gy = after[1];
  q.gz = after[2];
  return q;
}

Quadric merge_quadrics(const Quadric *a, Float4 from_a, const Quadric *b, Float4 from_b) {
  Quadric p = moved(*a, from_a), q = moved(*b, from_b);
  return (Quadric){p.xx + q.xx, p.yy + q.yy, p.zz + q.zz, p.area + q.area, p.xy + q.xy, p.yz + q.yz,
                   p.zx + q.zx, p.c + q.c,   p.gx + q.gx, p.gy + q.gy,     p.gz + q.gz, 0};
}
