// The scene graph: nodes placed within their parents. Nothing here recurses or allocates, so a
// graph may be of any depth, and whoever made the nodes owns them.
#pragma once

#include "math/transform.h"
#include "render/pass.h"

typedef enum NodeKind { NODE_PLAIN, NODE_SCENE, NODE_LIGHT, NODE_CAMERA, NODE_KINDS } NodeKind;

// What a node hands down to those below it.
typedef struct Inheritance {
  const Material *material;
  uint32_t id; // 0 until one is assigned
  bool cast_shadow, receive_shadow;
} Inheritance;

typedef struct Node Node;

// What a leaf needs each frame comes first, to touch few cache lines.
struct Node {
  Node *parent, *first_child, *next;
  Mesh *mesh;
  Solid *sdf; // drawn in place of the mesh
  Inheritance own;
  uint32_t serial; // unique, and its id unless one is assigned
  NodeKind kind;
  bool visible;
  bool has_euler;  // the rotation is `euler`, turned into a quaternion only when it is drawn
  bool has_matrix; // `matrix` holds, and `trs` is its decomposition
  Vec3 euler;
  Trs trs;
  Node *last_child, *previous;
  Mat4 matrix;

  // Left here for the children by the latest gathering.
  Inheritance inherited;
  bool in_place; // `world` is the identity, as a scene's usually is
  Mat4 world;
};

typedef struct LightNode {
  Node node;
  Light light; // in the node's space; `inner_angle` is NaN unless given
} LightNode;

typedef enum Studio { STUDIO_AUTOMATIC, STUDIO_OFF, STUDIO_ON } Studio;

typedef struct Surroundings {
  Backdrop backdrop;
  Color background, ambient;
  Texture *background_texture, *environment;
  double exposure;
  Tonemap tonemap;
  Studio studio;
} Surroundings;

typedef struct Scene {
  Node node;
  Surroundings surroundings;
} Scene;

void node_init(Node *node, NodeKind kind, uint32_t serial);

// `child` must have no parent, and must not contain `parent`.
void node_append(Node *parent, Node *child);
void node_detach(Node *node);
bool node_contains(const Node *ancestor, const Node *node);

// The next node below `root` depth first, or NULL. Without `enter`, passes over the children.
static inline Node *node_after(const Node *node, const Node *root, bool enter) {
  if (enter && node->first_child) return node->first_child;
  while (node != root && !node->next) node = node->parent;
  return node == root ? NULL : node->next;
}

void node_set_position(Node *node, Vec3 position);
void node_set_matrix(Node *node, const Mat4 *matrix);

static inline Mat4 node_matrix(const Node *node) {
  if (node->has_matrix) return node->matrix;
  Trs trs = node->trs;
  if (node->has_euler) trs.rotation = quat_from_euler(node->euler);
  return mat4_from_trs(&trs);
}

// The identity for NULL, the parent of a root.
Mat4 node_world_matrix(const Node *node);

static inline Inheritance inherit(Inheritance above, Inheritance own) {
  return (Inheritance){own.material ? own.material : above.material, own.id ? own.id : above.id,
                       own.cast_shadow && above.cast_shadow,
                       own.receive_shadow && above.receive_shadow};
}

// What holds for a node, given all above it. NULL is allowed here too.
Inheritance node_inheritance(const Node *node);
