#include "shadow/casters.h"

#include <stdio.h>
#include <string.h>

static void forget_moved(Casters *casters) {
  while (casters->moved_count > 0) shell_free(&casters->moved[--casters->moved_count]);
}

static Shell *shell_for(Casters *casters, const Lineup *lineup, size_t draw, Error *error) {
  const Pairing *pairing = pairing_at(lineup, draw);
  if (!pairing->deformed) return shell_of(pairing->mesh, pairing->geometry, error);
  Shell *shell = &casters->moved[lineup->pairing_of[draw]];
  return shell->mesh.corners || shell_build(shell, pairing->geometry, NULL, error) ? shell : NULL;
}

bool casters_gather(Casters *casters, const Lineup *lineup, Error *error) {
  forget_moved(casters);
  casters->count = 0;
  if (!RESERVE(casters->list, lineup->count) || !RESERVE(casters->moved, lineup->pairing_count))
    return out_of_memory(error);
  while (casters->moved_count < lineup->pairing_count)
    casters->moved[casters->moved_count++] = (Shell){0};
  for (size_t i = 0; i < lineup->count; i++) {
    if (!casts_triangles(lineup, i)) continue;
    const Instance *instance = &lineup->instances[i];
    Caster caster = {instance, shell_for(casters, lineup, i, error), instance_box(instance)};
    if (!caster.shell) return false;
    if (caster.shell->mesh.face_count > 0 && is_usable_position(caster.box.low) &&
        is_usable_position(caster.box.high))
      casters->list[casters->count++] = caster;
  }
  return true;
}

void casters_free(Casters *casters) {
  forget_moved(casters);
  release(casters->moved);
  release(casters->list);
}

void copy_tile_shadow(const Fragments *fragments, int column, float *visible) {
  if (fragments->tile_shadows) {
    memcpy(visible, fragments->tile_shadows[column].at, BATCH * sizeof *visible);
  } else {
    for (int i = 0; i < BATCH; i++) visible[i] = 1;
  }
}

static const char *lost_detail(const Lineup *lineup, size_t draw) {
  if (!casts_shadow(lineup, draw)) return NULL;
  if (!casts_triangles(lineup, draw)) return "leaves out lines and points";
  const Appearance *appearance = appearance_at(lineup, draw);
  return appearance->cuts || appearance->varying_alpha
             ? "shows no holes where a material is cut out or discards"
             : NULL;
}

void warn_of_lost_detail(const Casting *casting, const char *technique, const Error *error) {
  const Lineup *lineup = casting->job->lineup;
  const char *lost = NULL;
  for (size_t i = 0; i < lineup->count && !lost; i++) lost = lost_detail(lineup, i);
  if (!lost || !casting->warn) return;
  char message[160];
  (void)snprintf(message, sizeof message, "rast.shadow.%s %s; use rast.shadow.map for that",
                 technique, lost);
  casting->warn(error->owner, message);
}
