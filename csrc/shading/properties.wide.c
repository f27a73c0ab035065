// A material's constants, maps and vertex colours, combined at each fragment.
#include "image/texture.h"
#include "shading/wide_shading.h"

static bool is_identity(const float m[2][3]) {
  return m[0][0] == 1 && m[0][1] == 0 && m[0][2] == 0 && m[1][0] == 0 && m[1][1] == 1 &&
         m[1][2] == 0;
}

// `from` is u, v and their two pairs of slopes. A slope is a direction, and takes no offset.
static void transform_uvs(Shading *shading, const float m[2][3], const float *from[6]) {
  for (int k = 0; k < 6; k += 2) {
    for (int i = 0; i < shading->fragments->count; i += LANES) {
      Floats u = load(from[k] + i), v = load(from[k + 1] + i);
      UNROLL for (int row = 0; row < 2; row++) {
        store(shading->coordinates[k + row].at + i,
              mul_add(u, splat(m[row][0]), mul_add(v, splat(m[row][1]), splat(k ? 0 : m[row][2]))));
      }
    }
    from[k] = shading->coordinates[k].at, from[k + 1] = shading->coordinates[k + 1].at;
  }
}

static const float *shifted(const float *from, const float *by, int count, Column *to) {
  for (int i = 0; i < count; i += LANES) store(to->at + i, load(from + i) + load(by + i));
  return to->at;
}

// `du` and `dv`, if given, move each lookup in the mesh's coordinates.
void WIDE(sample_map)(Shading *shading, MapName name, const float *du, const float *dv,
                      Column texels[4]) {
  const Material *material = shading->appearance->material;
  const Map *map = &material->maps[name];
  const Fragments *fragments = shading->fragments;
  int slot = map->second_uvs && shading->appearance->traits.second_uvs ? SLOT_UV2 : SLOT_UV;
  const float *uv[6] = {fragments->values[slot].at,    fragments->values[slot + 1].at,
                        fragments->slopes[0][slot].at, fragments->slopes[0][slot + 1].at,
                        fragments->slopes[1][slot].at, fragments->slopes[1][slot + 1].at};
  if (du) uv[0] = shifted(uv[0], du, fragments->count, &shading->coordinates[0]);
  if (dv) uv[1] = shifted(uv[1], dv, fragments->count, &shading->coordinates[1]);
  if (!is_identity(map->transform)) transform_uvs(shading, map->transform, uv);
  Footprints footprints = {uv[0], uv[1], uv[2], uv[3], uv[4], uv[5], NULL};
  WIDE(texture_sample)
  (map->texture, use_of_map(material, name), &footprints, fragments->count,
   (float *const[]){texels[0].at, texels[1].at, texels[2].at, texels[3].at});
}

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
  float *product = shading->varied[property].at;
  *operand = varying(product);
  if (factor->at == product && before.at[0] == 1) return;
  for (int i = 0, count = shading->fragments->count; i < count; i += LANES)
    store(product + i, fetch(before, i) * load(factor->at + i));
}

void WIDE(evaluate_base)(Shading *shading) {
  const Appearance *appearance = shading->appearance;
  int channels = appearance->varying_alpha ? 4 : 3;
  set_color(shading, BASE, appearance->color);
  set_constant(shading, ALPHA, appearance->color.a);
  if (has_map(appearance, MAP_COLOR)) {
    WIDE(sample_map)(shading, MAP_COLOR, NULL, NULL, shading->varied + BASE);
    for (int k = 0; k < channels; k++) multiply(shading, BASE + k, &shading->varied[BASE + k]);
  }
  for (int k = 0; k < channels && appearance->traits.colors; k++)
    multiply(shading, BASE + k, &shading->fragments->values[SLOT_COLOR + k]);
  if (has_map(appearance, MAP_OPACITY) && appearance->varying_alpha) {
    WIDE(sample_map)(shading, MAP_OPACITY, NULL, NULL, shading->texels);
    bool in_alpha = appearance->material->maps[MAP_OPACITY].texture->has_alpha;
    multiply(shading, ALPHA, &shading->texels[in_alpha ? 3 : 0]);
  }
}

// Multiplies `count` properties by the map's channels, from `channel` on by `step`.
static void apply_map(Shading *shading, MapName name, Property first, int count, int channel,
                      int step) {
  if (!has_map(shading->appearance, name)) return;
  WIDE(sample_map)(shading, name, NULL, NULL, shading->texels);
  for (int k = 0; k < count; k++)
    multiply(shading, first + k, &shading->texels[channel + k * step]);
}

static void apply_occlusion(Shading *shading) {
  apply_map(shading, MAP_OCCLUSION, OCCLUSION, 1, 0, 1);
  float strength = (float)shading->appearance->material->occlusion_strength;
  if (!has_map(shading->appearance, MAP_OCCLUSION) || strength == 1) return;
  float *occlusion = shading->varied[OCCLUSION].at;
  for (int i = 0; i < shading->fragments->count; i += LANES)
    store(occlusion + i, mix(splat(1), load(occlusion + i), splat(strength)));
}

void WIDE(evaluate_properties)(Shading *shading) {
  const Material *material = shading->appearance->material;
  Properties *properties = &shading->properties;
  properties->model = shading->appearance->model;
  WIDE(evaluate_base)(shading);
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
