#include "scene/node.h"

static const Inheritance NOTHING_SET = {.cast_shadow = true, .receive_shadow = true};

void node_init(Node *node, NodeKind kind, uint32_t serial) {
  *node = (Node){.kind = kind,
                 .serial = serial,
                 .own = NOTHING_SET,
                 .visible = true,
                 .trs = {.rotation = QUAT_IDENTITY, .scale = {1, 1, 1}}};
}

void node_append(Node *parent, Node *child) {
  child->parent = parent;
  child->previous = parent->last_child;
  *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
  parent->last_child = child;
}

void node_detach(Node *node) {
  if (!node->parent) return;
  *(node->previous ? &node->previous->next : &node->parent->first_child) = node->next;
  *(node->next ? &node->next->previous : &node->parent->last_child) = node->previous;
  node->parent = node->previous = node->next = NULL;
}

// A node lies no deeper below an ancestor than that has descendants. Counting them off while
// climbing keeps the building of a long chain linear, from either end.
bool node_contains(const Node *ancestor, const Node *node) {
  for (const Node *counted = ancestor; node && counted; node = node->parent) {
    if (node == ancestor) return true;
    counted = node_after(counted, ancestor, true);
  }
  return false;
}

void node_set_position(Node *node, Vec3 position) {
  node->trs.translation = position;
  if (!node->has_matrix) return;
  node->matrix.m[0][3] = position.x;
  node->matrix.m[1][3] = position.y;
  node->matrix.m[2][3] = position.z;
}

void node_set_matrix(Node *node, const Mat4 *matrix) {
  node->matrix = *matrix;
  node->trs = mat4_decompose(matrix);
  node->has_matrix = true;
  node->has_euler = false;
}

Mat4 node_world_matrix(const Node *node) {
  if (!node) return MAT4_IDENTITY;
  Mat4 world = node_matrix(node);
  while ((node = node->parent)) {
    Mat4 above = node_matrix(node);
    world = mat4_multiply(&above, &world);
  }
  return world;
}

Inheritance node_inheritance(const Node *node) {
  Inheritance result = NOTHING_SET;
  for (; node; node = node->parent) result = inherit(node->own, result);
  return result;
}
