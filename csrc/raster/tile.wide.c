#include "raster/wide_tile.h"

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
static void prefetch_cluster(const Bins *bins, uint32_t entry) {
  if (entry & LARGE_ENTRY) return;
  const ClusterSlot *slot = &bins->slots[entry];
  const char *points = (const char *)slot->points;
  for (size_t at = 0; at < sizeof(ClusterPoints); at += CACHE_LINE) __builtin_prefetch(points + at);
  for (int at = 0; at < CLUSTER_PRIMITIVES * 3 / 4; at += CACHE_LINE / 4)
    __builtin_prefetch(slot->primitives + at);
}

static void draw_entry(Tile *tile, const Bins *bins, const BinChunk *chunk, uint32_t entry,
                       Effect effect) {
  if (entry & LARGE_ENTRY) {
    const LargeTriangle *triangle = &chunk->triangles[entry & ~LARGE_ENTRY];
    if (bins->item_count > 0)
      effect =
          begin_item(tile, &bins->items[bins->slots[triangle->id >> PRIMITIVE_BITS].item], effect);
    WIDE(draw_large_triangle)(tile, triangle, effect);
  } else {
    const ClusterSlot *slot = &bins->slots[entry];
    const Item *item = &bins->items[slot->item];
    if (item->trace) {
      item->trace(tile->context, item, entry << PRIMITIVE_BITS, begin_item(tile, item, effect));
      return;
    }
    WIDE(draw_small_cluster)
    (tile, item, slot, entry << PRIMITIVE_BITS, begin_item(tile, item, effect));
  }
}

void WIDE(tile_rasterize)(Tile *tile, const Bins *bins, Effect effect) {
  for (const BinChunk *chunk = bins->chunks; chunk && chunk < bins->chunks + bins->chunk_count;
       chunk++) {
    uint32_t end = chunk->starts[tile->index + 1];
    for (uint32_t i = chunk->starts[tile->index]; i < end; i++) {
      if (i + 1 < end) prefetch_cluster(bins, chunk->entries[i + 1]);
      draw_entry(tile, bins, chunk, chunk->entries[i], effect);
    }
  }
  WIDE(tile_report)(tile);
}
