// Pictures into files: the choice of format, and the pixels in the form that each one stores.
#include "base/memory.h"
#include "base/pool.h"
#include "image/jpeg_bands.h"
#include "image/pixels.h"
#include "image/stb_write.h"

#include <stdatomic.h>
#include <string.h>

enum { PIECE = 1024, GRAIN = 32 * PIECE, BUFFER_SIZE = 1 << 14 };

static const float BRIGHTEST_HDR = 1e38F;

typedef struct Export {
  const Image *image;
  FileFormat format;
  Raster raster;
  atomic_bool met_alpha;
} Export;

static bool drop_alpha(const uint8_t *rgba, size_t count, uint8_t *rgb) {
  unsigned common = rgba[4 * count - 1];
  for (size_t i = 0; i + 1 < count; i++) {
    memcpy(rgb + 3 * i, rgba + 4 * i, 4); // the next pixel overwrites the fourth byte
    common &= rgba[4 * i + 3];
  }
  memcpy(rgb + 3 * (count - 1), rgba + 4 * (count - 1), 3);
  return common != UINT8_MAX;
}

static float over_white(float value, float alpha) { return value * alpha + (1 - alpha); }

static void flatten_on_white(const Image *image, size_t first, size_t count, uint8_t *rgba) {
  Color colors[PIECE];
  image_to_colors(image, first, count, colors);
  for (size_t i = 0; i < count; i++) {
    Color c = colors[i];
    float a = (float)lesser(1, larger(0, c.a));
    colors[i] = (Color){over_white(c.r, a), over_white(c.g, a), over_white(c.b, a), 1};
  }
  WIDE_PICK(encode_colors)(colors, count, image->srgb, rgba);
}

static void export_rgb(Export *export, size_t first, size_t count) {
  uint8_t rgba[4 * PIECE], *rgb = (uint8_t *)export->raster.samples + 3 * first;
  image_to_rgba8(export->image, first, count, rgba);
  if (!drop_alpha(rgba, count, rgb)) return;
  if (export->format == FILE_JPEG) {
    flatten_on_white(export->image, first, count, rgba);
    drop_alpha(rgba, count, rgb);
  } else {
    export->met_alpha = true;
  }
}

// Radiance files hold neither alpha nor negative light, so the picture is laid over black.
static void export_radiance(Export *export, size_t first, size_t count) {
  Color colors[PIECE];
  float *rgb = (float *)export->raster.samples + 3 * first;
  image_to_colors(export->image, first, count, colors);
  for (size_t i = 0; i < count; i++) {
    const float channels[3] = {colors[i].r, colors[i].g, colors[i].b};
    for (int k = 0; k < 3; k++)
      *rgb++ = (float)lesser(BRIGHTEST_HDR, larger(0, channels[k] * colors[i].a));
  }
}

static void export_range(void *context, size_t begin, size_t end) {
  Export *export = context;
  for (size_t first = begin; first < end; first += PIECE) {
    size_t count = end - first < PIECE ? end - first : PIECE;
    if (export->format == FILE_HDR) {
      export_radiance(export, first, count);
    } else if (export->raster.channels == 4) {
      image_to_rgba8(export->image, first, count, (uint8_t *)export->raster.samples + 4 * first);
    } else if (!export->met_alpha) {
      export_rgb(export, first, count);
    }
  }
}

// An opaque picture is written without alpha, which is smaller and quicker to compress. The caller
// releases the samples, which are NULL if memory ran out.
static Raster raster_of(const Image *image, FileFormat format) {
  size_t count = pixel_count(image);
  void *samples = allocate(count, format == FILE_HDR ? 3 * sizeof(float) : 4);
  Export export = {
      .image = image, .format = format, .raster = {image->width, image->height, 3, samples}};
  if (samples) parallel_ranges(export_range, &export, count, GRAIN);
  if (export.met_alpha) {
    export.raster.channels = 4;
    parallel_ranges(export_range, &export, count, GRAIN);
  }
  return export.raster;
}

static bool format_of(const char *path, FileFormat *format, Error *error) {
  static const struct {
    const char *extension;
    FileFormat format;
  } known[] = {{"png", FILE_PNG}, {"jpg", FILE_JPEG}, {"jpeg", FILE_JPEG},
               {"bmp", FILE_BMP}, {"tga", FILE_TGA},  {"hdr", FILE_HDR}};
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    *format = known[i].format;
    if (has_extension(path, known[i].extension)) return true;
  }
  return FAIL(error, "cannot write %s: a picture's name must end in .png, .jpg, .bmp, .tga or .hdr",
              path);
}

// stb hands over most formats a byte or two at a time, too little to be worth a locked fwrite.
typedef struct BufferedOutput {
  Output output;
  Error *error;
  size_t held;
  char buffer[BUFFER_SIZE];
} BufferedOutput;

static void write_to_file(void *context, void *bytes, int size) {
  BufferedOutput *file = context;
  if (file->held + (size_t)size <= BUFFER_SIZE) {
    memcpy(file->buffer + file->held, bytes, (size_t)size);
    file->held += (size_t)size;
    return;
  }
  if (!may_continue(file->error)) stb_write_give_up();
  output_write(&file->output, file->buffer, file->held);
  output_write(&file->output, bytes, (size_t)size);
  file->held = 0;
}

bool image_save(const Image *image, const char *path, Error *error) {
  FileFormat format = FILE_PNG;
  BufferedOutput file = {.error = error};
  if (!image->pixels) return FAIL(error, "attempt to use a closed picture");
  if (!format_of(path, &format, error) || !output_open(&file.output, path, error)) return false;
  Raster raster = raster_of(image, format);
  bool written =
      raster.samples && (format == FILE_JPEG ? jpeg_write_bands(&raster, &file.output, error)
                                             : stb_write(&raster, format, write_to_file, &file));
  release(raster.samples);
  if (!written) {
    output_abandon(&file.output);
    return may_continue(error) && out_of_memory(error);
  }
  output_write(&file.output, file.buffer, file.held);
  return output_commit(&file.output, error);
}

bool image_encode_png(const Image *image, Bytes *png, Error *error) {
  *png = (Bytes){0};
  if (!image->pixels) return FAIL(error, "attempt to use a closed picture");
  Raster raster = raster_of(image, FILE_PNG);
  bool written = raster.samples && stb_encode_png(&raster, png);
  release(raster.samples);
  return written || out_of_memory(error);
}
