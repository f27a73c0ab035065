// Convolution with any kernel, a block of the result at a time.
#include "base/memory.h"
#include "base/pool.h"
#include "image/lines.h"
#include "image/signal.h"

enum { BLOCK_WIDTH = 8 * BAND, BLOCK_HEIGHT = 32 };

typedef struct Convolution {
  const Texture *texture;
  Kernel flipped;
  float gain; // the kernel's sum if alpha weights the colours, else 0
  Image *result;
  int top;
} Convolution;

// `count` pixels from (left, y), wherever that lies.
static void read_wrapped(const Texture *texture, int left, int y, int count, Color *out) {
  const Image *image = &texture->image;
  size_t row = (size_t)wrap_index(y, image->height, texture->wrap[1]) * (size_t)image->width;
  for (int x = left, end = left + count, run = 0; x < end; x += run) {
    run = x < 0 || x >= image->width ? 1 : (end < image->width ? end : image->width) - x;
    size_t source = (size_t)wrap_index(x, image->width, texture->wrap[0]);
    image_to_colors(image, row + source, (size_t)run, out + (x - left));
  }
}

static void write_row(const Convolution *job, int left, int y, int count, const Color *sums) {
  size_t first = (size_t)y * (size_t)job->result->width + (size_t)left;
  Color *out = (Color *)job->result->pixels + first;
  bool keeps_alpha = job->texture->has_alpha && job->gain == 0;
  if (keeps_alpha) image_to_colors(&job->texture->image, first, (size_t)count, out);
  for (int i = 0; i < count; i++) {
    Color sum = sums[i];
    if (job->gain > 0) {
      sum.a /= job->gain;
      out[i] = unweigh_by_alpha(sum);
    } else {
      out[i] = (Color){sum.r, sum.g, sum.b, keeps_alpha ? out[i].a : 1};
    }
  }
}

// Each source row is read once, and added to every row of the block that it reaches.
static void convolve_block(void *context, size_t begin, size_t end) {
  const Convolution *job = context;
  const Kernel *kernel = &job->flipped;
  int left = (int)begin, count = (int)(end - begin), length = count + kernel->width - 1;
  int rows = job->result->height - job->top;
  rows = rows < BLOCK_HEIGHT ? rows : BLOCK_HEIGHT;
  Color sums[BLOCK_HEIGHT][BLOCK_WIDTH] = {0}, line[BLOCK_WIDTH + MAX_KERNEL_SIDE] = {0};
  for (int j = 0; j < rows + kernel->height - 1; j++) {
    read_wrapped(job->texture, left - (kernel->width - 1) / 2,
                 job->top + j - (kernel->height - 1) / 2, length, line);
    for (int i = 0; job->gain > 0 && i < length; i++) line[i] = weigh_by_alpha(line[i]);
    for (int row = j < kernel->height ? 0 : j - kernel->height + 1; row <= j && row < rows; row++) {
      const float *weights = kernel->weights + (ptrdiff_t)(j - row) * kernel->width;
      WIDE_PICK(add_filtered_row)(line, weights, kernel->width, count, sums[row]);
    }
  }
  for (int row = 0; row < rows; row++) write_row(job, left, job->top + row, count, sums[row]);
}

// Only a kernel that averages can spread alpha; an edge detector would make the picture vanish.
static float averaging_gain(const float *weights, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    if (weights[i] < 0) return 0;
    sum += weights[i];
  }
  return (float)sum;
}

bool texture_convolve(const Texture *texture, const Kernel *kernel, Image *result, Error *error) {
  const Image *image = &texture->image;
  size_t count = (size_t)kernel->width * (size_t)kernel->height;
  float *flipped = allocate(count, sizeof *flipped);
  if (!flipped) return out_of_memory(error);
  for (size_t i = 0; i < count; i++) flipped[i] = kernel->weights[count - 1 - i];
  Convolution job = {texture, {kernel->width, kernel->height, flipped}, .result = result};
  if (texture->has_alpha) job.gain = averaging_gain(flipped, count);
  bool going = image_create(result, image->width, image->height, PIXELS_FLOAT, image->srgb, error);
  for (; going && job.top < image->height; job.top += BLOCK_HEIGHT) {
    parallel_ranges(convolve_block, &job, (size_t)image->width, BLOCK_WIDTH);
    going = may_continue(error);
    if (!going) image_free(result);
  }
  release(flipped);
  return going;
}
