// Direct light: what arrives from each lamp, and what the surface makes of it.
#include "shading/wide_reflectance.h"

typedef struct Arrival {
  Floats3 direction;
  Floats strength; // after falloff and shadow
} Arrival;

INLINE Arrival arrival_at(const Lamp *lamp, Floats3 position, const float *visible, int i) {
  Arrival arrival = {splat3(lamp->axis), splat(1)};
  if (lamp->kind != LIGHT_DIRECTIONAL) {
    Floats3 offset = sub3(splat3(lamp->position), position);
    Floats inverse = inverse_length3(offset);
    arrival = (Arrival){scale3(offset, inverse), inverse * inverse};
  }
  if (lamp->kind == LIGHT_SPOT) {
    Floats cosine = dot3(arrival.direction, splat3(lamp->axis));
    Floats inside = clamp(mul_add(cosine, splat(lamp->cone_scale), splat(lamp->cone_offset)), 0, 1);
    arrival.strength *= inside * inside;
  }
  if (visible) arrival.strength *= load(visible + i);
  return arrival;
}

// NULL if nothing can hide the lamp.
static const float *find_visibility(const Shading *shading, const Lamp *lamp, Column *visible) {
  if (!lamp->occluder || !shading->appearance->traits.shadowed) return NULL;
  lamp->occluder->visibility(lamp->occluder, shading->fragments, visible->at);
  return visible->at;
}

INLINE void add_lamps(const Operand *of, Site site, const Lamp *lamps, const float *const *visible,
                      int lamp_count, int count, Column rgb[3], Model model) {
  Floats threshold = highlight_threshold(fetch(of[SHININESS], 0));
  for (int i = 0; i < count; i += LANES) {
    Floats3 position = load3(site.position, i), normal = load3(site.normal, i);
    Floats3 view = load3(site.view, i), sum = load3(rgb, i);
    Angles angles = {.normal_view = dot3(normal, view)};
    Microfacets surface;
    if (model == MODEL_PBR) surface = microfacets(of, i, angles.normal_view);
    if (of[SHININESS].index_mask) threshold = highlight_threshold(fetch(of[SHININESS], i));
    for (int k = 0; k < lamp_count; k++) {
      Arrival arrival = arrival_at(&lamps[k], position, visible[k], i);
      angles.normal_light = dot3(normal, arrival.direction);
      angles.light_view = dot3(view, arrival.direction);
      Mask lit = greater(angles.normal_light, splat(0));
      Floats strength = choose(lit, arrival.strength, splat(0));
      Floats3 reflected = model == MODEL_PBR ? metallic_roughness(&surface, angles)
                                             : blinn_phong(of, i, angles, lit, threshold);
      sum = scale_add3(mul3(reflected, splat3(lamps[k].radiance)), strength, sum);
    }
    store3(rgb, i, sum);
  }
}

void WIDE(gather_lamps)(Shading *shading, const Properties *properties, Site site, Column rgb[3]) {
  const Illumination *illumination = shading->illumination;
  int count = shading->fragments->count;
  for (int first = 0; first < illumination->lamp_count; first += LAMPS_AT_ONCE) {
    const Lamp *lamps = illumination->lamps + first;
    const float *visible[LAMPS_AT_ONCE];
    int taken = 0;
    for (; taken < LAMPS_AT_ONCE && first + taken < illumination->lamp_count; taken++)
      visible[taken] = find_visibility(shading, &lamps[taken], &shading->visible[taken]);
    if (properties->model == MODEL_PBR) {
      add_lamps(properties->of, site, lamps, visible, taken, count, rgb, MODEL_PBR);
    } else {
      add_lamps(properties->of, site, lamps, visible, taken, count, rgb, MODEL_BLINN_PHONG);
    }
  }
}

void WIDE(lamp_arrival)(Shading *shading, const Lamp *lamp, float *const direction[3],
                        float *const radiance[3]) {
  const Fragments *fragments = shading->fragments;
  const float *visible = find_visibility(shading, lamp, shading->visible);
  for (int i = 0; i < fragments->count; i += LANES) {
    Arrival arrival = arrival_at(lamp, load3(fragments->values + SLOT_POSITION, i), visible, i);
    store(direction[0] + i, arrival.direction.x);
    store(direction[1] + i, arrival.direction.y);
    store(direction[2] + i, arrival.direction.z);
    UNROLL for (int k = 0; k < 3; k++) store(radiance[k] + i, arrival.strength * lamp->radiance[k]);
  }
}

static float brightness(const float rgb[3]) {
  return 0.2126F * rgb[0] + 0.7152F * rgb[1] + 0.0722F * rgb[2];
}

// The share of all the light on a matte surface that shadows take away.
void WIDE(share_in_shadow)(Shading *shading, Column *share) {
  const Illumination *illumination = shading->illumination;
  const Fragments *fragments = shading->fragments;
  float *total = shading->color[0].at;
  for (int i = 0; i < fragments->count; i += LANES) {
    Floats3 ambient = load3(shading->color, i);
    store(total + i, maximum((ambient.x + ambient.y + ambient.z) / 3.0F, splat(1e-20F)));
    store(share->at + i, splat(0));
  }
  for (const Lamp *lamp = illumination->lamps;
       lamp < illumination->lamps + illumination->lamp_count; lamp++) {
    const float *visible = find_visibility(shading, lamp, shading->visible);
    for (int i = 0; i < fragments->count; i += LANES) {
      Arrival arrival = arrival_at(lamp, load3(fragments->values + SLOT_POSITION, i), NULL, i);
      Floats cosine = dot3(load3(fragments->values + SLOT_NORMAL, i), arrival.direction);
      Floats light = maximum(cosine, splat(0)) * arrival.strength * brightness(lamp->radiance);
      store(total + i, load(total + i) + light);
      if (visible)
        store(share->at + i, mul_add(light, 1.0F - load(visible + i), load(share->at + i)));
    }
  }
  for (int i = 0; i < fragments->count; i += LANES)
    store(share->at + i, load(share->at + i) / load(total + i));
}
