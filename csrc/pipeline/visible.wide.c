// From the tile's ids to fragments: each visible primitive is shaded once for each pixel, however
// many samples it covers and however much was drawn behind it.
#include "pipeline/wide_desk.h"

// Spans are chained by group, so that a batch is full even where materials alternate.
typedef struct Sorting {
  Desk *desk;
  uint32_t span_count, group_count;
  uint32_t group, first_id, id_count; // of the last span, and likely of the next
} Sorting;

INLINE void find_group(Sorting *sorting, uint32_t id) {
  const Bins *bins = sorting->desk->job->opaque;
  uint32_t group = bins->items[bins->slots[id >> PRIMITIVE_BITS].item].group;
  sorting->group = group;
  sorting->first_id = bins->group_starts[group] << PRIMITIVE_BITS;
  sorting->id_count = (bins->group_starts[group + 1] << PRIMITIVE_BITS) - sorting->first_id;
}

INLINE Span *chain_span(Sorting *sorting) {
  Desk *desk = sorting->desk;
  uint32_t *ends = desk->worker->chains + 2 * (size_t)sorting->group, index = ++sorting->span_count;
  if (ends[0]) {
    desk->chained[ends[1]].link = (uint16_t)index;
  } else {
    ends[0] = index;
    desk->groups_seen[sorting->group_count++] = sorting->group;
  }
  ends[1] = index;
  return &desk->chained[index];
}

INLINE Mask in_group(const Sorting *sorting, Ints ids) {
  return less_uints((Uints)ids - sorting->first_id, (Uints)splat_int((int32_t)sorting->id_count));
}

// `covers` has the lanes of each sample that show the same primitive as `sample` does.
INLINE void chain_by_group(Sorting *sorting, int block, int sample, const Ints *ids, unsigned lanes,
                           const unsigned *covers, int samples) {
  while (lanes) {
    unsigned taken = lanes & mask_bits(in_group(sorting, *ids));
    if (!taken) {
      find_group(sorting, (uint32_t)(*ids)[__builtin_ctz(lanes)]);
      continue;
    }
    Span *span = chain_span(sorting);
    *span = (Span){(uint16_t)block, (uint16_t)taken, .sample = (uint8_t)sample, .whole = !covers};
    for (int s = 0; covers && s < samples; s++) span->samples[s] = (uint16_t)(covers[s] & taken);
    lanes &= ~taken;
  }
}

INLINE unsigned lanes_drawn(Ints ids) {
  return ~mask_bits(equal_ints(ids, splat_int((int32_t)NO_PRIMITIVE))) & ALL_LANES;
}

INLINE void chain_block(Sorting *sorting, int block, int samples) {
  const Ints *ids = sorting->desk->ids + (size_t)block * samples;
  Mask alike = mask_from_bits(ALL_LANES);
  UNROLL for (int s = 1; s < samples; s++) alike &= equal_ints(ids[0], ids[s]);
  if (all(alike)) {
    chain_by_group(sorting, block, 0, ids, lanes_drawn(ids[0]), NULL, samples);
    return;
  }
  unsigned done[MAX_SAMPLES] = {0};
  UNROLL for (int s = 0; s < samples; s++) {
    unsigned fresh = lanes_drawn(ids[s]) & ~done[s], covers[MAX_SAMPLES] = {0};
    UNROLL for (int later = s; later < samples; later++) {
      covers[later] = fresh & mask_bits(equal_ints(ids[s], ids[later]));
      done[later] |= covers[later];
    }
    chain_by_group(sorting, block, s, ids + s, fresh, covers, samples);
  }
}

INLINE void chain_blocks(Sorting *sorting, int samples) {
  for (int block = 0, count = sorting->desk->tile.block_count; block < count; block++)
    chain_block(sorting, block, samples);
}

void WIDE(queue_visible)(Desk *desk, Drain *drain) {
  const Job *job = desk->job;
  Sorting sorting = {.desk = desk};
  int samples = desk->tile.samples;
  if (samples == 1) chain_blocks(&sorting, 1);
  if (samples == 4) chain_blocks(&sorting, 4);
  if (samples == 8) chain_blocks(&sorting, 8);
  desk->blend = BLEND_NONE;
  for (uint32_t k = 0; k < sorting.group_count; k++) {
    uint32_t group = desk->groups_seen[k], *ends = desk->worker->chains + 2 * (size_t)group;
    WIDE(queue_begin)(desk, job->opaque, &job->lineup->groups[group], drain);
    for (uint32_t index = ends[0]; index; index = desk->chained[index].link) {
      const Span *span = &desk->chained[index];
      queue_add(desk, span, desk->ids[span->block * samples + span->sample],
                splat_int(span->sample));
    }
    ends[0] = 0;
  }
  WIDE(queue_flush)(desk);
}
