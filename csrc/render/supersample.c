#include "render/supersample.h"

#include "base/pool.h"
#include "image/lines.h"

#include <string.h>

enum {
  BAND_TILE_ROWS = 2,
  BAND_ROWS = BAND_TILE_ROWS * TILE_HEIGHT,
  MAX_TAPS = 3 * MAX_SUPERSAMPLE,
  RING_ROWS = BAND_ROWS / 2 + 8 // of the frame: more than one band reaches
};

// One pixel, with premultiplied alpha.
typedef float Rgba __attribute__((vector_size(16)));

typedef struct Filtering {
  Supersampler *memory;
  Image *image;
  Viewport area;
  Color background;
  bool over;       // only the change to the old picture is filtered, so the rest stays sharp
  int zoom, reach; // a pixel's taps start `reach` before its own samples
  int taps;
  float weights[MAX_TAPS];
  int top, bottom; // the band's rows
  int first_row;   // the first row of the frame that they reach
} Filtering;

static void choose_weights(Filtering *filtering, PixelFilter filter) {
  int zoom = filtering->zoom;
  filtering->reach = filter == PIXEL_FILTER_BOX ? 0 : filter == PIXEL_FILTER_TENT ? zoom / 2 : zoom;
  filtering->taps = zoom + 2 * filtering->reach;
  double weights[MAX_TAPS], total = 0;
  for (int tap = 0; tap < filtering->taps; tap++) {
    double pixels = (tap + 0.5 - filtering->taps / 2.0) / zoom;
    weights[tap] = filter == PIXEL_FILTER_BOX    ? 1
                   : filter == PIXEL_FILTER_TENT ? 1 - fabs(pixels)
                                                 : exp(-2 * pixels * pixels); // σ is half a pixel
    total += weights[tap];
  }
  for (int tap = 0; tap < filtering->taps; tap++)
    filtering->weights[tap] = (float)(weights[tap] / total);
}

static int held_to(int value, int count) {
  return value < 0 ? 0 : value < count ? value : count - 1;
}

static Rgba old_pixel(const Filtering *filtering, int x, int y) {
  Color c = image_get(filtering->image, filtering->area.x + x, filtering->area.y + y);
  return (Rgba){c.r * c.a, c.g * c.a, c.b * c.a, c.a};
}

static Rgba *band_row(const Filtering *filtering, size_t row) {
  return (Rgba *)filtering->memory->band + row * filtering->area.width * filtering->zoom;
}

static void add_old_picture(const Filtering *filtering, size_t row, bool subtract) {
  Rgba *samples = band_row(filtering, row);
  for (int x = 0; x < filtering->area.width; x++) {
    Rgba old = old_pixel(filtering, x, (filtering->top + (int)row) / filtering->zoom);
    for (int k = 0; k < filtering->zoom; k++, samples++) *samples = subtract ? *samples - old : old;
  }
}

static void load_row(void *context, size_t row) { add_old_picture(context, row, false); }
static void subtract_row(void *context, size_t row) { add_old_picture(context, row, true); }

static Color straightened(Rgba sum, Color background) {
  if (!(sum[3] > 1e-6F)) return (Color){background.r, background.g, background.b, 0};
  return (Color){sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], sum[3] > 0.99999F ? 1 : sum[3]};
}

static void finish_row(const Filtering *f, size_t y, Rgba *sums) {
  Color *colors = (Color *)sums;
  for (int x = 0; x < f->area.width; x++) {
    Rgba sum = sums[x];
    if (!f->over) {
      Color color = straightened(sum, f->background);
      memcpy(&colors[x], &color, sizeof color);
    } else if (sum[0] != 0 || sum[1] != 0 || sum[2] != 0 || sum[3] != 0) {
      image_set(f->image, f->area.x + x, f->area.y + (int)y,
                straightened(sum + old_pixel(f, x, (int)y), f->background));
    }
  }
  if (f->over) return;
  size_t first = (f->area.y + y) * f->image->width + f->area.x;
  if (f->image->format == PIXELS_FLOAT) {
    memcpy((Color *)f->image->pixels + first, colors, f->area.width * sizeof *colors);
  } else {
    Image row = {f->area.width, 1, PIXELS_FLOAT, f->image->srgb, colors};
    image_to_rgba8(&row, 0, f->area.width, (uint8_t *)f->image->pixels + 4 * first);
  }
}

static size_t line_length(int samples) {
  return (size_t)samples + 2 * (size_t)MAX_SUPERSAMPLE + BAND;
}

static int tap_row(const Filtering *f, int y, int tap) {
  return held_to(y * f->zoom - f->reach + tap, f->area.height * f->zoom);
}

// `line` has a margin of `reach` on each side, which repeats the outermost samples.
static void filter_down(const Filtering *f, int y, Rgba *line) {
  int wide = f->area.width * f->zoom;
  memset(line, 0, wide * sizeof *line);
  for (int tap = 0; tap < f->taps; tap++) {
    int row = tap_row(f, y, tap);
    if (row < f->top || row >= f->bottom) continue;
    const Color *samples = (const Color *)band_row(f, row - f->top);
    WIDE_PICK(add_filtered_row)(samples, &f->weights[tap], 1, wide, (Color *)line);
  }
  for (int k = 1; k <= f->reach; k++) line[-k] = line[0], line[wide - 1 + k] = line[wide - 1];
}

// Adds what the band holds of one row of the frame, and finishes the row if that is the last of it.
static void filter_row(void *context, size_t index, int worker) {
  const Filtering *f = context;
  int y = f->first_row + (int)index, first = tap_row(f, y, 0), last = tap_row(f, y, f->taps - 1);
  if (last < f->top || first >= f->bottom) return;
  Rgba *line = (Rgba *)f->memory->lines + worker * line_length(f->area.width * f->zoom) + f->reach;
  filter_down(f, y, line);
  Rgba *sums = (Rgba *)f->memory->sums + (size_t)(y % RING_ROWS) * f->area.width;
  if (first >= f->top) memset(sums, 0, f->area.width * sizeof *sums);
  const Rgba *samples = line - f->reach;
  for (int x = 0, width = f->area.width, taps = f->taps; x < width; x++, samples += f->zoom) {
    Rgba sum = sums[x];
    for (int tap = 0; tap < taps; tap++) sum += samples[tap] * f->weights[tap];
    sums[x] = sum;
  }
  if (last < f->bottom) finish_row(f, y, sums);
}

static bool paint_band(Filtering *f, Job *job, int tile_row, Error *error) {
  f->top = job->target.top = tile_row * TILE_HEIGHT;
  f->bottom = held_to(f->top + BAND_ROWS - 1, job->view->height) + 1;
  int rows = f->bottom - f->top;
  if (f->over) parallel_for(load_row, f, rows);
  if (!job_run(job, WIDE_PICK(paint_tile), tile_row, (rows - 1) / TILE_HEIGHT + 1, error))
    return false;
  if (f->over) parallel_for(subtract_row, f, rows);
  f->first_row = held_to((f->top - f->reach) / f->zoom, f->area.height);
  int last_row = held_to((f->bottom - 1 + f->reach) / f->zoom, f->area.height);
  parallel_workers(filter_row, f, last_row - f->first_row + 1, job->crew->count);
  return true;
}

bool paint_supersampled(Supersampler *supersampler, Job *job, Frame *frame, Viewport area,
                        Error *error) {
  size_t wide = job->view->width, floats = (size_t)4 * area.width * RING_ROWS;
  if (!RESERVE(supersampler->band, 4 * (wide * BAND_ROWS + BAND)) ||
      !RESERVE(supersampler->sums, floats) ||
      !RESERVE(supersampler->lines, 4 * line_length(job->view->width) * job->crew->count))
    return out_of_memory(error);

  Filtering filtering = {supersampler,
                         &frame->image,
                         area,
                         job->background.color,
                         job->background.kind == BACKDROP_KEEP,
                         .zoom = frame->supersample};
  choose_weights(&filtering, frame->filter);
  job->target = (Target){supersampler->band, wide, .format = PIXELS_FLOAT, .premultiplied = true,
                         .clamped = job->target.clamped};
  for (int tile_row = 0; tile_row < tile_rows(job->view); tile_row += BAND_TILE_ROWS)
    if (!paint_band(&filtering, job, tile_row, error)) return false;

  return true;
}

void supersampler_free(Supersampler *supersampler) {
  release(supersampler->band);
  release(supersampler->sums);
  release(supersampler->lines);
}
