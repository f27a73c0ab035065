// Averaging a tile's samples and writing its finished pixels.
#include "image/wide_encode.h"
#include "pipeline/wide_desk.h"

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

// Leaves each block's finished colour as its first sample's.
static void finish_floats(Desk *desk, const float background[4]) {
  Canvas *canvas = &desk->canvas;
  for (int block = 0; block < desk->tile.block_count; block++) {
    unsigned painted = canvas->painted[block];
    Floats color[4] = {0};
    if (painted) average(canvas, block, desk->tile.samples, color);
    if (!desk->job->target.premultiplied) straighten(color, background);
    UNROLL for (int k = 0; k < 4; k++) {
      canvas->colors[0][block][k] = choose(mask_from_bits(painted), color[k], splat(background[k]));
    }
  }
}

// When drawing over a float picture, the other pixels stay as they are.
static void store_painted_floats(const Desk *desk) {
  const Tile *tile = &desk->tile;
  for (int block = 0; block < tile->block_count; block++) {
    const Floats *color = desk->canvas.colors[0][block];
    for (unsigned left = desk->canvas.painted[block]; left; left &= left - 1) {
      int lane = __builtin_ctz(left);
      int x = block_x(block) + lane % BLOCK_WIDTH, y = block_y(block) + lane / BLOCK_WIDTH;
      float rgba[4] = {color[0][lane], color[1][lane], color[2][lane], color[3][lane]};
      if (x < tile->width && y < tile->height)
        memcpy(target_pixel(&desk->job->target, tile->x + x, tile->y + y), rgba, sizeof rgba);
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
  for (int block = 0, count = desk->tile.block_count; block < count; block++) {
    unsigned painted = canvas->painted[block];
    if (!painted) continue;
    Floats color[4];
    average(canvas, block, desk->tile.samples, color);
    if (canvas->mode == CANVAS_MIXED) complete_mix(color, background);
    straighten(color, background);
    canvas->pixels[block] =
        choose_ints(mask_from_bits(painted), encode_rgba8(color, srgb), canvas->pixels[block]);
  }
}

void WIDE(canvas_resolve)(Desk *desk) {
  const Target *target = &desk->job->target;
  const Tile *tile = &desk->tile;
  void *first = target_pixel(target, tile->x, tile->y);
  float background[4];
  background_for_target(desk->job, background);
  if (target->format == PIXELS_RGBA8) {
    bool encoded = desk->canvas.mode == CANVAS_ENCODED;
    if (!encoded && target->srgb) encode_blocks(desk, background, true);
    if (!encoded && !target->srgb) encode_blocks(desk, background, false);
    WIDE(store_words)(tile, desk->canvas.pixels, first, target->stride);
    return;
  }
  finish_floats(desk, background);
  if (desk->job->background.kind == BACKDROP_KEEP) {
    store_painted_floats(desk);
  } else {
    WIDE(store_floats)(tile, (const Floats(*)[4])desk->canvas.colors[0], 4, first, target->stride);
  }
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
