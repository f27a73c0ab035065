// The shadows of solids. No technique can draw one, so whichever a light has, its occluder is
// wrapped in one that also marches from each fragment towards the light.
#pragma once

#include "pipeline/job.h"

typedef struct SolidCaster {
  const Solid *solid;
  float rows[3][4]; // from the renderer's space to its own
} SolidCaster;

typedef struct SolidShadows SolidShadows;

typedef struct SolidOccluder {
  Occluder occluder;
  const Occluder *wrapped; // NULL if no mesh casts a shadow
  const Lamp *lamp;
  float radius; // the light's; for a directional one, at a distance of 1
  const SolidShadows *shared;
} SolidOccluder;

// Start from {0}.
struct SolidShadows {
  SolidOccluder *occluders; // for each light
  SolidCaster *casters;
  size_t caster_count;
  float pixel_row[4]; // from a point to the width of a pixel there
};

// Call it once the techniques have set their occluders.
bool cast_solids(SolidShadows *shadows, const Job *job, const Light *lights, Lamp *lamps);
void solid_shadows_free(SolidShadows *shadows);

WIDE_DECLARE(void, see_past_solids, const Occluder *occluder, const Fragments *fragments,
             float *visible);
