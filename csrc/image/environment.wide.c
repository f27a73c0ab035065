#include "image/environment.h"

#include "image/prefilter.h"
#include "image/wide_taps.h"
#include "math/wide_elementary.h"
#include "math/wide_vector.h"

typedef struct FacePoint {
  Ints face;
  Floats u, v;
} FacePoint;

// The columns of a lookup. `du` and `dv` are the footprint's extents along the picture's axes.
typedef struct Lookup {
  float u[BATCH], v[BATCH], du[BATCH], dv[BATCH], level[BATCH];
  int32_t face[BATCH];
} Lookup;

INLINE Floats3 load3(const float *const columns[3], int first) {
  return (Floats3){load(columns[0] + first), load(columns[1] + first), load(columns[2] + first)};
}

// cube_point of image/cube.h, as texture coordinates.
INLINE FacePoint face_point(Floats3 d) {
  Floats x = absolute(d.x), y = absolute(d.y), z = absolute(d.z);
  Mask on_x = greater_equal(x, y) & greater_equal(x, z),
       on_y = mask_not(on_x) & greater_equal(y, z);
  Floats major = choose(on_x, d.x, choose(on_y, d.y, d.z));
  Floats half = 0.5F / major, half_size = absolute(half);
  Floats right = choose(on_x, -d.z, d.x) * choose(on_y, half_size, half);
  Floats up = choose(on_y, -d.z * half, d.y * half_size);
  Ints axis = choose_ints(on_x, splat_int(0), choose_ints(on_y, splat_int(2), splat_int(4)));
  return (FacePoint){axis + (Ints)((Uints)major >> 31), clamp(right + 0.5F, 0, 1),
                     clamp(up + 0.5F, 0, 1)};
}

INLINE void aim_at_cube(Lookup *at, int first, Floats3 d, Floats spread, int side) {
  FacePoint point = face_point(d);
  store(at->u + first, point.u);
  store(at->v + first, point.v);
  store_ints(at->face + first, point.face);
  store(at->level + first, log2_of_positive(spread * (0.5F * (float)side)));
}

// The picture's centre lies along -Z. Towards the poles a pixel covers more and more columns.
INLINE void aim_at_panorama(Lookup *at, int first, Floats3 d, Floats spread) {
  const float per_turn = (float)(0.5 / M_PI);
  Floats ring = square_root(mul_add(d.x, d.x, d.z * d.z));
  store(at->u + first, mul_add(arc_tangent(d.x, -d.z), splat(per_turn), splat(0.5F)));
  store(at->v + first, mul_add(arc_tangent(d.y, ring), splat(2 * per_turn), splat(0.5F)));
  store(at->du + first, spread * per_turn / maximum(ring, splat(1.0F / MAX_ANISOTROPY)));
  store(at->dv + first, spread * (2 * per_turn));
}

// A mirror ball seen from +Z: each point shows the direction that its normal bisects with +Z.
INLINE void aim_at_sphere(Lookup *at, int first, Floats3 d, Floats spread) {
  Floats3 normal = normalize3((Floats3){d.x, d.y, d.z + 1.0F});
  Mask behind = equal(dot3(normal, normal), splat(0)); // the whole rim shows -Z
  store(at->u + first, mul_add(choose(behind, splat(1), normal.x), splat(0.5F), splat(0.5F)));
  store(at->v + first, mul_add(normal.y, splat(0.5F), splat(0.5F)));
  store(at->du + first, 0.25F * spread);
  store(at->dv + first, 0.25F * spread);
}

static void view(const Texture *texture, const float *const direction[3], const float *spreads,
                 int count, float *const rgb[3]) {
  static const float zeros[BATCH];
  Lookup at;
  bool cube = texture->mapping == MAPPING_CUBE;
  for (int first = 0; first < count; first += LANES) {
    Floats3 d = load3(direction, first);
    Floats spread = load(spreads + first);
    switch (texture->mapping) {
    case MAPPING_CUBE: aim_at_cube(&at, first, d, spread, texture->image.width); break;
    case MAPPING_EQUIRECTANGULAR: aim_at_panorama(&at, first, d, spread); break;
    case MAPPING_SPHERE: aim_at_sphere(&at, first, d, spread); break;
    }
  }
  Footprints footprints = {at.u, at.v, at.du, zeros, zeros, at.dv, cube ? at.level : NULL};
  float *const rgba[4] = {rgb[0], rgb[1], rgb[2], NULL};
  WIDE(atlas_sample)(texture->surroundings, &footprints, cube ? at.face : NULL, count, rgba);
}

void WIDE(environment_view)(const Texture *texture, const float *const direction[3], float spread,
                            int count, float *const rgb[3]) {
  float spreads[BATCH];
  for (int first = 0; first < count; first += LANES) store(spreads + first, splat(spread));
  view(texture, direction, spreads, count, rgb);
}

INLINE void add_layer(Taps *taps, FacePoint point, Ints layer, Floats weight) {
  Level level = mipmap_level(taps->atlas, layer);
  level.origin += point.face * taps->atlas->face_stride;
  add_bilinear(taps, level, point.u, point.v, weight);
}

// Smoother than the first layer, the texture's own mipmaps stand in for the lobe.
static void mix_in_sharp(const Texture *texture, const float *const direction[3],
                         const float *roughness, int count, float *const rgb[3]) {
  float spreads[BATCH], sharp[3][BATCH];
  for (int first = 0; first < count; first += LANES) {
    Floats smooth = clamp(load(roughness + first), 0, 1.0F / LAYERS);
    store(spreads + first, 2.0F * smooth * smooth);
  }
  view(texture, direction, spreads, count, (float *[]){sharp[0], sharp[1], sharp[2]});
  for (int first = 0; first < count; first += LANES) {
    Floats layer = clamp(load(roughness + first) * (float)LAYERS, 0, 1);
    UNROLL for (int k = 0; k < 3; k++) {
      Floats blurred = load(rgb[k] + first);
      Floats mixed = mix(load(sharp[k] + first), blurred, (layer * layer) * (layer * layer));
      store(rgb[k] + first, choose(less(layer, splat(1)), mixed, blurred));
    }
  }
}

void WIDE(environment_reflection)(const Texture *texture, const float *const direction[3],
                                  const float *roughness, int count, float *const rgb[3]) {
  Taps taps;
  taps_begin(&taps, texture->blurred_surroundings);
  bool some_smooth = false;
  for (int first = 0; first < count; first += LANES) {
    FacePoint point = face_point(load3(direction, first));
    Floats layer = clamp(load(roughness + first) * (float)LAYERS, 0, LAYERS);
    Blend blend = blend_levels(layer - 1.0F, LAYERS - 1);
    some_smooth |= any(less(layer, splat(1)) & first_lanes(count - first));
    taps_turn_to(&taps, first);
    add_layer(&taps, point, blend.fine, 1.0F - blend.share);
    if (any_weight(blend.share)) add_layer(&taps, point, blend.coarse, blend.share);
  }
  WIDE(taps_finish)(&taps, count, (float *[]){rgb[0], rgb[1], rgb[2], NULL});
  if (some_smooth) mix_in_sharp(texture, direction, roughness, count, rgb);
}

void WIDE(environment_ambient)(const Texture *texture, const float *const normal[3], int count,
                               float *const rgb[3]) {
  Taps taps;
  taps_begin(&taps, texture->blurred_surroundings);
  for (int first = 0; first < count; first += LANES) {
    taps_turn_to(&taps, first);
    add_layer(&taps, face_point(load3(normal, first)), splat_int(LAYERS - 1), splat(1));
  }
  WIDE(taps_finish)(&taps, count, (float *[]){rgb[0], rgb[1], rgb[2], NULL});
}

// The weight is GGX's distribution at the half vector, times the cosine; constants cancel.
void WIDE(receive_patches)(Receivers *receivers, float alpha, const Patch *const *patches,
                           int count) {
  const float slope = (alpha * alpha - 1) / 2;
  for (int first = 0; first < MAX_LANES; first += LANES) {
    float(*xyz)[MAX_LANES] = receivers->direction;
    Floats3 towards = load3((const float *[]){xyz[0], xyz[1], xyz[2]}, first);
    Floats light[3], total = load(receivers->weight + first);
    UNROLL for (int k = 0; k < 3; k++) light[k] = load(receivers->light[k] + first);
    for (int i = 0; i < count; i++) {
      const Patch *patch = patches[i];
      Floats cosine = dot3(towards, splat3(patch->direction));
      Floats spread = mul_add(cosine, splat(slope), splat(slope + 1));
      Floats weight = maximum(cosine, splat(0)) / (spread * spread);
      total = mul_add(weight, splat(patch->solid_angle), total);
      UNROLL for (int k = 0; k < 3; k++) {
        light[k] = mul_add(weight, splat(patch->light[k]), light[k]);
      }
    }
    store(receivers->weight + first, total);
    UNROLL for (int k = 0; k < 3; k++) store(receivers->light[k] + first, light[k]);
  }
}
