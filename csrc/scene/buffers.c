#include "scene/buffers.h"

#include "base/memory.h"
#include "render/pass.h"

#include <string.h>

// An infinite texel would make NaN of every filtered value near it.
static const float EMPTY_DEPTH = 1e30F;

const void *frame_buffer(const Frame *frame, Buffer buffer) {
  const void *all[BUFFERS] = {frame->image.pixels, frame->depths, frame->normals, frame->ids};
  return all[buffer];
}

static void drop_unwanted(Frame *frame, const bool wanted[BUFFERS]) {
  if (!wanted[BUFFER_DEPTH]) {
    release(frame->depths);
    frame->depths = NULL;
  }
  if (!wanted[BUFFER_NORMAL]) {
    release(frame->normals);
    frame->normals = NULL;
  }
  if (!wanted[BUFFER_ID]) {
    release(frame->ids);
    frame->ids = frame->owners = frame->faces = NULL;
  }
}

static bool add_buffer(Frame *frame, Buffer buffer) {
  size_t count = pixel_count(&frame->image);
  if (buffer == BUFFER_DEPTH) {
    frame->depths = allocate(count, sizeof(float));
    for (size_t i = 0; frame->depths && i < count; i++) frame->depths[i] = INFINITY;
  } else if (buffer == BUFFER_NORMAL) {
    frame->normals = allocate_zeroed(3 * count, sizeof(float));
  } else if ((frame->ids = allocate_zeroed(3 * count, sizeof(uint32_t)))) {
    frame->owners = frame->ids + count;
    frame->faces = frame->owners + count;
  }
  return frame_buffer(frame, buffer) != NULL;
}

bool frame_choose_buffers(Frame *frame, const bool wanted[BUFFERS], Error *error) {
  for (Buffer buffer = BUFFER_DEPTH; buffer < BUFFERS; buffer++)
    if (wanted[buffer] && !frame_buffer(frame, buffer) && !add_buffer(frame, buffer))
      return out_of_memory(error);
  drop_unwanted(frame, wanted);
  return true;
}

void frame_free(Frame *frame) {
  drop_unwanted(frame, (const bool[BUFFERS]){0});
  workspace_free(frame->workspace);
  image_free(&frame->image);
  *frame = (Frame){0};
}

static Color grey(float level) { return (Color){level, level, level, 1}; }

static Color value_at(const Frame *frame, Buffer buffer, size_t i) {
  if (buffer == BUFFER_DEPTH) return grey(fminf(frame->depths[i], EMPTY_DEPTH));
  if (buffer == BUFFER_ID) return grey((float)frame->ids[i]);
  const float *normal = frame->normals + 3 * i;
  return (Color){normal[0], normal[1], normal[2], 1};
}

bool buffer_values(const Frame *frame, Buffer buffer, Image *image, Error *error) {
  if (!image_create(image, frame->image.width, frame->image.height, PIXELS_FLOAT, false, error))
    return false;
  Color *pixels = image->pixels;
  for (size_t i = 0; i < pixel_count(&frame->image); i++) pixels[i] = value_at(frame, buffer, i);
  return true;
}

static void shade_depths(const Frame *frame, Color *pixels) {
  double near = INFINITY, far = -INFINITY;
  for (size_t i = 0; i < pixel_count(&frame->image); i++) {
    near = lesser(near, frame->depths[i]);
    if (isfinite(frame->depths[i])) far = larger(far, frame->depths[i]);
  }
  for (size_t i = 0; i < pixel_count(&frame->image); i++) {
    double share = far > near ? (frame->depths[i] - near) / (far - near) : 0;
    pixels[i] = grey(isfinite(frame->depths[i]) ? (float)(1 - 0.85 * share) : 0);
  }
}

static Color normal_color(Color n) {
  if (n.r == 0 && n.g == 0 && n.b == 0) return grey(0);
  return (Color){(n.r + 1) / 2, (n.g + 1) / 2, (n.b + 1) / 2, 1};
}

static double fraction(double positive) { return positive - (double)(int64_t)positive; }

// Steps of irrational length round each channel keep successive ids far apart.
static Color id_color(uint32_t id) {
  if (id == 0) return grey(0);
  return (Color){(float)(0.25 + 0.75 * fraction(id * 0.8191725134)),
                 (float)(0.25 + 0.75 * fraction(id * 0.6710436067)),
                 (float)(0.25 + 0.75 * fraction(id * 0.5497004779)), 1};
}

bool buffer_picture(const Frame *frame, Buffer buffer, Image *image, Error *error) {
  if (!buffer_values(frame, buffer, image, error)) return false;
  Color *pixels = image->pixels;
  if (buffer == BUFFER_DEPTH) shade_depths(frame, pixels);
  for (size_t i = 0; buffer != BUFFER_DEPTH && i < pixel_count(&frame->image); i++)
    pixels[i] = buffer == BUFFER_ID ? id_color(frame->ids[i]) : normal_color(pixels[i]);
  return true;
}

typedef struct ArrayForm {
  const char *type, *last_axis;
  size_t pixel_size;
} ArrayForm;

// Version 1.0 of the format: a magic string, the header's length, and a Python dictionary padded
// so that the data starts at a multiple of 64 bytes.
bool buffer_save_npy(const Frame *frame, Buffer buffer, const char *path, Error *error) {
  enum { PREFIX = 10, HEADER = 128 };
  static const ArrayForm bytes = {"|u1", ", 4", 4};
  static const ArrayForm forms[BUFFERS] = {
      {"<f4", ", 4", 16}, {"<f4", "", 4}, {"<f4", ", 3", 12}, {"<u4", "", 4}};
  bool in_bytes = buffer == BUFFER_COLOR && frame->image.format == PIXELS_RGBA8;
  ArrayForm form = in_bytes ? bytes : forms[buffer];
  char header[HEADER] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER - PREFIX, 0};
  int used = PREFIX + snprintf(header + PREFIX, HEADER - PREFIX,
                               "{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s), }",
                               form.type, frame->image.height, frame->image.width, form.last_axis);
  memset(header + used, ' ', (size_t)(HEADER - used));
  header[HEADER - 1] = '\n';
  Output output;
  if (!output_open(&output, path, error)) return false;
  output_write(&output, header, HEADER);
  output_write(&output, frame_buffer(frame, buffer), pixel_count(&frame->image) * form.pixel_size);
  return output_commit(&output, error);
}
