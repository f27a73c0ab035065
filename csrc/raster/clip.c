#include "raster/clip.h"

enum { NEAR_PLANE, LEFT_PLANE, RIGHT_PLANE, TOP_PLANE, BOTTOM_PLANE, FAR_PLANE };

static double distance_inside(const View *view, const ClipVertex *vertex, int plane) {
  Vec4 v = vertex->at;
  double guard = (double)GUARD_BAND * SUBPIXELS * v.w;
  double x = v.x - view->width * (SUBPIXELS / 2.0) * v.w;
  double y = v.y - view->height * (SUBPIXELS / 2.0) * v.w;
  const double distances[] = {v.w - v.z, guard + x, guard - x, guard + y, guard - y, v.z};
  return vertex->snapped ? larger(0, distances[plane]) : distances[plane];
}

// Always from the inside end, so that the two triangles of an edge get the same point.
static ClipVertex crossing(Vec4 in, double in_distance, Vec4 out, double out_distance) {
  double t = in_distance / (in_distance - out_distance);
  return (ClipVertex){.at = {in.x + t * (out.x - in.x), in.y + t * (out.y - in.y),
                             in.z + t * (out.z - in.z), in.w + t * (out.w - in.w)}};
}

// One step of Sutherland and Hodgman's algorithm. A line is not closed back to its start.
static int clip_to_plane(const View *view, int plane, bool closed, const ClipVertex *from,
                         int count, ClipVertex *to) {
  int kept = 0;
  for (int i = 0; i < count && kept + 2 <= MAX_CLIPPED; i++) {
    const ClipVertex *a = &from[i], *b = &from[i + 1 < count ? i + 1 : closed ? 0 : i];
    double da = distance_inside(view, a, plane), db = distance_inside(view, b, plane);
    if (da >= 0) to[kept++] = *a;
    if (da >= 0 && db < 0) to[kept++] = crossing(a->at, da, b->at, db);
    if (da < 0 && db >= 0) to[kept++] = crossing(b->at, db, a->at, da);
  }
  return kept;
}

bool find_near_cut(const View *view, const ClipVertex *vertices, int count, ClipVertex ends[2]) {
  int found = 0;
  for (int i = 0; i < count; i++) {
    const ClipVertex *a = &vertices[i], *b = &vertices[(i + 1) % count];
    double da = distance_inside(view, a, NEAR_PLANE), db = distance_inside(view, b, NEAR_PLANE);
    if (da < 0 && db >= 0) ends[0] = crossing(b->at, db, a->at, da), found |= 1;
    if (da >= 0 && db < 0) ends[1] = crossing(a->at, da, b->at, db), found |= 2;
  }
  return found == 3;
}

static int32_t snap(double subpixels, int side) {
  double centre = side * (SUBPIXELS / 2.0), guard = (double)GUARD_BAND * SUBPIXELS;
  return (int32_t)lrint(lesser(larger(centre - guard, subpixels), centre + guard));
}

// Returns a bit for each plane that cuts the polygon, or -1 if none of it can be seen.
static int planes_crossed(const View *view, int planes, const ClipVertex *vertices, int count) {
  int crossed = 0, excluding = (1 << planes) - 1;
  for (const ClipVertex *v = vertices; v < vertices + count; v++) {
    if (!isfinite(v->at.x + v->at.y + v->at.z + v->at.w)) return -1;
    int outside = 0;
    for (int plane = 0; plane < planes && !v->snapped; plane++)
      outside |= (distance_inside(view, v, plane) < 0) << plane;
    crossed |= outside;
    excluding &= outside;
  }
  return excluding ? -1 : crossed;
}

int clip_polygon(const View *view, bool clip_far, const ClipVertex *vertices, int count,
                 ScreenPoint points[MAX_CLIPPED]) {
  int planes = FAR_PLANE + clip_far, crossed = planes_crossed(view, planes, vertices, count);
  if (crossed < 0) return 0;
  ClipVertex buffers[2][MAX_CLIPPED];
  bool closed = count > 2;
  for (int plane = 0, turn = 0; plane < planes; plane++) {
    if (!(crossed >> plane & 1)) continue;
    count = clip_to_plane(view, plane, closed, vertices, count, buffers[turn]);
    vertices = buffers[turn];
    turn = !turn;
  }
  for (int i = 0; i < count; i++) {
    Vec4 v = vertices[i].at;
    if (!vertices[i].snapped && !(v.w > 0)) return 0;
    points[i] = vertices[i].snapped ? vertices[i].point
                                    : (ScreenPoint){snap(v.x / v.w, view->width),
                                                    snap(v.y / v.w, view->height), v.z / v.w};
  }
  return count;
}

static int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }
static int32_t most(int32_t a, int32_t b) { return a > b ? a : b; }

// The pixels along one axis whose samples the triangle may cover. False if there are none.
static bool pixel_range(const int32_t at[4], int side, int samples, int range[2]) {
  int margin = sample_margin(samples);
  int32_t low = least(least(at[0], at[1]), least(at[2], at[3]));
  int32_t high = most(most(at[0], at[1]), most(at[2], at[3]));
  range[0] = most((low + margin - 1) >> SUBPIXEL_BITS, 0);
  range[1] = least((high - margin) >> SUBPIXEL_BITS, side - 1);
  return range[0] <= range[1];
}

static bool misses_tile(const LargeTriangle *t, int column, int row) {
  bool misses = false;
  for (int k = 0; k < 4; k++) {
    int64_t a = t->y[k] - t->y[(k + 1) % 4], b = t->x[(k + 1) % 4] - t->x[k];
    int64_t x = (int64_t)(column + (a > 0)) * TILE_WIDTH * SUBPIXELS - t->x[k];
    int64_t y = (int64_t)(row + (b > 0)) * TILE_HEIGHT * SUBPIXELS - t->y[k];
    misses |= a * x + b * y < 0;
  }
  return misses;
}

static bool make_room(BinChunk *chunk) {
  if (chunk->triangle_count < chunk->triangle_capacity) return true;
  uint32_t capacity = 2 * chunk->triangle_capacity + 64;
  chunk->failed = chunk->failed || capacity > LARGE_ENTRY || !RESERVE(chunk->triangles, capacity);
  if (!chunk->failed) chunk->triangle_capacity = capacity;
  return !chunk->failed;
}

static void add_to_tiles(const View *view, BinChunk *chunk, const LargeTriangle *triangle) {
  int xs[2], ys[2];
  if (!pixel_range(triangle->x, view->width, view->samples, xs) ||
      !pixel_range(triangle->y, view->height, view->samples, ys) || !make_room(chunk))
    return;
  int left = xs[0] / TILE_WIDTH, right = xs[1] / TILE_WIDTH;
  int top = ys[0] / TILE_HEIGHT, bottom = ys[1] / TILE_HEIGHT;
  bool may_miss = left < right && top < bottom;
  for (int row = top; row <= bottom; row++)
    for (int column = left; column <= right; column++)
      if (!may_miss || !misses_tile(triangle, column, row))
        chunk_add(chunk, row * tile_columns(view) + column, LARGE_ENTRY | chunk->triangle_count);
  chunk->triangles[chunk->triangle_count++] = *triangle;
}

static int64_t twice_area(ScreenPoint a, ScreenPoint b, ScreenPoint c) {
  return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(c.x - a.x) * (b.y - a.y);
}

// A triangle repeats `c` as `d`. The first three corners give the depths.
static void bin_convex(const View *view, BinChunk *chunk, ScreenPoint a, ScreenPoint b,
                       ScreenPoint c, ScreenPoint d, Facing facing) {
  int64_t bx = b.x - a.x, by = b.y - a.y, cx = c.x - a.x, cy = c.y - a.y;
  int64_t area = twice_area(a, b, c);
  bool front = (area > 0) == facing.mirrored;
  if (area == 0 || !(facing.faces & (front ? FRONT_FACES : BACK_FACES))) return;
  double to_b = (b.depth - a.depth) / (double)area, to_c = (c.depth - a.depth) / (double)area;
  bool triangle = c.x == d.x && c.y == d.y;
  ScreenPoint second = area > 0 ? b : d, fourth = area > 0 ? d : b, third = triangle ? fourth : c;
  add_to_tiles(view, chunk,
               &(LargeTriangle){.x = {a.x, second.x, third.x, fourth.x},
                                .y = {a.y, second.y, third.y, fourth.y},
                                .depth = a.depth,
                                .depth_dx = to_b * (double)cy - to_c * (double)by,
                                .depth_dy = to_c * (double)bx - to_b * (double)cx,
                                .id = facing.id,
                                .front = front});
}

void bin_polygon(const View *view, BinChunk *chunk, const ScreenPoint *points, int count,
                 Facing facing) {
  for (int i = 2; i < count; i++)
    bin_convex(view, chunk, points[0], points[i - 1], points[i], points[i], facing);
}

// Snapping can dent a thin quadrilateral, and then only its triangles cover it rightly. It also
// tilts a thin triangle, so the depths come from the larger half.
void bin_counted(const View *view, BinChunk *chunk, const ScreenPoint *points, int count,
                 int weight) {
  Facing facing = {ALL_FACES, view->mirrored != (weight < 0), weight < 0 ? -weight : weight};
  int64_t areas[4];
  int turns = 0;
  for (int k = 0; k < 4 && count == 4; k++) {
    areas[k] = twice_area(points[k], points[(k + 1) % 4], points[(k + 2) % 4]);
    turns += (areas[k] > 0) - (areas[k] < 0);
  }
  if (turns != 4 && turns != -4) {
    bin_polygon(view, chunk, points, count, facing);
    return;
  }
  int k = (areas[2] > areas[0]) == (turns > 0) ? 2 : 0;
  bin_convex(view, chunk, points[k], points[k + 1], points[2 - k], points[3 - k], facing);
}
