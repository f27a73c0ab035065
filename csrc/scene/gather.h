// Flattens a graph into the draws and lights that the renderer takes.
#pragma once

#include "scene/node.h"

// Start from {0}. Its memory is kept from one gathering to the next.
typedef struct Gathering {
  Draw *draws;
  const Node **nodes; // where each draw came from
  size_t draw_count, draw_room;
  Light *lights;
  int light_count;
  bool has_lights;         // hidden ones too
  Material plain_material; // of the draws that were given none
} Gathering;

// Takes `root` and all that is visible below it. A closed mesh is an error.
bool gather(Gathering *gathering, Node *root, Error *error);
bool gather_light(Gathering *gathering, Light light, Error *error);
void gathering_free(Gathering *gathering);

Light light_in_world(const LightNode *node, const Mat4 *world);
