// Blur and resize: filters that work on rows and then on columns. A pass filters along rows and
// writes its result transposed, so the same pass, run twice, does both.
#include "base/memory.h"
#include "base/pool.h"
#include "image/lines.h"
#include "image/signal.h"

#include <string.h>

enum { PIECE = 64 };

static const double GAUSSIAN_RADIUS = 4, WIDEST_DIRECT_SIGMA = 24;

typedef struct Profile {
  double (*weight)(double distance);
  double radius;
} Profile;

static double gaussian(double x) { return exp(-0.5 * x * x); }
static double tent(double x) { return 1 - x; }
static double catmull_rom(double x) {
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (x - 1) * (x - 2) * (x - 2);
}

// Output i lies at input position start + i * step, and the profile is stretched by `scale`.
typedef struct Axis {
  Profile profile;
  double scale, start, step;
  int outputs;
  Wrap wrap;
} Axis;

typedef struct Pass {
  const Image *in;
  Image out;
  LineFilter filter;
  Wrap wrap;
  bool weighs, finishes; // the first pass of all, and the last
  bool has_alpha, bounded;
  int line_start, line_length;
  Slice *lines; // one for each worker
} Pass;

static void weigh_taps(const Axis *axis, double from_centre, int taps, float *weights) {
  double total = 0;
  for (int tap = 0; tap < taps; tap++) {
    double distance = fabs(from_centre + tap) / axis->scale;
    weights[tap] = distance < axis->profile.radius ? (float)axis->profile.weight(distance) : 0;
    total += weights[tap];
  }
  for (int tap = 0; tap < taps; tap++) weights[tap] = (float)(weights[tap] / total);
}

static bool plan_filter(const Axis *axis, Scratch *scratch, LineFilter *filter) {
  double reach = axis->profile.radius * axis->scale;
  bool uniform = axis->step == floor(axis->step);
  *filter = (LineFilter){.outputs = axis->outputs, .taps = (int)(2 * reach) + 1};
  filter->weight_stride = uniform ? 0 : filter->taps;
  size_t weight_rows = uniform ? 1 : (size_t)axis->outputs;
  filter->firsts = scratch_take(scratch, (size_t)axis->outputs, sizeof(int));
  filter->weights = scratch_take(scratch, weight_rows * (size_t)filter->taps, sizeof(float));
  if (scratch->failed) return false;
  for (ptrdiff_t i = 0; i < axis->outputs; i++) {
    double centre = axis->start + (double)i * axis->step;
    if (uniform && i > 0) {
      filter->firsts[i] = filter->firsts[i - 1] + (int)axis->step;
      continue;
    }
    filter->firsts[i] = (int)ceil(centre - reach);
    weigh_taps(axis, filter->firsts[i] - centre, filter->taps, filter->weights + i * filter->taps);
  }
  return true;
}

// `line` points at the slice of the picture's first column.
static void read_band(const Pass *pass, int top, int rows, Slice *line) {
  const Image *in = pass->in;
  for (int x = 0; x < in->width; x += PIECE) {
    int count = in->width - x < PIECE ? in->width - x : PIECE;
    for (int row = 0; row < BAND; row++) {
      Color colors[PIECE];
      size_t first = (size_t)(top + (row < rows ? row : 0)) * (size_t)in->width + (size_t)x;
      image_to_colors(in, first, (size_t)count, colors);
      if (pass->weighs && pass->has_alpha)
        for (int i = 0; i < count; i++) colors[i] = weigh_by_alpha(colors[i]);
      for (int i = 0; i < count; i++) line[x + i].rows[row] = colors[i];
    }
  }
  for (int x = pass->line_start; x < 0; x++) line[x] = line[wrap_index(x, in->width, pass->wrap)];
  for (int x = in->width; x < pass->line_start + pass->line_length; x++)
    line[x] = line[wrap_index(x, in->width, pass->wrap)];
}

static void finish_slice(const Pass *pass, Slice *slice) {
  if (pass->has_alpha) {
    for (int row = 0; row < BAND; row++) slice->rows[row] = unweigh_by_alpha(slice->rows[row]);
  } else {
    for (int row = 0; row < BAND; row++) slice->rows[row].a = 1;
  }
  if (!pass->bounded) return;
  float *values = (float *)slice;
  for (int k = 0; k < 4 * BAND; k++) values[k] = values[k] > 0 ? values[k] : 0;
  for (int k = 0; k < 4 * BAND; k++) values[k] = values[k] < 1 ? values[k] : 1;
}

static void filter_band(void *context, size_t band, int worker) {
  const Pass *pass = context;
  int top = (int)band * BAND, rows = pass->in->height - top < BAND ? pass->in->height - top : BAND;
  Slice *line = pass->lines + (ptrdiff_t)worker * pass->line_length - pass->line_start;
  read_band(pass, top, rows, line);
  for (int begin = 0, outputs = pass->filter.outputs; begin < outputs; begin += PIECE) {
    int count = outputs - begin < PIECE ? outputs - begin : PIECE;
    Slice slices[PIECE];
    WIDE_PICK(filter_slices)(&pass->filter, line, begin, begin + count, slices);
    for (int i = 0; i < count; i++) {
      Color *to = (Color *)pass->out.pixels + (ptrdiff_t)(begin + i) * pass->out.width + top;
      if (pass->finishes) finish_slice(pass, &slices[i]);
      memcpy(to, &slices[i], (size_t)rows * sizeof(Color));
    }
  }
}

static bool run_pass(Pass *pass, const Axis *axis, Scratch *scratch, Error *error) {
  const Image *in = pass->in;
  if (!plan_filter(axis, scratch, &pass->filter)) return out_of_memory(error);
  const int *firsts = pass->filter.firsts;
  int bands = (in->height + BAND - 1) / BAND, end = firsts[axis->outputs - 1] + pass->filter.taps;
  int workers = pool_threads() < bands ? pool_threads() : bands;
  pass->wrap = axis->wrap;
  pass->line_start = firsts[0] < 0 ? firsts[0] : 0;
  pass->line_length = (end > in->width ? end : in->width) - pass->line_start;
  pass->lines = scratch_take(scratch, (size_t)workers * (size_t)pass->line_length, sizeof(Slice));
  pass->out = (Image){in->height, axis->outputs, PIXELS_FLOAT, in->srgb, NULL};
  if (pass->lines) pass->out.pixels = allocate(pixel_count(&pass->out), sizeof(Color));
  if (!pass->out.pixels) return out_of_memory(error);
  if (parallel_stoppable(filter_band, pass, (size_t)bands, workers, error)) return true;
  image_free(&pass->out);
  return false;
}

// `axes` alternate between across and down. `bounded` holds the result from 0 to 1.
static bool run_passes(const Texture *texture, const Axis *axes, int count, bool bounded,
                       Image *result, Error *error) {
  Image latest = {0};
  for (int i = 0; i < count; i++) {
    Scratch scratch = {0};
    Pass pass = {.in = i == 0 ? &texture->image : &latest,
                 .weighs = i == 0,
                 .finishes = i == count - 1,
                 .has_alpha = texture->has_alpha,
                 .bounded = bounded};
    bool done = run_pass(&pass, &axes[i], &scratch, error);
    scratch_release(&scratch);
    image_free(&latest);
    if (!done) return false;
    latest = pass.out;
  }
  *result = latest;
  return true;
}

// Two Gaussians make one. A wide one is taken as two halves, and since the first leaves no fine
// detail it is computed on a coarse grid: the cost then does not grow with sigma.
bool texture_blur(const Texture *texture, double sigma, Image *result, Error *error) {
  const Profile profile = {gaussian, GAUSSIAN_RADIUS};
  const int sizes[2] = {texture->image.width, texture->image.height};
  bool direct = sigma <= WIDEST_DIRECT_SIGMA;
  double half = sigma / sqrt(2), step = floor(half / 1.5), margin = ceil(GAUSSIAN_RADIUS * half);
  Axis axes[4];
  for (int k = 0; k < 2; k++) {
    axes[k] = (Axis){profile, larger(sigma, 0.01), 0, 1, sizes[k], texture->wrap[k]};
    if (direct) continue;
    int samples = (int)((sizes[k] + 2 * margin) / step) + 2;
    axes[k] = (Axis){profile, half, -margin, step, samples, texture->wrap[k]};
    axes[k + 2] = (Axis){profile, half / step, margin / step, 1 / step, sizes[k], WRAP_CLAMP};
  }
  return run_passes(texture, axes, direct ? 2 : 4, false, result, error);
}

static Axis resizing(Profile profile, int from, int to) {
  double step = (double)from / to;
  return (Axis){profile, larger(step, 1), (step - 1) / 2, step, to, WRAP_CLAMP};
}

bool texture_resize(const Texture *texture, int width, int height, Image *result, Error *error) {
  const Image *image = &texture->image;
  // A cubic is sharper, but around a float picture's highlights it would ring far below black.
  bool cubic = image->format != PIXELS_FLOAT;
  Profile profile = cubic ? (Profile){catmull_rom, 2} : (Profile){tent, 1};
  Axis across = resizing(profile, image->width, width);
  Axis down = resizing(profile, image->height, height);
  if (width <= image->width || height >= image->height)
    return run_passes(texture, (Axis[]){across, down}, 2, cubic, result, error);
  // Widening first would make a picture larger than either the source or the result.
  Axis same_width = resizing(profile, image->width, image->width);
  Axis same_height = resizing(profile, height, height);
  return run_passes(texture, (Axis[]){same_width, down, across, same_height}, 4, cubic, result,
                    error);
}
