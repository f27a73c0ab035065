// Draws that cannot go straight into the depth buffer: those with holes cut in them, and those
// that blend, stencil or test depth in another way, whose fragments are shaded in drawing order.
#include "pipeline/wide_desk.h"
#include "raster/wide_effect.h"

static const DrawState TRANSLUCENT = {
    TEST_LESS, false, true, BLEND_ALPHA, {.test = TEST_ALWAYS}, {.test = TEST_ALWAYS}};

INLINE void queue_entry(Desk *desk, Tally *tally, const Coverage *coverage, int entry,
                        int samples) {
  const uint16_t *lanes = coverage->lanes + (size_t)entry * samples;
  unsigned in_any = 0, in_all = ALL_LANES;
  Ints sample = splat_int(0);
  for (int s = samples - 1; s >= 0; s--) {
    in_any |= lanes[s], in_all &= lanes[s];
    sample = choose_ints(mask_from_bits(lanes[s]), splat_int(s), sample);
  }
  if (!in_any) return;
  uint32_t id = coverage->blocks[entry].id;
  Span *span = queue_add(desk, tally, coverage->blocks[entry].block, in_any, id >> PRIMITIVE_BITS,
                         splat_int((int32_t)id), samples > 1 ? sample : splat_int(0));
  span->entry = (uint16_t)entry, span->whole = in_any == in_all;
  for (int s = 0; s < samples && samples > 1; s++) span->samples[s] = lanes[s];
}

INLINE void queue_entries(Desk *desk, const Coverage *coverage, int samples) {
  Tally tally = open_tally(&desk->queue);
  for (int entry = 0, count = coverage->count; entry < count; entry++)
    queue_entry(desk, &tally, coverage, entry, samples);
  close_tally(&desk->queue, tally);
}

static void queue_coverage(Desk *desk, const Coverage *coverage) {
  if (desk->tile.samples == 1) {
    queue_entries(desk, coverage, 1);
  } else {
    queue_entries(desk, coverage, desk->tile.samples);
  }
}

static void drain_cut(Desk *desk) {
  const Queue *queue = &desk->queue;
  Shading *shading = WIDE(queue_interpolate)(desk, queue->group->appearance.cut_needs);
  Column *kept = &shading->color[3];
  const char *failure = WIDE(cut_out)(shading, desk->cutoff, kept);
  if (failure) desk->job->crew->failure = failure;
  int first = 0, samples = desk->tile.samples;
  for (const Span *span = queue->spans; !failure && span < queue->spans + queue->span_count;
       span++) {
    unsigned lanes = mask_bits(greater(unpack(span, varying(kept->at), first), splat(0)));
    lanes |= ~(unsigned)span->lanes;
    for (int s = 0; s < samples; s++) desk->tile.coverage.lanes[span->entry * samples + s] &= lanes;
    first += __builtin_popcount(span->lanes);
  }
}

static const Group *group_of(const Desk *desk, const Coverage *coverage) {
  return &desk->job->lineup->groups[coverage->item->group];
}

// Takes the fragments that the material cuts away out of the coverage.
static void cut_coverage(Desk *desk, const Bins *bins, Coverage *coverage, float cutoff) {
  WIDE(queue_begin)(desk, bins, group_of(desk, coverage), drain_cut);
  desk->cutoff = cutoff;
  queue_coverage(desk, coverage);
  WIDE(queue_flush)(desk);
}

static float solid_cutoff(const Appearance *appearance, Solidity solidity) {
  if (!isnan(appearance->material->alpha_cutoff)) return (float)appearance->material->alpha_cutoff;
  if (!appearance->varying_alpha) return -INFINITY;
  return solidity == SOLID_IF_OPAQUE ? 0.998F : 0.5F * appearance->color.a;
}

INLINE void draw_cut_outs(Desk *desk, Coverage *coverage, int samples) {
  cut_coverage(desk, desk->job->opaque, coverage,
               solid_cutoff(&group_of(desk, coverage)->appearance, desk->job->solidity));
  Buffers buffers = buffers_of(&desk->tile);
  for (int entry = 0, count = coverage->count; entry < count; entry++) {
    struct CoveredBlock covered = coverage->blocks[entry];
    for (int s = 0, at = entry * samples; s < samples; s++, at++)
      affect(buffers, KEEP_NEAREST, covered.block * samples + s,
             mask_from_bits(coverage->lanes[at]), coverage->depths[at], covered.id);
  }
}

void WIDE(take_cut_outs)(void *context, Coverage *coverage) {
  Desk *desk = context;
  if (desk->tile.samples == 1) {
    draw_cut_outs(desk, coverage, 1);
  } else {
    draw_cut_outs(desk, coverage, desk->tile.samples);
  }
}

INLINE unsigned passing(Test test, Mask is_less, Mask is_equal) {
  unsigned lower = mask_bits(is_less), same = mask_bits(is_equal);
  return (test & TEST_LESS ? lower : 0) | (test & TEST_EQUAL ? same : 0) |
         (test & TEST_GREATER ? ~(lower | same) : 0);
}

INLINE Ints operate(StencilOperation operation, int value, unsigned lanes, Ints stored) {
  if (operation == STENCIL_KEEP) return stored;
  Ints changed = operation == STENCIL_ZERO        ? splat_int(0)
                 : operation == STENCIL_REPLACE   ? splat_int(value)
                 : operation == STENCIL_INCREMENT ? stored + 1
                 : operation == STENCIL_DECREMENT ? stored - 1
                                                  : ~stored;
  return choose_ints(mask_from_bits(lanes & ALL_LANES), changed & 0xFF, stored);
}

// The stencil and depth tests of one vector of samples. Returns the lanes that pass both.
INLINE unsigned test_samples(Desk *desk, const DrawState *state, bool front, int at, unsigned lanes,
                             Floats depth) {
  const Stencil *stencil = front ? &state->front : &state->back;
  Ints count = desk->counts[at], value = splat_int(stencil->value & 0xFF);
  Floats stored = desk->depths[at];
  unsigned allowed =
      lanes & passing(stencil->test, less_ints(value, count), equal_ints(value, count));
  unsigned passed =
      allowed & passing(state->depth_test, greater(depth, stored), equal(depth, stored));
  count = operate(stencil->fail, stencil->value, lanes & ~allowed, count);
  count = operate(stencil->depth_fail, stencil->value, allowed & ~passed, count);
  desk->counts[at] = operate(stencil->pass, stencil->value, passed, count);
  if (state->depth_write) desk->depths[at] = choose(mask_from_bits(passed), depth, stored);
  return passed;
}

static void test_coverage(Desk *desk, const DrawState *state, Coverage *coverage) {
  int samples = desk->tile.samples;
  for (int entry = 0; entry < coverage->count; entry++) {
    struct CoveredBlock covered = coverage->blocks[entry];
    for (int s = 0, at = entry * samples; s < samples; s++, at++)
      coverage->lanes[at] =
          (uint16_t)test_samples(desk, state, covered.front, covered.block * samples + s,
                                 coverage->lanes[at], coverage->depths[at]);
  }
}

void WIDE(take_in_order)(void *context, Coverage *coverage) {
  Desk *desk = context;
  const Job *job = desk->job;
  const Group *group = group_of(desk, coverage);
  const Instance *instance = coverage->item->owner;
  const DrawState *state = job->in_order ? instance->draw->state : &TRANSLUCENT;
  if (group->appearance.cuts)
    cut_coverage(desk, job->ordered, coverage, (float)group->appearance.material->alpha_cutoff);
  if (job->in_order) test_coverage(desk, state, coverage);
  if (!state->color_write) return;
  if (desk->blend != state->blend) WIDE(queue_flush)(desk);
  WIDE(queue_begin)(desk, job->ordered, group, WIDE(drain_to_canvas));
  desk->blend = state->blend;
  queue_coverage(desk, coverage);
}
