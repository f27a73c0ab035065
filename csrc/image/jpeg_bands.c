// Bands of rows are coded in parallel, each as a JPEG of its own with the same tables. A restart
// marker resets a decoder just as a new file does, so those can join the bands into one picture.
#include "image/jpeg_bands.h"

#include "base/memory.h"
#include "base/pool.h"

#include <string.h>

// stb keeps colour at full resolution at the quality that rast asks for, so blocks are 8 x 8.
enum { BLOCK = 8, BAND_ROWS = 64, RESTART_MARKERS = 8, MARKER_BYTES = 2, HEIGHT_IN_FRAME = 5 };
enum {
  MARKER = 0xFF,
  FRAME = 0xC0,
  FIRST_RESTART = 0xD0,
  END = 0xD9,
  SCAN = 0xDA,
  INTERVAL = 0xDD
};

typedef struct Band {
  uint8_t *bytes;
  size_t size, capacity;
  bool complete;
} Band;

typedef struct Coding {
  const Raster *raster;
  Band *bands;
} Coding;

static void append(void *context, void *bytes, int size) {
  Band *band = context;
  if (band->size + (size_t)size > band->capacity) {
    band->capacity = 2 * band->capacity + (size_t)size;
    if (!RESERVE(band->bytes, band->capacity)) stb_write_give_up();
  }
  if (size == 1) { // as nearly all are
    band->bytes[band->size] = *(uint8_t *)bytes;
  } else {
    memcpy(band->bytes + band->size, bytes, (size_t)size);
  }
  band->size += (size_t)size;
}

static void code_band(void *context, size_t index, int worker) {
  (void)worker;
  const Coding *coding = context;
  Raster part = *coding->raster;
  int top = (int)index * BAND_ROWS;
  part.height = part.height - top < BAND_ROWS ? part.height - top : BAND_ROWS;
  part.samples = (char *)part.samples + (size_t)top * (size_t)part.width * (size_t)part.channels;
  Band band = {0};
  band.complete = stb_write(&part, FILE_JPEG, append, &band);
  coding->bands[index] = band;
}

static uint8_t *after_segment(uint8_t *at) { return at + MARKER_BYTES + (at[2] << 8 | at[3]); }

static uint8_t *find_segment(const Band *band, uint8_t marker) {
  uint8_t *at = band->bytes + MARKER_BYTES;
  while (at[1] != marker) at = after_segment(at);
  return at;
}

// The first band's header, with the whole picture's height and the number of blocks in a band.
static void write_header(const Raster *raster, const Band *first, Output *output) {
  uint8_t *height = find_segment(first, FRAME) + HEIGHT_IN_FRAME, *scan = find_segment(first, SCAN);
  height[0] = (uint8_t)(raster->height >> 8);
  height[1] = (uint8_t)raster->height;
  int blocks = (raster->width + BLOCK - 1) / BLOCK * (BAND_ROWS / BLOCK);
  const uint8_t interval[] = {MARKER, INTERVAL, 0, 4, (uint8_t)(blocks >> 8), (uint8_t)blocks};
  output_write(output, first->bytes, (size_t)(scan - first->bytes));
  output_write(output, interval, sizeof interval);
  output_write(output, scan, (size_t)(after_segment(scan) - scan));
}

// Each band ends in the marker END, which in all but the last becomes a restart.
static void write_joined(const Raster *raster, const Band *bands, size_t count, Output *output) {
  write_header(raster, bands, output);
  for (size_t i = 0; i < count; i++) {
    uint8_t *start = after_segment(find_segment(&bands[i], SCAN));
    uint8_t *end = bands[i].bytes + bands[i].size;
    end[-1] = (uint8_t)(i + 1 < count ? FIRST_RESTART + i % RESTART_MARKERS : END);
    output_write(output, start, (size_t)(end - start));
  }
}

bool jpeg_write_bands(const Raster *raster, Output *output, Error *error) {
  size_t count = ((size_t)raster->height + BAND_ROWS - 1) / BAND_ROWS;
  Band *bands = allocate_zeroed(count, sizeof *bands);
  if (!bands) return false;
  bool done = parallel_stoppable(code_band, &(Coding){raster, bands}, count, pool_threads(), error);
  for (size_t i = 0; i < count; i++) done &= bands[i].complete;
  if (done) write_joined(raster, bands, count, output);
  for (size_t i = 0; i < count; i++) release(bands[i].bytes);
  release(bands);
  return done;
}
