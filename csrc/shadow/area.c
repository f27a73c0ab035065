// Area shadows: the share of the light that each fragment sees, counted ray by ray.
#include "shadow/rays.h"

typedef struct AreaShadow {
  Occluder occluder;
  Casters casters;
  Rays rays;
} AreaShadow;

static void empty(void *block) {
  AreaShadow *shadow = block;
  casters_free(&shadow->casters);
  rays_free(&shadow->rays);
}

static void find_visibility(const Occluder *occluder, const Fragments *fragments, float *visible) {
  WIDE_PICK(trace_to_light)(&((const AreaShadow *)occluder)->rays, fragments, visible);
}

bool cast_area(const Casting *casting, Error *error) {
  AreaShadow *shadow = casting_memory(casting, sizeof *shadow, empty);
  if (!shadow) return out_of_memory(error);
  warn_of_lost_detail(casting, "area", error);
  shadow->occluder.visibility = find_visibility;
  casting->lamp->occluder = &shadow->occluder;
  return casters_gather(&shadow->casters, casting->job->lineup, error) &&
         rays_prepare(&shadow->rays, casting, &shadow->casters, casting->light->shadow->samples,
                      error);
}
