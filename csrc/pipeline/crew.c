#include "pipeline/crew.h"

#include "base/pool.h"
#include "raster/view.h"

#include <string.h>

bool crew_muster(Crew *crew, size_t shader_memory) {
  int wanted = pool_threads();
  if (!RESERVE(crew->workers, wanted)) return false;
  while (crew->capacity < wanted) crew->workers[crew->capacity++] = (Worker){0};
  crew->count = wanted;
  crew->failure = NULL;
  for (Worker *worker = crew->workers; worker < crew->workers + wanted; worker++) {
    if (!worker->desk) worker->desk = allocate(1, WIDE_PICK(desk_size)());
    if (!worker->desk || !RESERVE(worker->shader_memory, shader_memory)) return false;
  }
  return true;
}

bool crew_equip(Crew *crew, size_t group_count, size_t tile_shadow_count) {
  size_t masks = tile_shadow_count * TILE_PIXELS / 4 * MAX_SAMPLES;
  for (Worker *worker = crew->workers; worker < crew->workers + crew->count; worker++) {
    if (!RESERVE(worker->first_chains, group_count) || !RESERVE(worker->shadow_lanes, masks) ||
        !RESERVE(worker->shadow_columns, tile_shadow_count))
      return false;
    memset(worker->first_chains, 0, group_count * sizeof *worker->first_chains);
  }
  return true;
}

bool crew_succeeded(Crew *crew, Error *error) {
  const char *failure = crew->failure;
  return !failure || FAIL(error, "%s", failure);
}

void crew_free(Crew *crew) {
  for (int i = 0; i < crew->capacity; i++) {
    Worker *worker = &crew->workers[i];
    release(worker->desk);
    release(worker->shader_memory);
    release(worker->first_chains);
    release(worker->shadow_lanes);
    release(worker->shadow_columns);
  }
  release(crew->workers);
  *crew = (Crew){0};
}
