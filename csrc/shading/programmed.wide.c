// Running a material's fragment shader, and answering its calls for light.
#include "shading/wide_shading.h"

// The kernels have quicker paths for constants, which a steady column's first vector can stand for.
static void override(Properties *properties, Property first, const float *const *columns, int count,
                     bool steady) {
  for (int k = 0; k < count && columns[k]; k++)
    properties->of[first + k] = (Operand){columns[k], steady ? 0 : -1};
}

static Properties properties_asked(const Shading *shading, const Surface *surface) {
  Properties properties = shading->properties;
  if (surface->model >= 0) properties.model = (Model)surface->model;
  if (surface->model < 0 && properties.model != MODEL_PBR && shading->appearance->traits.normals)
    properties.model = MODEL_BLINN_PHONG;
  override(&properties, BASE, surface->color, 3, surface->steady & STEADY_COLOR);
  if (isnan(shading->appearance->material->ambient.r))
    override(&properties, AMBIENT, surface->color, 3, surface->steady & STEADY_COLOR);
  override(&properties, AMBIENT, surface->ambient, 3, surface->steady & STEADY_AMBIENT);
  override(&properties, SPECULAR, surface->specular, 3, surface->steady & STEADY_SPECULAR);
  override(&properties, EMISSIVE, surface->emissive, 3, surface->steady & STEADY_EMISSIVE);
  override(&properties, SHININESS, &surface->shininess, 1, surface->steady & STEADY_SHININESS);
  override(&properties, METALLIC, &surface->metallic, 1, surface->steady & STEADY_METALLIC);
  override(&properties, ROUGHNESS, &surface->roughness, 1, surface->steady & STEADY_ROUGHNESS);
  override(&properties, REFLECTIVITY, &surface->reflectivity, 1,
           surface->steady & STEADY_REFLECTIVITY);
  return properties;
}

static void shade_for_shader(void *owner, const Surface *surface, int count, float *const rgb[3]) {
  Shading *shading = owner;
  Properties properties = properties_asked(shading, surface);
  const float *const *given = surface->normal;
  for (int i = 0; given[0] && i < count; i += LANES)
    store3(shading->given_normal, i,
           normalize3((Floats3){load(given[0] + i), load(given[1] + i), load(given[2] + i)}));
  WIDE(light_surface)(shading, &properties, given[0] ? shading->given_normal : NULL,
                      shading->color);
  for (int i = 0; i < count; i += LANES)
    UNROLL for (int k = 0; k < 3; k++) store(rgb[k] + i, load(shading->color[k].at + i));
}

static void arrive_for_shader(void *owner, int light, int count, float *const direction[3],
                              float *const radiance[3]) {
  (void)count;
  Shading *shading = owner;
  WIDE(lamp_arrival)(shading, &shading->illumination->lamps[light], direction, radiance);
}

static void point_at_inputs(Shading *shading, const ShaderStage *stage,
                            const float *inputs[STAGE_INPUTS]) {
  const Fragments *fragments = shading->fragments;
  for (Slots left = stage->reads | stage->slopes; left; left &= left - 1) {
    int slot = __builtin_ctzll(left);
    inputs[slot] = fragments->values[slot].at;
    inputs[INPUT_DX + slot] = fragments->slopes[0][slot].at;
    inputs[INPUT_DY + slot] = fragments->slopes[1][slot].at;
  }
  if (!(stage->reads & SLOTS(SLOT_POSITION, 3))) return;
  for (int i = 0; i < fragments->count; i += LANES)
    store3(
        shading->world_position, i,
        add3(load3(fragments->values + SLOT_POSITION, i), splat3(shading->illumination->origin)));
  for (int k = 0; k < 3; k++) inputs[SLOT_POSITION + k] = shading->world_position[k].at;
}

const char *WIDE(run_fragment_stage)(Shading *shading, const float *outputs[SLOT_COUNT]) {
  const ShaderInstance *shader = shading->appearance->material->shader;
  if (shader->lights) {
    WIDE(evaluate_properties)(shading);
    WIDE(apply_relief)(shading);
  }
  const float *inputs[STAGE_INPUTS];
  point_at_inputs(shading, &shader->fragment, inputs);
  Lighting lighting = {shading, shading->illumination->lamp_count, shade_for_shader,
                       arrive_for_shader};
  Batch batch = {shading->fragments->count, inputs, outputs, shading->shader_memory, &lighting};
  return WIDE(program_run)(shader->fragment.program, &batch);
}
