// GIF, MP4 and WebM: raw frames piped to ffmpeg, which writes the output's temporary file.
#include "base/memory.h"
#include "image/pixels.h"
#include "movie/encoder.h"
#include "movie/nv12.h"
#include "movie/process.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { MAX_ARGUMENTS = 64 };

// Players guess the colour matrix from the size unless it is both applied and declared. Without
// full_chroma_inp, the last column of an odd width loses its colour.
#define TO_YUV                                                                                     \
  "scale=out_color_matrix=bt709:out_range=tv:flags=bilinear+accurate_rnd+full_chroma_inp"
#define COLOR_TAGS                                                                                 \
  "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
#define WEBM                                                                                       \
  "-f webm -c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 " COLOR_TAGS " -vf " TO_YUV

static const char *options_for(const Encoding *encoding) {
  if (encoding->plan.format == MOVIE_GIF)
    return "-f gif -loop 0 -filter_complex split[all][again];[all]palettegen[palette];"
           "[again][palette]paletteuse=dither=sierra2_4a:diff_mode=rectangle";
  if (encoding->plan.format == MOVIE_MP4)
    return "-f mp4 -c:v libx264 -crf 18 -movflags +faststart -chroma_sample_location "
           "center " COLOR_TAGS;
  return encoding->keeps_alpha ? WEBM ",format=yuva420p" : WEBM ",format=yuv420p";
}

// H.264 with halved chroma needs even sides, which repeating the last column or row gives.
static int side_for(const Encoding *encoding, int side) {
  return encoding->plan.format == MOVIE_MP4 ? side + side % 2 : side;
}

// Only our own options are split at spaces. The path is one argument, and `file:` keeps it from
// being taken for an option or a URL.
static bool start_ffmpeg(Encoding *encoding, const Image *frame, Error *error) {
  char options[1024], target[PATH_MAX + 8], *rest = NULL;
  snprintf(options, sizeof options,
           "-loglevel error -xerror -y -thread_queue_size 4 -f rawvideo -pixel_format %s "
           "-video_size %dx%d -framerate %lld/1000000 -i pipe:0 -fflags +bitexact %s",
           encoding->plan.format == MOVIE_MP4 ? "nv12 " COLOR_TAGS : "rgba",
           side_for(encoding, frame->width), side_for(encoding, frame->height),
           llround(encoding->plan.fps * 1e6), options_for(encoding));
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

static void read_row(const Encoding *encoding, const Image *frame, int y, uint8_t *pixels) {
  size_t width = (size_t)frame->width;
  image_to_rgba8(frame, (size_t)y * width, width, pixels);
  if (!encoding->keeps_alpha && !rgba8_is_opaque(pixels, width))
    lay_over_black(&(Image){frame->width, 1, PIXELS_RGBA8, frame->srgb, pixels});
}

static bool has_transparency(const Image *frame, uint8_t *pixels) {
  image_to_rgba8(frame, 0, pixel_count(frame), pixels);
  return !rgba8_is_opaque(pixels, pixel_count(frame));
}

// Each of these two fills `converted` and returns how much of it to send.
static size_t convert_to_rgba(const Encoding *encoding, const Image *frame) {
  for (int y = 0; y < frame->height; y++)
    read_row(encoding, frame, y, encoding->converted + 4 * (size_t)y * (size_t)frame->width);
  return 4 * pixel_count(frame);
}

// ffmpeg would spend a quarter of its time on receiving RGBA and converting it.
static size_t convert_for_h264(const Encoding *encoding, const Image *frame) {
  size_t width = (size_t)side_for(encoding, frame->width);
  size_t height = (size_t)side_for(encoding, frame->height);
  uint8_t *luma = encoding->converted, *chroma = luma + width * height;
  uint32_t *rows = (uint32_t *)encoding->converted + width * height / 2;
  for (size_t y = 0; y < height; y += 2) {
    for (size_t k = 0; k < 2; k++) {
      uint32_t *row = rows + k * width;
      read_row(encoding, frame, (int)(y + k) < frame->height ? (int)(y + k) : (int)y,
               (uint8_t *)row);
      row[width - 1] = row[frame->width - 1];
    }
    WIDE_PICK(convert_to_nv12)(rows, (int)width, luma + y * width, chroma + y / 2 * width);
  }
  return width * height / 2 * 3;
}

static bool start_video(Encoding *encoding, const Image *frame, Error *error) {
  // Room for RGBA, which is also room for NV12 followed by two rows to work on.
  encoding->converted = allocate((size_t)(frame->width + 1) * (size_t)(frame->height + 3), 4);
  if (!encoding->converted) return out_of_memory(error);
  MovieFormat format = encoding->plan.format;
  encoding->keeps_alpha =
      format == MOVIE_GIF || (format == MOVIE_WEBM && has_transparency(frame, encoding->converted));
  return start_ffmpeg(encoding, frame, error);
}

bool video_add(Encoding *encoding, const Image *frame, Error *error) {
  if (!encoding->converted && !start_video(encoding, frame, error)) return false;
  size_t bytes = encoding->plan.format == MOVIE_MP4 ? convert_for_h264(encoding, frame)
                                                    : convert_to_rgba(encoding, frame);
  return process_feed(encoding->ffmpeg, encoding->converted, bytes, error);
}

bool video_finish(Encoding *encoding, Error *error) {
  return process_finish(encoding->ffmpeg, error);
}
