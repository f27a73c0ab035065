// From the tile's ids to fragments: each visible primitive is shaded once for each pixel, however
// many samples it covers and however much was drawn behind it.
#include "pipeline/wide_desk.h"

enum { OPEN_CHAINS = 128 };

// Spans are chained by cluster and the chains by group, so that a batch is full even where
// materials alternate, and a vector seldom straddles two clusters.
typedef struct Sorting {
  Desk *desk;
  uint32_t span_count, chain_count, group_count;
  uint32_t slot;  // of the span being made
  uint16_t *open; // by slot. Two clusters that collide here merely get more chains.
} Sorting;

INLINE uint16_t start_chain(Sorting *sorting, uint32_t slot) {
  Desk *desk = sorting->desk;
  const Bins *bins = desk->job->opaque;
  const ClusterSlot *cluster = &bins->slots[slot];
  uint32_t group = bins->items[cluster->item].group, *head = &desk->worker->first_chains[group];
  if (!*head) desk->groups_seen[sorting->group_count++] = group;
  desk->chains[++sorting->chain_count] =
      (Chain){slot, (uint16_t)(sorting->span_count + 1), .next = (uint16_t)*head};
  *head = sorting->chain_count;
  return (uint16_t)*head;
}

INLINE Span *chain_span(Sorting *sorting) {
  Desk *desk = sorting->desk;
  uint16_t *open = &sorting->open[sorting->slot * 0x9E3779B1 / (UINT32_MAX / OPEN_CHAINS + 1)];
  if (desk->chains[*open].slot != sorting->slot) *open = start_chain(sorting, sorting->slot);
  Chain *chain = &desk->chains[*open];
  uint16_t index = (uint16_t)++sorting->span_count;
  desk->chained[chain->last].link = index;
  chain->last = index;
  return &desk->chained[index];
}

// `covers` has the lanes of each sample that show the same primitive as `sample` does.
INLINE void chain_by_cluster(Sorting *sorting, int block, int sample, const Ints *ids,
                             unsigned lanes, const unsigned *covers, int samples) {
  Ints slots = (Ints)((Uints)*ids >> PRIMITIVE_BITS);
  while (lanes) {
    sorting->slot = (uint32_t)(*ids)[__builtin_ctz(lanes)] >> PRIMITIVE_BITS;
    unsigned taken = lanes & mask_bits(equal_ints(slots, splat_int((int32_t)sorting->slot)));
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
    chain_by_cluster(sorting, block, 0, ids, lanes_drawn(ids[0]), NULL, samples);
    return;
  }
  unsigned done[MAX_SAMPLES] = {0};
  UNROLL for (int s = 0; s < samples; s++) {
    unsigned fresh = lanes_drawn(ids[s]) & ~done[s], covers[MAX_SAMPLES] = {0};
    UNROLL for (int later = s; later < samples; later++) {
      covers[later] = fresh & mask_bits(equal_ints(ids[s], ids[later]));
      done[later] |= covers[later];
    }
    chain_by_cluster(sorting, block, s, ids + s, fresh, covers, samples);
  }
}

INLINE void chain_blocks(Sorting *sorting, int samples) {
  for (int block = 0, count = sorting->desk->tile.block_count; block < count; block++)
    chain_block(sorting, block, samples);
}

// A cluster's records are needed at once when its fragments are interpolated.
static void prefetch_records(const Desk *desk, const Chain *chain) {
  const char *records = (const char *)desk->job->opaque->slots[chain->slot].records;
  for (size_t at = 0; at < sizeof(float) * RECORD_BASE * CLUSTER_VERTICES; at += CACHE_LINE)
    __builtin_prefetch(records + at);
}

static void queue_chain(Desk *desk, const Chain *chain) {
  int samples = desk->tile.samples;
  prefetch_records(desk, chain);
  for (uint32_t index = chain->first; index; index = desk->chained[index].link) {
    const Span *span = &desk->chained[index];
    queue_add(desk, span, chain->slot, desk->ids[span->block * samples + span->sample],
              splat_int(span->sample));
  }
}

void WIDE(queue_visible)(Desk *desk, Drain *drain) {
  const Job *job = desk->job;
  Sorting sorting = {.desk = desk, .open = (uint16_t[OPEN_CHAINS]){0}};
  desk->chains[0].slot = UINT32_MAX;
  int samples = desk->tile.samples;
  if (samples == 1) chain_blocks(&sorting, 1);
  if (samples == 4) chain_blocks(&sorting, 4);
  if (samples == 8) chain_blocks(&sorting, 8);
  desk->blend = BLEND_NONE;
  for (uint32_t k = 0; k < sorting.group_count; k++) {
    uint32_t group = desk->groups_seen[k], *head = &desk->worker->first_chains[group];
    WIDE(queue_begin)(desk, job->opaque, &job->lineup->groups[group], drain);
    for (; *head; *head = desk->chains[*head].next) queue_chain(desk, &desk->chains[*head]);
  }
  WIDE(queue_flush)(desk);
}
