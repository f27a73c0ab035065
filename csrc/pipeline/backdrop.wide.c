// Starting a tile's colours from a picture: a texture, the surroundings, or what is there already.
#include "image/environment.h"
#include "image/pixels.h"
#include "image/texture.h"
#include "pipeline/wide_desk.h"

enum { BLOCKS_A_BATCH = BATCH / LANES };

static void map_pixels(const Desk *desk, const int *blocks, int count, Column mapped[3]) {
  const float(*rows)[3] = desk->job->background.from_pixel;
  for (int i = 0; i < count; i++) {
    Floats x = to_floats(lane_columns() + (desk->tile.x + block_x(blocks[i]))) + 0.5F;
    Floats y = to_floats(lane_rows() + (desk->tile.y + block_y(blocks[i]))) + 0.5F;
    Floats3 pixel = {x, y, splat(1)};
    Floats3 to = {dot3(pixel, splat3(rows[0])), dot3(pixel, splat3(rows[1])),
                  dot3(pixel, splat3(rows[2]))};
    store3(mapped, i * LANES, desk->job->background.kind == BACKDROP_TEXTURE ? to : normalize3(to));
  }
}

static void fill_column(Column *column, int count, float value) {
  for (int i = 0; i < count; i += LANES) store(column->at + i, splat(value));
}

// Lookups stop half a texel inside the picture, so that its far side never wraps in.
static void sample_picture(Desk *desk, Column uv[6], int count, Column rgba[4]) {
  const Background *background = &desk->job->background;
  const Image *image = &background->texture->image;
  for (int k = 0; k < 2; k++) {
    float margin = 0.5F / (float)(k ? image->height : image->width);
    for (int i = 0; i < count; i += LANES)
      store(uv[k].at + i, clamp(load(uv[k].at + i), margin, 1 - margin));
  }
  for (int k = 0; k < 4; k++) fill_column(&uv[2 + k], count, background->from_pixel[k % 2][k / 2]);
  Footprints footprints = {uv[0].at, uv[1].at, uv[2].at, uv[3].at, uv[4].at, uv[5].at, NULL};
  WIDE(texture_sample)(background->texture, USE_COLOR, &footprints, count,
                       (float *const[]){rgba[0].at, rgba[1].at, rgba[2].at, rgba[3].at});
}

static void sample_surroundings(Desk *desk, const Column way[3], int count, Column rgba[4]) {
  const Job *job = desk->job;
  WIDE(environment_view)(
      job->background.texture, (const float *const[]){way[0].at, way[1].at, way[2].at},
      job->background.spread, count, (float *const[]){rgba[0].at, rgba[1].at, rgba[2].at});
  const Operand seen[3] = {varying(rgba[0].at), varying(rgba[1].at), varying(rgba[2].at)};
  if (changes_tones(job->illumination)) WIDE(tonemap)(job->illumination, seen, count, rgba);
  fill_column(&rgba[3], count, 1);
}

static void fill_blocks(Desk *desk, const int *blocks, int count) {
  Column *mapped = desk->shading.coordinates, *rgba = desk->shading.color;
  map_pixels(desk, blocks, count, mapped);
  if (desk->job->background.kind == BACKDROP_TEXTURE) {
    sample_picture(desk, mapped, count * LANES, rgba);
  } else {
    sample_surroundings(desk, mapped, count * LANES, rgba);
  }
  for (int i = 0; i < count; i++) {
    Floats *color = desk->canvas.colors[0][blocks[i]];
    color[3] = load(rgba[3].at + (size_t)i * LANES);
    UNROLL for (int k = 0; k < 3; k++) {
      Floats value = load(rgba[k].at + (size_t)i * LANES);
      color[k] = (desk->job->target.clamped ? clamp(value, 0, 1) : value) * color[3];
    }
    desk->canvas.states[blocks[i]] = BLOCK_WHOLE;
    desk->canvas.painted[blocks[i]] = ALL_LANES;
  }
}

static bool shows_backdrop(const Desk *desk, int block) {
  Mask empty = mask_from_bits(0);
  for (int s = 0, samples = desk->tile.samples; s < samples; s++)
    empty |= equal_ints(desk->ids[block * samples + s], splat_int((int32_t)NO_PRIMITIVE));
  return any(empty);
}

static void load_floats(const Desk *desk, int block, Floats color[4]) {
  const Tile *tile = &desk->tile;
  for (int lane = 0; lane < LANES; lane++) {
    int x = block_x(block) + lane % BLOCK_WIDTH, y = block_y(block) + lane / BLOCK_WIDTH;
    float old[4] = {0};
    if (x < tile->width && y < tile->height)
      memcpy(old, target_pixel(&desk->job->target, tile->x + x, tile->y + y), sizeof old);
    for (int k = 0; k < 4; k++) color[k][lane] = old[k];
  }
}

static void load_block(Desk *desk, int block) {
  const Target *target = &desk->job->target;
  Floats *color = desk->canvas.colors[0][block];
  if (target->format == PIXELS_FLOAT) {
    load_floats(desk, block, color);
  } else {
    decode_rgba8(desk->canvas.pixels[block], byte_values(target->srgb), color);
  }
  for (int k = 0; k < 3 && !target->premultiplied; k++) color[k] *= color[3];
  desk->canvas.states[block] = BLOCK_WHOLE;
}

static void begin_pixels(Desk *desk) {
  const Job *job = desk->job;
  const Tile *tile = &desk->tile;
  Ints blank = encode_background(job);
  for (int block = 0; block < TILE_BLOCKS; block++) desk->canvas.pixels[block] = blank;
  if (job->background.kind == BACKDROP_KEEP)
    WIDE(load_words)(tile, target_pixel(&job->target, tile->x, tile->y), job->target.stride,
                     desk->canvas.pixels);
}

static CanvasMode canvas_mode(const Job *job, bool opaque_only) {
  if (!opaque_only || job->background.kind != BACKDROP_COLOR || job->target.format != PIXELS_RGBA8)
    return CANVAS_LAYERED;
  return job->view->samples > 1 ? CANVAS_MIXED : CANVAS_ENCODED;
}

// Call once the opaque ids are known: what they hide is never looked up.
void WIDE(canvas_begin)(Desk *desk, bool opaque_only) {
  desk->canvas.mode = canvas_mode(desk->job, opaque_only);
  if (desk->job->target.format == PIXELS_RGBA8) begin_pixels(desk);
  if (desk->canvas.mode == CANVAS_ENCODED) return;
  memset(desk->canvas.states, BLOCK_BLANK, sizeof desk->canvas.states);
  memset(desk->canvas.painted, 0, sizeof desk->canvas.painted);
  Backdrop kind = desk->job->background.kind;
  int blocks[BLOCKS_A_BATCH], count = 0;
  for (int block = 0; block < desk->tile.block_count && kind != BACKDROP_COLOR; block++) {
    if (!shows_backdrop(desk, block)) continue;
    if (kind == BACKDROP_KEEP) load_block(desk, block);
    if (kind != BACKDROP_KEEP) blocks[count++] = block;
    if (count == BLOCKS_A_BATCH) fill_blocks(desk, blocks, count), count = 0;
  }
  if (count > 0) fill_blocks(desk, blocks, count);
}
