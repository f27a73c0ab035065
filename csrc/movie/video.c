// GIF, MP4 and WebM: raw frames piped to ffmpeg, which writes the output's temporary file.
#include "base/memory.h"
#include "movie/encoder.h"
#include "movie/process.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { RUN = 8192, MAX_ARGUMENTS = 64 };

// Players guess the colour matrix from the size unless it is both applied and declared. Without
// full_chroma_inp, the last column of an odd width loses its colour.
#define TO_YUV                                                                                     \
  "scale=out_color_matrix=bt709:out_range=tv:flags=bilinear+accurate_rnd+full_chroma_inp"
#define COLOR_TAGS                                                                                 \
  "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"

static const char *const OPTIONS[] = {
    [MOVIE_GIF] = "-f gif -loop 0 -filter_complex "
                  "split[all][again];[all]palettegen[palette];"
                  "[again][palette]paletteuse=dither=sierra2_4a:diff_mode=rectangle",
    [MOVIE_MP4] = "-f mp4 -c:v libx264 -crf 18 -movflags +faststart " COLOR_TAGS,
    [MOVIE_WEBM] = "-f webm -c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 " COLOR_TAGS};

// H.264 with halved chroma needs even sides, which repeating the last column or row gives.
static void write_filter(char *text, size_t size, const Encoding *encoding, const Image *frame) {
  int right = frame->width % 2, bottom = frame->height % 2, used = 0;
  if (encoding->plan.format == MOVIE_MP4 && (right || bottom))
    used = snprintf(text, size, "pad=iw+%d:ih+%d,fillborders=right=%d:bottom=%d:mode=smear,", right,
                    bottom, right, bottom);
  snprintf(text + used, size - (size_t)used, TO_YUV ",format=%s",
           encoding->keeps_alpha ? "yuva420p" : "yuv420p");
}

// Only our own options are split at spaces. The path is one argument, and `file:` keeps it from
// being taken for an option or a URL.
static bool start_ffmpeg(Encoding *encoding, const Image *frame, Error *error) {
  char filter[256] = "", options[1024], target[PATH_MAX + 8], *rest = NULL;
  if (encoding->plan.format != MOVIE_GIF) write_filter(filter, sizeof filter, encoding, frame);
  snprintf(options, sizeof options,
           "-loglevel error -xerror -y -thread_queue_size 4 -f rawvideo -pixel_format rgba "
           "-video_size %dx%d -framerate %lld/1000000 -i pipe:0 -fflags +bitexact %s %s %s",
           frame->width, frame->height, llround(encoding->plan.fps * 1e6),
           OPTIONS[encoding->plan.format], *filter ? "-vf" : "", filter);
  const Output *output = &encoding->output;
  snprintf(target, sizeof target, "file:%s", output->temporary ? output->temporary : output->path);
  const char *arguments[MAX_ARGUMENTS] = {"ffmpeg"};
  int count = 1;
  for (char *word = strtok_r(options, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
    arguments[count++] = word;
  arguments[count] = target;
  encoding->ffmpeg = process_start(arguments, error);
  return encoding->ffmpeg != NULL;
}

static bool is_opaque(const uint8_t *pixels, size_t count) {
  uint32_t common = UINT32_MAX;
  for (size_t i = 0; i < count; i++) {
    uint32_t pixel;
    memcpy(&pixel, pixels + 4 * i, sizeof pixel);
    common &= pixel;
  }
  return ((const uint8_t *)&common)[3] == UINT8_MAX;
}

// Dropping straight alpha would show edges at full strength.
static void lay_over_black(Image *run) {
  uint8_t *pixel = run->pixels;
  for (int x = 0; x < run->width; x++, pixel += 4) {
    if (pixel[3] == 0) {
      memset(pixel, 0, 3);
    } else if (pixel[3] < UINT8_MAX) {
      Color c = image_get(run, x, 0);
      image_set(run, x, 0, (Color){c.r * c.a, c.g * c.a, c.b * c.a, 1});
    }
    pixel[3] = UINT8_MAX;
  }
}

// Fills `pixels` with up to RUN of them from `first` on, and returns how many.
static size_t read_run(const Image *frame, size_t first, uint8_t *pixels) {
  size_t left = pixel_count(frame) - first, count = left < RUN ? left : RUN;
  image_to_rgba8(frame, first, count, pixels);
  return count;
}

static bool has_transparency(const Image *frame, uint8_t *pixels) {
  for (size_t first = 0; first < pixel_count(frame); first += RUN)
    if (!is_opaque(pixels, read_run(frame, first, pixels))) return true;
  return false;
}

bool video_add(Encoding *encoding, const Image *frame, Error *error) {
  _Alignas(CACHE_LINE) uint8_t pixels[4 * RUN + CACHE_LINE];
  if (!encoding->ffmpeg) {
    MovieFormat format = encoding->plan.format;
    encoding->keeps_alpha =
        format == MOVIE_GIF || (format == MOVIE_WEBM && has_transparency(frame, pixels));
    if (!start_ffmpeg(encoding, frame, error)) return false;
  }
  for (size_t first = 0; first < pixel_count(frame); first += RUN) {
    size_t count = read_run(frame, first, pixels);
    if (!encoding->keeps_alpha && !is_opaque(pixels, count))
      lay_over_black(&(Image){(int)count, 1, PIXELS_RGBA8, frame->srgb, pixels});
    if (!process_feed(encoding->ffmpeg, pixels, 4 * count, error)) return false;
  }
  return true;
}

bool video_finish(Encoding *encoding, Error *error) {
  return process_finish(encoding->ffmpeg, error);
}
