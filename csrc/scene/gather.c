#include "scene/gather.h"

#include "base/memory.h"
#include "base/pool.h"

enum { DRAWS_A_TASK = 256 };

static const double INNER_SHARE = 0.8;

Light light_in_world(const LightNode *node, const Mat4 *world) {
  Light light = node->light;
  light.position = mat4_point(world, (Vec3){0});
  light.direction = vec3_normalize(mat4_direction(world, light.direction));
  light.inner_angle =
      isnan(light.inner_angle) ? INNER_SHARE * light.angle : lesser(light.inner_angle, light.angle);
  return light;
}

bool gather_light(Gathering *gathering, Light light, Error *error) {
  if (!RESERVE(gathering->lights, (size_t)gathering->light_count + 1)) return out_of_memory(error);
  gathering->lights[gathering->light_count++] = light;
  return true;
}

static bool make_room(Gathering *gathering, Error *error) {
  size_t room = 2 * gathering->draw_room + 16;
  if (!RESERVE(gathering->draws, room) || !RESERVE(gathering->nodes, room))
    return out_of_memory(error);
  gathering->draw_room = room;
  return true;
}

// The matrix is filled in later, in parallel.
static bool gather_draw(Gathering *gathering, const Node *node, Inheritance state, Error *error) {
  Mesh *mesh = node->sdf ? &node->sdf->stand_in : node->mesh;
  if (!mesh->positions) return FAIL(error, "attempt to use a closed mesh");
  if (gathering->draw_count == gathering->draw_room && !make_room(gathering, error)) return false;
  gathering->nodes[gathering->draw_count] = node;
  Draw *draw = &gathering->draws[gathering->draw_count++];
  draw->mesh = mesh;
  draw->solid = node->sdf;
  draw->material = state.material ? state.material : &gathering->plain_material;
  draw->state = NULL;
  draw->id = state.id ? state.id : node->serial;
  draw->owner = node->serial;
  draw->cast_shadow = state.cast_shadow;
  draw->receive_shadow = state.receive_shadow;
  return true;
}

static inline void place(const Node *node, Mat4 *world) {
  *world = node_matrix(node);
  if (node->parent && !node->parent->in_place) *world = mat4_multiply(&node->parent->world, world);
}

static bool gather_node(Gathering *gathering, Node *node, Error *error) {
  Inheritance state = node->parent ? inherit(node->parent->inherited, node->own) : node->own;
  if (node->first_child || node->kind == NODE_LIGHT) {
    node->inherited = state;
    place(node, &node->world);
    node->in_place = mat4_is_identity(&node->world);
  }
  if (node->kind == NODE_LIGHT)
    return gather_light(gathering, light_in_world((LightNode *)node, &node->world), error);
  return !(node->mesh || node->sdf) || gather_draw(gathering, node, state, error);
}

static void place_draws(void *context, size_t begin, size_t end) {
  Gathering *gathering = context;
  for (size_t i = begin; i < end; i++) place(gathering->nodes[i], &gathering->draws[i].matrix);
}

bool gather(Gathering *gathering, Node *root, Error *error) {
  if (!gathering->draws && !make_room(gathering, error)) return false; // so that it is never NULL
  gathering->draw_count = 0;
  gathering->light_count = 0;
  gathering->has_lights = false;
  gathering->plain_material = default_material();
  if (root->parent) {
    root->parent->inherited = node_inheritance(root->parent);
    root->parent->world = node_world_matrix(root->parent);
    root->parent->in_place = false;
  }
  for (Node *node = root; node;) {
    bool shown = node->visible || node == root;
    gathering->has_lights |= node->kind == NODE_LIGHT;
    if (shown && !gather_node(gathering, node, error)) return false;
    node = node_after(node, root, shown);
  }
  parallel_ranges(place_draws, gathering, gathering->draw_count, DRAWS_A_TASK);
  return true;
}

void gathering_free(Gathering *gathering) {
  release(gathering->draws);
  release((void *)gathering->nodes);
  release(gathering->lights);
  *gathering = (Gathering){0};
}
