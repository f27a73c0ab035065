#include "shading/appearance.h"

#include "image/atlas.h"

static const Color LIGHT_GREY = {0.62F, 0.62F, 0.62F, 1}, WHITE = {1, 1, 1, 1};

bool wants_normals(const Material *material) {
  return material->model != MODEL_UNLIT || material->shader;
}

bool wants_tangents(const Material *material) {
  const ShaderStage *stage = fragment_stage(material);
  return material->maps[MAP_NORMAL].texture || (stage && stage->reads & SLOTS(SLOT_TANGENT, 3));
}

TextureUse use_of_map(const Material *material, MapName name) {
  if (name == MAP_COLOR) return material->alpha_mode == ALPHA_OPAQUE ? USE_OPAQUE_COLOR : USE_COLOR;
  return name == MAP_EMISSIVE || name == MAP_SPECULAR ? USE_OPAQUE_COLOR : USE_DATA;
}

static bool alpha_varies(const Material *material, bool translucent_colors) {
  if (material->alpha_mode == ALPHA_OPAQUE) return false;
  if (fragment_stage(material)) return material->shader->translucent;
  const Texture *texture = material->maps[MAP_COLOR].texture;
  return translucent_colors || material->maps[MAP_OPACITY].texture ||
         (texture && texture->has_alpha);
}

bool may_blend(const Material *material, bool translucent_colors) {
  if (material->model == MODEL_SHADOW || material->opacity < 1) return true;
  if (material->alpha_mode == ALPHA_OPAQUE) return false;
  if (material->alpha_mode == ALPHA_AUTO && !isnan(material->alpha_cutoff)) return false;
  return material->color.a < 1 || alpha_varies(material, translucent_colors);
}

static unsigned needs_of_slots(Slots slots) {
  static const struct {
    Slots slots;
    unsigned needs;
  } table[] = {{SLOTS(SLOT_POSITION, SITE_SLOTS), NEED_SITE},
               {SLOTS(SLOT_TANGENT, 3), NEED_TANGENT},
               {SLOTS(SLOT_UV, 2), NEED_UV},
               {SLOTS(SLOT_COLOR, 4), NEED_COLOR},
               {SLOTS(SLOT_PIXEL, SLOT_INTERPOLATED - SLOT_PIXEL), NEED_DETAILS},
               {SLOTS(SLOT_INTERPOLATED, MAX_INTERPOLATED), NEED_INTERPOLATED}};
  unsigned needs = 0;
  for (size_t i = 0; i < sizeof table / sizeof *table; i++)
    if (slots & table[i].slots) needs |= table[i].needs;
  return needs;
}

static unsigned needs_of_stage(const ShaderStage *stage) {
  unsigned needs = needs_of_slots(stage->reads | stage->slopes);
  if (stage->slopes & SLOTS(SLOT_UV, 2)) needs |= NEED_UV_SLOPES;
  return stage->slopes & ~SLOTS(SLOT_UV, 2) ? needs | NEED_SLOPES : needs;
}

static unsigned needs_of_base(const Appearance *appearance, unsigned maps) {
  unsigned needs = appearance->traits.colors ? NEED_COLOR : 0;
  for (MapName name = 0; name < MAP_COUNT; name++) {
    if (!(maps >> name & 1)) continue;
    bool second = appearance->material->maps[name].second_uvs && appearance->traits.second_uvs;
    needs |= second ? NEED_UV2 : NEED_UV | NEED_UV_SLOPES;
  }
  return needs;
}

static unsigned needs_of_lighting(const Appearance *appearance) {
  const Material *material = appearance->material;
  unsigned needs = NEED_SITE | needs_of_base(appearance, appearance->maps);
  if (has_map(appearance, MAP_NORMAL)) needs |= NEED_TANGENT;
  if (has_map(appearance, MAP_BUMP)) needs |= NEED_SLOPES | NEED_FACE_NORMAL | NEED_DETAILS;
  if (!appearance->traits.polygons) return needs;
  bool mirrors = appearance->model == MODEL_PBR || material->reflectivity > 0 ||
                 (material->shader && material->shader->mirrors);
  if (material->shading == SHADING_PHONG) return mirrors ? needs | NEED_BEND : needs;
  if (material->shading == SHADING_FACETED) return needs | NEED_FACE_NORMAL;
  return needs | (material->shading == SHADING_FLAT ? NEED_CENTRE : NEED_CORNERS | NEED_DETAILS);
}

static unsigned maps_in_use(const Appearance *appearance) {
  const Material *material = appearance->material;
  unsigned maps = BASE_MAPS | 1 << MAP_EMISSIVE;
  if (appearance->model != MODEL_UNLIT) {
    maps |= 1 << MAP_OCCLUSION;
    maps |= 1 << (appearance->model == MODEL_PBR ? MAP_METALLIC_ROUGHNESS : MAP_SPECULAR);
    if (appearance->traits.polygons) maps |= 1 << MAP_BUMP;
    if (appearance->traits.tangents) maps |= 1 << MAP_NORMAL;
  }
  for (MapName name = 0; name < MAP_COUNT; name++)
    if (!material->maps[name].texture) maps &= ~(1U << name);
  return maps;
}

static void find_needs(Appearance *appearance) {
  const Material *material = appearance->material;
  const ShaderStage *stage = fragment_stage(material);
  if (stage) {
    appearance->needs = needs_of_stage(stage);
    if (material->shader->lights) appearance->needs |= needs_of_lighting(appearance);
    appearance->cut_needs = appearance->needs;
  } else {
    appearance->needs = appearance->model == MODEL_UNLIT
                            ? needs_of_base(appearance, appearance->maps)
                            : needs_of_lighting(appearance);
    appearance->cut_needs = needs_of_base(appearance, appearance->maps & BASE_MAPS);
  }
  if (!isnan(material->wireframe.r) && appearance->traits.polygons) appearance->needs |= NEED_WIRE;
}

static bool maps_alike(const Material *material, MapName first, MapName second) {
  const Map *a = &material->maps[first], *b = &material->maps[second];
  bool same = a->second_uvs == b->second_uvs;
  for (int k = 0; k < 6; k++) same &= a->transform[k / 3][k % 3] == b->transform[k / 3][k % 3];
  return same && atlases_alike(texture_atlas(a->texture, use_of_map(material, first)),
                               texture_atlas(b->texture, use_of_map(material, second)));
}

static bool prepare_maps(Appearance *appearance, Error *error) {
  const Material *material = appearance->material;
  for (MapName name = 0; name < MAP_COUNT; name++) {
    if (!has_map(appearance, name)) continue;
    if (!texture_prepare(material->maps[name].texture, use_of_map(material, name), error))
      return false;
    appearance->alike[name] = 1U << name;
    for (MapName earlier = 0; earlier < name; earlier++)
      if (has_map(appearance, earlier) && maps_alike(material, earlier, name))
        appearance->alike[earlier] |= 1U << name;
  }
  return true;
}

bool appearance_of(const Material *material, Traits traits, Appearance *appearance, Error *error) {
  *appearance = (Appearance){.material = material, .traits = traits, .color = material->color};
  // Lines and points without normals have no side to light.
  appearance->model = traits.normals ? material->model : MODEL_UNLIT;
  if (isnan(material->color.r))
    appearance->color = traits.colors || material->maps[MAP_COLOR].texture ? WHITE : LIGHT_GREY;
  if (material->alpha_mode == ALPHA_OPAQUE) appearance->color.a = 1;
  appearance->maps = maps_in_use(appearance);
  appearance->translucent = may_blend(material, traits.translucent_colors);
  appearance->varying_alpha = alpha_varies(material, traits.translucent_colors);
  appearance->cuts =
      !isnan(material->alpha_cutoff) || (fragment_stage(material) && material->shader->discards);
  find_needs(appearance);
  return prepare_maps(appearance, error);
}
