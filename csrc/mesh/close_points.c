// Finding the points that coincide, exactly or within a distance.
#include "mesh/weld.h"

#include "mesh/fans.h"

#include <string.h>

enum { AHEAD = 64, POLL = 1 << 16 };

#define NONE UINT32_MAX

static size_t table_size_for(size_t entries) {
  size_t size = 64;
  while (size < 2 * entries) size *= 2;
  return size;
}

static uint32_t *find_entry(const Welder *welder, const float *point, uint32_t hash) {
  for (;; hash++) {
    uint32_t *entry = welder->table + (hash & welder->mask);
    if (!*entry || floats_equal(welder->points + 3 * (size_t)(*entry - 1), point, 3)) return entry;
  }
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
    *find_entry(welder, point, hash_floats(point, 3)) = i + 1;
  }
  return true;
}

// Hashing a batch first lets its cache misses overlap.
static void add_batch(Welder *welder, const float *xyz, size_t count, uint32_t *numbers) {
  uint32_t hashes[AHEAD];
  for (size_t i = 0; i < count; i++) {
    hashes[i] = hash_floats(xyz + 3 * i, 3);
    __builtin_prefetch(welder->table + (hashes[i] & welder->mask));
  }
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
  for (size_t first = 0; first < count; first += AHEAD) {
    size_t batch = count - first < AHEAD ? count - first : AHEAD;
    if (!welder_reserve(welder, welder->count + batch)) return false;
    add_batch(welder, xyz + 3 * first, batch, numbers + first);
  }
  return true;
}

void welder_free(Welder *welder) {
  release(welder->table);
  release(welder->points);
  *welder = (Welder){0};
}

static bool find_identical_points(const float *xyz, uint32_t count, uint32_t *leaders) {
  Welder welder = {0};
  bool done = welder_reserve(&welder, count / 2) && welder_add(&welder, xyz, count, leaders);
  uint32_t *firsts = welder.table; // free now, and large enough
  for (uint32_t i = 0, seen = 0; done && i < count; i++) {
    if (leaders[i] == seen) firsts[seen++] = i;
    leaders[i] = firsts[leaders[i]];
  }
  welder_free(&welder);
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
  if (distance == 0) return find_identical_points(xyz, count, leaders) || out_of_memory(error);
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
