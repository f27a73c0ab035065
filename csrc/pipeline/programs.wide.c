// What happens to one tile, from its bins to its pixels.
#include "pipeline/wide_desk.h"

size_t WIDE(desk_size)(void) { return sizeof(Desk); }

static Desk *sit_down(const Job *job, Worker *worker, int index) {
  Desk *desk = worker->desk;
  desk->job = job;
  desk->worker = worker;
  desk->blend = BLEND_NONE;
  desk->queue.group = NULL;
  desk->queue.bins = NULL;
  desk->queue.count = desk->queue.span_count = desk->queue.run_count = 0;

  desk->shading.illumination = job->illumination;
  desk->shading.fragments = &desk->fragments;
  desk->shading.shader_memory = worker->shader_memory;
  Tile *tile = &desk->tile;
  tile->depths = desk->depths, tile->ids = desk->ids, tile->counts = desk->counts;
  tile->context = desk;
  tile->reports_hidden = false;
  WIDE(tile_move)(tile, job->view, index);
  return desk;
}

static void clear(const Desk *desk, void *buffer, int byte) {
  memset(buffer, byte, sizeof(Ints) * desk->tile.block_count * desk->tile.samples);
}

static void draw_opaque(Desk *desk, Effect effect) {
  clear(desk, desk->depths, 0);
  if (effect == KEEP_NEAREST) clear(desk, desk->ids, NO_PRIMITIVE & 0xFF);
  desk->tile.listener = WIDE(take_cut_outs);
  WIDE(tile_rasterize)(&desk->tile, desk->job->opaque, effect);
}

// Leaves counts that are not 0 in shadow. False if there is none in the tile.
static bool count_shadow(Desk *desk, const TileShadow *shadow) {
  Tile *tile = &desk->tile;
  if (shadow->covering
          ? !bins_touch(shadow->covering, tile->index)
          : !bins_touch(shadow->in_front, tile->index) && !bins_touch(shadow->behind, tile->index))
    return false;
  clear(desk, desk->counts, 0);
  if (shadow->covering) {
    tile->depths = (Floats *)desk->counts;
    WIDE(tile_rasterize)(tile, shadow->covering, KEEP_DEPTH);
    tile->depths = desk->depths;
  } else {
    WIDE(tile_count)(tile, shadow->in_front, false);
    WIDE(tile_count)(tile, shadow->behind, true);
  }
  return true;
}

static void draw_tile_shadow(Desk *desk, const TileShadow *shadow, uint16_t *shadowed) {
  int count = desk->tile.block_count * desk->tile.samples;
  if (!count_shadow(desk, shadow)) {
    memset(shadowed, 0, count * sizeof *shadowed);
    return;
  }
  for (int i = 0; i < count; i++)
    shadowed[i] = (uint16_t)~mask_bits(equal_ints(desk->counts[i], splat_int(0)));
}

static void draw_ordered(Desk *desk) {
  if (desk->job->in_order) clear(desk, desk->counts, 0);
  desk->tile.listener = WIDE(take_in_order);
  desk->tile.reports_hidden = desk->job->in_order;
  WIDE(tile_rasterize)(&desk->tile, desk->job->ordered, REPORT);
  WIDE(queue_flush)(desk);
}

void WIDE(paint_tile)(const Job *job, Worker *worker, int tile) {
  Desk *desk = sit_down(job, worker, tile);
  bool opaque = bins_touch(job->opaque, tile), ordered = bins_touch(job->ordered, tile);
  if (!opaque && !ordered && job->background.kind == BACKDROP_KEEP) return;
  if (!opaque && !ordered && job->background.kind == BACKDROP_COLOR) {
    WIDE(fill_with_background)(job, &desk->tile);
    return;
  }
  draw_opaque(desk, KEEP_NEAREST);
  for (int k = 0; k < job->shadow_count; k++)
    draw_tile_shadow(desk, &job->shadows[k],
                     worker->shadow_lanes + (size_t)k * TILE_BLOCKS * MAX_SAMPLES);
  WIDE(canvas_begin)(desk, !ordered);
  if (opaque) WIDE(queue_visible)(desk, WIDE(drain_to_canvas));
  if (ordered) draw_ordered(desk);
  WIDE(canvas_resolve)(desk);
}

void WIDE(describe_tile)(const Job *job, Worker *worker, int tile) {
  Desk *desk = sit_down(job, worker, tile);
  bool any_drawn = bins_touch(job->opaque, tile);
  if (any_drawn) draw_opaque(desk, KEEP_NEAREST);
  WIDE(describe_visible)(desk, any_drawn);
}

void WIDE(depth_tile)(const Job *job, Worker *worker, int tile) {
  Desk *desk = sit_down(job, worker, tile);
  draw_opaque(desk, KEEP_DEPTH);
  size_t stride = job->buffers.stride, first = desk->tile.y * stride + desk->tile.x;
  WIDE(store_words)(&desk->tile, (const Ints *)desk->depths, job->buffers.depths + first, stride);
}
