// Each node is split across the middle of the longest side of its boxes' centres.
#include "shadow/box_tree.h"

#include "base/memory.h"

#include <math.h>

// Below this depth lists are merely halved, which bounds the recursion for any input.
enum { SPATIAL_DEPTH = 48, MAX_BOXES = 1 << 29 };

static const FloatBox NO_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

typedef struct Entry {
  float centre[3];
  uint32_t item;
} Entry;

typedef struct Builder {
  BoxTree *tree;
  BoxSource *source;
  const void *context;
  Entry *entries;
  uint32_t leaf_size;
} Builder;

static FloatBox bound_centres(const Entry *entries, uint32_t count) {
  FloatBox box = NO_BOX;
  for (uint32_t i = 0; i < count; i++) {
    const float *c = entries[i].centre;
    box = float_box_union(box, (FloatBox){{c[0], c[1], c[2]}, {c[0], c[1], c[2]}});
  }
  return box;
}

// Moves the entries of the lower side to the front, and returns how many they are.
static uint32_t split(Entry *entries, uint32_t count) {
  FloatBox box = bound_centres(entries, count);
  int axis = 0;
  for (int k = 1; k < 3; k++)
    if (box.high[k] - box.low[k] > box.high[axis] - box.low[axis]) axis = k;
  float middle = box.low[axis] / 2 + box.high[axis] / 2;
  uint32_t lower = 0;
  for (uint32_t i = 0; i < count; i++) {
    Entry entry = entries[i];
    entries[i] = entries[lower];
    entries[lower] = entry;
    lower += entry.centre[axis] < middle;
  }
  return lower > 0 && lower < count ? lower : count / 2;
}

static TreeNode make_leaf(const Builder *builder, uint32_t first, uint32_t count) {
  TreeNode leaf = {NO_BOX, .first = first, .count = count};
  for (uint32_t i = first; i < first + count; i++) {
    uint32_t item = builder->tree->items[i] = builder->entries[i].item;
    leaf.box = float_box_union(leaf.box, builder->source(builder->context, item));
  }
  return leaf;
}

static FloatBox grow(const Builder *builder, uint32_t first, uint32_t count, int depth) {
  BoxTree *tree = builder->tree;
  TreeNode *node = &tree->nodes[tree->node_count++];
  if (count <= builder->leaf_size) {
    *node = make_leaf(builder, first, count);
  } else {
    uint32_t lower = depth < SPATIAL_DEPTH ? split(builder->entries + first, count) : count / 2;
    FloatBox box = grow(builder, first, lower, depth + 1);
    box = float_box_union(box, grow(builder, first + lower, count - lower, depth + 1));
    *node = (TreeNode){.box = box};
  }
  node->after = tree->node_count;
  return node->box;
}

bool box_tree_build(BoxTree *tree, BoxSource *source, const void *context, uint32_t count,
                    uint32_t leaf_size) {
  tree->node_count = 0;
  if (count > MAX_BOXES || !RESERVE(tree->nodes, 2 * (size_t)count) || !RESERVE(tree->items, count))
    return false;
  Builder builder = {tree, source, context, allocate(count, sizeof(Entry)), leaf_size};
  if (!builder.entries) return false;
  for (uint32_t item = 0; item < count; item++) {
    FloatBox box = source(context, item);
    builder.entries[item].item = item;
    for (int k = 0; k < 3; k++) builder.entries[item].centre[k] = box.low[k] / 2 + box.high[k] / 2;
  }
  if (count > 0) grow(&builder, 0, count, 0);
  release(builder.entries);
  return true;
}

void box_tree_free(BoxTree *tree) {
  release(tree->nodes);
  release(tree->items);
  *tree = (BoxTree){0};
}
