// Between a tile's blocks and the rows of a picture.
#include "pipeline/wide_desk.h"

// One row of as many blocks as make a whole vector of pixels.
INLINE Ints row_of_blocks(const Ints *blocks, int row) {
  const float *first = (const float *)blocks;
  Ints places = lane_rows() * LANES + lane_columns() + row * BLOCK_WIDTH;
  if (LANES == BLOCK_WIDTH) return *blocks;
  return (Ints)(LANES == 16 ? lookup64(first, places) : lookup16(first, places));
}

// Counting in words through the blocks.
INLINE size_t place_in_blocks(unsigned x, unsigned y) {
  return (size_t)(y / BLOCK_HEIGHT * BLOCK_COLUMNS + x / BLOCK_WIDTH) * LANES +
         y % BLOCK_HEIGHT * BLOCK_WIDTH + x % BLOCK_WIDTH;
}

void WIDE(store_words)(const Tile *tile, const Ints *blocks, void *to, size_t stride) {
  int width = tile->width, height = tile->height;
  for (int y = 0; y < height; y++) {
    char *line = (char *)to + y * stride * sizeof(uint32_t);
    if (width < TILE_WIDTH) {
      for (size_t x = 0; (int)x < width; x++)
        memcpy(line + 4 * x, (const char *)blocks + 4 * place_in_blocks(x, y), 4);
      continue;
    }
    const Ints *first = blocks + (ptrdiff_t)(y / BLOCK_HEIGHT) * BLOCK_COLUMNS;
    UNROLL for (size_t k = 0; k < TILE_WIDTH / LANES; k++) {
      store_ints(line + k * sizeof(Ints),
                 row_of_blocks(first + k * BLOCK_HEIGHT, y % BLOCK_HEIGHT));
    }
  }
}

void WIDE(load_words)(const Tile *tile, const void *from, size_t stride, Ints *blocks) {
  int width = tile->width, height = tile->height, whole = width / BLOCK_WIDTH * BLOCK_WIDTH;
  for (int y = 0; y < height; y++) {
    const char *line = (const char *)from + y * stride * sizeof(uint32_t);
    for (size_t x = 0; (int)x < whole; x += BLOCK_WIDTH)
      memcpy((char *)blocks + 4 * place_in_blocks(x, y), line + 4 * x,
             sizeof(uint32_t) * BLOCK_WIDTH);
    for (size_t x = whole; (int)x < width; x++)
      memcpy((char *)blocks + 4 * place_in_blocks(x, y), line + 4 * x, 4);
  }
}

INLINE void interleave(const Floats planes[4], int count, float *pixels) {
  UNROLL for (int k = 0; k < count; k++) {
    if (LANES == 16) {
      Ints at = lane_numbers() + k * LANES;
      store(pixels + (ptrdiff_t)k * LANES,
            lookup64((const float *)planes, at % count * LANES + at / count));
      continue;
    }
    UNROLL for (int lane = 0; lane < LANES; lane++) pixels[lane * count + k] = planes[k][lane];
  }
}

INLINE void store_floats_of(const Tile *tile, const Floats (*blocks)[4], int count, float *to,
                            size_t stride) {
  for (int block = 0; block < tile->block_count; block++) {
    int x = block_x(block), y = block_y(block), room = tile->width - x;
    float pixels[4 * LANES];
    interleave(blocks[block], count, pixels);
    for (int row = 0; row < BLOCK_HEIGHT && y + row < tile->height && room > 0; row++) {
      float *line = to + ((y + row) * stride + x) * count;
      const float *from = pixels + (ptrdiff_t)row * BLOCK_WIDTH * count;
      if (room >= BLOCK_WIDTH) memcpy(line, from, sizeof(float) * BLOCK_WIDTH * count);
      if (room < BLOCK_WIDTH) memcpy(line, from, sizeof(float) * room * count);
    }
  }
}

void WIDE(store_floats)(const Tile *tile, const Floats (*blocks)[4], int count, float *to,
                        size_t stride) {
  if (count == 3) store_floats_of(tile, blocks, 3, to, stride);
  if (count == 4) store_floats_of(tile, blocks, 4, to, stride);
}
