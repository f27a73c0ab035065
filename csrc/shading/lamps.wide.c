// Direct light: what arrives from each lamp, and what the surface makes of it.
#include "shading/wide_reflectance.h"

// NULL if nothing can hide the lamp.
static const float *find_visibility(Shading *shading, const Lamp *lamp) {
  if (!lamp->occluder || !shading->appearance->traits.shadowed) return NULL;
  if (lamp->spares_casters && shading->appearance->traits.casts) return NULL;
  lamp->occluder->visibility(lamp->occluder, shading->fragments, shading->visible.at);
  return shading->visible.at;
}

// What reaches a vector of fragments from one lamp. The way there is left at its full length, so
// that dot products need not wait for the square root.
typedef struct Arrival {
  Floats3 way;
  Floats distance, inverse, strength; // the last after falloff and shadow
} Arrival;

// One lamp on one batch, passed by value so that no store can seem to change it.
typedef struct Exposure {
  Lamp lamp;
  const float *visible;
  Site site;
  int count;
} Exposure;

static Exposure expose(Shading *shading, const Lamp *lamp, Site site) {
  return (Exposure){*lamp, find_visibility(shading, lamp), site, shading->fragments->count};
}

INLINE Arrival arrival_at(const Exposure *e, bool directional, int i) {
  Arrival a = {splat3(e->lamp.axis), splat(1), splat(1), splat(1)};
  if (!directional) {
    a.way = sub3(splat3(e->lamp.position), load3(e->site.position, i));
    a.distance = square_root(maximum(dot3(a.way, a.way), splat(1e-37F)));
    a.inverse = 1.0F / a.distance;
    a.strength = a.inverse * a.inverse;
  }
  if (!directional && e->lamp.inverse_range > 0) {
    Floats share = a.distance * e->lamp.inverse_range, squared = share * share;
    a.strength *= clamp(mul_add(-squared, squared, splat(1)), 0, 1);
  }
  if (!directional && e->lamp.kind == LIGHT_SPOT) {
    Floats cosine = dot3(a.way, splat3(e->lamp.axis)) * a.inverse;
    Floats inside =
        clamp(mul_add(cosine, splat(e->lamp.cone_scale), splat(e->lamp.cone_offset)), 0, 1);
    a.strength *= inside * inside;
  }
  if (e->visible) a.strength *= load(e->visible + i);
  return a;
}

INLINE bool is_directional(const Exposure *e) { return e->lamp.kind == LIGHT_DIRECTIONAL; }

static void add_metallic_roughness(Exposure e, const Operand *of, Column rgb[3]) {
  for (int i = 0; i < e.count; i += LANES) {
    Arrival a = arrival_at(&e, is_directional(&e), i);
    Floats3 normal = load3(e.site.normal, i), view = load3(e.site.view, i);
    Angles angles = {dot3(normal, a.way) * a.inverse, dot3(normal, view),
                     dot3(view, a.way) * a.inverse};
    Microfacets surface = microfacets(of, i, angles.normal_view);
    Floats3 reflected = mul3(metallic_roughness(&surface, angles), splat3(e.lamp.radiance));
    store3(rgb, i, scale_add3(reflected, a.strength, load3(rgb, i)));
  }
}

// Which of a Blinn-Phong surface's properties differ from fragment to fragment.
typedef enum Variety { PLAIN, VARIED_BASE, ALL_VARIED } Variety;

// Half the shininess if that is a whole number, as it mostly is, or else 0.
static unsigned whole_exponent(Operand shininess) {
  float half = shininess.at[0] / 2;
  return !shininess.index_mask && half >= 1 && half <= 4096 && half == floorf(half) ? (unsigned)half
                                                                                    : 0;
}

static Variety variety_of(const Operand *of) {
  intptr_t base = 0, specular = 0;
  for (int k = 0; k < 3; k++)
    base |= of[BASE + k].index_mask, specular |= of[SPECULAR + k].index_mask;
  if (specular || !whole_exponent(of[SHININESS])) return ALL_VARIED;
  return base ? VARIED_BASE : PLAIN;
}

// By squaring, which takes five products for a shininess of 64.
INLINE Floats whole_power(Floats x, unsigned exponent) {
  for (; exponent % 2 == 0; exponent /= 2) x *= x;
  Floats result = x;
  while (exponent /= 2) {
    x *= x;
    if (exponent % 2) result *= x;
  }
  return result;
}

// (n·h)² without forming the half vector: n·h = (n·l + n·v) / |l + v|, and |l + v|² = 2 + 2 l·v.
INLINE Floats squared_half_cosine(const Arrival *a, Floats facing, Floats3 normal, Floats3 view) {
  Floats sum = maximum(mul_add(dot3(normal, view), a->distance, facing), splat(0));
  Floats length = (a->distance + a->distance) * (a->distance + dot3(view, a->way));
  return sum * sum / maximum(length, splat(1e-37F));
}

// What the lamp's place decides, in three columns.
enum { MATTE, HALF_COSINE, STRENGTH };

INLINE void measure_angles(const Exposure *e, bool directional, Column terms[3]) {
  for (int i = 0; i < e->count; i += LANES) {
    Arrival a = arrival_at(e, directional, i);
    Floats3 normal = load3(e->site.normal, i);
    Floats facing = dot3(normal, a.way);
    Floats strength = choose(greater(facing, splat(0)), a.strength, splat(0));
    store(terms[MATTE].at + i, facing * a.inverse * strength);
    store(terms[HALF_COSINE].at + i,
          squared_half_cosine(&a, facing, normal, load3(e->site.view, i)));
    store(terms[STRENGTH].at + i, strength);
  }
}

INLINE void reflect(const Exposure *e, const Operand *of, const Column terms[3], Column rgb[3],
                    Variety variety) {
  const Operand base[3] = {of[BASE], of[BASE + 1], of[BASE + 2]};
  Floats3 radiance = splat3(e->lamp.radiance), diffuse = mul3(fetch3(base, 0), radiance);
  Floats3 specular = mul3(fetch3(of + SPECULAR, 0), radiance);
  unsigned exponent = whole_exponent(of[SHININESS]);
  for (int i = 0; i < e->count; i += LANES) {
    Floats highlight = minimum(load(terms[HALF_COSINE].at + i), splat(1));
    if (variety == ALL_VARIED) {
      specular = mul3(fetch3(of + SPECULAR, i), radiance);
      highlight = exp2_clamped(log2_of_positive(highlight) * (fetch(of[SHININESS], i) * 0.5F));
    } else {
      highlight = whole_power(highlight, exponent);
    }
    if (variety != PLAIN) diffuse = mul3(fetch3(base, i), radiance);
    Floats3 sum = scale_add3(diffuse, load(terms[MATTE].at + i), load3(rgb, i));
    store3(rgb, i, scale_add3(specular, highlight * load(terms[STRENGTH].at + i), sum));
  }
}

// Two loops, since one chain of dependent steps would be too long for the processor to overlap.
static void add_blinn_phong(Exposure e, const Operand *of, Column terms[3], Column rgb[3]) {
  if (is_directional(&e)) {
    measure_angles(&e, true, terms);
  } else {
    measure_angles(&e, false, terms);
  }
  switch (variety_of(of)) {
  case PLAIN: reflect(&e, of, terms, rgb, PLAIN); break;
  case VARIED_BASE: reflect(&e, of, terms, rgb, VARIED_BASE); break;
  case ALL_VARIED: reflect(&e, of, terms, rgb, ALL_VARIED); break;
  }
}

void WIDE(gather_lamps)(Shading *shading, const Properties *properties, Site site, Column rgb[3]) {
  const Illumination *illumination = shading->illumination;
  for (int k = 0; k < illumination->lamp_count; k++) {
    Exposure exposure = expose(shading, &illumination->lamps[k], site);
    if (properties->model == MODEL_PBR) {
      add_metallic_roughness(exposure, properties->of, rgb);
    } else {
      add_blinn_phong(exposure, properties->of, shading->scratch, rgb);
    }
  }
}

void WIDE(lamp_arrival)(Shading *shading, const Lamp *lamp, float *const direction[3],
                        float *const radiance[3]) {
  Exposure e = expose(shading, lamp, site_in(shading->fragments->values));
  for (int i = 0; i < e.count; i += LANES) {
    Arrival a = arrival_at(&e, is_directional(&e), i);
    const Floats way[3] = {a.way.x, a.way.y, a.way.z};
    UNROLL for (int k = 0; k < 3; k++) {
      store(direction[k] + i, way[k] * a.inverse);
      store(radiance[k] + i, a.strength * e.lamp.radiance[k]);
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
    Exposure e = expose(shading, lamp, site_in(fragments->values));
    const float *visible = e.visible;
    e.visible = NULL;
    for (int i = 0; i < fragments->count; i += LANES) {
      Arrival a = arrival_at(&e, is_directional(&e), i);
      Floats cosine = dot3(load3(e.site.normal, i), a.way) * a.inverse;
      Floats light = maximum(cosine, splat(0)) * a.strength * brightness(lamp->radiance);
      store(total + i, load(total + i) + light);
      if (visible)
        store(share->at + i, mul_add(light, 1.0F - load(visible + i), load(share->at + i)));
    }
  }
  for (int i = 0; i < fragments->count; i += LANES)
    store(share->at + i, load(share->at + i) / load(total + i));
}
