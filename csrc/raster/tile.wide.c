#include "raster/wide_tile.h"

enum { WORTH_SORTING = 6 }; // clusters

void WIDE(tile_move)(Tile *tile, const View *view, int index) {
  tile->index = index;
  tile->x = index % tile_columns(view) * TILE_WIDTH;
  tile->y = index / tile_columns(view) * TILE_HEIGHT;
  tile->width = view->width - tile->x < TILE_WIDTH ? view->width - tile->x : TILE_WIDTH;
  tile->height = view->height - tile->y < TILE_HEIGHT ? view->height - tile->y : TILE_HEIGHT;
  tile->samples = view->samples;
  tile->block_count = (tile->height + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT * BLOCK_COLUMNS;
  tile->coverage.count = 0;
}

void WIDE(tile_report)(Tile *tile) {
  if (tile->coverage.count > 0) tile->listener(tile->context, &tile->coverage);
  tile->coverage.count = 0;
}

static Effect begin_item(Tile *tile, const Item *item, Effect effect) {
  if (item != tile->coverage.item) WIDE(tile_report)(tile);
  tile->coverage.item = item;
  return item->reported ? REPORT : effect;
}

// Clusters lie all over memory, and their order here is no pattern that a processor could follow.
static void prefetch_cluster(const ClusterSlot *slot) {
  const char *points = (const char *)slot->points;
  for (size_t at = 0; at < sizeof(ClusterPoints); at += CACHE_LINE) __builtin_prefetch(points + at);
  for (int at = 0; at < CLUSTER_PRIMITIVES * 3 / 4; at += CACHE_LINE / 4)
    __builtin_prefetch(slot->primitives + at);
}

static void draw_visit(Tile *tile, const Bins *bins, Visit visit, Effect effect) {
  if (bins->item_count == 0) {
    WIDE(draw_large_triangle)(tile, visit.triangle, effect);
    return;
  }
  const ClusterSlot *slot = &bins->slots[visit.slot];
  const Item *item = &bins->items[slot->item];
  effect = begin_item(tile, item, effect);
  if (visit.triangle) {
    WIDE(draw_large_triangle)(tile, visit.triangle, effect);
  } else if (item->trace) {
    item->trace(tile->context, item, visit.slot << PRIMITIVE_BITS, effect);
  } else if (tile->reports_hidden || !WIDE(is_hidden)(tile, slot)) {
    WIDE(draw_small_cluster)(tile, item, slot, visit.slot << PRIMITIVE_BITS, effect);
  }
}

static float nearest_corner(const LargeTriangle *t) {
  double rise = 0;
  for (int k = 1; k < 3; k++)
    rise = larger(rise, t->depth_dx * (t->x[k] - t->x[0]) + t->depth_dy * (t->y[k] - t->y[0]));
  return (float)lesser(t->depth + rise, 1);
}

// What is reported has been put in its best order, and stays so.
static void measure_visits(const Bins *bins, Visit *visits, int count) {
  for (Visit *visit = visits; visit < visits + count; visit++) {
    const ClusterSlot *slot = &bins->slots[visit->slot];
    visit->nearest = visit->triangle ? nearest_corner(visit->triangle) : slot->nearest;
    if (slot->reported) visit->nearest = 0;
  }
}

// Points and lines hide too little to pay for leaving their order in memory.
static bool is_worth_sorting(const Bins *bins, const Visit *visits, int count) {
  int surfaces = 0;
  for (int i = 0; i < count && surfaces < WORTH_SORTING; i++)
    surfaces += !visits[i].triangle && bins->items[bins->slots[visits[i].slot].item].width == 0;
  return surfaces == WORTH_SORTING;
}

static void draw_visits(Tile *tile, const Bins *bins, Visit *visits, int count, Effect effect) {
  Visit sorted[MAX_VISITS];
  if (effect != REPORT && !bins->in_order && is_worth_sorting(bins, visits, count)) {
    measure_visits(bins, visits, count);
    WIDE(sort_near_first)(visits, count, sorted);
    visits = sorted;
  }
  for (int i = 0; i < count; i++) {
    if (i + 1 < count && !visits[i + 1].triangle)
      prefetch_cluster(&bins->slots[visits[i + 1].slot]);
    draw_visit(tile, bins, visits[i], effect);
  }
}

static Visit visit_for(const BinChunk *chunk, uint32_t entry) {
  if (!(entry & LARGE_ENTRY)) return (Visit){.slot = entry};
  const LargeTriangle *triangle = &chunk->triangles[entry & ~LARGE_ENTRY];
  return (Visit){triangle, triangle->id >> PRIMITIVE_BITS, 0};
}

void WIDE(tile_rasterize)(Tile *tile, const Bins *bins, Effect effect) {
  Visit visits[MAX_VISITS];
  int count = 0;
  for (const BinChunk *chunk = bins->chunks; chunk && chunk < bins->chunks + bins->chunk_count;
       chunk++) {
    for (uint32_t i = chunk->starts[tile->index]; i < chunk->starts[tile->index + 1]; i++) {
      visits[count++] = visit_for(chunk, chunk->entries[i]);
      if (count < MAX_VISITS) continue;
      draw_visits(tile, bins, visits, count, effect);
      count = 0;
    }
  }
  draw_visits(tile, bins, visits, count, effect);
  WIDE(tile_report)(tile);
}
