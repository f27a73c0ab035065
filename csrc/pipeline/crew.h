// Each thread's working memory, kept from one render to the next.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "shading/fragments.h"

typedef struct Worker {
  void *desk; // a Desk, whose layout belongs to the instruction set
  char *shader_memory;
  uint32_t *first_chains; // for each group of the lineup, 0 between tiles
  uint16_t *shadow_lanes; // for each shadow that is drawn in tiles
  Column *shadow_columns; // likewise
} Worker;

// Start from {0}.
typedef struct Crew {
  Worker *workers;
  int count, capacity;
  _Atomic(const char *) failure; // why the threads should stop
} Crew;

// Sizes the crew for the pool's threads, with room for shaders of this size.
bool crew_muster(Crew *crew, size_t shader_memory);
bool crew_equip(Crew *crew, size_t group_count, size_t tile_shadow_count);

// False, with its message, if a thread has failed.
bool crew_succeeded(Crew *crew, Error *error);
void crew_free(Crew *crew);

WIDE_DECLARE(size_t, desk_size, void);
