#include "raster/bins.h"

#include "base/pool.h"
#include "raster/frustum.h"

#include <string.h>

enum { ITEMS_A_TASK = 256, MIN_CHUNK_WORK = 8, CHUNKS_A_THREAD = 4 };

typedef struct Production {
  Bins *bins;
  Producer *produce;
  void *context;
  size_t work;
} Production;

bool bins_begin(Bins *bins, const View *view, size_t count) {
  bins->view = view;
  bins->in_order = false;
  bins->item_count = bins->chunk_count = 0;
  return RESERVE(bins->items, count);
}

// The transposed cofactors are the inverse, up to the determinant.
static void find_local_eye(Item *item, Vec4 eye, const Vec3 rows[3], double determinant) {
  const Mat4 *matrix = item->matrix;
  double away[3] = {eye.x, eye.y, eye.z};
  Vec3 local = {0, 0, 0};
  for (int k = 0; k < 3; k++)
    local = vec3_add(local, vec3_scale(rows[k], away[k] - eye.w * matrix->m[k][3]));
  vec3_to_floats(vec3_scale(local, 1 / fabs(determinant)), item->eye);
  item->eye[3] = (float)eye.w;
}

static void place_item(const View *view, Item *item) {
  Mat4 to_screen = mat4_multiply(&view->to_screen, item->matrix);
  for (int row = 0; row < 4; row++)
    for (int column = 0; column < 4; column++)
      item->to_screen[row][column] = (float)to_screen.m[row][column];
  const Geometry *geometry = item->geometry;
  Frustum frustum = frustum_of(view, item);
  float low[3], high[3];
  vec3_to_floats(geometry->box.low, low);
  vec3_to_floats(geometry->box.high, high);
  item->cluster_count = frustum_excludes(&frustum, low, high) ? 0 : geometry->clusters->count;

  Vec3 rows[3];
  double determinant = mat4_normal_rows(item->matrix, rows);
  bool affine = mat4_is_affine(item->matrix);
  item->mirrored = view->mirrored != (affine && determinant < 0);
  memset(item->eye, 0, sizeof item->eye);
  if (affine && determinant != 0 && item->cluster_count > 1)
    find_local_eye(item, view->eye, rows, determinant);
}

static void place_items(void *context, size_t begin, size_t end) {
  const Bins *bins = context;
  for (size_t i = begin; i < end; i++) place_item(bins->view, &bins->items[i]);
}

static uint64_t number_clusters(Bins *bins) {
  uint64_t total = 0;
  for (Item *item = bins->items; item < bins->items + bins->item_count; item++) {
    item->first_slot = (uint32_t)total;
    total += item->cluster_count;
  }
  return total;
}

static uint32_t item_holding(const Bins *bins, size_t work) {
  uint32_t low = 0, high = bins->item_count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(bins->items[middle].first_slot <= work ? &low : &high) = middle;
  }
  return low;
}

// A box that reaches behind the eye may touch any tile.
static void bin_traced(const Bins *bins, BinChunk *chunk, uint32_t index) {
  const Item *item = &bins->items[index];
  const Geometry *geometry = item->geometry;
  bins->slots[item->first_slot] = (ClusterSlot){geometry->clusters->primitives,
                                                geometry->records,
                                                geometry->points,
                                                item->owner,
                                                index,
                                                .group = item->group};
  Mat4 to_screen = mat4_multiply(&bins->view->to_screen, item->matrix);
  Box box = box_transform(geometry->box, &to_screen);
  for (int corner = 0; corner < 8; corner++) {
    Vec3 p = box_corner(geometry->box, corner);
    if (mat4_apply(&to_screen, (Vec4){p.x, p.y, p.z, 1}).w <= 0)
      box = (Box){{0, 0, 0}, {INFINITY, INFINITY, 0}};
  }
  int columns = tile_columns(bins->view), rows = tile_rows(bins->view);
  double width = TILE_WIDTH * SUBPIXELS, height = TILE_HEIGHT * SUBPIXELS;
  int left = (int)lesser(columns, larger(0, box.low.x / width));
  for (int y = (int)lesser(rows, larger(0, box.low.y / height)); y < rows; y++)
    for (int x = left; x < columns && x * width <= box.high.x && y * height <= box.high.y; x++)
      chunk_add(chunk, y * columns + x, item->first_slot);
}

static void bin_items(void *context, BinChunk *chunk, size_t begin, size_t end) {
  const Bins *bins = context;
  for (uint32_t index = item_holding(bins, begin); begin < end; index++) {
    const Item *item = &bins->items[index];
    size_t stop = item->first_slot + item->cluster_count;
    stop = stop < end ? stop : end;
    if (begin == item->first_slot && stop > begin && item->trace) bin_traced(bins, chunk, index);
    if (stop > begin && !item->trace)
      WIDE_PICK(bin_clusters)(bins, chunk, index, (uint32_t)(begin - item->first_slot),
                              (uint32_t)(stop - item->first_slot));
    begin = stop;
  }
}

bool bins_fill(Bins *bins, Error *error) {
  parallel_ranges(place_items, bins, bins->item_count, ITEMS_A_TASK);
  uint64_t clusters = number_clusters(bins);
  if (clusters > MAX_SLOTS)
    return FAIL(error, "too much is in view: the limit is %u clusters, about 2 billion triangles",
                MAX_SLOTS);
  if (!RESERVE(bins->slots, clusters)) return out_of_memory(error);
  return bins_produce(bins, bin_items, bins, clusters, error);
}

// A counting sort, which keeps the order within each tile.
static bool sort_by_tile(BinChunk *chunk, size_t tiles) {
  if (!RESERVE(chunk->entries, chunk->count) || !RESERVE(chunk->starts, tiles + 2)) return false;
  uint32_t *starts = chunk->starts, *entries = chunk->entries, count = chunk->count;
  const PendingEntry *pending = chunk->pending;
  memset(starts, 0, (tiles + 2) * sizeof *starts);
  for (uint32_t i = 0; i < count; i++) starts[pending[i].tile + 2]++;
  for (size_t tile = 0; tile < tiles; tile++) starts[tile + 2] += starts[tile + 1];
  for (uint32_t i = 0; i < count; i++) entries[starts[pending[i].tile + 1]++] = pending[i].entry;
  return true;
}

static void produce_chunk(void *context, size_t index) {
  const Production *production = context;
  const Bins *bins = production->bins;
  BinChunk *chunk = &bins->chunks[index];
  chunk->count = chunk->triangle_count = 0;
  chunk->failed = false;
  production->produce(production->context, chunk, production->work * index / bins->chunk_count,
                      production->work * (index + 1) / bins->chunk_count);
  size_t tiles = (size_t)tile_columns(bins->view) * tile_rows(bins->view);
  chunk->failed = chunk->failed || !sort_by_tile(chunk, tiles);
}

bool bins_produce(Bins *bins, Producer *produce, void *context, size_t work, Error *error) {
  if (!bins->chunks) bins->chunks = allocate_zeroed(MAX_BIN_CHUNKS, sizeof(BinChunk));
  if (!bins->chunks) return out_of_memory(error);
  size_t chunks = (work + MIN_CHUNK_WORK - 1) / MIN_CHUNK_WORK;
  size_t most = (size_t)lesser(CHUNKS_A_THREAD * pool_threads(), MAX_BIN_CHUNKS);
  bins->chunk_count = (uint32_t)(chunks < most ? chunks : most);
  parallel_for(produce_chunk, &(Production){bins, produce, context, work}, bins->chunk_count);
  for (uint32_t index = 0; index < bins->chunk_count; index++)
    if (bins->chunks[index].failed) return out_of_memory(error);
  return may_continue(error);
}

bool bins_touch(const Bins *bins, int tile) {
  for (uint32_t index = 0; index < bins->chunk_count; index++)
    if (bins->chunks[index].starts[tile] < bins->chunks[index].starts[tile + 1]) return true;
  return false;
}

void bins_free(Bins *bins) {
  for (int index = 0; bins->chunks && index < MAX_BIN_CHUNKS; index++) {
    BinChunk *chunk = &bins->chunks[index];
    release(chunk->pending);
    release(chunk->entries);
    release(chunk->starts);
    release(chunk->triangles);
  }
  release(bins->chunks);
  release(bins->items);
  release(bins->slots);

  *bins = (Bins){0};
}
