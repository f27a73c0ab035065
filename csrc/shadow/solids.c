#include "shadow/solids.h"

#include "pipeline/sight.h"
#include "shadow/shadow.h"

static bool list_casters(SolidShadows *shadows, const Lineup *lineup) {
  shadows->caster_count = 0;
  for (size_t i = 0; i < lineup->count; i++) {
    const Draw *draw = &lineup->draws[i];
    if (!draw->solid || !draw->cast_shadow || !has_substance(appearance_at(lineup, i))) continue;
    Mat4 matrix = solid_matrix(&lineup->instances[i]), inverse;
    if (!mat4_invert(&matrix, &inverse)) continue;
    if (!RESERVE(shadows->casters, shadows->caster_count + 1)) return false;
    SolidCaster *caster = &shadows->casters[shadows->caster_count++];
    caster->solid = draw->solid;
    for (int k = 0; k < 12; k++) caster->rows[k / 4][k % 4] = (float)inverse.m[k / 4][k % 4];
  }
  return true;
}

// As sharp as the shadows of the meshes beside it.
static float radius_of(const Light *light) {
  const Shadow *shadow = light->shadow;
  bool soft_map = shadow->filter == MAP_AUTOMATIC || shadow->filter == MAP_PCSS;
  if (shadow->technique == TECHNIQUE_MAP ? !soft_map : shadow->technique != TECHNIQUE_AREA)
    return 0;
  return (float)(light->kind == LIGHT_DIRECTIONAL ? tan(lesser(light->radius, 1.5))
                                                  : light->radius);
}

bool cast_solids(SolidShadows *shadows, const Job *job, const Light *lights, Lamp *lamps) {
  if (job->lineup->solid_memory_size == 0) return true;
  int count = job->illumination->lamp_count;
  if (!list_casters(shadows, job->lineup) || !RESERVE(shadows->occluders, count)) return false;
  Sight sight;
  if (shadows->caster_count == 0 || !sight_of(job->view, &MAT4_IDENTITY, &sight)) return true;
  for (int k = 0; k < 4; k++)
    shadows->pixel_row[k] = (float)job->view->to_screen.m[3][k] * sight.pixel;
  for (int i = 0; i < count; i++) {
    if (!lights[i].shadow) continue;
    shadows->occluders[i] = (SolidOccluder){
        {WIDE_PICK(see_past_solids)}, lamps[i].occluder, &lamps[i], radius_of(&lights[i]), shadows};
    lamps[i].occluder = &shadows->occluders[i].occluder;
  }
  return true;
}

void solid_shadows_free(SolidShadows *shadows) {
  release(shadows->occluders);
  release(shadows->casters);
}
