#include "geometry/surface.h"

#include "base/memory.h"
#include "base/pool.h"
#include "geometry/ordering.h"

#include <float.h>

enum { GRAIN = 4096, CELLS = 32, DIAGONAL_EXPONENT = 8 };

static void free_triangles(Surface *surface) {
  release(surface->corners);
  release(surface->opposite);
  release(surface->labels);
  release(surface->marks);
}

void surface_free(Surface *surface) {
  free_triangles(surface);
  release(surface->positions);
  release(surface->kinds);
  release(surface->leaving);
  *surface = (Surface){0};
}

typedef struct Reordering {
  Surface old, fresh;
  const uint32_t *order; // the old triangle for each new one
  uint32_t *shifts;      // for each old triangle, what its corners' numbers grow by
} Reordering;

static void find_shifts(void *context, size_t begin, size_t end) {
  const Reordering *reordering = context;
  for (uint32_t t = (uint32_t)begin; t < end; t++)
    reordering->shifts[reordering->order[t]] = 3 * (t - reordering->order[t]);
}

static void move_triangles(void *context, size_t begin, size_t end) {
  const Reordering job = *(const Reordering *)context;
  for (size_t t = begin; t < end; t++) {
    size_t from = 3 * (size_t)job.order[t], to = 3 * t;
    memcpy(job.fresh.corners + to, job.old.corners + from, 3 * sizeof(uint32_t));
    memcpy(job.fresh.marks + to, job.old.marks + from, 3);
    if (job.old.labels) memcpy(job.fresh.labels + to, job.old.labels + from, 3 * sizeof(uint32_t));
    for (size_t i = 0; i < 3; i++) {
      uint32_t opposite = job.old.opposite[from + i];
      job.fresh.opposite[to + i] =
          is_corner(opposite) ? opposite + job.shifts[opposite / 3] : opposite;
    }
  }
}

// Keeps the triangles that `order` lists, in that order.
static bool reorder(Surface *surface, const uint32_t *order, uint32_t count) {
  Reordering job = {*surface, *surface, order, allocate(surface->triangle_count, sizeof(uint32_t))};
  Surface *fresh = &job.fresh;
  fresh->triangle_count = count;
  fresh->corners = allocate(count, 3 * sizeof(uint32_t));
  fresh->opposite = allocate(count, 3 * sizeof(uint32_t));
  fresh->marks = allocate(count, 3);
  if (surface->labels) fresh->labels = allocate(count, 3 * sizeof(uint32_t));
  bool enough = job.shifts && fresh->corners && fresh->opposite && fresh->marks &&
                !fresh->labels == !surface->labels;
  if (enough) {
    parallel_ranges(find_shifts, &job, count, GRAIN);
    parallel_ranges(move_triangles, &job, count, GRAIN);
    *surface = *fresh;
  }
  free_triangles(enough ? &job.old : fresh);
  release(job.shifts);
  return enough;
}

bool surface_compact(Surface *surface, Error *error) {
  uint32_t *order = allocate(surface->triangle_count, sizeof *order), count = 0;
  if (!order) return out_of_memory(error);
  for (uint32_t t = 0, total = surface->triangle_count; t < total; t++) {
    order[count] = t;
    count += !is_removed(surface, t);
  }
  bool done = count == surface->triangle_count || reorder(surface, order, count);
  release(order);
  return done || out_of_memory(error);
}

typedef struct Grid {
  const Mesh *mesh;
  uint16_t *cells; // of each triangle, along a Morton curve
} Grid;

static uint32_t spread_bits(double coordinate) {
  uint32_t bits = (uint32_t)lesser(larger(0, coordinate), CELLS - 1);
  bits = (bits | bits << 8) & 0x100F;
  bits = (bits | bits << 4) & 0x10C3;
  return (bits | bits << 2) & 0x1249;
}

static void find_cells(void *context, size_t begin, size_t end) {
  const Grid *grid = context;
  const Mesh *mesh = grid->mesh;
  Vec3 low = vec3_sub(mesh->bounds.low, mesh->origin), size = box_size(mesh->bounds);
  double density = CELLS / larger(size.x, larger(size.y, size.z));
  for (size_t t = begin; t < end; t++) {
    Vec3 at = vec3_scale(vec3_sub(mesh_position(mesh, mesh->corners[3 * t]), low), density);
    grid->cells[t] =
        (uint16_t)(spread_bits(at.x) | spread_bits(at.y) << 1 | spread_bits(at.z) << 2);
  }
}

static bool sort_in_space(Surface *surface, const Mesh *mesh, Scratch *scratch) {
  size_t cell_count = (size_t)CELLS * CELLS * CELLS;
  Grid grid = {mesh, scratch_take(scratch, mesh->face_count, sizeof(uint16_t))};
  uint32_t *starts = scratch_take(scratch, cell_count, sizeof *starts);
  uint32_t *order = scratch_take(scratch, mesh->face_count, sizeof *order);
  if (scratch->failed) return false;
  parallel_ranges(find_cells, &grid, mesh->face_count, GRAIN);
  order_by_key(grid.cells, mesh->face_count, starts, cell_count, order);
  return reorder(surface, order, mesh->face_count);
}

void surface_survey(Surface *surface, uint32_t *degrees) {
  const Surface view = *surface;
  memset(degrees, 0, view.vertex_count * sizeof *degrees);
  memset(view.leaving, 0xFF, view.vertex_count * sizeof *view.leaving);
  for (uint32_t corner = 0; corner < 3 * view.triangle_count; corner++) {
    view.leaving[view.corners[corner]] = corner;
    degrees[view.corners[corner]]++;
  }
  for (uint32_t corner = 0; corner < 3 * view.triangle_count; corner++)
    if (!is_corner(view.opposite[corner])) view.leaving[view.corners[corner]] = corner;
}

typedef struct Classifying {
  const Surface *surface;
  const uint32_t *degrees;
} Classifying;

static VertexKind kind_of(const Surface *surface, uint32_t vertex, uint32_t degree) {
  uint32_t count = 0, features = 0, last = 0;
  FOR_EACH_IN_FAN(corner, surface, vertex) {
    count++;
    features += (surface->marks[corner] & SIDE_FEATURE) != 0;
    last = corner;
  }
  uint32_t before = surface->opposite[surface->leaving[vertex]];
  uint32_t after = surface->opposite[previous_in_triangle(last)];
  if (count != degree || before == NON_MANIFOLD || after == NON_MANIFOLD) return VERTEX_FROZEN;
  features += after == BOUNDARY;
  return features == 0 ? VERTEX_FREE : features == 2 ? VERTEX_ON_LINE : VERTEX_PINNED;
}

static void classify(void *context, size_t begin, size_t end) {
  const Classifying *job = context;
  const Surface surface = *job->surface;
  for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++)
    surface.kinds[vertex] = (uint8_t)kind_of(&surface, vertex, job->degrees[vertex]);
}

static double scale_for(const Mesh *mesh) {
  Vec3 reach = vec3_sub(mesh->bounds.high, mesh->origin);
  double size = vec3_length(box_size(mesh->bounds)) + 1e-12 * vec3_length(reach);
  return size > 1e-30 && isfinite(size) ? ldexp(1, DIAGONAL_EXPONENT - ilogb(size)) : 1;
}

// Renumbers `indices` in order of first use, and returns how many are in use. `renamed` receives
// the new number of each of the `range` old ones, or UNUSED.
static uint32_t renumber_by_use(uint32_t *indices, size_t count, uint32_t *renamed,
                                uint32_t range) {
  uint32_t used = 0;
  memset(renamed, 0xFF, range * sizeof *renamed);
  for (size_t i = 0; i < count; i++) {
    uint32_t known = renamed[indices[i]];
    indices[i] = renamed[indices[i]] = known < used ? known : used;
    used += known == UNUSED;
  }
  return used;
}

static bool build_vertices(Surface *surface, const Mesh *mesh, Scratch *scratch) {
  uint32_t *renamed = scratch_take(scratch, mesh->position_count, sizeof *renamed);
  if (!renamed) return false;
  uint32_t count =
      renumber_by_use(surface->corners, mesh->corner_count, renamed, mesh->position_count);
  surface->vertex_count = count;
  surface->positions = allocate(count, sizeof(Float4));
  surface->kinds = allocate(count, 1);
  surface->leaving = allocate(count, sizeof(uint32_t));
  if (!surface->positions || !surface->kinds || !surface->leaving) return false;
  for (size_t old = 0; old < mesh->position_count; old++) {
    const float *xyz = mesh->positions + 3 * old;
    if (renamed[old] != UNUSED)
      surface->positions[renamed[old]] = (Float4){xyz[0], xyz[1], xyz[2]} * (float)surface->scale;
  }
  uint32_t *degrees = renamed;
  surface_survey(surface, degrees);
  parallel_ranges(classify, &(Classifying){surface, degrees}, count, GRAIN);
  return true;
}

bool surface_build(Stitched *stitched, uint32_t *labels, Surface *surface, Error *error) {
  const Mesh *mesh = &stitched->mesh;
  *surface =
      (Surface){.triangle_count = mesh->face_count,
                .corners = allocate_copy(mesh->corners, mesh->corner_count, sizeof(uint32_t)),
                .opposite = stitched->edges.opposite,
                .marks = stitched->marks,
                .scale = scale_for(mesh)};
  surface->labels = labels;
  stitched->edges.opposite = NULL;
  stitched->marks = NULL;
  edge_table_free(&stitched->edges);
  Scratch scratch = {0};
  bool enough = surface->corners && sort_in_space(surface, mesh, &scratch) &&
                build_vertices(surface, mesh, &scratch);
  scratch_release(&scratch);
  return enough ? may_continue(error) : out_of_memory(error);
}

bool surface_copy(const Surface *surface, Surface *copy, Error *error) {
  size_t corners = 3 * (size_t)surface->triangle_count, vertices = surface->vertex_count;
  *copy = *surface;
  copy->corners = allocate_copy(surface->corners, corners, sizeof(uint32_t));
  copy->opposite = allocate_copy(surface->opposite, corners, sizeof(uint32_t));
  if (surface->labels) copy->labels = allocate_copy(surface->labels, corners, sizeof(uint32_t));
  copy->marks = allocate_copy(surface->marks, corners, 1);
  copy->positions = allocate_copy(surface->positions, vertices, sizeof(Float4));
  copy->kinds = allocate_copy(surface->kinds, vertices, 1);
  copy->leaving = allocate_copy(surface->leaving, vertices, sizeof(uint32_t));
  return (copy->corners && copy->opposite && !copy->labels == !surface->labels && copy->marks &&
          copy->positions && copy->kinds && copy->leaving) ||
         out_of_memory(error);
}

static bool export_positions(const Surface *surface, uint32_t *renamed, Mesh *result) {
  result->position_count =
      renumber_by_use(result->corners, result->corner_count, renamed, surface->vertex_count);
  result->positions = allocate(result->position_count, 3 * sizeof(float));
  if (!result->positions) return false;
  for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++)
    for (int axis = 0; axis < 3 && renamed[vertex] != UNUSED; axis++)
      result->positions[3 * (size_t)renamed[vertex] + axis] = (float)lesser(
          larger(-FLT_MAX, surface->positions[vertex][axis] / surface->scale), FLT_MAX);
  return true;
}

bool surface_export(const Surface *surface, const Mesh *source, Mesh *result, Error *error) {
  *result = (Mesh){
      .origin = source->origin,
      .corners = allocate_copy(surface->corners, surface->triangle_count, 3 * sizeof(uint32_t)),
      .corner_count = 3 * surface->triangle_count,
      .face_count = surface->triangle_count,
      .face_size = 3,
      .normal_rule = source->normal_rule,
      .smooths_twins = source->smooths_twins};
  uint32_t *renamed = allocate(surface->vertex_count, sizeof *renamed);
  bool enough = renamed && result->corners && export_positions(surface, renamed, result);
  release(renamed);
  if (enough) mesh_changed(result);
  return enough || out_of_memory(error);
}
