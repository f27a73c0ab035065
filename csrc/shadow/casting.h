// Making each light's shadow ready for one view, before the view's tiles are painted.
#pragma once

#include "pipeline/job.h"
#include "shadow/shadow.h"
#include "shadow/solids.h"

// A technique's working memory for one light, kept by the frame from one render to the next.
typedef struct ShadowMemory {
  void *block;
  void (*empty)(void *block);
} ShadowMemory;

// Start from {0}.
typedef struct Shadows {
  ShadowMemory *memories; // for each light
  int memory_count;
  TileShadow *in_tiles;
  int in_tile_count;
  SolidShadows solids;
} Shadows;

// One light's shadow in the making. A technique ends by setting the lamp's occluder, unless
// nothing is in shadow.
typedef struct Casting {
  const Job *job; // the camera's, before its bins are filled
  const Light *lights;
  void (*warn)(void *owner, const char *message); // takes the Error's owner

  // Set by shadows_cast.
  const Light *light;
  Lamp *lamp;
  Shadows *shadows;
} Casting;

// Casts the shadow of each of the job's lamps, and gives the job those that are drawn in tiles.
bool shadows_cast(Shadows *shadows, Job *job, Lamp *lamps, Casting casting, Error *error);
void shadows_free(Shadows *shadows);

// The light's block from the last render if `empty` is the same, or else a zeroed one. `empty`
// releases what the block points to. NULL when memory runs out.
void *casting_memory(const Casting *casting, size_t size, void (*empty)(void *block));

// Returns the shadow's place in Fragments.tile_shadows.
int casting_add_to_tiles(const Casting *casting, TileShadow shadow);

// As a mesh; shadow/solids.h sees to the solids.
static inline bool casts_shadow(const Lineup *lineup, size_t draw) {
  return lineup->draws[draw].cast_shadow && !lineup->draws[draw].solid &&
         has_substance(appearance_at(lineup, draw));
}

bool cast_map(const Casting *casting, Error *error);
bool cast_texture(const Casting *casting, Error *error);
bool cast_planar(const Casting *casting, Error *error);
bool cast_volume(const Casting *casting, Error *error);
bool cast_area(const Casting *casting, Error *error);
