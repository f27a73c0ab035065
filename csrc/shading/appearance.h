// A material as it applies to one kind of mesh: what to interpolate, and when to draw it.
#pragma once

#include "image/sampler.h"
#include "shading/fragments.h"
#include "shading/material.h"

enum { BASE_MAPS = 1 << MAP_COLOR | 1 << MAP_OPACITY };

// What the mesh brings.
typedef struct Traits {
  bool polygons, normals, tangents, second_uvs, colors, translucent_colors;
  bool shadowed; // it receives shadows, and some light casts them
  bool casts;    // it casts them too
} Traits;

typedef struct Appearance {
  const Material *material;
  Traits traits;
  Model model;
  Color color;
  unsigned maps;             // a bit for each MapName in use
  uint16_t alike[MAP_COUNT]; // for each, a bit for the later ones that are looked up alike
  unsigned needs, cut_needs; // Needs, for shading and for cutting out
  bool translucent;          // it is blended over what lies behind
  bool varying_alpha;        // its alpha differs from place to place
  bool cuts;                 // it has an alpha_cutoff, or its shader discards
} Appearance;

// Also readies the material's textures.
bool appearance_of(const Material *material, Traits traits, Appearance *appearance, Error *error);

bool wants_normals(const Material *material);
bool wants_tangents(const Material *material);
bool may_blend(const Material *material, bool translucent_colors);
TextureUse use_of_map(const Material *material, MapName name);

static inline bool has_map(const Appearance *appearance, MapName name) {
  return appearance->maps >> name & 1;
}

static inline const ShaderStage *fragment_stage(const Material *material) {
  const ShaderInstance *shader = material->shader;
  return shader && shader->fragment.program ? &shader->fragment : NULL;
}

// Whether there is anything there to point at, or to cast a shadow.
static inline bool has_substance(const Appearance *appearance) {
  return appearance->material->model != MODEL_SHADOW && appearance->material->opacity > 0 &&
         appearance->color.a > 0;
}
