// From the tile's ids to fragments: each visible primitive is shaded once for each pixel, however
// many samples it covers and however much was drawn behind it.
#include "pipeline/wide_desk.h"

enum { OPEN_CHAINS = 128 };

// Links are chained by cluster and the chains by group, so that a batch is full even where
// materials alternate, and a vector seldom straddles two clusters.
typedef struct Sorting {
  Desk *desk;
  uint32_t link_count, chain_count, group_count;
  uint16_t *open; // by slot. Two clusters that collide here merely get more chains.
} Sorting;

// The first link is 0, and only takes the writes that have no link before them.
INLINE uint16_t start_chain(Sorting *sorting, uint32_t slot) {
  Desk *desk = sorting->desk;
  uint32_t group = desk->job->opaque->slots[slot].group, *head = &desk->worker->first_chains[group];
  desk->groups_seen[sorting->group_count] = group;
  sorting->group_count += !*head;
  desk->chains[++sorting->chain_count] =
      (Chain){slot, (uint16_t)(sorting->link_count + 1), .next = (uint16_t)*head};
  *head = sorting->chain_count;
  return (uint16_t)*head;
}

INLINE void chain_link(Sorting *sorting, uint32_t slot, Link link) {
  Desk *desk = sorting->desk;
  uint16_t *open = &sorting->open[slot * 0x9E3779B1 / (UINT32_MAX / OPEN_CHAINS + 1)];
  if (desk->chains[*open].slot != slot) *open = start_chain(sorting, slot);
  Chain *chain = &desk->chains[*open];
  uint16_t index = (uint16_t)++sorting->link_count;
  desk->links[index] = link;
  desk->links[chain->last].next = index;
  chain->last = index;
}

INLINE void chain_by_cluster(Sorting *sorting, const Ints *ids, Link link) {
  Ints slots = (Ints)((Uints)*ids >> PRIMITIVE_BITS);
  for (unsigned left = link.lanes; left; left &= ~(unsigned)link.lanes) {
    uint32_t slot = (uint32_t)(*ids)[__builtin_ctz(left)] >> PRIMITIVE_BITS;
    link.lanes = (uint16_t)(left & mask_bits(equal_ints(slots, splat_int((int32_t)slot))));
    chain_link(sorting, slot, link);
  }
}

INLINE unsigned lanes_drawn(Ints ids) {
  return ~mask_bits(equal_ints(ids, splat_int((int32_t)NO_PRIMITIVE))) & ALL_LANES;
}

INLINE bool is_filled_by(const Ints *ids, uint32_t slot, int samples) {
  Mask alike = equal_ints((Ints)((Uints)ids[0] >> PRIMITIVE_BITS), splat_int((int32_t)slot));
  UNROLL for (int s = 1; s < samples; s++) alike &= equal_ints(ids[0], ids[s]);
  return all(alike);
}

INLINE void chain_samples(Sorting *sorting, const Ints *ids, int block, int samples) {
  UNROLL for (int s = 0; s < samples; s++) {
    unsigned fresh = lanes_drawn(ids[s]);
    UNROLL for (int earlier = 0; earlier < s; earlier++) {
      fresh &= ~mask_bits(equal_ints(ids[s], ids[earlier]));
    }
    chain_by_cluster(sorting, ids + s,
                     (Link){(uint16_t)block, (uint16_t)fresh, .sample = (uint8_t)s});
  }
}

// Returns how many blocks it has dealt with, of at most `left`.
INLINE int chain_blocks(Sorting *sorting, int block, int left, int samples) {
  const Ints *ids = sorting->desk->ids + (size_t)block * samples;
  uint32_t slot = (uint32_t)ids[0][0] >> PRIMITIVE_BITS;
  int stretch = 0, most = left < UINT8_MAX ? left : UINT8_MAX;
  while (stretch < most && is_filled_by(ids + (size_t)stretch * samples, slot, samples)) stretch++;
  if (stretch == 0) {
    chain_samples(sorting, ids, block, samples);
    return 1;
  }
  if (slot != NO_PRIMITIVE >> PRIMITIVE_BITS)
    chain_link(sorting, slot, (Link){(uint16_t)block, .stretch = (uint8_t)stretch});
  return stretch;
}

// A cluster's records are needed at once when its fragments are interpolated.
static void prefetch_records(const Desk *desk, const Chain *chain) {
  const char *records = (const char *)desk->job->opaque->slots[chain->slot].records;
  for (size_t at = 0; at < sizeof(float) * RECORD_BASE * CLUSTER_VERTICES; at += CACHE_LINE)
    __builtin_prefetch(records + at);
}

INLINE void queue_link(Desk *desk, Tally *tally, Link link, uint32_t slot, int samples) {
  const Ints *ids = desk->ids + (size_t)link.block * samples;
  if (link.stretch) {
    for (size_t i = 0; i < link.stretch; i++)
      queue_add(desk, tally, link.block + i, ALL_LANES, slot, ids[i * samples], splat_int(0))
          ->whole = true;
    return;
  }
  int sample = samples > 1 ? link.sample : 0;
  Span *span = queue_add(desk, tally, link.block, link.lanes, slot, ids[sample], splat_int(sample));
  span->whole = samples == 1;
  if (samples == 1) return;
  UNROLL for (int s = 0; s < samples; s++) {
    span->samples[s] = (uint16_t)(link.lanes & mask_bits(equal_ints(ids[sample], ids[s])));
  }
}

INLINE void queue_chains(Desk *desk, uint32_t first, int samples) {
  Tally tally = open_tally(&desk->queue);
  for (uint32_t index = first; index; index = desk->chains[index].next) {
    const Chain chain = desk->chains[index];
    prefetch_records(desk, &chain);
    for (uint32_t link = chain.first; link; link = desk->links[link].next)
      queue_link(desk, &tally, desk->links[link], chain.slot, samples);
  }
  close_tally(&desk->queue, tally);
}

INLINE void sort_and_queue(Desk *desk, Drain *drain, int samples) {
  const Job *job = desk->job;
  Sorting sorting = {.desk = desk, .open = (uint16_t[OPEN_CHAINS]){0}};
  desk->chains[0].slot = UINT32_MAX;
  for (int block = 0, count = desk->tile.block_count; block < count;)
    block += chain_blocks(&sorting, block, count - block, samples);
  for (uint32_t k = 0; k < sorting.group_count; k++) {
    uint32_t group = desk->groups_seen[k], *head = &desk->worker->first_chains[group];
    WIDE(queue_begin)(desk, job->opaque, &job->lineup->groups[group], drain);
    queue_chains(desk, *head, samples);
    *head = 0;
  }
}

void WIDE(queue_visible)(Desk *desk, Drain *drain) {
  desk->blend = BLEND_NONE;
  int samples = desk->tile.samples;
  if (samples == 1) sort_and_queue(desk, drain, 1);
  if (samples == 4) sort_and_queue(desk, drain, 4);
  if (samples == 8) sort_and_queue(desk, drain, 8);
  WIDE(queue_flush)(desk);
}
