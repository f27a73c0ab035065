#include "shader/grid.h"

#include "base/memory.h"
#include "base/pool.h"

#include <stdatomic.h>
#include <string.h>

enum { POINTS_PER_TASK = 16 * BATCH };

typedef struct Sweep Sweep;

// Takes the outputs of `count` points, from the one at row-major index `first`.
typedef void Collect(const Sweep *sweep, const float *const *outputs, size_t first, int count);

struct Sweep {
  const Program *program;
  Grid grid;
  const Image *image; // gives the color inputs, if any
  Collect *collect;
  void *results;
  Error *error;
  char *memory;
  size_t task_count;
  atomic_size_t first_failed; // the first failure is the one reported, whatever the threads do
  atomic_bool stopped;
  const char **failures; // by task
  float du_dx[BATCH], dv_dy[BATCH], zeros[BATCH];
};

// The inputs of one batch. A row's last vector may spill past the batch.
typedef struct Columns {
  _Alignas(CACHE_LINE) float u[BATCH + MAX_LANES], v[BATCH + MAX_LANES];
  float x[BATCH + MAX_LANES], y[BATCH + MAX_LANES], rgba[4][BATCH];
} Columns;

static void repeat_value(float value, int count, float *column) {
  for (int at = 0; at < count; at += MAX_LANES)
    for (int lane = 0; lane < MAX_LANES; lane++) column[at + lane] = value;
}

static void place_points(const Grid *grid, size_t first, int count, Columns *columns) {
  int x = (int)(first % (size_t)grid->width), y = (int)(first / (size_t)grid->width);
  for (int at = 0; at < count; at += grid->width - x, x = 0, y++) {
    int run = grid->width - x < count - at ? grid->width - x : count - at;
    double v = (y + grid->offset) / grid->rows;
    float start = (float)(x + grid->offset);
    WIDE_PICK(count_up)(start, (float)grid->columns, run, columns->u + at);
    WIDE_PICK(count_up)(start, 1, run, columns->x + at);
    repeat_value((float)(grid->from_top ? 1 - v : v), run, columns->v + at);
    repeat_value((float)(y + grid->offset), run, columns->y + at);
  }
}

static void list_inputs(const Sweep *sweep, const Columns *columns, const float **inputs) {
  inputs[SLOT_UV] = columns->u;
  inputs[SLOT_UV + 1] = columns->v;
  inputs[SLOT_PIXEL] = columns->x;
  inputs[SLOT_PIXEL + 1] = columns->y;
  inputs[INPUT_DX + SLOT_UV] = sweep->du_dx;
  inputs[INPUT_DY + SLOT_UV + 1] = sweep->dv_dy;
  inputs[INPUT_DY + SLOT_UV] = inputs[INPUT_DX + SLOT_UV + 1] = sweep->zeros;
  for (int k = 0; k < 4; k++) {
    inputs[SLOT_COLOR + k] = columns->rgba[k];
    inputs[INPUT_DX + SLOT_COLOR + k] = inputs[INPUT_DY + SLOT_COLOR + k] = sweep->zeros;
  }
}

static void record_failure(Sweep *sweep, size_t task, const char *message) {
  sweep->failures[task] = message;
  size_t first = sweep->first_failed;
  while (task < first && !atomic_compare_exchange_weak(&sweep->first_failed, &first, task)) {
  }
}

static void run_task(void *context, size_t task, int worker) {
  Sweep *sweep = context;
  if (worker == 0 && !may_continue(sweep->error)) sweep->stopped = true;
  Columns columns;
  const float *inputs[STAGE_INPUTS], *outputs[FRAGMENT_OUTPUTS];
  list_inputs(sweep, &columns, inputs);
  Batch batch = {.inputs = inputs,
                 .outputs = outputs,
                 .memory = sweep->memory + (size_t)worker * sweep->program->memory_size};
  size_t total = (size_t)sweep->grid.width * (size_t)sweep->grid.height;
  size_t first = task * POINTS_PER_TASK, end = first + POINTS_PER_TASK;
  for (; first < end && first < total; first += BATCH) {
    if (sweep->stopped || task > sweep->first_failed) return;
    batch.count = total - first < BATCH ? (int)(total - first) : BATCH;
    place_points(&sweep->grid, first, batch.count, &columns);
    if (sweep->image) WIDE_PICK(decode_columns)(sweep->image, first, batch.count, columns.rgba);
    const char *failure = WIDE_PICK(program_run)(sweep->program, &batch);
    if (failure) {
      record_failure(sweep, task, failure);
      return;
    }
    sweep->collect(sweep, outputs, first, batch.count);
  }
}

static bool run_tasks(Sweep *sweep, int workers) {
  repeat_value((float)(1 / sweep->grid.columns), BATCH, sweep->du_dx);
  repeat_value((float)(-1 / sweep->grid.rows), BATCH, sweep->dv_dy);
  sweep->first_failed = sweep->task_count;
  parallel_workers(run_task, sweep, sweep->task_count, workers);
  if (sweep->first_failed < sweep->task_count)
    return FAIL(sweep->error, "%s", sweep->failures[sweep->first_failed]);
  return !sweep->stopped;
}

static bool run_sweep(Sweep *sweep) {
  if (!program_prepare(sweep->program, sweep->error)) return false;
  size_t total = (size_t)sweep->grid.width * (size_t)sweep->grid.height;
  int workers = pool_threads();
  Scratch scratch = {0};
  sweep->task_count = (total + POINTS_PER_TASK - 1) / POINTS_PER_TASK;
  sweep->memory = scratch_take(&scratch, (size_t)workers, sweep->program->memory_size);
  sweep->failures = (const char **)scratch_take(&scratch, sweep->task_count, sizeof(char *));
  bool done = scratch.failed ? out_of_memory(sweep->error) : run_tasks(sweep, workers);
  scratch_release(&scratch);
  return done;
}

static void collect_colors(const Sweep *sweep, const float *const *outputs, size_t first,
                           int count) {
  Color *colors = (Color *)sweep->results + first;
  for (int i = 0; i < count; i++)
    colors[i] = (Color){outputs[0][i], outputs[1][i], outputs[2][i], outputs[3][i]};
}

static void collect_points(const Sweep *sweep, const float *const *outputs, size_t first,
                           int count) {
  Vec3 *points = (Vec3 *)sweep->results + first;
  for (int i = 0; i < count; i++) points[i] = (Vec3){outputs[0][i], outputs[1][i], outputs[2][i]};
}

static void collect_pixels(const Sweep *sweep, const float *const *outputs, size_t first,
                           int count) {
  WIDE_PICK(encode_columns)(outputs, count, sweep->image, first, sweep->results);
}

bool grid_colors(const Program *program, Grid grid, void *colors, Error *error) {
  return run_sweep(&(Sweep){.program = program,
                            .grid = grid,
                            .collect = collect_colors,
                            .results = colors,
                            .error = error});
}

bool grid_points(const Program *program, Grid grid, void *points, Error *error) {
  return run_sweep(&(Sweep){.program = program,
                            .grid = grid,
                            .collect = collect_points,
                            .results = points,
                            .error = error});
}

bool image_apply(const Program *program, Image *image, Error *error) {
  Sweep sweep = {.program = program,
                 .grid = pixel_grid(image->width, image->height),
                 .image = image,
                 .collect = collect_pixels,
                 .results = image->pixels,
                 .error = error};
  if (!program->may_fail) return run_sweep(&sweep);
  size_t bytes = pixel_count(image) * pixel_bytes(image->format);
  sweep.results = allocate(1, bytes);
  if (!sweep.results) return out_of_memory(error);
  bool done = run_sweep(&sweep);
  if (done) memcpy(image->pixels, sweep.results, bytes);
  release(sweep.results);
  return done;
}
