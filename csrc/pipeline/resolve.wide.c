// Averaging a tile's samples and writing its finished pixels.
#include "image/wide_encode.h"
#include "pipeline/wide_desk.h"

// One row of as many blocks as make a whole vector of pixels.
INLINE Ints row_of_blocks(const Ints *blocks, int row) {
  const float *first = (const float *)blocks;
  Ints places = lane_rows() * LANES + lane_columns() + row * BLOCK_WIDTH;
  if (LANES == BLOCK_WIDTH) return *blocks;
  return (Ints)(LANES == 16 ? lookup64(first, places) : lookup16(first, places));
}

void WIDE(store_block_row)(const Ints *blocks, int width, int rows, void *to, size_t stride) {
  enum { PIECE = BLOCK_WIDTH * sizeof(uint32_t) };
  for (size_t row = 0; row < BLOCK_HEIGHT && (int)row < rows; row++) {
    char *line = (char *)to + row * stride * sizeof(uint32_t);
    const char *from = (const char *)blocks + row * PIECE;
    if (width == TILE_WIDTH) {
      UNROLL for (size_t k = 0; k < BLOCK_COLUMNS; k += BLOCK_HEIGHT) {
        store_ints(line + k * PIECE, row_of_blocks(blocks + k, (int)row));
      }
      continue;
    }
    for (size_t x = 0; (int)x < width; x++)
      memcpy(line + 4 * x, from + x / BLOCK_WIDTH * sizeof(Ints) + x % BLOCK_WIDTH * 4, 4);
  }
}

// Sums in pairs, so that equal samples give exactly their value.
INLINE Floats mean_of_four(const Canvas *canvas, int first, int block, int k) {
  const Floats(*four)[TILE_BLOCKS][4] = canvas->colors + first;
  return ((four[0][block][k] + four[1][block][k]) + (four[2][block][k] + four[3][block][k])) *
         0.25F;
}

INLINE void average(const Canvas *canvas, int block, int samples, Floats color[4]) {
  UNROLL for (int k = 0; k < 4; k++) color[k] = canvas->colors[0][block][k];
  if (canvas->states[block] != BLOCK_SPLIT) return;
  UNROLL for (int k = 0; k < 4; k++) {
    color[k] = mean_of_four(canvas, 0, block, k);
    if (samples == 8) color[k] = (color[k] + mean_of_four(canvas, 4, block, k)) * 0.5F;
  }
}

// Where nothing shows, the colour is the background's, and so no edge gets a fringe.
INLINE void straighten(Floats color[4], const float background[4]) {
  if (all(equal(color[3], splat(1)))) return;
  Mask shows = greater(color[3], splat(0));
  UNROLL for (int k = 0; k < 3; k++) {
    color[k] = choose(shows, color[k] / color[3], splat(background[k]));
  }
}

static void background_for_target(const Job *job, float rgba[4]) {
  Color c = job->background.color;
  float weight = job->target.premultiplied ? c.a : 1;
  rgba[0] = c.r * weight, rgba[1] = c.g * weight, rgba[2] = c.b * weight, rgba[3] = c.a;
}

// Writes single pixels, for float pictures and for drawing over a picture.
static void resolve_by_pixel(const Desk *desk, int block, const float background[4]) {
  const Job *job = desk->job;
  const Tile *tile = &desk->tile;
  unsigned painted = desk->canvas.painted[block];
  Floats color[4] = {0};
  if (painted) average(&desk->canvas, block, tile->samples, color);
  if (!job->target.premultiplied) straighten(color, background);
  UNROLL for (int k = 0; k < 4; k++) {
    color[k] = choose(mask_from_bits(painted), color[k], splat(background[k]));
  }
  Ints encoded =
      job->target.format == PIXELS_RGBA8 ? encode_rgba8(color, job->target.srgb) : (Ints){0};
  for (unsigned left = job->background.kind == BACKDROP_KEEP ? painted : ALL_LANES; left;
       left &= left - 1) {
    int lane = __builtin_ctz(left);
    int x = block_x(block) + lane % BLOCK_WIDTH, y = block_y(block) + lane / BLOCK_WIDTH;
    if (x >= tile->width || y >= tile->height) continue;
    char *pixel = target_pixel(&job->target, tile->x + x, tile->y + y);
    if (job->target.format == PIXELS_RGBA8) {
      memcpy(pixel, &(int32_t){encoded[lane]}, 4);
    } else {
      memcpy(pixel, (float[]){color[0][lane], color[1][lane], color[2][lane], color[3][lane]}, 16);
    }
  }
}

// What the fragments leave of a pixel shows the background.
INLINE void complete_mix(Floats color[4], const float background[4]) {
  Floats rest = (1.0F - color[3]) * background[3];
  UNROLL for (int k = 0; k < 3; k++) color[k] = mul_add(rest, splat(background[k]), color[k]);
  color[3] += rest;
}

INLINE void encode_blocks(Desk *desk, const float background[4], bool srgb) {
  Canvas *canvas = &desk->canvas;
  Ints blank = encode_background(desk->job);
  for (int block = 0, count = desk->tile.block_count; block < count; block++) {
    unsigned painted = canvas->painted[block];

    if (!painted) continue;
    Floats color[4];
    average(canvas, block, desk->tile.samples, color);
    if (canvas->mode == CANVAS_MIXED) complete_mix(color, background);
    straighten(color, background);
    canvas->pixels[block] = choose_ints(mask_from_bits(painted), encode_rgba8(color, srgb), blank);
  }
}

static void store_pixels(const Desk *desk) {
  const Tile *tile = &desk->tile;
  const Target *target = &desk->job->target;
  for (int first = 0; first < tile->block_count; first += BLOCK_COLUMNS)
    WIDE(store_block_row)(desk->canvas.pixels + first, tile->width, tile->height - block_y(first),
                          target_pixel(target, tile->x, tile->y + block_y(first)), target->stride);
}

void WIDE(canvas_resolve)(Desk *desk) {
  const Job *job = desk->job;
  float background[4];
  background_for_target(job, background);
  if (job->target.format == PIXELS_FLOAT || job->background.kind == BACKDROP_KEEP) {
    for (int block = 0; block < desk->tile.block_count; block++)
      resolve_by_pixel(desk, block, background);
    return;
  }
  bool encoded = desk->canvas.mode == CANVAS_ENCODED;
  if (!encoded && job->target.srgb) encode_blocks(desk, background, true);
  if (!encoded && !job->target.srgb) encode_blocks(desk, background, false);
  store_pixels(desk);
}

void WIDE(fill_with_background)(const Job *job, const Tile *tile) {
  float background[4];
  background_for_target(job, background);
  bool floats = job->target.format == PIXELS_FLOAT;
  Ints pattern = floats ? (Ints)gather(background, lane_numbers() & 3) : encode_background(job);
  int words = tile->width * (floats ? 4 : 1), whole = words / LANES * LANES;
  for (int y = 0; y < tile->height; y++) {
    int32_t *line = (int32_t *)target_pixel(&job->target, tile->x, tile->y + y);
    for (int i = 0; i < whole; i += LANES) store_ints(line + i, pattern);
    if (whole < words) memcpy(line + whole, &pattern, (words - whole) * sizeof *line);
  }
}
