#include "image/fourier.h"

#include "base/memory.h"
#include "base/pool.h"

#include <kissfft/kiss_fft.h>
#include <math.h>

// Columns are taken a cache line's worth at a time.
enum { LINES_A_TASK = CACHE_LINE / sizeof(Complex) };

// KISS FFT is quadratic in a length's prime factors above 5. For those lengths the transform is
// rewritten as a convolution with a chirp (Bluestein), which can be padded to a fast length.
typedef struct Plan {
  int length, padded;
  kiss_fft_cfg fft;
  Complex *chirp, *chirp_spectrum; // NULL for a fast length
} Plan;

typedef struct Sweep {
  Plan plan;
  Complex *grid;
  int lines;
  ptrdiff_t line_step, item_step;
  Complex *workspace;
} Sweep;

static Complex times(Complex a, Complex b) {
  return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static Complex conjugate(Complex a) { return (Complex){a.re, -a.im}; }

static void run_fft(const Plan *plan, const Complex *in, Complex *out) {
  kiss_fft(plan->fft, (const kiss_fft_cpx *)in, (kiss_fft_cpx *)out);
}

static bool plan_chirp(Plan *plan, bool inverse, Scratch *scratch) {
  int length = plan->length, padded = plan->padded;
  plan->chirp = scratch_take(scratch, (size_t)length, sizeof(Complex));
  plan->chirp_spectrum = scratch_take(scratch, (size_t)padded, sizeof(Complex));
  Complex *kernel = scratch_take_zeroed(scratch, (size_t)padded, sizeof(Complex));
  if (scratch->failed) return false;
  for (int k = 0; k < length; k++) {
    double angle = (inverse ? M_PI : -M_PI) * (k * k % (2 * length)) / length;
    plan->chirp[k] = (Complex){(float)cos(angle), (float)sin(angle)};
    kernel[k] = times(conjugate(plan->chirp[k]), (Complex){1 / (float)padded, 0});
    kernel[(padded - k) % padded] = kernel[k];
  }
  run_fft(plan, kernel, plan->chirp_spectrum);
  return true;
}

static bool make_plan(Plan *plan, int length, bool inverse, Scratch *scratch) {
  bool fast = kiss_fft_next_fast_size(length) == length;
  *plan = (Plan){length, .padded = fast ? length : kiss_fft_next_fast_size(2 * length - 1)};
  size_t size = 0;
  kiss_fft_alloc(plan->padded, inverse, NULL, &size);
  void *memory = scratch_take(scratch, size, 1);
  if (!memory) return false;
  plan->fft = kiss_fft_alloc(plan->padded, inverse, memory, &size);
  return fast || plan_chirp(plan, inverse, scratch);
}

// `a` and `b` hold `padded` items each. Conjugating before and after turns the one FFT around.
static void transform_by_chirp(const Plan *plan, const Complex *in, Complex *out, Complex *a,
                               Complex *b) {
  for (int k = 0; k < plan->padded; k++)
    a[k] = k < plan->length ? times(in[k], plan->chirp[k]) : (Complex){0};
  run_fft(plan, a, b);
  for (int k = 0; k < plan->padded; k++) b[k] = conjugate(times(b[k], plan->chirp_spectrum[k]));
  run_fft(plan, b, a);
  for (int k = 0; k < plan->length; k++) out[k] = times(conjugate(a[k]), plan->chirp[k]);
}

// The spacing keeps the lines of a task from sharing cache sets.
static ptrdiff_t line_room(const Plan *plan) { return plan->length + LINES_A_TASK; }

static ptrdiff_t workspace_size(const Plan *plan) {
  return 2 * (LINES_A_TASK * line_room(plan) + plan->padded);
}

static void transform_lines(void *context, size_t task, int worker) {
  const Sweep *sweep = context;
  const Plan *plan = &sweep->plan;
  ptrdiff_t first = (ptrdiff_t)task * LINES_A_TASK, room = line_room(plan);
  ptrdiff_t count = sweep->lines - first < LINES_A_TASK ? sweep->lines - first : LINES_A_TASK;
  Complex *grid = sweep->grid + first * sweep->line_step;
  Complex *in = sweep->workspace + worker * workspace_size(plan), *out = in + LINES_A_TASK * room;
  Complex *spare = out + LINES_A_TASK * room;
  for (ptrdiff_t k = 0; k < plan->length; k++)
    for (ptrdiff_t line = 0; line < count; line++)
      in[line * room + k] = grid[line * sweep->line_step + k * sweep->item_step];
  for (ptrdiff_t line = 0; line < count; line++) {
    if (plan->chirp) {
      transform_by_chirp(plan, in + line * room, out + line * room, spare, spare + plan->padded);
    } else {
      run_fft(plan, in + line * room, out + line * room);
    }
  }
  for (ptrdiff_t k = 0; k < plan->length; k++)
    for (ptrdiff_t line = 0; line < count; line++)
      grid[line * sweep->line_step + k * sweep->item_step] = out[line * room + k];
}

static bool run_sweep(Sweep sweep, int length, bool inverse, Error *error) {
  if (length == 1) return true;
  Scratch scratch = {0};
  int workers = pool_threads();
  if (make_plan(&sweep.plan, length, inverse, &scratch))
    sweep.workspace =
        scratch_take(&scratch, (size_t)(workers * workspace_size(&sweep.plan)), sizeof(Complex));
  size_t tasks = ((size_t)sweep.lines + LINES_A_TASK - 1) / LINES_A_TASK;
  bool done = sweep.workspace ? parallel_stoppable(transform_lines, &sweep, tasks, workers, error)
                              : out_of_memory(error);
  scratch_release(&scratch);
  return done;
}

bool fourier_transform(Complex *grid, int width, int height, bool inverse, Error *error) {
  Sweep rows = {.grid = grid, .lines = height, .line_step = width, .item_step = 1};
  Sweep columns = {.grid = grid, .lines = width, .line_step = 1, .item_step = width};
  return run_sweep(rows, width, inverse, error) && run_sweep(columns, height, inverse, error);
}
