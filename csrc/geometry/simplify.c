// Collapses go in passes. A pass sets a price limit that a share of the edges are under, and
// collapses those in order of price, each vertex at most once. Patches of neighbouring triangles do
// so in parallel, and what reaches out of its patch is left for one thread to finish. The patches
// depend on the mesh alone, and so does the result.
#include "geometry/simplify.h"

#include "base/memory.h"
#include "base/pool.h"
#include "geometry/channels.h"
#include "geometry/features.h"
#include "geometry/ordering.h"
#include "mesh/normals.h"

#include <float.h>

enum { SAMPLES = 2048, PRICE_STEPS = 2048, SMALL_PATCH = 2048, LARGE_PATCH = 16384 };

// Marks an edge that may not collapse as things stand, so that it does not crowd out dearer ones.
enum { SIDE_REFUSED = 4 };

// The farthest that a surface strays is about this many times the worst root mean square.
#define PEAK_OVER_MEAN 2.0

typedef struct Candidate {
  uint32_t side, start, end;
  float error, position[3];
  uint16_t step; // of its price
  bool keep_start;
} Candidate;

// A list that grows, with room to sort it.
typedef struct Candidates {
  Candidate *items;
  uint16_t *steps;
  uint32_t *order;
  uint32_t count;
} Candidates;

// One run of collapses.
typedef struct Sweep {
  Patch patch;
  uint32_t budget, removed, refused; // triangles, triangles and edges
  float worst;
  Candidates postponed;
  bool failed;
} Sweep;

typedef struct Simplifier {
  Surface surface;
  Channels channels;
  Quadric *quadrics;
  PriceTables tables;
  uint8_t *changed; // for each vertex, whether this pass has collapsed one of its edges
  uint32_t target;
  uint16_t last_step; // the dearest that this pass collapses
  float worst;        // the greatest squared error so far
  Sweep *sweeps;
  int worker_count;
  Candidates lists[MAX_THREADS];
} Simplifier;

// Prices are compared by their leading bits: eight steps to each doubling.
static uint16_t step_of(float price) {
  uint32_t bits = 0;
  memcpy(&bits, &price, sizeof bits);
  return (uint16_t)(bits >> 20);
}

static bool make_room(Candidates *list, uint32_t more) {
  return RESERVE(list->items, (size_t)list->count + more);
}

static bool sort_candidates(Candidates *list) {
  uint32_t starts[PRICE_STEPS];
  if (!RESERVE(list->steps, list->count) || !RESERVE(list->order, list->count)) return false;
  for (uint32_t i = 0; i < list->count; i++) list->steps[i] = list->items[i].step;
  order_by_key(list->steps, list->count, starts, PRICE_STEPS, list->order);
  return true;
}

static void free_candidates(Candidates *list) {
  release(list->items);
  release(list->steps);
  release(list->order);
  *list = (Candidates){0};
}

// Adds a triangle's edges to the batch, each from its lower side only. The batch has room for
// three.
static inline void offer_triangle(const Surface *surface, uint32_t triangle, PriceBatch *batch) {
  int count = batch->count;
#pragma GCC unroll 3
  for (uint32_t i = 0; i < 3; i++) {
    uint32_t side = 3 * triangle + i, next = 3 * triangle + (i + 1) % 3;
    uint32_t start = surface->corners[side], end = surface->corners[next];
    int marks = surface->marks[side];
    int places = meeting_places(surface->kinds[start], surface->kinds[end], marks & SIDE_FEATURE);
    batch->side[count] = side;
    batch->start[count] = start;
    batch->end[count] = end;
    batch->places[count] = places;
    count += (side < surface->opposite[side]) & (places != 0) & !(marks & SIDE_REFUSED);
  }
  batch->count = count;
}

// Moves the batch's edges that are cheap enough to the list.
static bool price_batch(const Simplifier *simplifier, PriceBatch *batch, Candidates *list) {
  if (!make_room(list, BATCH)) return false;
  const uint32_t *labels = simplifier->surface.labels;
  for (int i = 0; labels && i < batch->count; i++) {
    batch->start_wedge[i] = labels[batch->side[i]];
    batch->end_wedge[i] = labels[next_in_triangle(batch->side[i])];
  }
  WIDE_PICK(price_edges)(&simplifier->tables, batch);
  int cheap[BATCH], count = 0;
  for (int i = 0; i < batch->count; i++) {
    cheap[count] = i;
    count += step_of(batch->cost[i]) <= simplifier->last_step;
  }
  for (int k = 0; k < count; k++) {
    int i = cheap[k];
    list->items[list->count++] = (Candidate){batch->side[i],
                                             batch->start[i],
                                             batch->end[i],
                                             batch->error[i],
                                             {batch->x[i], batch->y[i], batch->z[i]},
                                             step_of(batch->cost[i]),
                                             batch->keep_start[i]};
  }
  batch->count = 0;
  return true;
}

// Lists, in order of price, the cheap edges of every `stride`th triangle of a patch.
static bool find_candidates(const Simplifier *simplifier, Patch patch, uint32_t stride,
                            Candidates *list) {
  const Surface surface = simplifier->surface;
  PriceBatch batch = {0};
  list->count = 0;
  for (uint32_t t = patch.first / 3, end = t + patch.count / 3; t < end; t += stride) {
    offer_triangle(&surface, t, &batch);
    if (batch.count > BATCH - 3 && !price_batch(simplifier, &batch, list)) return false;
  }
  return price_batch(simplifier, &batch, list) && sort_candidates(list);
}

static void collapse_edge(Simplifier *simplifier, Sweep *sweep, const Collapse *collapse,
                          Float4 position) {
  Surface *surface = &simplifier->surface;
  Quadric *quadrics = simplifier->quadrics;
  uint32_t gone = collapse->gone, kept = collapse->kept;
  quadrics[kept] = merge_quadrics(&quadrics[gone], position - surface->positions[gone],
                                  &quadrics[kept], position - surface->positions[kept]);
  if (surface->labels)
    merge_wedges(&simplifier->channels, surface, collapse, position, &quadrics[kept]);
  sweep->removed += apply_collapse(surface, collapse, position);
  simplifier->changed[gone] = simplifier->changed[kept] = true;
}

static Verdict try_candidate(Simplifier *simplifier, Sweep *sweep, const Candidate *candidate) {
  Surface *surface = &simplifier->surface;
  Float4 position = {candidate->position[0], candidate->position[1], candidate->position[2]};
  Collapse collapse;
  Verdict verdict =
      plan_collapse(surface, candidate->side, candidate->keep_start, sweep->patch, &collapse);
  if (verdict != ALLOWED) return verdict;
  if (surface->labels && !wedges_can_merge(surface, &collapse)) return FORBIDDEN;
  if (!keeps_faces_sound(surface, &collapse, position)) return FORBIDDEN;
  collapse_edge(simplifier, sweep, &collapse, position);
  if (candidate->error > sweep->worst) sweep->worst = candidate->error;
  return ALLOWED;
}

static bool run_sweep(Simplifier *simplifier, Sweep *sweep, const Candidates *list, bool is_last) {
  for (uint32_t i = 0; i < list->count; i++) {
    const Candidate *candidate = &list->items[list->order[i]];
    if (simplifier->changed[candidate->start] | simplifier->changed[candidate->end]) continue;
    // Only the last sweep may go one triangle past its budget.
    bool is_spent = sweep->removed + !is_last >= sweep->budget;
    if (is_spent && is_last) break;
    Verdict verdict = is_spent ? OUTSIDE_PATCH : try_candidate(simplifier, sweep, candidate);
    if (verdict == FORBIDDEN) {
      simplifier->surface.marks[candidate->side] |= SIDE_REFUSED;
      sweep->refused++;
    } else if (verdict == OUTSIDE_PATCH) {
      if (!make_room(&sweep->postponed, 1)) return false;
      sweep->postponed.items[sweep->postponed.count++] = *candidate;
    }
  }
  return true;
}

static void sweep_patch(void *context, size_t index, int worker) {
  Simplifier *simplifier = context;
  // Copies, since neighbours in these arrays share cache lines.
  Sweep sweep = simplifier->sweeps[index];
  Candidates list = simplifier->lists[worker];
  sweep.failed = !find_candidates(simplifier, sweep.patch, 1, &list) ||
                 !run_sweep(simplifier, &sweep, &list, false);
  simplifier->sweeps[index] = sweep;
  simplifier->lists[worker] = list;
}

// The nearer the target, the smaller the share of the edges that a pass takes on.
static bool set_price_limit(Simplifier *simplifier) {
  uint32_t triangles = simplifier->surface.triangle_count, stride = (triangles / SAMPLES) | 1;
  double share = larger(0.05, 0.5 * (triangles - simplifier->target) / triangles);
  Candidates *samples = &simplifier->lists[0];
  simplifier->last_step = step_of(FLT_MAX);
  if (!find_candidates(simplifier, whole_surface(&simplifier->surface), stride, samples))
    return false;
  uint32_t rank = (uint32_t)(share * 1.5 * triangles / stride);
  if (rank < samples->count) simplifier->last_step = samples->steps[samples->order[rank]];
  return true;
}

// Gathers what the patches have done and left into one last sweep, and runs it.
static bool finish_pass(Simplifier *simplifier, size_t patch_count, Sweep *total) {
  Candidates *list = &simplifier->lists[0];
  bool enough = true;
  list->count = 0;
  for (size_t i = 0; i < patch_count; i++) {
    Sweep *sweep = &simplifier->sweeps[i];
    total->removed += sweep->removed;
    total->refused += sweep->refused;
    if (sweep->worst > total->worst) total->worst = sweep->worst;
    enough = enough && !sweep->failed && make_room(list, sweep->postponed.count);
    for (uint32_t k = 0; enough && k < sweep->postponed.count; k++)
      list->items[list->count++] = sweep->postponed.items[k];
    free_candidates(&sweep->postponed);
  }
  return enough && sort_candidates(list) && run_sweep(simplifier, total, list, true);
}

static bool run_pass(Simplifier *simplifier, Sweep *total) {
  uint32_t triangles = simplifier->surface.triangle_count, excess = triangles - simplifier->target;
  uint32_t size = (uint32_t)lesser(larger(SMALL_PATCH, triangles / 16.0), LARGE_PATCH);
  uint64_t patch_count = (triangles + size - 1) / size;
  for (uint64_t i = 0; i < patch_count; i++) {
    uint64_t first = triangles * i / patch_count, count = triangles * (i + 1) / patch_count - first;
    simplifier->sweeps[i] = (Sweep){.patch = {(uint32_t)(3 * first), (uint32_t)(3 * count)},
                                    .budget = (uint32_t)(excess * count / triangles)};
  }
  *total = (Sweep){
      .patch = whole_surface(&simplifier->surface), .budget = excess, .worst = simplifier->worst};
  if (!set_price_limit(simplifier)) return false;
  memset(simplifier->changed, 0, simplifier->surface.vertex_count);
  parallel_workers(sweep_patch, simplifier, patch_count, simplifier->worker_count);
  return finish_pass(simplifier, patch_count, total);
}

static void forget_refusals(Surface *surface) {
  uint8_t *marks = surface->marks;
  for (size_t c = 0, count = 3 * (size_t)surface->triangle_count; c < count; c++)
    marks[c] &= SIDE_OPEN;
}

// A refusal stands until a fair share of the mesh has gone, or until nothing else is left to try.
static bool run_passes(Simplifier *simplifier, Error *error) {
  Surface *surface = &simplifier->surface;
  uint32_t count_when_forgotten = surface->triangle_count;
  while (surface->triangle_count > simplifier->target) {
    Sweep total;
    if (!run_pass(simplifier, &total)) return out_of_memory(error);
    simplifier->worst = total.worst;
    if (!may_continue(error) || !surface_compact(surface, error)) return false;
    uint32_t progress = count_when_forgotten - surface->triangle_count;
    bool is_stuck = total.removed == 0 && total.refused == 0;
    if (is_stuck && progress <= surface->triangle_count / 4096) break;
    if (is_stuck || progress > count_when_forgotten / 8) {
      forget_refusals(surface);
      count_when_forgotten = surface->triangle_count;
    }
  }
  return true;
}

static void lock_border(Surface *surface) {
  for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++)
    if (surface->kinds[vertex] == VERTEX_ON_LINE &&
        surface->opposite[surface->leaving[vertex]] == BOUNDARY)
      surface->kinds[vertex] = VERTEX_PINNED;
}

// The root mean square distance, on the surface's scale, that an error of 1 stands for.
static double error_unit(const Mesh *mesh, const Surface *surface) {
  return vec3_length(box_size(mesh->bounds)) * surface->scale / PEAK_OVER_MEAN;
}

static bool prepare(Simplifier *simplifier, Stitched *stitched, const SimplifyOptions *options,
                    Error *error) {
  Surface *surface = &simplifier->surface;
  Channels *channels = &simplifier->channels;
  uint32_t *labels = NULL;
  if (!mark_all_seams(stitched, error) || !channels_read(stitched, channels, &labels, error) ||
      !surface_build(stitched, labels, surface, error))
    return false;
  simplifier->quadrics = allocate(surface->vertex_count, sizeof(Quadric));
  simplifier->changed = allocate(surface->vertex_count, 1);
  simplifier->sweeps = allocate(surface->triangle_count / SMALL_PATCH + 1, sizeof(Sweep));
  if (!simplifier->quadrics || !simplifier->changed || !simplifier->sweeps)
    return out_of_memory(error);
  double unit = error_unit(&stitched->mesh, surface), limit = options->error * unit;
  find_quadrics(surface, simplifier->quadrics);
  if (labels) channels_fit(channels, surface, (float)(unit * PEAK_OVER_MEAN), simplifier->quadrics);
  if (options->lock_border) lock_border(surface);
  simplifier->tables = (PriceTables){(const float *)surface->positions,
                                     simplifier->quadrics,
                                     (const float *)channels->records,
                                     channels->count,
                                     channels->weights,
                                     (float)lesser(FLT_MAX, limit * limit)};
  return true;
}

static void simplifier_free(Simplifier *simplifier) {
  surface_free(&simplifier->surface);
  channels_free(&simplifier->channels);
  release(simplifier->quadrics);
  release(simplifier->changed);
  release(simplifier->sweeps);
  for (int i = 0; i < simplifier->worker_count; i++) free_candidates(&simplifier->lists[i]);
}

bool mesh_simplify(const Mesh *mesh, const SimplifyOptions *options, Mesh *result, double *reached,
                   Error *error) {
  Stitched stitched;
  Simplifier simplifier = {.target = options->triangles, .worker_count = pool_threads()};
  const Surface *surface = &simplifier.surface;
  bool done = stitch(mesh, true, &stitched, error) &&
              prepare(&simplifier, &stitched, options, error) && run_passes(&simplifier, error) &&
              surface_export(surface, &stitched.mesh, result, error) &&
              channels_export(&simplifier.channels, surface, &stitched.mesh, result, error);
  *reached =
      simplifier.worst > 0
          ? lesser(options->error, sqrt((double)simplifier.worst) / error_unit(mesh, surface))
          : 0;
  simplifier_free(&simplifier);
  stitched_free(&stitched);
  return done && (!result->normal_rule.chosen || mesh_ensure_normals(result, error));
}
