// The order of the steps that colour a batch.
#include "shading/wide_reflectance.h"

static void light_site(Shading *shading, const Properties *properties, Site site, Column rgb[3]) {
  WIDE(gather_ambient)(shading, properties, site, rgb);
  WIDE(gather_lamps)(shading, properties, site, rgb);
}

// Lighting is linear in the material's colours, so lighting the corners with each fragment's own
// is the same as lighting them once and interpolating.
static void light_corners(Shading *shading, const Properties *properties, Column rgb[3]) {
  const Fragments *fragments = shading->fragments;
  for (int corner = 0; corner < 3; corner++) {
    light_site(shading, properties, site_in(fragments->corners[corner]), shading->corner_color);
    for (int i = 0; i < fragments->count; i += LANES) {
      Floats weight = load(fragments->values[SLOT_BARYCENTRIC + corner].at + i);
      Floats3 share = scale3(load3(shading->corner_color, i), weight);
      store3(rgb, i, corner ? add3(share, load3(rgb, i)) : share);
    }
  }
}

// A mirror's share of the light is not scattered as well.
static const Properties *dim_for_mirror(Shading *shading, const Properties *given,
                                        Properties *dimmed) {
  Operand mirror = given->of[REFLECTIVITY];
  if (!mirror.index_mask && mirror.at[0] == 0) return given;
  *dimmed = *given;
  for (int k = 0; k < 6; k++) {
    Property property = k < 3 ? BASE + k : AMBIENT + k - 3;
    for (int i = 0; i < shading->fragments->count; i += LANES)
      store(shading->dimmed[k].at + i, fetch(given->of[property], i) * (1.0F - fetch(mirror, i)));
    dimmed->of[property] = varying(shading->dimmed[k].at);
  }
  return dimmed;
}

void WIDE(light_surface)(Shading *shading, const Properties *properties, const Column *normal,
                         Column rgb[3]) {
  const Fragments *fragments = shading->fragments;
  if (properties->model == MODEL_UNLIT) {
    for (int i = 0; i < fragments->count; i += LANES)
      store3(rgb, i, add3(fetch3(properties->of + BASE, i), fetch3(properties->of + EMISSIVE, i)));
    return;
  }
  Properties adjusted;
  if (properties->model == MODEL_PBR) {
    adjusted = *properties;
    adjusted.of[ROUGHNESS] = filtered_roughness(shading, properties->of[ROUGHNESS]);
    properties = &adjusted;
  } else {
    properties = dim_for_mirror(shading, properties, &adjusted);
  }
  unsigned needs = normal ? 0 : shading->appearance->needs;
  Site site = site_in(needs & NEED_CENTRE ? fragments->corners[0] : fragments->values);
  if (normal) site.normal = normal;
  if (needs & NEED_CORNERS) {
    light_corners(shading, properties, rgb);
  } else {
    light_site(shading, properties, site, rgb);
  }
}

static void catch_shadows(Shading *shading) {
  Floats zero, one;
  Properties white = {.model = MODEL_BLINN_PHONG};
  for (int k = 0; k < PROPERTY_COUNT; k++) white.of[k] = constant(&zero, 0);
  for (int k = 0; k < 3; k++) white.of[AMBIENT + k] = white.of[OCCLUSION] = constant(&one, 1);
  WIDE(gather_ambient)(shading, &white, site_in(shading->fragments->values), shading->color);
  WIDE(share_in_shadow)(shading, &shading->color[3]);
  for (int k = 0; k < 3; k++) shading->result[k] = constant(&shading->constants[k], 0);
  shading->result[3] = varying(shading->color[3].at);
}

static void show_color(Shading *shading) {
  for (int k = 0; k < 3; k++) shading->result[k] = varying(shading->color[k].at);
}

static void apply_opacity(Shading *shading) {
  const Material *material = shading->appearance->material;
  Operand alpha = shading->result[3];
  bool blends = material->alpha_mode == ALPHA_BLEND ||
                (material->alpha_mode == ALPHA_AUTO && isnan(material->alpha_cutoff));
  float opacity = (float)material->opacity;
  if (!shading->appearance->translucent || !blends || !alpha.index_mask) {
    float own = shading->appearance->translucent && blends ? alpha.at[0] : 1;
    shading->result[3] =
        constant(&shading->constants[PROPERTY_COUNT], opacity * (float)lesser(larger(0, own), 1));
    return;
  }
  for (int i = 0; i < shading->fragments->count; i += LANES)
    store(shading->color[3].at + i, clamp(fetch(alpha, i), 0, 1) * opacity);
  shading->result[3] = varying(shading->color[3].at);
}

// The wire lies over the surface, so that it shows on a clear one too.
static void draw_wire(Shading *shading) {
  Color wire = shading->appearance->material->wireframe;
  const float rgb[3] = {wire.r, wire.g, wire.b};
  for (int i = 0; i < shading->fragments->count; i += LANES) {
    Floats cover = load(shading->fragments->values[SLOT_WIRE].at + i) * wire.a;
    Floats alpha = mix(fetch(shading->result[3], i), splat(1), cover);
    Floats3 under = fetch3(shading->result, i);
    store3(shading->color, i,
           scale_add3(sub3(splat3(rgb), under), cover / maximum(alpha, splat(1e-20F)), under));
    store(shading->color[3].at + i, alpha);
  }
  show_color(shading);
  shading->result[3] = varying(shading->color[3].at);
}

static const char *find_color(Shading *shading) {
  if (fragment_stage(shading->appearance->material)) {
    const float *outputs[SLOT_COUNT];
    const char *failure = WIDE(run_fragment_stage)(shading, outputs);
    for (int k = 0; k < 4 && !failure; k++) shading->result[k] = varying(outputs[OUTPUT_COLOR + k]);
    return failure;
  }
  if (shading->appearance->model == MODEL_SHADOW) {
    catch_shadows(shading);
    return NULL;
  }
  WIDE(evaluate_properties)(shading);
  WIDE(apply_relief)(shading);
  WIDE(light_surface)(shading, &shading->properties, NULL, shading->color);
  show_color(shading);
  shading->result[3] = shading->properties.of[ALPHA];
  return NULL;
}

const char *WIDE(shade)(Shading *shading) {
  const char *failure = find_color(shading);
  if (failure) return failure;
  apply_opacity(shading);
  if (changes_tones(shading->illumination)) {
    WIDE(tonemap)(shading->illumination, shading->result, shading->fragments->count,
                  shading->color);
    show_color(shading);
  }
  if (shading->appearance->needs & NEED_WIRE) draw_wire(shading);
  return NULL;
}

const char *WIDE(cut_out)(Shading *shading, float cutoff, Column *kept) {
  Floats none;
  Operand alpha, discarded = constant(&none, 0);
  if (fragment_stage(shading->appearance->material)) {
    const float *outputs[SLOT_COUNT];
    const char *failure = WIDE(run_fragment_stage)(shading, outputs);
    if (failure) return failure;
    alpha = varying(outputs[OUTPUT_COLOR + 3]);
    discarded = varying(outputs[OUTPUT_DISCARD]);
  } else {
    WIDE(evaluate_base)(shading);
    alpha = shading->properties.of[ALPHA];
  }
  for (int i = 0; i < shading->fragments->count; i += LANES)
    store(kept->at + i,
          choose(less(fetch(alpha, i), splat(cutoff)), splat(0), 1.0F - fetch(discarded, i)));
  return NULL;
}
