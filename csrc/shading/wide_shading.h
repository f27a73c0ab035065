// From a batch of fragments to their colours. Each step is a short loop over the whole batch, so
// that the processor overlaps the long chains of neighbouring vectors.
#pragma once

#include "math/wide_vector.h"
#include "shading/appearance.h"
#include "shading/light.h"

INLINE Floats3 load3(const Column *columns, int i) {
  return (Floats3){load(columns[0].at + i), load(columns[1].at + i), load(columns[2].at + i)};
}

INLINE void store3(Column *columns, int i, Floats3 v) {
  store(columns[0].at + i, v.x), store(columns[1].at + i, v.y), store(columns[2].at + i, v.z);
}

// A column, or one vector that stands for all of a constant one.
typedef struct Operand {
  const float *at;
  intptr_t index_mask;
} Operand;

INLINE Operand varying(const float *column) { return (Operand){column, -1}; }

INLINE Operand constant(Floats *storage, float value) {
  *storage = splat(value);
  return (Operand){(const float *)storage, 0};
}

INLINE Floats fetch(Operand operand, int i) { return load(operand.at + (i & operand.index_mask)); }

INLINE Floats3 fetch3(const Operand operands[3], int i) {
  return (Floats3){fetch(operands[0], i), fetch(operands[1], i), fetch(operands[2], i)};
}

// A material's values, at each fragment.
typedef enum Property {
  BASE = 0, // red, green, blue and alpha
  ALPHA = 3,
  AMBIENT = 4,
  SPECULAR = 7,
  EMISSIVE = 10,
  SHININESS = 13,
  METALLIC,
  ROUGHNESS,
  REFLECTIVITY,
  OCCLUSION,
  PROPERTY_COUNT
} Property;

typedef struct Properties {
  Model model;
  Operand of[PROPERTY_COUNT];
} Properties;

// Where light is gathered: three columns each.
typedef struct Site {
  const Column *position, *normal, *view;
} Site;

INLINE Site site_in(const Column *slots) {
  return (Site){slots + SLOT_POSITION, slots + SLOT_NORMAL, slots + SLOT_VIEW};
}

// One batch being shaded, with its working columns.
typedef struct Shading {
  const Appearance *appearance;
  const Illumination *illumination;
  Fragments *fragments;
  void *shader_memory;
  const Column *texels_of[MAP_COUNT]; // maps that show one picture share their columns
  Properties properties;
  Operand result[4]; // linear, with straight alpha

  Floats constants[PROPERTY_COUNT + 1];
  Column color[4], visible;
  Column varied[PROPERTY_COUNT], coordinates[6], scratch[6], roughness;
  Column texels[MAP_BUMP + 1][4];
  Column corner_color[3], dimmed[6], given_normal[3], world_position[3];
} Shading;

// Sets `result`. Returns NULL, or a shader's error.
const char *WIDE(shade)(Shading *shading);

// Sets `kept` to 0 where a fragment is discarded or its alpha is below `cutoff`, else to 1.
const char *WIDE(cut_out)(Shading *shading, float cutoff, Column *kept);

// properties.wide.c
void WIDE(evaluate_base)(Shading *shading);
void WIDE(evaluate_properties)(Shading *shading);

// maps.wide.c. The first sets `texels_of` for each map that has a bit in `maps`. The second reads
// one map with each lookup moved by `du` and `dv`, if given, in the mesh's coordinates.
void WIDE(sample_maps)(Shading *shading, unsigned maps);
void WIDE(sample_map)(Shading *shading, MapName name, const float *du, const float *dv,
                      Column *red);

// relief.wide.c: bends the fragments' normals by the maps. It follows evaluate_properties.
void WIDE(apply_relief)(Shading *shading);

// ambient.wide.c sets `rgb`, and lamps.wide.c adds to it.
void WIDE(gather_ambient)(Shading *shading, const Properties *properties, Site site, Column rgb[3]);
void WIDE(gather_lamps)(Shading *shading, const Properties *properties, Site site, Column rgb[3]);
void WIDE(lamp_arrival)(Shading *shading, const Lamp *lamp, float *const direction[3],
                        float *const radiance[3]);
void WIDE(share_in_shadow)(Shading *shading, Column *share);

// shade.wide.c: all the light, at the material's shading frequency. `normal` may be NULL.
void WIDE(light_surface)(Shading *shading, const Properties *properties, const Column *normal,
                         Column rgb[3]);

// programmed.wide.c
const char *WIDE(run_fragment_stage)(Shading *shading, const float *outputs[SLOT_COUNT]);

// tonemap.wide.c
void WIDE(tonemap)(const Illumination *illumination, const Operand from[3], int count,
                   Column to[3]);

INLINE bool changes_tones(const Illumination *illumination) {
  return illumination->exposure != 1 || illumination->tonemap != TONEMAP_NONE;
}
