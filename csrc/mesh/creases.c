// Around a position, faces that share a smooth edge form a run, and each run has one normal.
#include "base/pool.h"
#include "base/sort.h"
#include "mesh/facets.h"
#include "mesh/fans.h"

enum { GRAIN = 2048, MAX_FACES_COMPARED = 8 };

typedef struct Splitting {
  const Facets *facets;
  float least_cosine;
  Fans fans;
  uint64_t *edges; // two a slot: the position at the far end, then the place in the fan
  uint32_t *runs;  // a union-find forest over each fan
  Float4 *sums;
  float *normals;
} Splitting;

static uint32_t run_of(uint32_t *runs, uint32_t member) {
  while (runs[member] != member) member = runs[member] = runs[runs[member]];
  return member;
}

static void join(uint32_t *runs, uint32_t a, uint32_t b) {
  a = run_of(runs, a);
  b = run_of(runs, b);
  runs[a > b ? a : b] = a > b ? b : a;
}

static bool is_smooth(const Splitting *splitting, uint32_t a, uint32_t b) {
  const Facets *facets = splitting->facets;
  if (facets->groups && (facets->groups[a] != facets->groups[b] || !facets->groups[a]))
    return false;
  return dot3(facets->normals[a], facets->normals[b]) >= splitting->least_cosine;
}

static void list_edges(const Mesh *mesh, const FanCorner *fan, uint32_t count, uint64_t *edges) {
  for (size_t i = 0; i < count; i++) {
    uint32_t first = face_start(mesh, fan[i].face), last = face_start(mesh, fan[i].face + 1) - 1;
    uint32_t corner = fan[i].corner;
    edges[2 * i] = (uint64_t)mesh->corners[corner == last ? first : corner + 1] << 32 | i;
    edges[2 * i + 1] = (uint64_t)mesh->corners[corner == first ? last : corner - 1] << 32 | i;
  }
  sort_keys(edges, 2 * (size_t)count);
}

static void find_runs(const Splitting *splitting, uint32_t start, uint32_t count) {
  const FanCorner *fan = splitting->fans.slots + start;
  uint64_t *edges = splitting->edges + 2 * (size_t)start;
  uint32_t *runs = splitting->runs + start;
  for (uint32_t i = 0; i < count; i++) runs[i] = i;
  list_edges(splitting->facets->mesh, fan, count, edges);
  for (size_t i = 1; i < 2 * (size_t)count; i++)
    for (size_t back = 1; back <= i && back <= MAX_FACES_COMPARED; back++) {
      if (edges[i - back] >> 32 != edges[i] >> 32) break;
      uint32_t a = (uint32_t)edges[i], b = (uint32_t)edges[i - back];
      if (is_smooth(splitting, fan[a].face, fan[b].face)) join(runs, a, b);
    }
}

static void split_fan(const Splitting *splitting, uint32_t start, uint32_t count) {
  const Facets *facets = splitting->facets;
  const FanCorner *fan = splitting->fans.slots + start;
  uint32_t *runs = splitting->runs + start, solid = 0;
  Float4 *sums = splitting->sums + start;
  float *normals = splitting->normals + 3 * (size_t)start;
  find_runs(splitting, start, count);
  while (solid + 1 < count && facets->normals[fan[solid].face][3] == 0) solid++;
  for (uint32_t i = 0; i < count; i++) {
    if (facets->normals[fan[i].face][3] == 0) join(runs, i, solid); // it has no normal to offer
    sums[i] = (Float4){0};
  }
  for (uint32_t i = 0; i < count; i++)
    sums[run_of(runs, i)] += weighted_normal(facets, facets->normals[fan[i].face], fan[i].corner);
  for (size_t i = 0; i < count; i++)
    if (!store_direction(sums[run_of(runs, (uint32_t)i)], normals + 3 * i))
      store_direction(facets->normals[fan[i].face], normals + 3 * i);
}

static void split_range(void *context, size_t begin, size_t end) {
  const Splitting *splitting = context;
  const uint32_t *starts = splitting->fans.starts;
  for (size_t p = begin; p < end; p++)
    if (starts[p + 1] > starts[p]) split_fan(splitting, starts[p], starts[p + 1] - starts[p]);
}

bool split_at_creases(const Facets *facets, const uint8_t *creased, Attribute *normals) {
  const Mesh *mesh = facets->mesh;
  Scratch scratch = {0};
  // The allowance keeps coplanar faces together at a crease of 0, in spite of rounding.
  Splitting splitting = {.facets = facets, .least_cosine = (float)cos(facets->rule.crease) - 3e-7F};
  if (fans_build(mesh, creased, &scratch, &splitting.fans)) {
    size_t slots = splitting.fans.slot_count;
    splitting.edges = scratch_take(&scratch, slots, 2 * sizeof(uint64_t));
    splitting.runs = scratch_take(&scratch, slots, sizeof(uint32_t));
    splitting.sums = scratch_take(&scratch, slots, sizeof(Float4));
    splitting.normals = scratch_take(&scratch, slots, 3 * sizeof(float));
  }
  if (!scratch.failed) parallel_ranges(split_range, &splitting, mesh->position_count, GRAIN);
  bool done = !scratch.failed && fans_store(mesh, &splitting.fans, splitting.normals, 3, normals);
  scratch_release(&scratch);
  return done;
}
