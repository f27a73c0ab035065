// Animated PNG: each frame is compressed as a PNG of its own, whose chunks are then renamed.
#include "base/memory.h"
#include "image/stb_write.h"
#include "movie/encoder.h"

#include <arpa/inet.h>
#include <libdeflate.h>
#include <math.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8, HEADER_BYTES = SIGNATURE_BYTES + 25, CHUNK_OVERHEAD = 12 };

// All frames share one header, so unlike image_encode_png this keeps the alpha of opaque ones.
bool apng_compress(const Image *frame, Bytes *png, Error *error) {
  size_t count = pixel_count(frame);
  Raster raster = {frame->width, frame->height, 4, allocate(count, 4)};
  if (!raster.samples) return out_of_memory(error);
  image_to_rgba8(frame, 0, count, raster.samples);
  bool written = stb_encode_png(&raster, png);
  release(raster.samples);
  return written || out_of_memory(error);
}

static void write_number(Output *output, uint32_t number) {
  output_write(output, &(uint32_t){htonl(number)}, 4);
}

// The chunks that APNG adds to a frame start with their place in the file.
static void write_chunk(Encoding *encoding, const char *type, const void *data, size_t size) {
  bool numbered = type[0] == 'f';
  uint32_t head[2] = {0, htonl(encoding->chunks_done)};
  size_t head_size = numbered ? 8 : 4;
  memcpy(head, type, 4);
  encoding->chunks_done += numbered;
  write_number(&encoding->output, (uint32_t)(head_size - 4 + size));
  output_write(&encoding->output, head, head_size);
  output_write(&encoding->output, data, size);
  write_number(&encoding->output,
               libdeflate_crc32(libdeflate_crc32(0, head, head_size), data, size));
}

// A frame covers the whole picture and replaces what was there. Its delay is a 16-bit fraction.
static void write_frame_control(Encoding *encoding, const Image *frame) {
  double fps = encoding->plan.fps;
  uint32_t scale = fps == floor(fps) ? 1 : (uint32_t)(UINT16_MAX / fmax(fps, 1));
  uint32_t delay = scale << 16 | (uint32_t)lround(fps * scale);
  const uint32_t control[6] = {htonl(frame->width), htonl(frame->height), 0, 0, htonl(delay), 0};
  write_chunk(encoding, "fcTL", control, sizeof control - 2);
}

void apng_add(Encoding *encoding, const Image *frame, const Bytes *png) {
  bool first = encoding->chunks_done == 0;
  if (first) {
    const uint32_t endless_loop[2] = {htonl(encoding->plan.frame_count), 0};
    output_write(&encoding->output, png->data, HEADER_BYTES);
    write_chunk(encoding, "acTL", endless_loop, sizeof endless_loop);
  }
  write_frame_control(encoding, frame);
  for (size_t at = HEADER_BYTES; at < png->size;) {
    uint32_t size = 0;
    memcpy(&size, png->data + at, sizeof size);
    size = ntohl(size);
    if (memcmp(png->data + at + 4, "IDAT", 4) == 0)
      write_chunk(encoding, first ? "IDAT" : "fdAT", png->data + at + 8, size);
    at += size + CHUNK_OVERHEAD;
  }
}

void apng_finish(Encoding *encoding) { write_chunk(encoding, "IEND", "", 0); }
