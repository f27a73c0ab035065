#include "geometry/stitch.h"

#include "base/memory.h"
#include "mesh/triangulate.h"
#include "mesh/weld.h"

#include <string.h>

// As a share of the diagonal. Exporters write 0 for a corner in one triangle and 1e-17 in the next.
#define ROUNDING 1e-7

// Flags the positions on borders and counts them. `repeats` is whether a side has no length.
static uint32_t flag_borders(const Stitched *stitched, uint32_t *flags, bool *repeats) {
  const Mesh *mesh = &stitched->mesh;
  const uint32_t *opposite = stitched->edges.opposite;
  uint32_t count = 0;
  for (uint32_t corner = 0, end = mesh->corner_count; corner < end; corner++) {
    if (is_corner(opposite[corner])) continue;
    uint32_t position = mesh->corners[corner];
    if (opposite[corner] == BOUNDARY && flags[position]++ == 0) count++;
    *repeats |= position == mesh->corners[next_corner(mesh, &stitched->edges, corner)];
  }
  return count;
}

// Leaves in `joins`, which starts zeroed, the first position on a border that each coincides with.
static bool find_joins(const Stitched *stitched, uint32_t *joins, bool *needed, Scratch *scratch,
                       Error *error) {
  const Mesh *mesh = &stitched->mesh;
  uint32_t count = flag_borders(stitched, joins, needed);
  if (count == 0 && !*needed) return true;
  uint32_t *border = scratch_take(scratch, count, sizeof *border);
  uint32_t *leaders = scratch_take(scratch, count, sizeof *leaders);
  float *points = scratch_take(scratch, count, 3 * sizeof *points);
  if (scratch->failed) return out_of_memory(error);
  for (size_t position = 0, found = 0; position < mesh->position_count; position++) {
    if (joins[position]) {
      memcpy(points + 3 * found, mesh->positions + 3 * position, 3 * sizeof *points);
      border[found++] = (uint32_t)position;
    }
    joins[position] = (uint32_t)position;
  }
  if (!find_close_points(points, count, ROUNDING * vec3_length(box_size(mesh->bounds)), leaders,
                         error))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    joins[border[i]] = border[leaders[i]];
    *needed |= leaders[i] != i;
  }
  return true;
}

static bool close_borders(Stitched *stitched, Error *error) {
  Scratch scratch = {0};
  uint32_t *joins = scratch_take_zeroed(&scratch, stitched->mesh.position_count, sizeof *joins);
  bool needed = false;
  bool done = joins ? find_joins(stitched, joins, &needed, &scratch, error) : out_of_memory(error);
  if (done && needed) {
    edge_table_free(&stitched->edges);
    done = mesh_join_positions(&stitched->mesh, joins, error) &&
           edge_table_build(&stitched->mesh, &stitched->edges, error);
  }
  scratch_release(&scratch);
  return done && may_continue(error);
}

static bool mark_open_sides(Stitched *stitched, Error *error) {
  size_t count = stitched->mesh.corner_count;
  const uint32_t *opposite = stitched->edges.opposite;
  uint8_t *marks = stitched->marks = allocate(count, 1);
  if (!marks) return out_of_memory(error);
  for (size_t c = 0; c < count; c++) marks[c] = is_corner(opposite[c]) ? 0 : SIDE_OPEN;
  return true;
}

bool stitch(const Mesh *mesh, bool triangulate, Stitched *stitched, Error *error) {
  Mesh given = *mesh;
  if (given.computed_normals) given.attributes[ATTRIBUTE_NORMAL] = (Attribute){0};
  if (given.computed_tangents) given.attributes[ATTRIBUTE_TANGENT] = (Attribute){0};
  given.computed_normals = given.computed_tangents = false;
  *stitched = (Stitched){0};
  bool done = mesh_copy(&given, &stitched->mesh, error) &&
              (!triangulate || mesh_triangulate(&stitched->mesh, error)) &&
              edge_table_build(&stitched->mesh, &stitched->edges, error) &&
              close_borders(stitched, error) && mark_open_sides(stitched, error);
  if (!done) stitched_free(stitched);
  return done;
}

void stitched_free(Stitched *stitched) {
  mesh_free(&stitched->mesh);
  edge_table_free(&stitched->edges);
  release(stitched->marks);
  stitched->marks = NULL;
}
