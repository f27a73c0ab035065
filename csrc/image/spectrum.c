#include "image/spectrum.h"

#include "base/memory.h"
#include "base/pool.h"
#include "image/lines.h"
#include "image/srgb.h"

enum { PIECE = 1024, ROWS_A_TASK = 16 };

typedef struct Job {
  const Spectrum *spectrum;
  const Image *source;
  Image *result;
  double cutoff;
  bool high;
  float *row_peaks, peak;
} Job;

static size_t wave_count(const Spectrum *spectrum) {
  return (size_t)spectrum->width * (size_t)spectrum->height;
}

void spectrum_free(Spectrum *spectrum) {
  release(spectrum->red_green);
  release(spectrum->blue_alpha);
  *spectrum = (Spectrum){0};
}

static bool transform(Spectrum *spectrum, bool inverse, Error *error) {
  if (!spectrum->red_green || !spectrum->blue_alpha) return out_of_memory(error);
  return fourier_transform(spectrum->red_green, spectrum->width, spectrum->height, inverse,
                           error) &&
         fourier_transform(spectrum->blue_alpha, spectrum->width, spectrum->height, inverse, error);
}

static void split_channels(void *context, size_t begin, size_t end) {
  const Job *job = context;
  Color colors[PIECE];
  image_to_colors(job->source, begin, end - begin, colors);
  for (size_t i = begin; i < end; i++) {
    Color color = colors[i - begin];
    job->spectrum->red_green[i] = (Complex){color.r, color.g};
    job->spectrum->blue_alpha[i] = (Complex){color.b, color.a};
  }
}

bool spectrum_of(const Texture *texture, Spectrum *spectrum, Error *error) {
  const Image *image = &texture->image;
  size_t count = pixel_count(image);
  *spectrum = (Spectrum){.width = image->width, .height = image->height};
  spectrum->options.image.srgb = image->srgb;
  texture_copy_options(&spectrum->options, texture);
  spectrum->red_green = allocate(count, sizeof(Complex));
  spectrum->blue_alpha = allocate(count, sizeof(Complex));
  if (spectrum->red_green && spectrum->blue_alpha)
    parallel_ranges(split_channels, &(Job){spectrum, .source = image}, count, PIECE);
  if (transform(spectrum, false, error)) return true;
  spectrum_free(spectrum);
  return false;
}

// A real signal's opposite waves are conjugates, which is what tells the two channels apart.
static void separate(Complex wave, Complex opposite, Complex pair[2]) {
  pair[0] = (Complex){(wave.re + opposite.re) / 2, (wave.im - opposite.im) / 2};
  pair[1] = (Complex){(wave.im + opposite.im) / 2, (opposite.re - wave.re) / 2};
}

void spectrum_get(const Spectrum *spectrum, int64_t across, int64_t down, Complex rgba[4]) {
  int64_t width = spectrum->width, height = spectrum->height, x = across % width, y = down % height;
  x += x < 0 ? width : 0;
  y += y < 0 ? height : 0;
  int64_t wave = y * width + x, opposite = (y ? height - y : 0) * width + (x ? width - x : 0);
  separate(spectrum->red_green[wave], spectrum->red_green[opposite], rgba);
  separate(spectrum->blue_alpha[wave], spectrum->blue_alpha[opposite], rgba + 2);
}

// Alpha comes from the source, if there is one.
static void join_channels(void *context, size_t begin, size_t end) {
  const Job *job = context;
  Color *out = job->result->pixels;
  float scale = 1 / (float)wave_count(job->spectrum);
  if (job->source) image_to_colors(job->source, begin, end - begin, out + begin);
  for (size_t i = begin; i < end; i++) {
    Complex rg = job->spectrum->red_green[i], ba = job->spectrum->blue_alpha[i];
    float alpha = job->source ? out[i].a : settle_alpha(ba.im * scale);
    out[i] = (Color){rg.re * scale, rg.im * scale, ba.re * scale, alpha};
  }
}

// Uses the spectrum up.
static bool synthesize(Spectrum *spectrum, const Image *alphas, Image *result, Error *error) {
  bool done = transform(spectrum, true, error) &&
              image_create(result, spectrum->width, spectrum->height, PIXELS_FLOAT,
                           spectrum->options.image.srgb, error);
  Job job = {.spectrum = spectrum, .source = alphas, .result = result};
  if (done) parallel_ranges(join_channels, &job, wave_count(spectrum), PIECE);
  spectrum_free(spectrum);
  return done;
}

bool spectrum_inverse(const Spectrum *spectrum, Image *result, Error *error) {
  Spectrum copy = *spectrum;
  copy.red_green = allocate_copy(spectrum->red_green, wave_count(spectrum), sizeof(Complex));
  copy.blue_alpha = allocate_copy(spectrum->blue_alpha, wave_count(spectrum), sizeof(Complex));
  return synthesize(&copy, NULL, result, error);
}

static double frequency(size_t index, int size) {
  return lesser((double)index, size - (double)index) / size;
}

static void silence_rows(void *context, size_t begin, size_t end) {
  const Job *job = context;
  const Spectrum *spectrum = job->spectrum;
  for (size_t y = begin, i = begin * (size_t)spectrum->width; y < end; y++) {
    double down = frequency(y, spectrum->height);
    for (size_t x = 0; x < (size_t)spectrum->width; x++, i++) {
      double across = frequency(x, spectrum->width);
      bool high = across * across + down * down > job->cutoff * job->cutoff;
      if (high != job->high) spectrum->red_green[i] = spectrum->blue_alpha[i] = (Complex){0};
    }
  }
}

bool texture_cut_off(const Texture *texture, double cutoff, bool high, Image *result,
                     Error *error) {
  Spectrum spectrum;
  if (!spectrum_of(texture, &spectrum, error)) return false;
  Job job = {.spectrum = &spectrum, .cutoff = cutoff, .high = high};
  parallel_ranges(silence_rows, &job, (size_t)spectrum.height, ROWS_A_TASK);
  return synthesize(&spectrum, &texture->image, result, error);
}

// Leaves each wave's loudness in red.
static void measure_row(void *context, size_t y) {
  const Job *job = context;
  int width = job->result->width, height = job->result->height;
  Color *row = pixel_address(job->result, y * (size_t)width);
  float peak = 0;
  for (int x = 0; x < width; x++) {
    Complex rgba[4];
    spectrum_get(job->spectrum, x - width / 2, (int64_t)y - height / 2, rgba);
    double power = 0;
    for (int k = 0; k < 3; k++)
      power += (double)rgba[k].re * rgba[k].re + (double)rgba[k].im * rgba[k].im;
    row[x].r = (float)log1p(sqrt(power / 3));
    peak = (float)larger(peak, row[x].r);
  }
  job->row_peaks[y] = peak;
}

// Loudness is spread evenly over the 8-bit greys that the picture is shown in.
static void shade_waves(void *context, size_t begin, size_t end) {
  const Job *job = context;
  Color *pixels = job->result->pixels;
  for (size_t i = begin; i < end; i++) {
    float grey = job->peak > 0 ? (float)srgb_to_linear(pixels[i].r / job->peak) : 0;
    pixels[i] = (Color){grey, grey, grey, 1};
  }
}

bool spectrum_picture(const Spectrum *spectrum, Image *result, Error *error) {
  Job job = {.spectrum = spectrum, .result = result};
  job.row_peaks = allocate((size_t)spectrum->height, sizeof(float));
  if (!job.row_peaks) return out_of_memory(error);
  bool made = image_create(result, spectrum->width, spectrum->height, PIXELS_FLOAT, true, error);
  if (made) {
    parallel_for(measure_row, &job, (size_t)spectrum->height);
    for (int y = 0; y < spectrum->height; y++) job.peak = (float)larger(job.peak, job.row_peaks[y]);
    parallel_ranges(shade_waves, &job, wave_count(spectrum), PIECE);
  }
  release(job.row_peaks);
  return made;
}
