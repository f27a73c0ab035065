#include "shadow/casting.h"

static bool (*const TECHNIQUES[])(const Casting *, Error *) = {[TECHNIQUE_MAP] = cast_map,
                                                               [TECHNIQUE_TEXTURE] = cast_texture,
                                                               [TECHNIQUE_PLANAR] = cast_planar,
                                                               [TECHNIQUE_VOLUME] = cast_volume,
                                                               [TECHNIQUE_AREA] = cast_area};

static void forget(ShadowMemory *memory) {
  if (memory->block) memory->empty(memory->block);
  release(memory->block);
  *memory = (ShadowMemory){0};
}

void *casting_memory(const Casting *casting, size_t size, void (*empty)(void *block)) {
  ShadowMemory *memory = &casting->shadows->memories[casting->light - casting->lights];
  if (memory->block && memory->empty == empty) return memory->block;
  forget(memory);
  *memory = (ShadowMemory){allocate_zeroed(1, size), empty};
  return memory->block;
}

int casting_add_to_tiles(const Casting *casting, TileShadow shadow) {
  Shadows *shadows = casting->shadows;
  shadows->in_tiles[shadows->in_tile_count] = shadow;
  return shadows->in_tile_count++;
}

static bool make_room(Shadows *shadows, int count) {
  if (!RESERVE(shadows->memories, count) || !RESERVE(shadows->in_tiles, count)) return false;
  while (shadows->memory_count < count)
    shadows->memories[shadows->memory_count++] = (ShadowMemory){0};
  return true;
}

// Only a volume's count, which opaque fragments have, needs nothing of the surface.
static void note_needs(Job *job, Technique technique) {
  unsigned rays = NEED_FACE_NORMAL | NEED_FOOTING;
  bool traces = technique == TECHNIQUE_AREA || technique == TECHNIQUE_VOLUME;
  job->shadow_needs[false] |= traces ? rays : NEED_FACE_NORMAL;
  if (technique != TECHNIQUE_VOLUME || job->lineup->solid_memory_size > 0)
    job->shadow_needs[true] |= traces ? rays : NEED_FACE_NORMAL;
}

bool shadows_cast(Shadows *shadows, Job *job, Lamp *lamps, Casting casting, Error *error) {
  int count = job->illumination->lamp_count;
  if (!make_room(shadows, count)) return out_of_memory(error);
  shadows->in_tile_count = 0;
  casting.job = job;
  casting.shadows = shadows;
  for (int i = 0; i < count; i++) {
    casting.light = &casting.lights[i];
    casting.lamp = &lamps[i];
    const Shadow *shadow = casting.light->shadow;
    if (shadow && !TECHNIQUES[shadow->technique](&casting, error)) return false;
    if (shadow) note_needs(job, shadow->technique);
  }
  if (!cast_solids(&shadows->solids, job, casting.lights, lamps)) return out_of_memory(error);
  job->shadows = shadows->in_tiles;
  job->shadow_count = shadows->in_tile_count;
  return crew_equip(job->crew, job->lineup->group_count, job->shadow_count) || out_of_memory(error);
}

void shadows_free(Shadows *shadows) {
  for (int i = 0; i < shadows->memory_count; i++) forget(&shadows->memories[i]);
  release(shadows->memories);
  release(shadows->in_tiles);
  solid_shadows_free(&shadows->solids);
}
