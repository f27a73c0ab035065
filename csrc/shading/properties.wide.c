// A material's constants, maps and vertex colours, combined at each fragment.
#include "image/texture.h"
#include "shading/wide_shading.h"

static void set_constant(Shading *shading, Property property, double value) {
  shading->properties.of[property] = constant(&shading->constants[property], (float)value);
}

static void set_color(Shading *shading, Property first, Color color) {
  set_constant(shading, first, color.r);
  set_constant(shading, first + 1, color.g);
  set_constant(shading, first + 2, color.b);
}

static void multiply(Shading *shading, Property property, const Column *factor) {
  Operand *operand = &shading->properties.of[property], before = *operand;
  if (!before.index_mask && before.at[0] == 1) {
    *operand = varying(factor->at);
    return;
  }
  float *product = shading->varied[property].at;
  *operand = varying(product);
  for (int i = 0, count = shading->fragments->count; i < count; i += LANES)
    store(product + i, fetch(before, i) * load(factor->at + i));
}

// Multiplies `count` properties by the map's channels, from `channel` on by `step`.
static void apply_map(Shading *shading, MapName name, Property first, int count, int channel,
                      int step) {
  for (int k = 0; k < count && has_map(shading->appearance, name); k++)
    multiply(shading, first + k, &shading->texels_of[name][channel + k * step]);
}

static void combine_base(Shading *shading) {
  const Appearance *appearance = shading->appearance;
  int channels = appearance->varying_alpha ? 4 : 3;
  set_color(shading, BASE, appearance->color);
  set_constant(shading, ALPHA, appearance->color.a);
  apply_map(shading, MAP_COLOR, BASE, channels, 0, 1);
  for (int k = 0; k < channels && appearance->traits.colors; k++)
    multiply(shading, BASE + k, &shading->fragments->values[SLOT_COLOR + k]);
  if (has_map(appearance, MAP_OPACITY) && appearance->varying_alpha) {
    bool in_alpha = appearance->material->maps[MAP_OPACITY].texture->has_alpha;
    apply_map(shading, MAP_OPACITY, ALPHA, 1, in_alpha ? 3 : 0, 1);
  }
}

void WIDE(evaluate_base)(Shading *shading) {
  WIDE(sample_maps)(shading, shading->appearance->maps & BASE_MAPS);
  combine_base(shading);
}

static void apply_occlusion(Shading *shading) {
  apply_map(shading, MAP_OCCLUSION, OCCLUSION, 1, 0, 1);
  float strength = (float)shading->appearance->material->occlusion_strength;
  if (!has_map(shading->appearance, MAP_OCCLUSION) || strength == 1) return;
  const float *full = shading->properties.of[OCCLUSION].at;
  float *occlusion = shading->varied[OCCLUSION].at;
  for (int i = 0; i < shading->fragments->count; i += LANES)
    store(occlusion + i, mix(splat(1), load(full + i), splat(strength)));
  shading->properties.of[OCCLUSION] = varying(occlusion);
}

void WIDE(evaluate_properties)(Shading *shading) {
  const Material *material = shading->appearance->material;
  Properties *properties = &shading->properties;
  properties->model = shading->appearance->model;
  WIDE(sample_maps)(shading, shading->appearance->maps & ~(1U << MAP_BUMP));
  combine_base(shading);
  if (isnan(material->ambient.r)) {
    memcpy(properties->of + AMBIENT, properties->of + BASE, 3 * sizeof(Operand));
  } else {
    set_color(shading, AMBIENT, material->ambient);
  }
  set_color(shading, SPECULAR, material->specular);
  set_color(shading, EMISSIVE, material->emissive);
  set_constant(shading, SHININESS, material->shininess);
  set_constant(shading, METALLIC, material->metallic);
  set_constant(shading, ROUGHNESS, material->roughness);
  set_constant(shading, REFLECTIVITY, material->reflectivity);
  set_constant(shading, OCCLUSION, 1);
  if (shading->appearance->maps <= 1 << MAP_COLOR) return;
  apply_map(shading, MAP_EMISSIVE, EMISSIVE, 3, 0, 1);
  apply_map(shading, MAP_SPECULAR, SPECULAR, 3, 0, 1);
  apply_map(shading, MAP_METALLIC_ROUGHNESS, METALLIC, 2, 2, -1);
  apply_occlusion(shading);
}
