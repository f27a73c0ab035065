#include "implicit/lattice.h"

#include "base/memory.h"
#include "base/pool.h"

#include <stdatomic.h>
#include <string.h>

enum { SIDE = BRICK_SIDE + 1, BRICK_POINTS = SIDE * SIDE * SIDE, MAX_CROSSINGS = 1 << 25 };

// A brick is passed over if the distance at its centre exceeds this many cells: half its
// diagonal, and some more for functions that overstate a little.
#define EMPTY_BEYOND (BRICK_SIDE * 1.1F)
#define NORMAL_REACH 0.01F // in cells

typedef struct Sampling {
  Lattice *lattice;
  const Solid *solid;
  Error *error;
  char *memory;
  int workers;
  size_t total;
  uint8_t *wanted;     // by place
  uint8_t *open_faces; // by place: a bit for each face that the surface passes through
  uint32_t *queue;     // places, each once
  size_t done, queued;
  atomic_size_t crossing_count;
  _Atomic(const char *) failure;
} Sampling;

// The work on one brick.
typedef struct Visit {
  const Lattice *lattice;
  Probe probe;
  int first[3];
  float coordinates[3][SIDE];
  float values[BRICK_POINTS];
  uint16_t rows[SIDE][SIDE]; // by z and y: a bit for each x that is inside
} Visit;

// The grid is shifted by odd amounts, so that its points miss the planes that people choose.
static void lay_out(Lattice *lattice, Box bounds, int resolution) {
  static const float shifts[3] = {0.0137F, 0.0291F, 0.0073F};
  float size[3], centre[3];
  vec3_to_floats(box_size(bounds), size);
  vec3_to_floats(box_center(bounds), centre);
  lattice->spacing = fmaxf(fmaxf(fmaxf(size[0], size[1]), size[2]) / (float)resolution, FLT_MIN);
  for (int k = 0; k < 3; k++) {
    lattice->cells[k] = (int)larger(ceil(size[k] / lattice->spacing - 0.01), 1) + 1;
    lattice->bricks[k] = (lattice->cells[k] + BRICK_SIDE - 1) / BRICK_SIDE;
    lattice->low[k] = centre[k] + (shifts[k] - (float)lattice->cells[k] / 2) * lattice->spacing;
  }
}

static float coordinate(const Lattice *lattice, int axis, int point) {
  return lattice->low[axis] + (float)point * lattice->spacing;
}

static void find_first_cell(const Lattice *lattice, size_t place, int first[3]) {
  for (int k = 0; k < 3; place /= lattice->bricks[k++])
    first[k] = (int)(place % lattice->bricks[k]) * BRICK_SIDE;
}

static Probe probe_for(const Sampling *sampling, int worker) {
  const Solid *solid = sampling->solid;
  return (Probe){solid, sampling->memory + worker * solid->program->memory_size, NULL};
}

static void screen_bricks(void *context, size_t batch, int worker) {
  Sampling *sampling = context;
  if (sampling->failure) return;
  size_t begin = batch * BATCH;
  int count = sampling->total - begin < BATCH ? (int)(sampling->total - begin) : BATCH, first[3];
  Points centres;
  for (int i = 0; i < count; i++) {
    find_first_cell(sampling->lattice, begin + i, first);
    for (int k = 0; k < 3; k++)
      centres.at[k][i] = coordinate(sampling->lattice, k, first[k] + BRICK_SIDE / 2);
  }
  Probe probe = probe_for(sampling, worker);
  const float *values = WIDE_PICK(probe_values)(&probe, &centres, count);
  for (int i = 0; i < count; i++)
    sampling->wanted[begin + i] = !(fabsf(values[i]) > EMPTY_BEYOND * sampling->lattice->spacing);
  if (probe.failure) sampling->failure = probe.failure;
}

static void sample_points(Visit *visit) {
  enum { LAYERS = 3, COUNT = LAYERS * SIDE * SIDE };
  _Static_assert(SIDE % LAYERS == 0 && (int)COUNT <= BATCH, "a brick is a whole number of batches");
  Points points;
  for (int k = 0; k < 3; k++)
    for (int i = 0; i < SIDE; i++)
      visit->coordinates[k][i] = coordinate(visit->lattice, k, visit->first[k] + i);
  for (int row = 0, i = 0; row < LAYERS * SIDE; row++) {
    for (int x = 0; x < SIDE; x++, i++) {
      points.at[0][i] = visit->coordinates[0][x];
      points.at[1][i] = visit->coordinates[1][row % SIDE];
    }
  }
  for (size_t z = 0; z < SIDE; z += LAYERS) {
    for (int layer = 0, i = 0; layer < LAYERS; layer++)
      for (int k = 0; k < SIDE * SIDE; k++) points.at[2][i++] = visit->coordinates[2][z + layer];
    memcpy(visit->values + z * SIDE * SIDE, WIDE_PICK(probe_values)(&visit->probe, &points, COUNT),
           COUNT * sizeof(float));
  }
}

// A bit for each of the brick's points along an axis that is within the grid's outermost ones.
static unsigned inner_points(const Visit *visit, int axis) {
  int end = visit->lattice->cells[axis] - visit->first[axis];
  return ((1U << (end < SIDE ? end : SIDE)) - 1) & (visit->first[axis] == 0 ? ~1U : ~0U);
}

// Returns whether there are points on both sides of the surface.
static bool find_signs(Visit *visit) {
  const unsigned inner[3] = {inner_points(visit, 0), inner_points(visit, 1),
                             inner_points(visit, 2)};
  unsigned some = 0, every = ~0U;
  const float *value = visit->values;
  for (int z = 0; z < SIDE; z++) {
    for (int y = 0; y < SIDE; y++) {
      unsigned row = 0;
      for (int x = 0; x < SIDE; x++) row |= (unsigned)(*value++ < 0) << x;
      row &= inner[1] >> y & inner[2] >> z & 1 ? inner[0] : 0;
      visit->rows[z][y] = (uint16_t)row;
      some |= row, every &= row;
    }
  }
  return some && every != (1U << SIDE) - 1;
}

static uint8_t find_open_faces(const Visit *visit) {
  uint8_t open = 0;
  for (int face = 0; face < 6; face++) {
    int at = face % 2 * BRICK_SIDE, inside = 0;
    for (int i = 0; i < SIDE; i++) {
      if (face >= 2)
        inside += __builtin_popcount(face < 4 ? visit->rows[i][at] : visit->rows[at][i]);
      for (int j = 0; j < SIDE && face < 2; j++) inside += visit->rows[i][j] >> at & 1;
    }
    open |= (inside > 0 && inside < SIDE * SIDE) << face;
  }
  return open;
}

static void classify_cells(const Visit *visit, Brick *brick) {
  memcpy(brick->first_cell, visit->first, sizeof visit->first);
  unsigned count = 0;
  for (int cell = 0; cell < BRICK_CELLS; cell += BRICK_SIDE) {
    int y = cell / BRICK_SIDE % BRICK_SIDE, z = cell / BRICK_SIDE / BRICK_SIDE;
    const uint16_t *near = visit->rows[z] + y, *far = visit->rows[z + 1] + y;
    for (int x = 0; x < BRICK_SIDE; x++) {
      unsigned inside = (near[0] >> x & 3) | (near[1] >> x & 3) << 2 | (far[0] >> x & 3) << 4 |
                        (far[1] >> x & 3) << 6;
      brick->inside[cell + x] = (uint8_t)inside;
      brick->first_crossing[cell + x] = (uint16_t)count;
      count += count_axes(own_crossings(inside));
    }
  }
  brick->crossing_count = count;
}

static void add_bracket(const Visit *visit, int cell, int axis, Brackets *brackets) {
  static const int strides[3] = {1, SIDE, SIDE * SIDE};
  int i = brackets->count++, point = 0;
  for (int k = 0; k < 3; k++, cell /= BRICK_SIDE) {
    brackets->from.at[k][i] = visit->coordinates[k][cell % BRICK_SIDE];
    brackets->along.at[k][i] = k == axis ? visit->lattice->spacing : 0;
    point += cell % BRICK_SIDE * strides[k];
  }
  for (int end = 0; end < 2; end++) {
    brackets->t[end][i] = (float)end;
    brackets->values[end][i] = visit->values[point + end * strides[axis]];
  }
}

// Empties the brackets into crossings, and returns the place after them.
static Crossing *resolve_brackets(Visit *visit, Brackets *brackets, Crossing *crossing) {
  Points found, normals;
  float reach[PADDED_BATCH];
  for (int i = 0; i < PADDED_BATCH; i++) reach[i] = visit->lattice->spacing * NORMAL_REACH;
  WIDE_PICK(probe_crossings)(&visit->probe, brackets, visit->probe.solid->is_distance ? 5 : 8,
                             &found);
  WIDE_PICK(probe_normals)(&visit->probe, &found, reach, brackets->count, &normals);
  for (int i = 0; i < brackets->count; i++)
    *crossing++ =
        (Crossing){brackets->t[0][i], {normals.at[0][i], normals.at[1][i], normals.at[2][i]}};
  brackets->count = 0;
  return crossing;
}

static void find_crossings(Visit *visit, Brick *brick) {
  Brackets brackets;
  brackets.count = 0;
  Crossing *next = brick->crossings;
  for (int cell = 0; cell < BRICK_CELLS; cell++) {
    for (unsigned axes = own_crossings(brick->inside[cell]); axes; axes &= axes - 1) {
      if (brackets.count == BATCH) next = resolve_brackets(visit, &brackets, next);
      add_bracket(visit, cell, __builtin_ctz(axes), &brackets);
    }
  }
  if (brackets.count > 0) resolve_brackets(visit, &brackets, next);
}

static void keep_brick(Sampling *sampling, Visit *visit, uint32_t place) {
  Brick head;
  classify_cells(visit, &head);
  if (atomic_fetch_add(&sampling->crossing_count, head.crossing_count) + head.crossing_count >
      MAX_CROSSINGS) {
    sampling->failure = "the mesh would have over 67 million triangles: lower the 'resolution'";
    return;
  }
  Brick *brick = allocate(1, sizeof head + head.crossing_count * sizeof(Crossing));
  if (!brick) {
    sampling->failure = "not enough memory";
    return;
  }
  *brick = head;
  sampling->lattice->table[place] = brick;
  sampling->open_faces[place] = find_open_faces(visit);
  find_crossings(visit, brick);
}

static void visit_brick(void *context, size_t index, int worker) {
  Sampling *sampling = context;
  if (worker == 0 && !may_continue(sampling->error)) sampling->failure = "interrupted";
  if (sampling->failure) return;
  uint32_t place = sampling->queue[sampling->done + index];
  Visit visit;
  visit.lattice = sampling->lattice, visit.probe = probe_for(sampling, worker);
  find_first_cell(visit.lattice, place, visit.first);
  sample_points(&visit);
  if (find_signs(&visit)) keep_brick(sampling, &visit, place);
  if (visit.probe.failure) sampling->failure = visit.probe.failure;
}

static void queue_neighbours(Sampling *sampling, uint32_t place) {
  const int *bricks = sampling->lattice->bricks;
  const int strides[3] = {1, bricks[0], bricks[0] * bricks[1]};
  for (int face = 0; face < 6; face++) {
    uint32_t next = face % 2 ? place + strides[face / 2] : place - strides[face / 2];
    if (!(sampling->open_faces[place] >> face & 1) || sampling->wanted[next]) continue;
    sampling->wanted[next] = true;
    sampling->queue[sampling->queued++] = next;
  }
}

// The surface is followed into bricks that were passed over, so it has no holes even where the
// function overstates the distance.
static bool visit_bricks(Sampling *sampling) {
  memset(sampling->wanted, true, sampling->total);
  if (sampling->solid->is_distance)
    parallel_workers(screen_bricks, sampling, (sampling->total + BATCH - 1) / BATCH,
                     sampling->workers);
  for (uint32_t place = 0; place < sampling->total; place++)
    if (sampling->wanted[place]) sampling->queue[sampling->queued++] = place;
  while (sampling->done < sampling->queued && !sampling->failure) {
    size_t end = sampling->queued;
    parallel_workers(visit_brick, sampling, end - sampling->done, sampling->workers);
    while (sampling->done < end) queue_neighbours(sampling, sampling->queue[sampling->done++]);
  }
  const char *failure = sampling->failure;
  return !failure || FAIL(sampling->error, "%s", failure);
}

static size_t place_count(const Lattice *lattice) {
  return (size_t)lattice->bricks[0] * lattice->bricks[1] * lattice->bricks[2];
}

static bool list_bricks(Lattice *lattice, size_t most, Error *error) {
  lattice->list = (Brick **)allocate(most, sizeof(Brick *));
  if (!lattice->list) return out_of_memory(error);
  for (size_t place = 0; place < place_count(lattice); place++)
    if (lattice->table[place]) lattice->list[lattice->count++] = lattice->table[place];
  return true;
}

bool lattice_sample(Lattice *lattice, const Solid *solid, int resolution, Error *error) {
  if (!program_prepare(solid->program, error)) return false;
  lay_out(lattice, solid->bounds, resolution);
  Scratch scratch = {0};
  Sampling sampling = {lattice, solid, error, .workers = pool_threads(), place_count(lattice)};
  sampling.memory = scratch_take(&scratch, sampling.workers, solid->program->memory_size);
  sampling.wanted = scratch_take(&scratch, sampling.total, 1);
  sampling.open_faces = scratch_take_zeroed(&scratch, sampling.total, 1);
  sampling.queue = scratch_take(&scratch, sampling.total, sizeof *sampling.queue);
  lattice->table = (Brick **)allocate_zeroed(sampling.total, sizeof(Brick *));
  bool done = scratch.failed || !lattice->table ? out_of_memory(error) : visit_bricks(&sampling);
  scratch_release(&scratch);
  return done && list_bricks(lattice, sampling.queued, error);
}

void lattice_free(Lattice *lattice) {
  for (size_t place = 0; lattice->table && place < place_count(lattice); place++)
    release(lattice->table[place]);
  release((void *)lattice->table);
  release((void *)lattice->list);
}
