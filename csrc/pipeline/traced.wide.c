// Finding the samples of a tile that a solid covers, and their depths, from coarse to fine.
//
// A cone for each square of pixels crosses the empty space once for all of them. Then each pixel's
// centre is traced. Where its neighbours show the surface to be smooth, its samples lie on their
// plane; only at outlines and creases is each sample traced, and shaded, by itself.
#include "pipeline/traced.h"

#include "pipeline/wide_sight.h"
#include "raster/wide_effect.h"

// The survey covers the tile and a border of one pixel.
enum {
  SQUARE = 6,
  SQUARE_COLUMNS = (TILE_WIDTH + 2 + SQUARE - 1) / SQUARE,
  SQUARE_ROWS = (TILE_HEIGHT + 2 + SQUARE - 1) / SQUARE,
  STRIDE = SQUARE_COLUMNS * SQUARE,
  SURVEYED = STRIDE * SQUARE_ROWS * SQUARE
};

// In pixels.
#define CONE_RADIUS (SQUARE * 0.75F)
#define LONGEST_GRAZE 8.0F // a ray that was near the surface for longer may have passed an outline
#define SMOOTH_WITHIN 0.3F

typedef struct Tracing {
  March march;
  Floats samples[TILE_BLOCKS * MAX_SAMPLES];
  Desk *desk;
  Tile *tile;
  Sight sight;
  float starts[SQUARE_COLUMNS * SQUARE_ROWS + MAX_LANES]; // infinite where a cone met nothing
  // By surveyed pixel. `depths` holds distances at first, and ends with 0 for a miss.
  float depths[SURVEYED + MAX_LANES], clear[SURVEYED + MAX_LANES];
  float tolerances[SURVEYED + MAX_LANES]; // in depth; negative where each sample must be traced
  uint16_t smooth[TILE_BLOCKS], rough[TILE_BLOCKS]; // lanes
} Tracing;

static void fill(float *values, int count, float value) {
  for (int i = 0; i < count; i += LANES) store(values + i, splat(value));
}

// Returns whether any came near the solid.
static bool trace_cones(Tracing *tracing) {
  enum { SQUARES = SQUARE_COLUMNS * SQUARE_ROWS };
  bool is_distance = tracing->march.probe.solid->is_distance;
  fill(tracing->starts, SQUARES, is_distance ? INFINITY : 0);
  march_begin(&tracing->march, MARCH_CONE, tracing->starts, NULL);
  for (int i = 0; i < SQUARES && is_distance; i += LANES) {
    Ints index = lane_numbers() + i;
    Ints x = index % SQUARE_COLUMNS * SQUARE + tracing->tile->x - 1;
    Ints y = index / SQUARE_COLUMNS * SQUARE + tracing->tile->y - 1;
    Ray cone = sightline(&tracing->sight, to_floats(x + SQUARE / 2), to_floats(y + SQUARE / 2)).ray;
    cone.start *= 0.5F;
    cone.width *= CONE_RADIUS, cone.spread *= CONE_RADIUS;
    WIDE(march_add)(&tracing->march, first_lanes(SQUARES - i), &cone, index);
  }
  WIDE(march_finish)(&tracing->march);
  for (int i = 0; i < SQUARES; i++)
    if (tracing->starts[i] < INFINITY) return true;
  return false;
}

INLINE Sightline through_centre(const Tracing *tracing, Ints index) {
  return sightline(&tracing->sight, to_floats(index % STRIDE + tracing->tile->x) - 0.5F,
                   to_floats(index / STRIDE + tracing->tile->y) - 0.5F);
}

static void trace_centres(Tracing *tracing) {
  int count = (tracing->tile->height + 2) * STRIDE;
  fill(tracing->depths, SURVEYED, INFINITY);
  fill(tracing->clear, SURVEYED, INFINITY);
  march_begin(&tracing->march, MARCH_RAY, tracing->depths, tracing->clear);
  for (int i = 0; i < count; i += LANES) {
    Ints index = minimum_ints(lane_numbers() + i, splat_int(count - 1));
    Floats start = gather(tracing->starts,
                          index / (STRIDE * SQUARE) * SQUARE_COLUMNS + index % STRIDE / SQUARE);
    Mask wanted = first_lanes(count - i) & less(start, splat(INFINITY));
    if (!any(wanted)) continue;
    Ray ray = through_centre(tracing, index).ray;
    ray.start = maximum(start, ray.start);
    WIDE(march_add)(&tracing->march, wanted, &ray, index);
  }
  WIDE(march_finish)(&tracing->march);
}

INLINE Floats depth_of_hit(const Sightline *line, Floats t) {
  return choose(less(t, splat(INFINITY)), clamp(depth_at(line, t), 0, 1), splat(0));
}

static void find_depths(Tracing *tracing) {
  for (int i = 0; i < SURVEYED; i += LANES) {
    Floats t = load(tracing->depths + i), clear = load(tracing->clear + i), depth = splat(0);
    Floats tolerance = choose(less(clear, splat(INFINITY)), splat(-1), splat(0));
    Mask hit = less(t, splat(INFINITY));
    if (any(hit)) {
      Sightline line = through_centre(tracing, lane_numbers() + i);
      Floats width = width_at(&line.ray, t);
      depth = depth_of_hit(&line, t);
      tolerance = choose(hit & less(t - clear, width * LONGEST_GRAZE),
                         depth - depth_at(&line, t + width * SMOOTH_WITHIN), tolerance);
    }
    store(tracing->depths + i, depth);
    store(tracing->tolerances + i, tolerance);
  }
}

// The surveyed values at a block's pixels, moved by `offset`.
INLINE Floats at_block(const float *survey, int block, int offset) {
  const float *first = survey + (block_y(block) + 1) * STRIDE + block_x(block) + 1 + offset;
  float values[LANES];
  UNROLL for (size_t row = 0; row < BLOCK_HEIGHT; row++) {
    memcpy(values + row * BLOCK_WIDTH, first + row * STRIDE, BLOCK_WIDTH * sizeof(float));
  }
  return load(values);
}

INLINE Mask lanes_in_view(const Tile *tile, int block) {
  return less_ints(lane_columns() + block_x(block), splat_int(tile->width)) &
         less_ints(lane_rows() + block_y(block), splat_int(tile->height));
}

INLINE float sample_offset(int subpixels) { return (float)subpixels / SUBPIXELS; }

// Depth is linear across the screen on a plane.
static void sort_block(Tracing *tracing, int block) {
  int samples = tracing->tile->samples;
  const float *depths = tracing->depths;
  Floats depth = at_block(depths, block, 0), tolerance = at_block(tracing->tolerances, block, 0);
  Floats left = at_block(depths, block, -1), right = at_block(depths, block, 1);
  Floats above = at_block(depths, block, -STRIDE), below = at_block(depths, block, STRIDE);
  Floats bend = maximum(absolute((left - depth) + (right - depth)),
                        absolute((above - depth) + (below - depth)));
  Mask in_view = lanes_in_view(tracing->tile, block);
  Mask rough = samples > 1 ? in_view & greater(bend, tolerance) : mask_from_bits(0);
  tracing->rough[block] = (uint16_t)mask_bits(rough);
  tracing->smooth[block] = (uint16_t)mask_bits((in_view ^ rough) & greater(depth, splat(0)));
  for (int s = 0; s < samples && tracing->rough[block] | tracing->smooth[block]; s++) {
    SampleOffset offset = sample_offsets(samples)[s];
    Floats change = (right - left) * (sample_offset(offset.x) / 2 - 0.25F) +
                    (below - above) * (sample_offset(offset.y) / 2 - 0.25F);
    tracing->samples[block * samples + s] = choose(rough, splat(INFINITY), depth + change);
  }
}

INLINE Sightline through_sample(const Tracing *tracing, int block, int sample) {
  SampleOffset offset = sample_offsets(tracing->tile->samples)[sample];
  Floats x = to_floats(lane_columns() + (tracing->tile->x + block_x(block)));
  Floats y = to_floats(lane_rows() + (tracing->tile->y + block_y(block)));
  return sightline(&tracing->sight, x + sample_offset(offset.x), y + sample_offset(offset.y));
}

// Without distances, nothing is known to be clear.
static void trace_samples(Tracing *tracing) {
  int samples = tracing->tile->samples;
  bool is_distance = tracing->march.probe.solid->is_distance;
  march_begin(&tracing->march, MARCH_RAY, (float *)tracing->samples, NULL);
  for (int block = 0; block < tracing->tile->block_count; block++) {
    for (int s = 0; s < samples && tracing->rough[block]; s++) {
      Ray ray = through_sample(tracing, block, s).ray;
      if (is_distance) ray.start = maximum(at_block(tracing->clear, block, 0), ray.start);
      Ints tags = lane_numbers() + (block * samples + s) * LANES;
      WIDE(march_add)(&tracing->march, mask_from_bits(tracing->rough[block]), &ray, tags);
    }
  }
  WIDE(march_finish)(&tracing->march);
}

// Covers `lanes` in the samples from `first` to before `end`, as one primitive.
static void cover(Tracing *tracing, Effect effect, int block, unsigned lanes, int first, int end,
                  uint32_t id) {
  Tile *tile = tracing->tile;
  bool front = tracing->march.side > 0;
  unsigned covered = 0;
  for (int s = 0, at = block * tile->samples; s < tile->samples; s++, at++) {
    Floats depth = tracing->samples[at];
    Mask inside = mask_from_bits(s >= first && s < end ? lanes : 0) & greater(depth, splat(0));
    if (effect == REPORT) {
      covered |= report_sample(tile, tile->samples, block, s, inside, depth);
    } else if (any(inside)) {
      affect(buffers_of(tile), effect, at, inside, depth, id);
    }
  }
  if (effect == REPORT) end_report(tile, tile->samples, covered, block, id, front);
}

static void cover_block(Tracing *tracing, Effect effect, int block, uint32_t first_id) {
  int samples = tracing->tile->samples;
  unsigned rough = tracing->rough[block];
  if (tracing->smooth[block])
    cover(tracing, effect, block, tracing->smooth[block], 0, samples, first_id);
  for (int s = 0; s < samples && rough; s++) {
    Sightline line = through_sample(tracing, block, s);
    Floats *depth = &tracing->samples[block * samples + s];
    *depth = choose(mask_from_bits(rough), depth_of_hit(&line, *depth), *depth);
    cover(tracing, effect, block, rough, s, s + 1, first_id + 1 + s);
  }
}

// Reported fragments are not in the depth buffer, so they are shaded while their depths are here.
static void cover_tile(Tracing *tracing, Effect effect, uint32_t first_id) {
  Desk *desk = tracing->desk;
  desk->traced_depths = tracing->samples;
  for (int block = 0; block < tracing->tile->block_count; block++)
    cover_block(tracing, effect, block, first_id);
  WIDE(tile_report)(tracing->tile);
  WIDE(queue_flush)(desk);
  desk->traced_depths = desk->depths;
}

void WIDE(trace_tile)(void *context, const Item *item, uint32_t first_id, int effect) {
  Desk *desk = context;
  const Instance *instance = item->owner;
  Mat4 matrix = solid_matrix(instance);
  Tracing tracing;
  tracing.desk = desk, tracing.tile = &desk->tile;
  if (desk->job->crew->failure || !sight_of(desk->job->view, &matrix, &tracing.sight)) return;
  WIDE(march_open)(&tracing.march, instance->draw->solid, solid_memory(desk));
  tracing.march.side = viewed_side(&tracing.sight, &tracing.march.probe);
  if (item->faces & (tracing.march.side < 0 ? BACK_FACES : FRONT_FACES) && trace_cones(&tracing)) {
    trace_centres(&tracing);
    find_depths(&tracing);
    for (int block = 0; block < desk->tile.block_count; block++) sort_block(&tracing, block);
    trace_samples(&tracing);
    cover_tile(&tracing, (Effect)effect, first_id);
  }
  report_failure(desk, tracing.march.probe.failure);
}
