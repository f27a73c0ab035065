// Light that comes from no lamp: the surface's own glow, ambient light and the surroundings.
#include "image/environment.h"
#include "shading/wide_reflectance.h"

#define AS_INPUTS(c) ((const float *const[]){(c)[0].at, (c)[1].at, (c)[2].at})
#define AS_OUTPUTS(c) ((float *const[]){(c)[0].at, (c)[1].at, (c)[2].at})

// 0 outside the edge and 1 inside, over a distance of `blur`.
INLINE Floats soft_edge(Floats inside, Floats blur) {
  Floats t = clamp(inside / blur + 0.5F, 0, 1);
  return t * t * (3.0F - 2.0F * t);
}

// A studio that turns with the camera: a dim floor, a bright ceiling and two soft boxes.
INLINE Floats studio_radiance(const Illumination *illumination, Floats3 world, Floats roughness) {
  static const float key[3] = {-0.62F, 0.46F, 0.635F}, fill[3] = {0.9F, 0.14F, 0.41F};
  const float(*axes)[3] = illumination->camera_axes;
  Floats3 d = {dot3(world, splat3(axes[0])), dot3(world, splat3(axes[1])),
               dot3(world, splat3(axes[2]))};
  Floats blur = mul_add(roughness * roughness, splat(2.4F), splat(0.06F));
  Floats focus = 0.3F / (0.24F + blur); // a blurred box is wider and fainter
  focus *= focus;                       // and the studio's lamps take over from it
  Floats room =
      mul_add(soft_edge(d.y + 0.12F, blur + 0.25F), mul_add(d.y, splat(0.26F), splat(0.24F)),
              mul_add(d.z, splat(0.025F), splat(0.035F)));
  Floats boxes = mul_add(soft_edge(dot3(d, splat3(key)) - 0.9F, blur), splat(1.5F),
                         soft_edge(dot3(d, splat3(fill)) - 0.93F, blur) * 0.8F);
  return mul_add(boxes, focus, room);
}

// What lies in the mirror direction, ambient light aside.
static void gather_mirrored(Shading *shading, Site site, Operand roughness, Column rgb[3]) {
  const Illumination *illumination = shading->illumination;
  Column *direction = shading->coordinates, *blur = shading->coordinates + 3;
  int count = shading->fragments->count;
  for (int i = 0; i < count; i += LANES) {
    Floats rough = clamp(fetch(roughness, i), 0, 1);
    Floats3 mirrored = lobe_direction(load3(site.normal, i), load3(site.view, i), rough);
    if (illumination->environment) {
      store3(direction, i, mirrored);
      store(blur->at + i, rough);
    } else {
      Floats grey =
          illumination->studio ? studio_radiance(illumination, mirrored, rough) : splat(0);
      store3(rgb, i, (Floats3){grey, grey, grey});
    }
  }
  if (illumination->environment)
    WIDE(environment_reflection)(illumination->environment, AS_INPUTS(direction), blur->at, count,
                                 AS_OUTPUTS(rgb));
}

INLINE Floats3 incoming(const Illumination *illumination, const Column *directed, int i) {
  Floats3 ambient = splat3(illumination->ambient);
  return directed ? add3(ambient, load3(directed, i)) : ambient;
}

static void add_mirror_image(Shading *shading, const Operand *of, Site site, Column rgb[3]) {
  Floats none;
  Column *mirrored = shading->scratch + 3;
  gather_mirrored(shading, site, filtered_roughness(shading, constant(&none, 0)), mirrored);
  for (int i = 0; i < shading->fragments->count; i += LANES)
    store3(rgb, i,
           scale_add3(incoming(shading->illumination, mirrored, i), fetch(of[REFLECTIVITY], i),
                      load3(rgb, i)));
}

INLINE Floats3 matte_ambient(const Illumination *illumination, const Operand *of,
                             const Column *around, int i) {
  Floats3 matte = mul3(fetch3(of + AMBIENT, i), incoming(illumination, around, i));
  return scale_add3(matte, fetch(of[OCCLUSION], i), fetch3(of + EMISSIVE, i));
}

static void blinn_phong_ambient(Shading *shading, const Operand *of, Site site,
                                const Column *around, Column rgb[3]) {
  int count = shading->fragments->count;
  if (around || of[AMBIENT].index_mask || of[EMISSIVE].index_mask || of[OCCLUSION].index_mask) {
    for (int i = 0; i < count; i += LANES)
      store3(rgb, i, matte_ambient(shading->illumination, of, around, i));
  } else {
    Floats3 everywhere = matte_ambient(shading->illumination, of, NULL, 0);
    for (int i = 0; i < count; i += LANES) store3(rgb, i, everywhere);
  }
  if (of[REFLECTIVITY].index_mask || of[REFLECTIVITY].at[0] != 0)
    add_mirror_image(shading, of, site, rgb);
}

// The split-sum approximation. What a single bounce among the microfacets loses is given back, so
// that a white surface in uniform light is as bright as that light at any roughness.
static void metallic_roughness_ambient(Shading *shading, const Operand *of, Site site,
                                       const Column *around, Column rgb[3]) {
  Column *mirrored = shading->scratch + 3;
  gather_mirrored(shading, site, of[ROUGHNESS], mirrored);
  for (int i = 0; i < shading->fragments->count; i += LANES) {
    Microfacets m = microfacets(of, i, dot3(load3(site.normal, i), load3(site.view, i)));
    Floats scale, bias, one = splat(1);
    lobe_total(clamp(fetch(of[ROUGHNESS], i), 0, 1), m.normal_view, &scale, &bias);
    Floats3 white = {one, one, one};
    Floats3 mirror = mul3(scale_add3(m.head_on, scale, (Floats3){bias, bias, bias}),
                          scale_add3(m.head_on, 1.0F / (scale + bias) - 1.0F, white));
    Floats3 matte = scale3(fetch3(of + AMBIENT, i), 1.0F - clamp(fetch(of[METALLIC], i), 0, 1));
    matte = mul3(mul3(matte, sub3(white, mirror)), incoming(shading->illumination, around, i));
    Floats3 sum = add3(matte, mul3(mirror, incoming(shading->illumination, mirrored, i)));
    store3(rgb, i, scale_add3(sum, fetch(of[OCCLUSION], i), fetch3(of + EMISSIVE, i)));
  }
}

// Bare metal scatters no light, so it needs none from around its normal.
static bool is_all_metal(const Shading *shading, const Properties *properties) {
  if (properties->model != MODEL_PBR) return false;
  for (int i = 0, count = shading->fragments->count; i < count; i += LANES)
    if (any(mask_not(greater_equal(fetch(properties->of[METALLIC], i), splat(1))) &
            first_lanes(count - i)))
      return false;
  return true;
}

void WIDE(gather_ambient)(Shading *shading, const Properties *properties, Site site,
                          Column rgb[3]) {
  const Texture *environment = shading->illumination->environment;
  Column *around = environment && !is_all_metal(shading, properties) ? shading->scratch : NULL;
  if (around)
    WIDE(environment_ambient)(environment, AS_INPUTS(site.normal), shading->fragments->count,
                              AS_OUTPUTS(around));
  if (properties->model == MODEL_PBR) {
    metallic_roughness_ambient(shading, properties->of, site, around, rgb);
  } else {
    blinn_phong_ambient(shading, properties->of, site, around, rgb);
  }
}
