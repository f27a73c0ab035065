// Turning the queue into a batch for shading.
#include "pipeline/wide_desk.h"

void WIDE(queue_flush)(Desk *desk) {
  Queue *queue = &desk->queue;
  if (queue->count > 0 && !desk->job->crew->failure) {
    // The last fragment fills the last vector, so that every lane is a real point of a surface.
    // It fills the next too, which the last run spills into unless it starts on a whole vector.
    for (int at = queue->count; at < queue->count + 2 * LANES; at += LANES) {
      store_ints(queue->ids + at, splat_int((int32_t)queue->ids[queue->count - 1]));
      store_ints(queue->places + at, splat_int(queue->places[queue->count - 1]));
    }
    queue->run_starts[queue->run_count] = (queue->count + LANES - 1) / LANES * LANES;
    queue->drain(desk);
  }
  queue->count = queue->span_count = queue->run_count = 0;
}

void WIDE(queue_begin)(Desk *desk, const Bins *bins, const Group *group, Drain *drain) {
  Queue *queue = &desk->queue;
  if (queue->bins == bins && queue->group == group && queue->drain == drain) return;
  WIDE(queue_flush)(desk);
  queue->bins = bins;
  queue->group = group;
  queue->drain = drain;
  memset(desk->remembered_ids, 0xFF, sizeof desk->remembered_ids);
  desk->vertex_table.first_id = NO_PRIMITIVE;
}

// The share of each fragment's samples that one of the tile's shadows leaves lit.
INLINE Floats share_lit(const Span *span, const uint16_t *shadowed, int samples) {
  unsigned differing = 0;
  for (int s = 1; s < samples; s++) differing |= shadowed[s] ^ shadowed[0];
  if (!differing) return choose(mask_from_bits(shadowed[0]), splat(0), splat(1));
  Floats lit = splat(0), covered = splat(0);
  for (int s = 0; s < samples; s++) {
    unsigned lanes = lanes_at_sample(span, s);
    covered = choose(mask_from_bits(lanes), covered + 1.0F, covered);
    lit = choose(mask_from_bits(lanes & ~shadowed[s]), lit + 1.0F, lit);
  }
  return lit / maximum(covered, splat(1));
}

static void read_tile_shadow(const Desk *desk, const uint16_t *shadowed, float *visible) {
  const Queue *queue = &desk->queue;
  int samples = desk->tile.samples;
  for (const Span *span = queue->spans, *end = span + queue->span_count; span < end; span++) {
    Floats lit = samples == 1 ? share_lit(span, shadowed + span->block, 1)
                              : share_lit(span, shadowed + (size_t)span->block * samples, samples);
    store(visible, compress(mask_from_bits(span->lanes), lit));
    visible += __builtin_popcount(span->lanes);
  }
  store(visible, splat(1));
}

Shading *WIDE(queue_interpolate)(Desk *desk, unsigned needs) {
  const Appearance *appearance = &desk->queue.group->appearance;
  Column *columns = desk->worker->shadow_columns;
  desk->fragments.count = desk->queue.count;
  desk->fragments.tile_shadows = desk->job->shadow_count > 0 ? columns : NULL;
  desk->fragments.in_depth_buffer = desk->queue.bins == desk->job->opaque;
  if (needs & NEED_SITE && appearance->traits.shadowed)
    needs |= desk->job->shadow_needs[desk->fragments.in_depth_buffer];
  if (needs)
    (desk->queue.group->traced ? WIDE(interpolate_traced) : WIDE(interpolate))(desk, needs);
  for (int k = 0; k < desk->job->shadow_count && appearance->traits.shadowed; k++)
    read_tile_shadow(desk, desk->worker->shadow_lanes + (size_t)k * TILE_BLOCKS * MAX_SAMPLES,
                     columns[k].at);
  desk->shading.appearance = appearance;
  return &desk->shading;
}

void WIDE(drain_to_canvas)(Desk *desk) {
  Shading *shading = WIDE(queue_interpolate)(desk, desk->queue.group->appearance.needs);
  const char *failure = WIDE(shade)(shading);
  if (failure) {
    desk->job->crew->failure = failure;
    return;
  }
  Floats opaque;
  if (desk->queue.bins == desk->job->opaque) shading->result[3] = constant(&opaque, 1);
  WIDE(canvas_paint)(desk, shading->result);
}
