// Direct light: what arrives from each lamp, and what the surface makes of it.
#include "shading/wide_reflectance.h"

// Directions are columns, or constants for a directional lamp.
typedef struct Arrival {
  Operand direction[3], strength; // after falloff and shadow
  Floats constants[4];
} Arrival;

// NULL if nothing can hide the lamp.
static const float *find_visibility(Shading *shading, const Lamp *lamp) {
  if (!lamp->occluder || !shading->appearance->traits.shadowed) return NULL;
  lamp->occluder->visibility(lamp->occluder, shading->fragments, shading->visible.at);
  return shading->visible.at;
}

static void arrive_from_point(Shading *shading, Lamp lamp, const Column *position,
                              const float *visible) {
  Column *columns = shading->arrival;
  for (int i = 0, count = shading->fragments->count; i < count; i += LANES) {
    Floats3 offset = sub3(splat3(lamp.position), load3(position, i));
    Floats inverse = inverse_length3(offset), strength = inverse * inverse;
    store3(columns, i, scale3(offset, inverse));
    if (lamp.kind == LIGHT_SPOT) {
      Floats cosine = dot3(offset, splat3(lamp.axis)) * inverse;
      Floats inside = clamp(mul_add(cosine, splat(lamp.cone_scale), splat(lamp.cone_offset)), 0, 1);
      strength *= inside * inside;
    }
    store(columns[3].at + i, visible ? strength * load(visible + i) : strength);
  }
}

static void arrive(Shading *shading, const Lamp *lamp, const Column *position, const float *visible,
                   Arrival *arrival) {
  if (lamp->kind == LIGHT_DIRECTIONAL) {
    for (int k = 0; k < 3; k++)
      arrival->direction[k] = constant(&arrival->constants[k], lamp->axis[k]);
    arrival->strength = visible ? varying(visible) : constant(&arrival->constants[3], 1);
    return;
  }
  arrive_from_point(shading, *lamp, position, visible);
  for (int k = 0; k < 3; k++) arrival->direction[k] = varying(shading->arrival[k].at);
  arrival->strength = varying(shading->arrival[3].at);
}

// One lamp on one batch.
typedef struct Exposure {
  const Operand *of;
  Site site;
  Arrival arrival;
  Floats3 radiance;
  int count;
  Column *rgb;
} Exposure;

INLINE Angles angles_at(Site site, const Operand direction[3], int i) {
  Floats3 normal = load3(site.normal, i), view = load3(site.view, i), light = fetch3(direction, i);
  return (Angles){dot3(normal, light), dot3(normal, view), dot3(light, view)};
}

static void add_metallic_roughness(const Exposure *e) {
  for (int i = 0; i < e->count; i += LANES) {
    Angles angles = angles_at(e->site, e->arrival.direction, i);
    Microfacets surface = microfacets(e->of, i, angles.normal_view);
    Floats3 reflected = mul3(metallic_roughness(&surface, angles), e->radiance);
    store3(e->rgb, i, scale_add3(reflected, fetch(e->arrival.strength, i), load3(e->rgb, i)));
  }
}

// Below this squared cosine to the half vector, a highlight is under 2^-17 and is left out.
INLINE Floats highlight_threshold(Floats shininess) { return exp2_clamped(-34.0F / shininess); }

// Adds the matte term, and lists the vectors that have a highlight with their squared cosines.
// The half vector is never formed: n·h = (n·l + n·v) / |l + v|, and |l + v|² = 2 + 2 l·v.
static int add_matte(const Exposure *e, Operand threshold, int *shining, float *cosines) {
  const Operand base[3] = {e->of[BASE], e->of[BASE + 1], e->of[BASE + 2]};
  const Arrival *a = &e->arrival;
  const Operand direction[3] = {a->direction[0], a->direction[1], a->direction[2]};
  const Operand strength = a->strength;
  const Floats3 radiance = e->radiance;
  const Site site = e->site;
  Column *rgb = e->rgb;
  int listed = 0;
  for (int i = 0, count = e->count; i < count; i += LANES) {
    Angles angles = angles_at(site, direction, i);
    Floats matte = maximum(angles.normal_light, splat(0)) * fetch(strength, i);
    store3(rgb, i, scale_add3(mul3(fetch3(base, i), radiance), matte, load3(rgb, i)));
    Floats sum = angles.normal_light + angles.normal_view;
    Floats squared = sum * absolute(sum), length = mul_add(angles.light_view, splat(2), splat(2));
    Mask shines = greater(matte, splat(0)) & greater(squared, fetch(threshold, i) * length);
    store(cosines + i, choose(shines, squared / length, splat(0)));
    shining[listed] = i;
    listed += any(shines);
  }
  return listed;
}

static void add_blinn_phong(Shading *shading, const Exposure *e, Operand threshold) {
  int shining[BATCH / LANES + 1];
  float *cosines = shading->scratch[0].at, *exponents = shading->scratch[1].at;
  int count = add_matte(e, threshold, shining, cosines);
  for (int k = 0; k < count; k++) {
    int i = shining[k];
    Floats logarithm = log2_of_positive(minimum(load(cosines + i), splat(1)));
    store(exponents + i, logarithm * (fetch(e->of[SHININESS], i) * 0.5F));
  }
  for (int k = 0; k < count; k++) {
    int i = shining[k];
    Floats highlight = exp2_clamped(maximum(load(exponents + i), splat(-20)));
    Floats3 before = load3(e->rgb, i);
    Floats3 color = mul3(fetch3(e->of + SPECULAR, i), e->radiance);
    Floats3 after = scale_add3(color, highlight * fetch(e->arrival.strength, i), before);
    store3(e->rgb, i, choose3(greater(load(cosines + i), splat(0)), after, before));
  }
}

static Operand find_threshold(Shading *shading, Operand shininess) {
  float *thresholds = shading->scratch[2].at;
  int count = shininess.index_mask ? shading->fragments->count : 1;
  for (int i = 0; i < count; i += LANES)
    store(thresholds + i, highlight_threshold(fetch(shininess, i)));
  return (Operand){thresholds, shininess.index_mask};
}

void WIDE(gather_lamps)(Shading *shading, const Properties *properties, Site site, Column rgb[3]) {
  const Illumination *illumination = shading->illumination;
  Operand threshold = find_threshold(shading, properties->of[SHININESS]);
  Exposure e;
  e.of = properties->of, e.site = site, e.count = shading->fragments->count, e.rgb = rgb;
  for (int k = 0; k < illumination->lamp_count; k++) {
    const Lamp *lamp = &illumination->lamps[k];
    arrive(shading, lamp, site.position, find_visibility(shading, lamp), &e.arrival);
    e.radiance = splat3(lamp->radiance);
    if (properties->model == MODEL_PBR) {
      add_metallic_roughness(&e);
    } else {
      add_blinn_phong(shading, &e, threshold);
    }
  }
}

void WIDE(lamp_arrival)(Shading *shading, const Lamp *lamp, float *const direction[3],
                        float *const radiance[3]) {
  const Fragments *fragments = shading->fragments;
  Arrival arrival;
  arrive(shading, lamp, fragments->values + SLOT_POSITION, find_visibility(shading, lamp),
         &arrival);
  for (int i = 0; i < fragments->count; i += LANES) {
    UNROLL for (int k = 0; k < 3; k++) {
      store(direction[k] + i, fetch(arrival.direction[k], i));
      store(radiance[k] + i, fetch(arrival.strength, i) * lamp->radiance[k]);
    }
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
    const float *visible = find_visibility(shading, lamp);
    Arrival arrival;
    arrive(shading, lamp, fragments->values + SLOT_POSITION, NULL, &arrival);
    for (int i = 0; i < fragments->count; i += LANES) {

      Floats cosine = dot3(load3(fragments->values + SLOT_NORMAL, i), fetch3(arrival.direction, i));
      Floats light =
          maximum(cosine, splat(0)) * fetch(arrival.strength, i) * brightness(lamp->radiance);
      store(total + i, load(total + i) + light);
      if (visible)
        store(share->at + i, mul_add(light, 1.0F - load(visible + i), load(share->at + i)));
    }
  }
  for (int i = 0; i < fragments->count; i += LANES)
    store(share->at + i, load(share->at + i) / load(total + i));
}
