#include "geometry/relax.h"

#include "base/memory.h"
#include "base/pool.h"
#include "geometry/projection.h"

enum { GRAIN = 1024, STEPS = 4 };

typedef struct Relaxing {
  Surface surface;
  const Surface *source;
  Float4 *moved;
} Relaxing;

static bool can_move(const Surface *surface, uint32_t vertex) {
  return surface->kinds[vertex] == VERTEX_FREE && surface->leaving[vertex] != UNUSED;
}

// The centroid of the triangles around a vertex, in its tangent plane. Weighing them by area draws
// vertices to where they are sparse.
static Float4 centroid_of(const Surface *surface, uint32_t vertex) {
  Float4 here = surface->positions[vertex], normal = {0}, pull = {0};
  float total = 0;
  FOR_EACH_IN_FAN(corner, surface, vertex) {
    Float4 out = position_at(surface, next_in_triangle(corner)) - here;
    Float4 back = position_at(surface, previous_in_triangle(corner)) - here;
    Float4 across = cross3(out, back);
    float area = sqrtf(squared3(across));
    normal += across;
    pull += (out + back) * area;
    total += area;
  }
  float square = squared3(normal);
  if (!(square > 0.01F * total * total)) return here;
  pull /= 3 * total;
  return here + pull - normal * (dot3(pull, normal) / square);
}

static void smooth_range(void *context, size_t begin, size_t end) {
  const Relaxing job = *(const Relaxing *)context;
  for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++)
    job.moved[vertex] = can_move(&job.surface, vertex) ? centroid_of(&job.surface, vertex)
                                                       : job.surface.positions[vertex];
}

static void project_range(void *context, size_t begin, size_t end) {
  const Relaxing *job = context;
  const Surface *surface = &job->surface;
  for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
    if (!can_move(surface, vertex)) continue;
    Foot foot = project_from(job->source, surface->labels[surface->leaving[vertex]],
                             surface->positions[vertex]);
    surface->positions[vertex] = foot.position;
    FOR_EACH_IN_FAN(corner, surface, vertex) surface->labels[corner] = foot.triangle;
  }
}

bool relax_onto(Surface *surface, const Surface *source, Error *error) {
  Relaxing job = {*surface, source, allocate(surface->vertex_count, sizeof(Float4))};
  if (!job.moved) return out_of_memory(error);
  for (int step = 0; step < STEPS; step++) {
    parallel_ranges(smooth_range, &job, surface->vertex_count, GRAIN);
    surface->positions = job.moved;
    job.moved = job.surface.positions;
    job.surface.positions = surface->positions;
  }
  parallel_ranges(project_range, &job, surface->vertex_count, GRAIN);
  release(job.moved);
  return may_continue(error);
}
