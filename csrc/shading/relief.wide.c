// Surface detail that bends the normal and leaves the shape alone.
#include "image/texture.h"
#include "shading/wide_shading.h"

// The texel is a direction in the frame of tangent, bitangent and normal.
static void apply_normal_map(Shading *shading) {
  Column *values = shading->fragments->values;
  float scale = (float)shading->appearance->material->normal_scale;
  for (int i = 0; i < shading->fragments->count; i += LANES) {
    Floats3 normal = load3(values + SLOT_NORMAL, i), tangent = load3(values + SLOT_TANGENT, i);
    Floats3 texel = load3(shading->texels_of[MAP_NORMAL], i);
    Floats along = (texel.x * 2.0F - 1.0F) * scale, across = (texel.y * 2.0F - 1.0F) * scale;
    across *= load(values[SLOT_TANGENT_SIGN].at + i);
    Floats3 bent = scale3(normal, maximum(texel.z * 2.0F - 1.0F, splat(1e-3F)));
    bent = scale_add3(tangent, along, scale_add3(cross3(normal, tangent), across, bent));
    store3(values + SLOT_NORMAL, i, normalize3(bent));
  }
}

// Sets `slope` to the height's change for a unit of u or v: a central difference across a texel
// either way, or across the pixel where that is larger.
static void height_slope(Shading *shading, int slot, int axis, Column *slope) {
  const Map *map = &shading->appearance->material->maps[MAP_BUMP];
  const Fragments *fragments = shading->fragments;
  float texels = hypotf(map->transform[0][axis] * (float)map->texture->image.width,
                        map->transform[1][axis] * (float)map->texture->image.height);
  float *step = shading->scratch[0].at;
  Column *height = &shading->scratch[3];
  for (int i = 0; i < fragments->count; i += LANES) {
    Floats pixel = maximum(absolute(load(fragments->slopes[0][slot + axis].at + i)),
                           absolute(load(fragments->slopes[1][slot + axis].at + i)));
    store(step + i, maximum(pixel * 0.5F, splat(1 / (texels + 1e-6F))));
    store(slope->at + i, splat(0));
  }
  for (int side = 0; side < 2; side++) {
    WIDE(sample_map)(shading, MAP_BUMP, axis ? NULL : step, axis ? step : NULL, height);
    for (int i = 0; i < fragments->count; i += LANES) {
      Floats half = load(height->at + i) / (2.0F * load(step + i));
      store(slope->at + i, load(slope->at + i) + half);
      store(step + i, -load(step + i));
    }
  }
}

// The height's gradient over the surface comes from its slopes on the screen, so no tangents are
// needed: Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU".
static void apply_bump_map(Shading *shading) {
  const Appearance *appearance = shading->appearance;
  Fragments *fragments = shading->fragments;
  bool second = appearance->material->maps[MAP_BUMP].second_uvs && appearance->traits.second_uvs;
  int slot = second ? SLOT_UV2 : SLOT_UV;
  Column *by_uv = shading->scratch + 1;
  for (int axis = 0; axis < 2; axis++) height_slope(shading, slot, axis, &by_uv[axis]);
  for (int i = 0; i < fragments->count; i += LANES) {
    Floats rise[2];
    UNROLL for (int k = 0; k < 2; k++) {
      rise[k] = mul_add(load(by_uv[0].at + i), load(fragments->slopes[k][slot].at + i),
                        load(by_uv[1].at + i) * load(fragments->slopes[k][slot + 1].at + i));
    }
    Floats3 face = load3(fragments->values + SLOT_FACE_NORMAL, i);
    Floats3 right = load3(fragments->slopes[0] + SLOT_POSITION, i);
    Floats3 by_x = cross3(load3(fragments->slopes[1] + SLOT_POSITION, i), face);
    Floats3 gradient = scale_add3(by_x, rise[0], scale3(cross3(face, right), rise[1]));
    Floats side = load(fragments->values[SLOT_FRONT].at + i) * 2.0F - 1.0F;
    Floats scale = load(fragments->values[SLOT_SCALE].at + i) * side *
                   (float)appearance->material->bump_scale / dot3(right, by_x);
    scale = choose(less(absolute(scale), splat(INFINITY)), scale, splat(0));
    Floats3 normal = load3(fragments->values + SLOT_NORMAL, i);
    gradient = scale_add3(normal, -dot3(normal, gradient), gradient);
    store3(fragments->values + SLOT_NORMAL, i, normalize3(scale_add3(gradient, -scale, normal)));
  }
}

static void use_face_normals(Shading *shading) {
  Column *values = shading->fragments->values;
  for (int i = 0; i < shading->fragments->count; i += LANES) {
    Floats3 face = load3(values + SLOT_FACE_NORMAL, i);
    store3(values + SLOT_NORMAL, i, face);
    if (!has_map(shading->appearance, MAP_NORMAL)) continue;
    Floats3 tangent = load3(values + SLOT_TANGENT, i);
    store3(values + SLOT_TANGENT, i, normalize3(scale_add3(face, -dot3(face, tangent), tangent)));
  }
}

void WIDE(apply_relief)(Shading *shading) {
  const Appearance *appearance = shading->appearance;
  if (appearance->material->shading == SHADING_FACETED && appearance->needs & NEED_FACE_NORMAL &&
      appearance->traits.polygons)
    use_face_normals(shading);
  if (has_map(shading->appearance, MAP_NORMAL)) apply_normal_map(shading);
  if (has_map(shading->appearance, MAP_BUMP)) apply_bump_map(shading);
}
