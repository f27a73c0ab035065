// A bounding volume hierarchy over any list of boxes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct FloatBox {
  float low[3], high[3];
} FloatBox;

// Nodes are in depth-first order, so a walk needs no stack: it goes on to the next node to enter
// this one, and to `after` to pass it by.
typedef struct TreeNode {
  FloatBox box;
  uint32_t after;
  uint32_t first : 29, count : 3; // a leaf's run of `items`; a count of 0 in any other node
} TreeNode;

// Start from {0}. Its memory is reused from one build to the next.
typedef struct BoxTree {
  TreeNode *nodes;
  uint32_t *items; // the boxes' numbers
  uint32_t node_count;
} BoxTree;

typedef FloatBox BoxSource(const void *context, uint32_t index);

// A leaf holds up to `leaf_size` boxes, which is at most 7. False when memory runs out.
bool box_tree_build(BoxTree *tree, BoxSource *source, const void *context, uint32_t count,
                    uint32_t leaf_size);
void box_tree_free(BoxTree *tree);

static inline FloatBox float_box_union(FloatBox a, FloatBox b) {
  for (int k = 0; k < 3; k++) {
    a.low[k] = b.low[k] < a.low[k] ? b.low[k] : a.low[k];
    a.high[k] = b.high[k] > a.high[k] ? b.high[k] : a.high[k];
  }
  return a;
}
