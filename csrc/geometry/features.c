#include "geometry/features.h"

#include "base/pool.h"
#include "mesh/fans.h"
#include "mesh/normals.h"

#include <stdatomic.h>
#include <string.h>

enum { GRAIN = 8192 };

typedef struct Seams {
  const Stitched *stitched;
  AttributeName name;
  uint8_t *marks;
  _Atomic uint32_t count;
} Seams;

static bool values_differ(const Mesh *mesh, AttributeName name, uint32_t a, uint32_t b) {
  const float *first = value_at_corner(mesh, name, a), *second = value_at_corner(mesh, name, b);
  return first != second && !floats_equal(first, second, attribute_width(name));
}

static void mark_seams_in(void *context, size_t begin, size_t end) {
  Seams *seams = context;
  const Mesh *mesh = &seams->stitched->mesh;
  const EdgeTable *edges = &seams->stitched->edges;
  uint32_t count = 0;
  for (uint32_t corner = (uint32_t)begin; corner < end; corner++) {
    uint32_t opposite = edges->opposite[corner];
    if (!is_corner(opposite)) continue;
    bool at_start = values_differ(mesh, seams->name, corner, next_corner(mesh, edges, opposite));
    bool at_end = values_differ(mesh, seams->name, next_corner(mesh, edges, corner), opposite);
    if (at_start) seams->marks[corner] |= SIDE_CUT;
    if (at_start && at_end) seams->marks[corner] |= SIDE_FEATURE;
    count += at_start && at_end;
  }
  seams->count += count;
}

uint32_t mark_seams(const Stitched *stitched, AttributeName name, uint8_t *marks) {
  Seams seams = {.stitched = stitched, .name = name};
  seams.marks = marks;
  if (stitched->mesh.attributes[name].indices)
    parallel_ranges(mark_seams_in, &seams, stitched->mesh.corner_count, GRAIN);
  return seams.count;
}

bool mark_all_seams(Stitched *stitched, Error *error) {
  Mesh *mesh = &stitched->mesh;
  if (mesh->attributes[ATTRIBUTE_NORMAL].indices) {
    uint8_t *trial = allocate_zeroed(mesh->corner_count, 1);
    if (!trial) return out_of_memory(error);
    if (mark_seams(stitched, ATTRIBUTE_NORMAL, trial) > mesh->corner_count / 4) {
      attribute_free(&mesh->attributes[ATTRIBUTE_NORMAL]);
      attribute_free(&mesh->attributes[ATTRIBUTE_TANGENT]);
      mesh->normal_rule = (NormalRule){true, WEIGHT_AREA_AND_ANGLE, M_PI / 6};
    }
    release(trial);
  }
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) mark_seams(stitched, name, stitched->marks);
  return true;
}

typedef struct Creases {
  Stitched *stitched;
  double least_cosine;
  Vec3 *normals;
} Creases;

static void find_face_normals(void *context, size_t begin, size_t end) {
  const Creases *creases = context;
  for (uint32_t face = (uint32_t)begin; face < end; face++)
    creases->normals[face] = vec3_normalize(face_area_vector(&creases->stitched->mesh, face));
}

static void mark_creases_in(void *context, size_t begin, size_t end) {
  const Creases *creases = context;
  const Mesh *mesh = &creases->stitched->mesh;
  const EdgeTable *edges = &creases->stitched->edges;
  for (uint32_t corner = (uint32_t)begin; corner < end; corner++) {
    if (!is_corner(edges->opposite[corner])) continue;
    Vec3 a = creases->normals[face_of_corner(mesh, edges, corner)];
    Vec3 b = creases->normals[face_of_corner(mesh, edges, edges->opposite[corner])];
    if (vec3_dot(a, b) < creases->least_cosine && vec3_dot(a, a) > 0 && vec3_dot(b, b) > 0)
      creases->stitched->marks[corner] |= SIDE_FEATURE;
  }
}

bool mark_creases(Stitched *stitched, double angle, Error *error) {
  if (angle >= M_PI) return true;
  // The allowance keeps rounding from deciding an edge that bends by exactly the angle.
  Creases creases = {stitched, cos(angle) - 1e-6,
                     allocate(stitched->mesh.face_count, sizeof(Vec3))};
  if (!creases.normals) return out_of_memory(error);
  parallel_ranges(find_face_normals, &creases, stitched->mesh.face_count, GRAIN);
  parallel_ranges(mark_creases_in, &creases, stitched->mesh.corner_count, GRAIN);
  release(creases.normals);
  return true;
}

uint32_t find_wedges(const Mesh *mesh, const EdgeTable *edges, const uint8_t *marks, int mask,
                     uint32_t *wedges) {
  uint32_t count = 0;
  memset(wedges, 0xFF, mesh->corner_count * sizeof *wedges);
  for (uint32_t first = 0; first < mesh->corner_count; first++) {
    if (wedges[first] != UNUSED) continue;
    for (uint32_t corner = first; wedges[corner] == UNUSED;) {
      wedges[corner] = count;
      if (!(marks[corner] & mask)) corner = next_corner(mesh, edges, edges->opposite[corner]);
    }
    for (uint32_t corner = edges->opposite[previous_corner(mesh, edges, first)];
         is_corner(corner) && !(marks[corner] & mask) && wedges[corner] == UNUSED;
         corner = edges->opposite[previous_corner(mesh, edges, corner)])
      wedges[corner] = count;
    count++;
  }
  return count;
}
