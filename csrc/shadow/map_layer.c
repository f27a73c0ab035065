// Drawing one layer of a shadow map, and the summaries that make lookups fast.
#include "base/pool.h"
#include "shadow/map.h"

#include <string.h>

enum { TILE_CELLS = TILE_WIDTH / CELL, ROWS_A_TASK = 16 };

typedef struct Drawing {
  Job job;
  Layer *layer;
} Drawing;

// An odd number of cache lines, so that a filter's rows do not evict each other.
static int stride_for(int width) { return ((width + MAX_LANES - 1) / MAX_LANES | 1) * MAX_LANES; }

static bool make_room(Layer *layer, const View *view) {
  Level *level = &layer->levels[0];
  level->width = view->width, level->height = view->height;
  level->stride = stride_for(tile_columns(view) * TILE_WIDTH);
  layer->cell_columns = tile_columns(view) * TILE_CELLS;
  layer->cell_rows = tile_rows(view) * TILE_CELLS;
  return RESERVE(level->planes[NEAR_DEPTH],
                 (size_t)level->stride * tile_rows(view) * TILE_HEIGHT) &&
         RESERVE(layer->cells, (size_t)2 * layer->cell_columns * layer->cell_rows);
}

static void clear_tile(Layer *layer, int x, int y) {
  const Level *level = &layer->levels[0];
  for (size_t row = y; (int)row < y + TILE_HEIGHT; row++)
    memset(level->planes[NEAR_DEPTH] + row * level->stride + x, 0, TILE_WIDTH * sizeof(float));
  for (size_t row = y / CELL; (int)row < y / CELL + TILE_CELLS; row++)
    memset(layer->cells + row * layer->cell_columns + x / CELL, 0, TILE_CELLS * sizeof(DepthRange));
}

static void draw_tile(const Job *job, Worker *worker, int tile) {
  Layer *layer = ((const Drawing *)job)->layer;
  int x = tile % tile_columns(job->view) * TILE_WIDTH;
  int y = tile / tile_columns(job->view) * TILE_HEIGHT;
  bool touched = bins_touch(job->opaque, tile);
  bool whole = x + TILE_WIDTH <= job->view->width && y + TILE_HEIGHT <= job->view->height;
  if (!touched || !whole) clear_tile(layer, x, y);
  if (!touched) return;
  WIDE_PICK(depth_tile)(job, worker, tile);
  WIDE_PICK(measure_cells)(layer, x, y);
}

static DepthRange joined(DepthRange a, DepthRange b) {
  return (DepthRange){b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
}

static void widen_cells(void *context, size_t begin, size_t end) {
  const Layer *layer = context;
  size_t columns = layer->cell_columns, rows = layer->cell_rows;
  for (size_t row = begin; row < end; row++) {
    const DepthRange *own = layer->cells + row * columns;
    const DepthRange *above = row ? own - columns : own,
                     *below = row + 1 < rows ? own + columns : own;
    DepthRange *widened = layer->cells + (rows + row) * columns;
    DepthRange here = joined(own[0], joined(above[0], below[0])), left = here;
    for (size_t x = 1; x <= columns; x++) {
      DepthRange right = x < columns ? joined(own[x], joined(above[x], below[x])) : here;
      widened[x - 1] = joined(joined(left, here), right);
      left = here, here = right;
    }
  }
}

// Every other widened cell of every other row covers them all.
static float highest_depth(const Layer *layer) {
  DepthRange all = {0, 0};
  for (int row = layer->cell_rows; row < 2 * layer->cell_rows; row += 2)
    for (int x = 0; x < layer->cell_columns; x += 2)
      all = joined(all, layer->cells[row * layer->cell_columns + x]);
  return all.high;
}

// Both sides of a surface hide the light, whichever of them the camera is shown.
static bool bin_casters(Bins *bins, const Survey *survey, const Job *job, Error *error) {
  if (!bins_begin(bins, job->view, survey->caster_count)) return out_of_memory(error);
  for (size_t i = 0; i < survey->caster_count; i++) {
    Item *item = lineup_submit(job->lineup, survey->casters[i], 1, bins);
    item->faces = ALL_FACES;
    item->reported |= appearance_at(job->lineup, survey->casters[i])->varying_alpha;
  }
  return bins_fill(bins, error);
}

static bool same_chart(const Chart *a, const Chart *b) {
  const double *first = (const double *)a, *second = (const double *)b;
  for (size_t i = 0; i < sizeof *a / sizeof *first; i++)
    if (first[i] != second[i]) return false;
  return true;
}

bool layer_draw(Layer *layer, const Chart *chart, const Survey *survey, Job job, Bins *bins,
                Error *error) {
  layer->reused = layer->fingerprint && layer->fingerprint == survey->fingerprint &&
                  same_chart(&layer->chart, chart);
  if (layer->reused) return true;
  View view = chart_view(chart, job.lineup->origin);
  layer->fingerprint = 0;
  layer->has_levels = false;
  layer->chart = *chart;
  if (!make_room(layer, &view)) return out_of_memory(error);
  job.view = &view;
  job.opaque = bins;
  job.buffers =
      (SurfaceBuffers){layer->levels[0].planes[NEAR_DEPTH], .stride = layer->levels[0].stride};
  Drawing drawing = {job, layer};
  if (!bin_casters(bins, survey, &job, error) ||
      !job_run(&drawing.job, draw_tile, 0, tile_rows(&view), error))
    return false;
  parallel_ranges(widen_cells, layer, layer->cell_rows, ROWS_A_TASK);
  layer->highest = highest_depth(layer);
  layer->fingerprint = survey->fingerprint;
  return true;
}

static void halve_rows(void *context, size_t begin, size_t end) {
  const Level *coarse = context;
  for (size_t row = begin; row < end; row++) WIDE_PICK(halve_row)(coarse - 1, coarse, (int)row);
}

// A plane has a spare row, since halving reads past a row's end.
static size_t plane_size(const Level *level) { return (size_t)level->stride * (level->height + 1); }

bool layer_add_levels(Layer *layer) {
  if (layer->has_levels) return true;
  Level *end = layer->levels + SOFT_LEVELS;
  size_t total = 0;
  for (Level *level = layer->levels + 1; level < end; level++) {
    *level = (Level){.width = (level[-1].width + 1) / 2, .height = (level[-1].height + 1) / 2};
    level->stride = stride_for(level->width);
    total += PLANE_COUNT * plane_size(level);
  }
  if (!RESERVE(layer->coarse, total)) return false;
  float *next = layer->coarse;
  for (Level *level = layer->levels + 1; level < end; level++) {
    for (Plane plane = 0; plane < PLANE_COUNT; plane++, next += plane_size(level))
      level->planes[plane] = next;
    parallel_ranges(halve_rows, level, level->height, ROWS_A_TASK);
  }
  return layer->has_levels = true;
}

void layer_free(Layer *layer) {
  release(layer->levels[0].planes[NEAR_DEPTH]);
  release(layer->coarse);
  release(layer->cells);
}
