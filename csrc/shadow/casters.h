// The draws whose triangles cast a shadow, for the techniques that work from geometry alone.
#pragma once

#include "shadow/casting.h"
#include "shadow/shell.h"

// Some tens of times a float's rounding error.
#define PRECISION 2e-6

typedef struct Caster {
  const Instance *instance;
  Shell *shell;
  Box box; // in the renderer's space
} Caster;

// Start from {0}.
typedef struct Casters {
  Caster *list;
  uint32_t count;
  Shell *moved; // for each pairing; in use where a vertex shader has moved its mesh
  uint32_t moved_count;
} Casters;

bool casters_gather(Casters *casters, const Lineup *lineup, Error *error);
void casters_free(Casters *casters);

// Says what these techniques cannot do, if a caster needs it.
void warn_of_lost_detail(const Casting *casting, const char *technique, const Error *error);

// A trip that draws no shadows in its tiles may yet run a shader, which then finds all lit.
void copy_tile_shadow(const Fragments *fragments, int column, float *visible);

static inline bool casts_triangles(const Lineup *lineup, size_t draw) {
  return casts_shadow(lineup, draw) && pairing_at(lineup, draw)->mesh->kind == MESH_POLYGONS;
}

static inline Box instance_box(const Instance *instance) {
  return box_transform(instance->pairing->geometry->box, &instance->matrix);
}

// In the renderer's space: its position, or with w = 0 the direction towards it.
static inline Vec4 light_source(const Casting *casting) {
  const Light *light = casting->light;
  bool parallel = light->kind == LIGHT_DIRECTIONAL;
  Vec3 at = parallel ? vec3_scale(light->direction, -1)
                     : vec3_sub(light->position, casting->job->lineup->origin);
  return (Vec4){at.x, at.y, at.z, !parallel};
}
