// Finding the points that coincide, exactly or within a distance.
#include "mesh/weld.h"

#include "base/hash_table.h"
#include "base/memory.h"
#include "base/pool.h"

#include <string.h>

// A multiple of 3, so that a source of triangles is asked only for whole ones.
enum { AHEAD = 48, RUN = 512 * AHEAD, RUNS = 32, POLL = 1 << 16 };

#define NONE UINT32_MAX

// Points are compared by their bits, so that even a NaN is found again.
static inline uint32_t *find_entry(const Welder *welder, const float *point, uint32_t hash) {
  for (;; hash++) {
    uint32_t *entry = welder->table + (hash & welder->mask);
    if (!*entry) return entry;
    const void *held = welder->points + 3 * (size_t)(*entry - 1);
    if (!memcmp(held, (const void *)point, 3 * sizeof(float))) return entry;
  }
}

static inline uint32_t hash_point(const float *point) {
  uint64_t xy = 0;
  uint32_t z = 0;
  memcpy(&xy, point, sizeof xy);
  memcpy(&z, point + 2, sizeof z);
  xy *= 0x9E3779B97F4A7C15U;
  return (uint32_t)(((xy ^ xy >> 32) + z) * 0xD6E8FEB86659FD93U >> 32);
}

bool welder_reserve(Welder *welder, size_t points) {
  if (welder->table && 2 * points <= (size_t)welder->mask + 1) return true;
  size_t size = table_size_for(points);
  if (size - 1 > UINT32_MAX || !RESERVE(welder->points, 3 * size / 2)) return false;
  uint32_t *table = allocate_zeroed(size, sizeof *table);
  if (!table) return false;
  release(welder->table);
  welder->table = table;
  welder->mask = (uint32_t)(size - 1);
  for (uint32_t i = 0; i < welder->count; i++) {
    const float *point = welder->points + 3 * (size_t)i;
    *find_entry(welder, point, hash_point(point)) = i + 1;
  }
  return true;
}

// Hashing a batch first lets its cache misses overlap.
static void add_batch(Welder *welder, float xyz[3 * AHEAD], size_t count, uint32_t *numbers) {
  uint32_t hashes[AHEAD];
  for (int k = 0; k < 3 * AHEAD; k++) xyz[k] += 0.0F; // -0 becomes 0
  for (size_t i = 0; i < count; i++) {
    hashes[i] = hash_point(xyz + 3 * i);
    __builtin_prefetch(welder->table + (hashes[i] & welder->mask));
  }
  for (size_t i = 0; i < count && welder->count > RUN; i++)
    __builtin_prefetch(welder->points + 3 * (size_t)welder->table[hashes[i] & welder->mask]);
  for (size_t i = 0; i < count; i++) {
    uint32_t *entry = find_entry(welder, xyz + 3 * i, hashes[i]);
    if (!*entry) {
      memcpy(welder->points + 3 * (size_t)welder->count, xyz + 3 * i, 3 * sizeof(float));
      *entry = ++welder->count;
    }
    numbers[i] = *entry - 1;
  }
}

bool welder_add(Welder *welder, const float *xyz, size_t count, uint32_t *numbers) {
  float copy[3 * AHEAD] = {0};
  for (size_t first = 0; first < count; first += AHEAD) {
    size_t batch = count - first < AHEAD ? count - first : AHEAD;
    if (!welder_reserve(welder, welder->count + batch)) return false;
    memcpy(copy, xyz + 3 * first, 3 * batch * sizeof *xyz);
    add_batch(welder, copy, batch, numbers + first);
  }
  return true;
}

void welder_free(Welder *welder) {
  release(welder->table);
  release(welder->points);
  *welder = (Welder){0};
}

// Most repeats of a point are near it in the list. So each run is first welded on its own, in
// parallel and within the cache, and only what is left goes through the one large table.
typedef struct Welding {
  PointSource *source;
  const void *context;
  size_t first; // of the runs in hand
  uint32_t *numbers;
  float *points;      // room for RUN of them for each run
  uint32_t *renumber; // likewise: from a run's numbers to the final ones
  uint32_t counts[RUNS];
} Welding;

static void weld_run(void *context, size_t begin, size_t end) {
  Welding *welding = context;
  uint32_t table[65536] = {0};
  _Static_assert(COUNT_OF(table) >= (size_t)2 * RUN, "a run must fit its table");
  Welder welder = {table, COUNT_OF(table) - 1, welding->points + 3 * begin, 0};
  float xyz[3 * AHEAD] = {0};
  for (size_t at = welding->first + begin, stop = welding->first + end; at < stop; at += AHEAD) {
    size_t count = stop - at < AHEAD ? stop - at : AHEAD;
    welding->source(welding->context, at, count, xyz);
    add_batch(&welder, xyz, count, welding->numbers + at);
  }
  welding->counts[begin / RUN] = welder.count;
}

static void renumber_run(void *context, size_t begin, size_t end) {
  const Welding *welding = context;
  uint32_t *numbers = welding->numbers + welding->first;
  for (size_t i = begin; i < end; i++) numbers[i] = welding->renumber[begin + numbers[i]];
}

static bool weld_runs(Welding *welding, size_t count, Welder *all) {
  parallel_ranges(weld_run, welding, count, RUN);
  for (size_t at = 0; at < count; at += RUN)
    if (!welder_add(all, welding->points + 3 * at, welding->counts[at / RUN],
                    welding->renumber + at))
      return false;
  parallel_ranges(renumber_run, welding, count, RUN);
  return true;
}

bool number_distinct_points(PointSource *source, const void *context, size_t count,
                            uint32_t *numbers, Mesh *mesh, Error *error) {
  size_t most = count < (size_t)RUNS * RUN ? count : (size_t)RUNS * RUN;
  Welding welding = {source, context, .points = allocate(most, 3 * sizeof(float)),
                     .renumber = allocate(most, sizeof(uint32_t))};
  welding.numbers = numbers;
  Welder all = {0};
  bool done = (welding.points && welding.renumber && welder_reserve(&all, count / 4 + AHEAD)) ||
              out_of_memory(error);
  for (; done && welding.first < count; welding.first += most) {
    size_t left = count - welding.first;
    done = may_continue(error) &&
           (weld_runs(&welding, left < most ? left : most, &all) || out_of_memory(error));
  }
  release(welding.points);
  release(welding.renumber);
  release(all.table);
  mesh->positions = all.points;
  mesh->position_count = all.count;
  return done;
}

static void copy_points(const void *points, size_t first, size_t count, float *xyz) {
  memcpy(xyz, (const float *)points + 3 * first, 3 * count * sizeof *xyz);
}

static bool find_identical_points(const float *xyz, uint32_t count, uint32_t *leaders,
                                  Error *error) {
  Mesh distinct = {0};
  uint32_t *firsts = allocate(count, sizeof *firsts);
  if (!firsts) return out_of_memory(error);
  bool done = number_distinct_points(copy_points, xyz, count, leaders, &distinct, error);
  for (uint32_t i = 0, seen = 0; done && i < count; i++) {
    if (leaders[i] == seen) firsts[seen++] = i;
    leaders[i] = firsts[leaders[i]];
  }
  release(firsts);
  mesh_free(&distinct);
  return done;
}

// Only leaders are filed. They are more than `distance` apart, so a cell holds few.
typedef struct Cells {
  const float *xyz;
  double distance, per_unit;
  uint32_t *heads, *next;
  size_t mask;
} Cells;

static int64_t cell_along(const Cells *cells, double coordinate) {
  return (int64_t)floor(coordinate * cells->per_unit + 0.37); // round numbers avoid the walls
}

static uint32_t *head_of(const Cells *cells, int64_t x, int64_t y, int64_t z) {
  const uint64_t odd = 0x9E3779B97F4A7C15U;
  uint64_t hash = (((uint64_t)x * odd + (uint64_t)y) * odd + (uint64_t)z) * odd;
  return cells->heads + (hash >> 32 & cells->mask);
}

static uint32_t first_leader_near(const Cells *cells, Vec3 p) {
  double reach = cells->distance;
  uint32_t first = NONE;
  for (int64_t x = cell_along(cells, p.x - reach); x <= cell_along(cells, p.x + reach); x++)
    for (int64_t y = cell_along(cells, p.y - reach); y <= cell_along(cells, p.y + reach); y++)
      for (int64_t z = cell_along(cells, p.z - reach); z <= cell_along(cells, p.z + reach); z++)
        for (uint32_t i = *head_of(cells, x, y, z); i != NONE; i = cells->next[i]) {
          Vec3 gap = vec3_sub(vec3_from_floats(cells->xyz + 3 * (size_t)i), p);
          if (i < first && vec3_dot(gap, gap) <= reach * reach) first = i;
        }
  return first;
}

static bool choose_leaders(const Cells *cells, uint32_t count, uint32_t *leaders, Error *error) {
  memset(cells->heads, 0xFF, (cells->mask + 1) * sizeof(uint32_t));
  for (uint32_t i = 0; i < count; i++) {
    if (i % POLL == POLL - 1 && !may_continue(error)) return false;
    Vec3 p = vec3_from_floats(cells->xyz + 3 * (size_t)i);
    leaders[i] = first_leader_near(cells, p);
    if (leaders[i] != NONE) continue;
    uint32_t *head =
        head_of(cells, cell_along(cells, p.x), cell_along(cells, p.y), cell_along(cells, p.z));
    cells->next[i] = *head;
    leaders[i] = *head = i;
  }
  return true;
}

bool find_close_points(const float *xyz, uint32_t count, double distance, uint32_t *leaders,
                       Error *error) {
  if (distance == 0) return find_identical_points(xyz, count, leaders, error);
  double farthest = 1e-30;
  for (size_t i = 0; i < 3 * (size_t)count; i++) farthest = larger(farthest, fabsf(xyz[i]));
  Scratch scratch = {0};
  Cells cells = {xyz, lesser(distance, 4 * farthest), .mask = table_size_for(count) - 1};
  cells.per_unit = 1 / larger(4 * cells.distance, farthest * 0x1p-60);
  cells.heads = scratch_take(&scratch, cells.mask + 1, sizeof(uint32_t));
  cells.next = scratch_take(&scratch, count, sizeof(uint32_t));
  bool done = scratch.failed ? out_of_memory(error) : choose_leaders(&cells, count, leaders, error);
  scratch_release(&scratch);
  return done;
}
