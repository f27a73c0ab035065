// Marching from fragments towards a light. A light with a size is first tried as one cone, and
// where that touches the solid, as a bundle of narrow ones.
#include "shadow/solids.h"

#include "pipeline/wide_sight.h"

enum { BUNDLE = 12 };
#define BUNDLE_SPREAD 0.3F // of each narrow cone, as a share of the light's

#define LIFT 0.8F // in pixels: how far above its surface a ray starts, and how wide

// The lines from a batch of fragments to a light, in the renderer's space.
typedef struct Beams {
  int count;
  Points origins, directions;
  Column lengths, pixels, spreads;
} Beams;

static void aim_beams(const SolidOccluder *occluder, const Fragments *fragments, Beams *beams) {
  const Lamp *lamp = occluder->lamp;
  const float *row = occluder->shared->pixel_row;
  beams->count = fragments->count;
  for (int i = 0; i < beams->count; i += LANES) {
    Floats3 position = load3(fragments->values + SLOT_POSITION, i), direction = splat3(lamp->axis);
    Floats pixel = absolute(dot3(position, splat3(row)) + row[3]);
    Floats length = splat(INFINITY), spread = splat(occluder->radius);
    position = scale_add3(load3(fragments->values + SLOT_FACE_NORMAL, i), pixel * LIFT, position);
    if (lamp->kind != LIGHT_DIRECTIONAL) {
      direction = sub3(splat3(lamp->position), position);
      Floats inverse = inverse_length3(direction);
      direction = scale3(direction, inverse), length = 1.0F / inverse;
      spread = minimum(spread * inverse, splat(4));
    }
    store_points(&beams->origins, i, position);
    store_points(&beams->directions, i, direction);
    store(beams->lengths.at + i, length);
    store(beams->pixels.at + i, pixel);
    store(beams->spreads.at + i, spread);
  }
}

INLINE Ray ray_in(const SolidCaster *caster, const Beams *beams, Floats3 direction, int i) {
  direction = turned(caster->rows, direction);
  Floats inverse = inverse_length3(direction);
  return (Ray){placed(caster->rows, load_points(&beams->origins, i)), scale3(direction, inverse),
               .end = load(beams->lengths.at + i) / inverse,
               .width = load(beams->pixels.at + i) * LIFT / inverse};
}

INLINE Mask lanes_lit(const Beams *beams, const float *visible, int i) {
  return first_lanes(beams->count - i) & greater(load(visible + i), splat(0));
}

// Sets `hits` to a finite number where a lit fragment's ray, or cone, meets the solid.
static void find_blocked(March *march, MarchKind kind, const SolidCaster *caster,
                         const Beams *beams, const float *visible, float *hits) {
  march_begin(march, kind, hits, NULL);
  for (int i = 0; i < beams->count; i += LANES) {
    store(hits + i, splat(INFINITY));
    Ray ray = ray_in(caster, beams, load_points(&beams->directions, i), i);
    if (kind == MARCH_CONE) ray.spread = load(beams->spreads.at + i), ray.width *= 0.125F;
    WIDE(march_add)(march, lanes_lit(beams, visible, i), &ray, lane_numbers() + i);
  }
  WIDE(march_finish)(march);
}

// Two rings that share out the unit disc evenly.
static const float BUNDLE_PLACES[BUNDLE][2] = {
    {0.33F, 0},         {-0.165F, 0.286F}, {-0.165F, -0.286F}, {0.778F, 0.137F},
    {0.508F, 0.605F},   {0, 0.79F},        {-0.508F, 0.605F},  {-0.778F, 0.137F},
    {-0.684F, -0.395F}, {-0.27F, -0.742F}, {0.27F, -0.742F},   {0.684F, -0.395F}};

INLINE Floats3 swayed(Floats3 d, Floats right, Floats up) {
  Floats3 first, second;
  axes_around(d, &first, &second);
  return scale_add3(first, right, scale_add3(second, up, d));
}

// Without distances there are no cones, and each ray is blocked or not.
static void dim_by_bundle(March *march, const SolidCaster *caster, const Beams *beams,
                          const float *touches, float *visible) {
  float clearances[BUNDLE][BATCH];
  bool cones = caster->solid->is_distance;
  float *results = (float *)clearances;
  march_begin(march, cones ? MARCH_CLEARANCE : MARCH_RAY, cones ? NULL : results,
              cones ? results : NULL);
  for (int i = 0; i < beams->count; i += LANES) {
    Mask touched = lanes_lit(beams, visible, i) & less(load(touches + i), splat(INFINITY));
    Floats spread = load(beams->spreads.at + i);
    for (int k = 0; k < BUNDLE && any(touched); k++) {
      Floats3 direction = swayed(load_points(&beams->directions, i), spread * BUNDLE_PLACES[k][0],
                                 spread * BUNDLE_PLACES[k][1]);
      Ray ray = ray_in(caster, beams, direction, i);
      ray.spread = spread * BUNDLE_SPREAD;
      store(clearances[k] + i, splat(INFINITY));
      WIDE(march_add)(march, touched, &ray, lane_numbers() + (k * BATCH + i));
    }
  }
  WIDE(march_finish)(march);
  for (int i = 0; i < beams->count; i += LANES) {
    if (!any(lanes_lit(beams, visible, i) & less(load(touches + i), splat(INFINITY)))) continue;
    Floats sum = splat(0);
    for (int k = 0; k < BUNDLE; k++) {
      Floats found = load(clearances[k] + i);
      sum += choose(less(found, splat(INFINITY)), cones ? found : splat(0), splat(1));
    }
    store(visible + i, load(visible + i) * (sum / (float)BUNDLE));
  }
}

// Rays a pixel wide smooth the edge of a hard shadow.
static void dim_by_clearance(March *march, const SolidCaster *caster, const Beams *beams,
                             float *visible) {
  float clearances[BATCH];
  march_begin(march, MARCH_CLEARANCE, NULL, clearances);
  for (int i = 0; i < beams->count; i += LANES) {
    store(clearances + i, splat(1));
    Ray ray = ray_in(caster, beams, load_points(&beams->directions, i), i);
    WIDE(march_add)(march, lanes_lit(beams, visible, i), &ray, lane_numbers() + i);
  }
  WIDE(march_finish)(march);
  for (int i = 0; i < beams->count; i += LANES)
    store(visible + i, load(visible + i) * clamp(load(clearances + i), 0, 1));
}

static void dim_by_caster(March *march, const SolidCaster *caster, const Beams *beams, float radius,
                          float *visible) {
  float hits[BATCH] = {0};
  bool is_distance = caster->solid->is_distance;
  if (radius > 0) {
    if (is_distance) find_blocked(march, MARCH_CONE, caster, beams, visible, hits);
    dim_by_bundle(march, caster, beams, hits, visible);
  } else if (is_distance) {
    dim_by_clearance(march, caster, beams, visible);
  } else {
    find_blocked(march, MARCH_RAY, caster, beams, visible, hits);
    for (int i = 0; i < beams->count; i += LANES)
      store(visible + i,
            choose(less(load(hits + i), splat(INFINITY)), splat(0), load(visible + i)));
  }
}

void WIDE(see_past_solids)(const Occluder *occluder, const Fragments *fragments, float *visible) {
  const SolidOccluder *own = (const SolidOccluder *)occluder;
  const Desk *desk = (const Desk *)((const char *)fragments - offsetof(Desk, fragments));
  for (int i = 0; i < fragments->count; i += LANES) store(visible + i, splat(1));
  if (own->wrapped) own->wrapped->visibility(own->wrapped, fragments, visible);
  Beams beams;
  March march;
  aim_beams(own, fragments, &beams);
  for (size_t k = 0; k < own->shared->caster_count && !desk->job->crew->failure; k++) {
    const SolidCaster *caster = &own->shared->casters[k];
    WIDE(march_open)(&march, caster->solid, solid_memory(desk));
    dim_by_caster(&march, caster, &beams, own->radius, visible);
    report_failure(desk, march.probe.failure);
  }
}
