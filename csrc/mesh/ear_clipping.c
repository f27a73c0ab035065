// An ear is a convex corner whose triangle holds no reflex corner. Two things keep clipping them
// near n log n: the reflex corners are in a tree of boxes, and cutting an ear changes only its two
// neighbours, so only they go back in the queue.
#include "mesh/ear_clipping.h"

#include "base/memory.h"
#include "base/sort.h"
#include "math/vector.h"

enum { LEAF = 8, MAX_SWEEPS = 16, STEPS_PER_CORNER = 4096, POLL = 1024 };

#define NONE UINT32_MAX

typedef struct RingVertex {
  uint32_t before, after;
  uint32_t behind;  // the next in the queue
  uint32_t rank;    // its place among the tree's points, or NONE once it cannot block an ear
  bool queued, due; // one that is queued but not due goes to the back once more
} RingVertex;

// Node i has the children 2i and 2i + 1, and the last `leaves` nodes hold LEAF points each.
typedef struct TreeNode {
  Point2 low, high;
  uint32_t blockers;
} TreeNode;

typedef struct Clipping {
  const Point2 *points;
  RingVertex *ring;
  TreeNode *tree;
  const uint64_t *ranked; // a corner in the low half of each
  uint32_t ranked_count, leaves;
  uint32_t head, tail, remaining, survivor;
  int64_t steps_left; // only an outline that crosses itself all over uses these up
  uint32_t first, *triangles;
  Error *error;
} Clipping;

bool ear_memory_reserve(EarMemory *memory, uint32_t count) {
  return RESERVE(memory->points, count) && RESERVE(memory->ring, count) &&
         RESERVE(memory->tree, 4 * ((size_t)count / LEAF + 1)) && RESERVE(memory->keys, count);
}

void ear_memory_free(EarMemory *memory) {
  release(memory->points);
  release(memory->ring);
  release(memory->tree);
  release(memory->keys);
}

static void include(TreeNode *box, Point2 point) {
  for (int k = 0; k < 2; k++) {
    box->low.at[k] = lesser(box->low.at[k], point.at[k]);
    box->high.at[k] = larger(box->high.at[k], point.at[k]);
  }
}

// Splits a node's points along the longer side of their box.
static void build_node(Clipping *clipping, uint64_t *keys, uint32_t node, uint32_t begin,
                       uint32_t capacity) {
  uint32_t left = clipping->ranked_count > begin ? clipping->ranked_count - begin : 0;
  uint32_t count = left < capacity ? left : capacity;
  TreeNode *box = &clipping->tree[node];
  *box = (TreeNode){{{INFINITY, INFINITY}}, {{-INFINITY, -INFINITY}}, count};
  for (uint32_t i = begin; i < begin + count; i++)
    include(box, clipping->points[(uint32_t)keys[i]]);
  if (capacity == LEAF || count == 0) return;
  int axis = box->high.at[1] - box->low.at[1] > box->high.at[0] - box->low.at[0];
  double side = box->high.at[axis] - box->low.at[axis];
  for (uint32_t i = begin; i < begin + count && side > 0; i++) {
    double share = (clipping->points[(uint32_t)keys[i]].at[axis] - box->low.at[axis]) / side;
    keys[i] = (uint64_t)(share * INT32_MAX) << 32 | (uint32_t)keys[i];
  }
  sort_keys(keys + begin, count);
  build_node(clipping, keys, 2 * node, begin, capacity / 2);
  build_node(clipping, keys, 2 * node + 1, begin + capacity / 2, capacity / 2);
}

static double turn_at(const Clipping *clipping, uint32_t v) {
  const Point2 *points = clipping->points;
  return turn(points[clipping->ring[v].before], points[v], points[clipping->ring[v].after]);
}

static void build_tree(Clipping *clipping, uint64_t *keys) {
  for (uint32_t v = 0; v < clipping->remaining; v++)
    if (turn_at(clipping, v) <= 0) keys[clipping->ranked_count++] = v;
  for (clipping->leaves = 1; clipping->leaves * LEAF < clipping->ranked_count;)
    clipping->leaves *= 2;
  build_node(clipping, keys, 1, 0, clipping->leaves * LEAF);
  for (uint32_t rank = 0; rank < clipping->ranked_count; rank++)
    clipping->ring[(uint32_t)keys[rank]].rank = rank;
}

static void stop_blocking(Clipping *clipping, uint32_t v) {
  if (clipping->ring[v].rank == NONE) return;
  for (uint32_t node = clipping->leaves + clipping->ring[v].rank / LEAF; node > 0; node /= 2)
    clipping->tree[node].blockers--;
  clipping->ring[v].rank = NONE;
}

static bool coincide(Point2 a, Point2 b) { return a.at[0] == b.at[0] && a.at[1] == b.at[1]; }

// A corner of the triangle does not count: a bridge to a hole passes through one point twice.
static bool covers(const Point2 triangle[3], Point2 point) {
  for (int k = 0; k < 3; k++)
    if (turn(triangle[k], triangle[(k + 1) % 3], point) < 0 || coincide(triangle[k], point))
      return false;
  return true;
}

static bool touches(const Point2 triangle[3], const TreeNode *box) {
  for (int k = 0; k < 2; k++) {
    double a = triangle[0].at[k], b = triangle[1].at[k], c = triangle[2].at[k];
    if (larger(a, larger(b, c)) < box->low.at[k] || lesser(a, lesser(b, c)) > box->high.at[k])
      return false;
  }
  for (int k = 0; k < 3; k++) {
    Point2 from = triangle[k], to = triangle[(k + 1) % 3];
    Point2 innermost = {{to.at[1] > from.at[1] ? box->low.at[0] : box->high.at[0],
                         to.at[0] > from.at[0] ? box->high.at[1] : box->low.at[1]}};
    if (turn(from, to, innermost) < 0) return false;
  }
  return true;
}

static bool is_blocked(Clipping *clipping, const Point2 triangle[3], uint32_t node) {
  if (clipping->tree[node].blockers == 0 || clipping->steps_left-- <= 0) return false;
  if (!touches(triangle, &clipping->tree[node])) return false;
  if (node < clipping->leaves)
    return is_blocked(clipping, triangle, 2 * node) || is_blocked(clipping, triangle, 2 * node + 1);
  uint32_t begin = (node - clipping->leaves) * LEAF;
  for (uint32_t rank = begin; rank < begin + LEAF && rank < clipping->ranked_count; rank++) {
    uint32_t v = (uint32_t)clipping->ranked[rank];
    if (clipping->ring[v].rank != NONE && covers(triangle, clipping->points[v])) return true;
  }
  return false;
}

// A repeated point or a spike of no width is cut at once; a point on a straight side is kept.
static bool is_ear(Clipping *clipping, uint32_t v) {
  const Point2 *points = clipping->points;
  Point2 a = points[clipping->ring[v].before], b = points[v], c = points[clipping->ring[v].after];
  double area = turn(a, b, c);
  if (area != 0) return area > 0 && !is_blocked(clipping, (Point2[]){a, b, c}, 1);
  return (a.at[0] - b.at[0]) * (c.at[0] - b.at[0]) + (a.at[1] - b.at[1]) * (c.at[1] - b.at[1]) >= 0;
}

// Putting off a neighbour of the last ear halves the outline each round, where taking it at once
// would make a fan of ever longer slivers.
static void enqueue(Clipping *clipping, uint32_t v) {
  RingVertex *vertex = &clipping->ring[v];
  vertex->due = !vertex->queued;
  if (vertex->queued) return;
  vertex->queued = true;
  vertex->behind = NONE;
  *(clipping->head == NONE ? &clipping->head : &clipping->ring[clipping->tail].behind) = v;
  clipping->tail = v;
}

static void cut(Clipping *clipping, uint32_t v) {
  uint32_t before = clipping->ring[v].before, after = clipping->ring[v].after;
  *clipping->triangles++ = clipping->first + before;
  *clipping->triangles++ = clipping->first + v;
  *clipping->triangles++ = clipping->first + after;
  clipping->ring[before].after = after;
  clipping->ring[after].before = before;
  clipping->remaining--;
  clipping->survivor = after;
  stop_blocking(clipping, v);
  enqueue(clipping, before);
  enqueue(clipping, after);
}

static void drain_queue(Clipping *clipping) {
  for (uint32_t turns = 1; clipping->head != NONE && clipping->remaining > 2; turns++) {
    if (turns % POLL == 0 && clipping->error && !may_continue(clipping->error))
      clipping->steps_left = 0;
    uint32_t v = clipping->head;
    clipping->head = clipping->ring[v].behind;
    clipping->ring[v].queued = false;
    if (!clipping->ring[v].due) {
      enqueue(clipping, v);
    } else if (is_ear(clipping, v)) {
      cut(clipping, v);
    }
  }
}

void clip_ears(const EarMemory *memory, uint32_t count, uint32_t first, uint32_t *triangles,
               Error *error) {
  Clipping clipping = {.points = memory->points,
                       .ring = memory->ring,
                       .tree = memory->tree,
                       .ranked = memory->keys,
                       .head = NONE,
                       .remaining = count,
                       .steps_left = (int64_t)count * STEPS_PER_CORNER,
                       .first = first,
                       .error = error};
  clipping.triangles = triangles;
  for (uint32_t v = 0; v < count; v++)
    clipping.ring[v] =
        (RingVertex){.before = (v + count - 1) % count, .after = (v + 1) % count, .rank = NONE};
  build_tree(&clipping, memory->keys);
  // A simple outline is finished in one sweep. One that runs out of ears loses a corner by force.
  for (int sweep = 0; clipping.remaining > 2; sweep++) {
    uint32_t before = clipping.remaining;
    for (uint32_t i = 0, v = clipping.survivor; i < before && sweep < MAX_SWEEPS; i++) {
      enqueue(&clipping, v);
      v = clipping.ring[v].after;
    }
    drain_queue(&clipping);
    if (clipping.remaining == before) {
      cut(&clipping, clipping.survivor);
      drain_queue(&clipping);
    }
  }
}
