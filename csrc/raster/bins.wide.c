// Culling and projecting an item's clusters, and putting each in the bins that it touches.
#include "raster/clip.h"
#include "raster/frustum.h"
#include "raster/wide_cluster.h"

typedef struct ScreenCluster {
  int32_t x[CLUSTER_VERTICES], y[CLUSTER_VERTICES];
  float depth[CLUSTER_VERTICES];
  uint64_t outside; // a bit for each vertex that needs clipping
  float left, top, right, bottom, nearest;
} ScreenCluster;

// What the primitives of one cluster are binned with.
typedef struct Binning {
  const View *view;
  BinChunk *chunk;
  const Item *item;
  const ClusterPoints *points;
  const ScreenCluster *screen;
  Mat4 to_screen; // in double precision, for clipping
} Binning;

// True if every triangle in the cone turns the unwanted side to the eye.
static bool faces_away(const Item *item, const ClusterBounds *bounds) {
  if (item->faces == ALL_FACES || bounds->spread > 1) return false;
  float along = 0, distance = 0, radius = 0;
  for (int k = 0; k < 3; k++) {
    float half = (bounds->high[k] - bounds->low[k]) / 2 * item->eye[3];
    float from_eye = bounds->low[k] * item->eye[3] + half - item->eye[k];
    along += from_eye * bounds->axis[k];
    distance += from_eye * from_eye;
    radius += half * half;
  }
  return (item->faces == FRONT_FACES ? along : -along) >
         bounds->spread * sqrtf(distance) + sqrtf(radius);
}

static void project_cluster(const View *view, const Item *item, const ClusterPoints *points,
                            int count, ScreenCluster *screen) {
  Floats left = splat(INFINITY), top = left, right = -left, bottom = right, nearest = right;
  screen->outside = 0;
  for (int i = 0; i < count; i += LANES) {
    Projected p = project(item, points, i);
    Mask inside = needs_no_clipping(view, &p);
    screen->outside |= (uint64_t)(~mask_bits(inside) & ALL_LANES) << i;
    store_ints(screen->x + i, round_to_ints(p.x));
    store_ints(screen->y + i, round_to_ints(p.y));
    store(screen->depth + i, p.depth);
    left = minimum(p.x, left), right = maximum(p.x, right);
    top = minimum(p.y, top), bottom = maximum(p.y, bottom);
    nearest = maximum(p.depth, nearest);
  }
  screen->nearest = highest(nearest);
  float margin = item->width * SUBPIXELS / 2 + 1;
  screen->left = (lowest(left) - margin) / SUBPIXELS;
  screen->top = (lowest(top) - margin) / SUBPIXELS;
  screen->right = (highest(right) + margin) / SUBPIXELS;
  screen->bottom = (highest(bottom) + margin) / SUBPIXELS;
}

INLINE Ints span_of(const int32_t *coordinates, Ints primitives) {
  Ints at[3];
  UNROLL for (int k = 0; k < 3; k++) {
    at[k] = (Ints)lookup64((const float *)coordinates, vertex_of(primitives, k));
  }
  return maximum_ints(at[0], maximum_ints(at[1], at[2])) -
         minimum_ints(at[0], minimum_ints(at[1], at[2]));
}

// A cluster that is binned whole is culled again in each tile, and each of its primitives is
// tested over its whole rectangle. That pays while both are small.
static bool is_fine_grained(const ScreenCluster *screen, const ClusterSlot *slot, float width) {
  enum { MOST_PIXELS_A_PRIMITIVE = 1500, COARSE = 32 };
  if (screen->outside) return false;
  float across = screen->right - screen->left, down = screen->bottom - screen->top;
  if (across < SMALL_PRIMITIVE - 1 && down < SMALL_PRIMITIVE - 1) return true;
  int count = slot->primitive_count, coarse = 0;
  if (across * down > (float)(MOST_PIXELS_A_PRIMITIVE * count)) return false;
  Ints longest = splat_int((int32_t)((SMALL_PRIMITIVE - 2 - width) * SUBPIXELS));
  for (int i = 0; i < count; i += LANES) {
    Mask present = first_lanes(count - i);
    Ints primitives = choose_ints(present, load_ints(slot->primitives + i), splat_int(0));
    Ints wide = span_of(screen->x, primitives), high = span_of(screen->y, primitives);
    if (any(less_ints(longest, maximum_ints(wide, high)))) return false;
    coarse += count_true(less_ints(splat_int(2 * COARSE * SUBPIXELS), wide + high));
  }
  return 2 * coarse < count;
}

static void bin_whole(const Bins *bins, BinChunk *chunk, const ScreenCluster *screen,
                      uint32_t index) {
  const View *view = bins->view;
  if (screen->right < 0 || screen->bottom < 0 || screen->left >= (float)view->width ||
      screen->top >= (float)view->height)
    return;
  ClusterSlot *slot = &bins->slots[index];
  slot->left = (uint16_t)larger(screen->left, 0), slot->top = (uint16_t)larger(screen->top, 0);
  slot->right = (uint16_t)lesser(screen->right, view->width - 1);
  slot->bottom = (uint16_t)lesser(screen->bottom, view->height - 1);
  slot->nearest = screen->nearest;
  for (int row = slot->top / TILE_HEIGHT; row <= slot->bottom / TILE_HEIGHT; row++)
    for (int column = slot->left / TILE_WIDTH; column <= slot->right / TILE_WIDTH; column++)
      chunk_add(chunk, row * tile_columns(view) + column, index);
}

static ScreenPoint screen_point(const ScreenCluster *screen, uint32_t vertex) {
  return (ScreenPoint){screen->x[vertex], screen->y[vertex], screen->depth[vertex]};
}

// The corners of a primitive on the screen, after any clipping.
static int visible_corners(const Binning *binning, uint32_t primitive, int corners,
                           ScreenPoint points[MAX_CLIPPED]) {
  const ScreenCluster *screen = binning->screen;
  bool needs_clipping = false;
  for (int k = 0; k < corners; k++) {
    uint32_t vertex = primitive >> 8 * k & 63;
    points[k] = screen_point(screen, vertex);
    needs_clipping |= screen->outside >> vertex & 1;
  }
  if (!needs_clipping) return corners;
  ClipVertex vertices[3];
  for (int k = 0; k < corners; k++) {
    uint32_t vertex = primitive >> 8 * k & 63;
    const ClusterPoints *local = binning->points;
    Vec4 at = {local->x[vertex], local->y[vertex], local->z[vertex], 1};
    vertices[k] = (ClipVertex){mat4_apply(&binning->to_screen, at),
                               !(screen->outside >> vertex & 1), points[k]};
  }
  return clip_polygon(binning->view, true, vertices, corners, points);
}

static void bin_triangle(const Binning *binning, uint32_t primitive, uint32_t id) {
  ScreenPoint points[MAX_CLIPPED];
  int count = visible_corners(binning, primitive, 3, points);
  bin_polygon(binning->view, binning->chunk, points, count,
              (Facing){binning->item->faces, binning->item->mirrored, id});
}

static void bin_line_or_point(const Binning *binning, MeshKind kind, uint32_t primitive,
                              uint32_t id) {
  ScreenPoint ends[MAX_CLIPPED], corners[4];
  int count = visible_corners(binning, primitive, kind == MESH_LINES ? 2 : 1, ends);
  if (count == 0) return;
  ScreenPoint first = ends[0], last = ends[count - 1];
  Shapes shape = {.x = {splat_int(first.x), splat_int(last.x)},
                  .y = {splat_int(first.y), splat_int(last.y)}};
  widen(&shape, kind, binning->item->width);
  for (int k = 0; k < 4; k++)
    corners[k] = (ScreenPoint){shape.x[k][0], shape.y[k][0], k % 3 ? last.depth : first.depth};
  bin_polygon(binning->view, binning->chunk, corners, 4, (Facing){ALL_FACES, true, id});
}

static void bin_one_by_one(Binning *binning, const ClusterSlot *slot, int count,
                           uint32_t first_id) {
  MeshKind kind = binning->item->geometry->clusters->kind;
  if (binning->screen->outside)
    binning->to_screen = mat4_multiply(&binning->view->to_screen, binning->item->matrix);
  for (int i = 0; i < count; i++) {
    if (kind == MESH_POLYGONS) {
      bin_triangle(binning, slot->primitives[i], first_id + i);
    } else {
      bin_line_or_point(binning, kind, slot->primitives[i], first_id + i);
    }
  }
}

void WIDE(bin_clusters)(const Bins *bins, BinChunk *chunk, uint32_t item_index, uint32_t begin,
                        uint32_t end) {
  const Item *item = &bins->items[item_index];
  const Geometry *geometry = item->geometry;
  bool several = item->cluster_count > 1;
  Frustum frustum;
  if (several) frustum = frustum_of(bins->view, item);
  for (uint32_t index = begin; index < end; index++) {
    const ClusterBounds *bounds = &geometry->bounds[index];
    if (several &&
        (faces_away(item, bounds) || frustum_excludes(&frustum, bounds->low, bounds->high)))
      continue;
    const Cluster *cluster = &geometry->clusters->list[index];
    uint32_t slot = item->first_slot + index;
    bins->slots[slot] =
        (ClusterSlot){geometry->clusters->primitives + cluster->first_primitive,
                      geometry->records + (size_t)cluster->first_vertex * geometry->layout.stride,
                      &geometry->points[index],
                      item->owner,
                      item_index,
                      item->group,
                      (uint8_t)cluster->vertex_count,
                      (uint8_t)cluster->primitive_count,
                      .reported = item->reported};
    ScreenCluster screen;
    project_cluster(bins->view, item, &geometry->points[index], cluster->vertex_count, &screen);
    if (is_fine_grained(&screen, &bins->slots[slot], item->width)) {
      bin_whole(bins, chunk, &screen, slot);
    } else {
      Binning binning = {.view = bins->view,
                         .chunk = chunk,
                         .item = item,
                         .points = &geometry->points[index],
                         .screen = &screen};
      bin_one_by_one(&binning, &bins->slots[slot], cluster->primitive_count,
                     slot << PRIMITIVE_BITS);
    }
  }
}
