// How much light a glTF metallic-roughness surface sends to the eye.
//
// Light is scaled so that a white matte surface facing a light of intensity 1 shows 1, which
// takes the π out of the usual formulas.
#pragma once

#include "math/wide_exponential.h"
#include "shading/wide_shading.h"

#define DIELECTRIC_REFLECTANCE 0.04F

// Cosines between the unit normal, the direction to the light, and that to the eye.
typedef struct Angles {
  Floats normal_light, normal_view, light_view;
} Angles;

// The normals that one pixel of a curved surface covers are roughness too, and counting them keeps
// rims and small highlights from sparkling: Tokuyoshi and Kaplanyan, "Improved Geometric Specular
// Antialiasing". A pixel's variance is taken to be 1/4. The limit is for slivers at a silhouette,
// whose normals turn so fast that they would gather light from all around.
INLINE Operand filtered_roughness(Shading *shading, Operand roughness) {
  if (!(shading->appearance->needs & NEED_BEND)) return roughness;
  const float *bend = shading->fragments->values[SLOT_BEND].at;
  for (int i = 0, count = shading->fragments->count; i < count; i += LANES) {
    Floats given = clamp(fetch(roughness, i), 0, 1), alpha = given * given;
    Floats added = clamp(0.25F * load(bend + i), 0, 0.008F);
    store(shading->roughness.at + i, square_root(square_root(mul_add(alpha, alpha, added))));
  }
  return varying(shading->roughness.at);
}

// What lamps share at one vector of fragments of a glTF metallic-roughness surface.
typedef struct Microfacets {
  Floats3 diffuse, head_on; // the second is the mirror reflectance at normal incidence
  Floats alpha_squared, normal_view, view_shadowing;
} Microfacets;

INLINE Floats shadowing(Floats cosine, Floats alpha_squared) {
  return square_root(mul_add(cosine * cosine, 1.0F - alpha_squared, alpha_squared));
}

INLINE Microfacets microfacets(const Operand *of, int i, Floats normal_view) {
  Floats3 base = fetch3(of + BASE, i);
  Floats metallic = clamp(fetch(of[METALLIC], i), 0, 1), plain = 1.0F - metallic;
  Floats roughness = clamp(fetch(of[ROUGHNESS], i), 0.05F, 1), alpha = roughness * roughness;
  Floats coat = plain * DIELECTRIC_REFLECTANCE;
  normal_view = clamp(normal_view, 1e-4F, 1);
  return (Microfacets){scale3(base, plain), scale_add3(base, metallic, (Floats3){coat, coat, coat}),
                       alpha * alpha, normal_view, shadowing(normal_view, alpha * alpha)};
}

// GGX with height-correlated Smith shadowing and Schlick's Fresnel term, as in glTF.
INLINE Floats3 metallic_roughness(const Microfacets *m, Angles angles) {
  Floats normal_light = maximum(angles.normal_light, splat(0));
  Floats view_half =
      square_root(clamp(mul_add(angles.light_view, splat(0.5F), splat(0.5F)), 1e-8F, 1));
  Floats normal_half = clamp((normal_light + angles.normal_view) / (view_half + view_half), 0, 1);
  Floats lobe = mul_add(normal_half * normal_half, m->alpha_squared,
                        mul_add(-normal_half, normal_half, splat(1)));
  Floats hidden = mul_add(normal_light, m->view_shadowing,
                          m->normal_view * shadowing(normal_light, m->alpha_squared));
  Floats mirror = 0.5F * m->alpha_squared * normal_light / (lobe * lobe * hidden);
  Floats away = 1.0F - view_half, grazing = (away * away) * (away * away) * away;
  Floats kept = 1.0F - grazing, white = grazing * mirror;
  Floats3 reflected = scale_add3(m->head_on, kept * mirror, (Floats3){white, white, white});
  return scale_add3(m->diffuse, kept * (1 - DIELECTRIC_REFLECTANCE) * normal_light, reflected);
}

// The mirror lobe's total over all directions is head_on * scale + bias. This is Karis's fit, from
// "Physically Based Shading on Mobile".
INLINE void lobe_total(Floats roughness, Floats normal_view, Floats *scale, Floats *bias) {
  Floats smooth = 1.0F - roughness;
  Floats edge = mul_add(minimum(smooth * smooth, exp2_clamped(-9.28F * normal_view)), smooth,
                        mul_add(roughness, splat(-0.0275F), splat(0.0425F)));
  *scale = mul_add(edge, splat(-1.04F), mul_add(roughness, splat(-0.572F), splat(1.04F)));
  *bias = maximum(mul_add(edge, splat(1.04F), mul_add(roughness, splat(0.022F), splat(-0.04F))),
                  splat(0));
}

// A rough lobe leans from the mirror direction towards the normal: Lagarde and de Rousiers, "Moving
// Frostbite to Physically Based Rendering".
INLINE Floats3 lobe_direction(Floats3 normal, Floats3 view, Floats roughness) {
  Floats3 mirrored = sub3(scale3(normal, 2.0F * dot3(normal, view)), view);
  Floats alpha = roughness * roughness, smooth = 1.0F - alpha;
  Floats share = smooth * (square_root(smooth) + alpha);
  return normalize3(scale_add3(sub3(mirrored, normal), share, normal));
}
