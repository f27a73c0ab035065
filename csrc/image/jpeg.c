#include "image/jpeg.h"

#include "base/pool.h"

#include <string.h>

enum { UPRIGHT = 1, LAST_ORIENTATION = 8, ORIENTATION_TAG = 0x112, ENTRY_SIZE = 12, BAND = 16 };
enum { HUFFMAN = 0xC4, FIRST_RESTART = 0xD0, START = 0xD8, END = 0xD9, EXIF = 0xE1, FILL = 0xFF };
enum { SCAN = 0xDA, CODE_LENGTHS = 16, MAX_CODES = 256, MAX_SCANS = 100 };
enum { MAX_PIXELS_A_BYTE = 8 * 64 }; // a block of 8 x 8 takes at least a bit

typedef struct Span {
  const uint8_t *bytes;
  size_t size;
  bool little_endian;
} Span;

// Zero past the end.
static uint32_t number_at(Span span, size_t at, size_t length) {
  uint32_t number = 0;
  for (size_t i = 0; i < length && at + length <= span.size; i++)
    number = number << 8 | span.bytes[at + (span.little_endian ? length - 1 - i : i)];
  return number;
}

typedef struct Segment {
  uint32_t marker;
  size_t body, end;
} Segment;

// Moves on from a segment, or from a zeroed one to the first, past any coded pixels between.
static bool next_segment(Span file, Segment *segment) {
  if (segment->end == 0) {
    while (number_at(file, segment->end, 1) == FILL) segment->end++;
    if (segment->end == 0 || number_at(file, segment->end, 1) != START) return false;
  }
  for (size_t at = segment->end; at < file.size;) {
    const uint8_t *fill = memchr(file.bytes + at, FILL, file.size - at);
    if (!fill) break;
    at = (size_t)(fill - file.bytes) + 1;
    uint32_t marker = number_at(file, at, 1);
    if (marker == 0 || marker == FILL || (marker >= FIRST_RESTART && marker <= START)) continue;
    *segment = (Segment){marker, at + 3, at + 1 + number_at(file, at + 1, 2)};
    return marker != END;
  }
  return false;
}

bool jpeg_tables_fit(const void *bytes, size_t size) {
  Span file = {bytes, size, false};
  for (Segment segment = {0}; next_segment(file, &segment);) {
    for (size_t table = segment.body; segment.marker == HUFFMAN && table < segment.end;) {
      size_t codes = 0;
      for (size_t length = 1; length <= CODE_LENGTHS; length++)
        codes += number_at(file, table + length, 1);
      if (codes > MAX_CODES) return false;
      table += 1 + CODE_LENGTHS + codes;
    }
  }
  return true;
}

bool jpeg_is_credible(const void *bytes, size_t size, int width, int height) {
  Span file = {bytes, size, false};
  size_t scans = 0;
  Segment segment = {0};
  if (!next_segment(file, &segment)) return true;
  while (next_segment(file, &segment)) scans += segment.marker == SCAN;
  return scans <= MAX_SCANS && (size_t)width * (size_t)height / MAX_PIXELS_A_BYTE <= size;
}

static uint32_t orientation_in_tiff(Span tiff) {
  tiff.little_endian = number_at(tiff, 0, 1) == 'I';
  size_t directory = number_at(tiff, 4, 4), count = number_at(tiff, directory, 2);
  for (size_t entry = directory + 2; count > 0; count--, entry += ENTRY_SIZE)
    if (number_at(tiff, entry, 2) == ORIENTATION_TAG) return number_at(tiff, entry + 8, 2);
  return UPRIGHT;
}

static uint32_t orientation_in_jpeg(Span file) {
  static const char label[6] = "Exif\0";
  for (Segment segment = {0}; next_segment(file, &segment);) {
    size_t tiff = segment.body + sizeof label;
    if (segment.marker == EXIF && tiff <= file.size &&
        memcmp(file.bytes + segment.body, label, sizeof label) == 0)
      return orientation_in_tiff((Span){file.bytes + tiff, file.size - tiff, false});
  }
  return UPRIGHT;
}

typedef struct Turn {
  const Image *stored;
  Image upright;
  ptrdiff_t first, step_x, step_y; // the stored pixel of an upright one
} Turn;

// Column by column, so that a quarter turn still reads whole cache lines.
static void turn_rows(void *context, size_t begin, size_t end) {
  const Turn *turn = context;
  const uint32_t *from = turn->stored->pixels;
  uint32_t *to = turn->upright.pixels;
  ptrdiff_t width = turn->upright.width;
  for (ptrdiff_t x = 0; x < width; x++)
    for (ptrdiff_t y = (ptrdiff_t)begin; y < (ptrdiff_t)end; y++)
      to[y * width + x] = from[turn->first + x * turn->step_x + y * turn->step_y];
}

bool jpeg_turn_upright(Image *image, const Bytes *file, Error *error) {
  uint32_t code = orientation_in_jpeg((Span){(const uint8_t *)file->data, file->size, false});
  if (code <= UPRIGHT || code > LAST_ORIENTATION) return true;
  bool transposed = code >= 5;
  bool from_right = code == 2 || code == 3 || code == 7 || code == 8;
  bool from_bottom = code == 3 || code == 4 || code == 6 || code == 7;
  ptrdiff_t width = image->width, height = image->height;
  ptrdiff_t across = from_right ? -1 : 1, down = from_bottom ? -width : width;
  Turn turn = {.stored = image,
               .first = (from_right ? width - 1 : 0) + (from_bottom ? (height - 1) * width : 0),
               .step_x = transposed ? down : across,
               .step_y = transposed ? across : down};
  if (!image_create(&turn.upright, (int)(transposed ? height : width),
                    (int)(transposed ? width : height), PIXELS_RGBA8, image->srgb, error))
    return false;
  parallel_ranges(turn_rows, &turn, (size_t)turn.upright.height, BAND);
  image_free(image);
  *image = turn.upright;
  return true;
}
