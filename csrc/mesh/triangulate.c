#include "mesh/triangulate.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/ear_clipping.h"
#include "mesh/normals.h"

#include <stdatomic.h>

enum { GRAIN = 4096 };

typedef struct Cutting {
  const Mesh *mesh;
  uint32_t *corners;
  Error *error;
  atomic_bool failed;
} Cutting;

// Along the diagonal from the first corner, unless only the other one lies inside.
static void cut_quad(const Mesh *mesh, uint32_t first, uint32_t *out) {
  const uint32_t *corners = mesh->corners + first;
  Vec3 a = mesh_position(mesh, corners[0]), b = vec3_sub(mesh_position(mesh, corners[1]), a);
  Vec3 c = vec3_sub(mesh_position(mesh, corners[2]), a);
  Vec3 d = vec3_sub(mesh_position(mesh, corners[3]), a);
  uint32_t from = vec3_dot(vec3_cross(b, c), vec3_cross(c, d)) <= 0 &&
                  vec3_dot(vec3_cross(vec3_sub(c, b), vec3_sub(d, b)), vec3_cross(b, d)) > 0;
  static const uint32_t orders[2][6] = {{0, 1, 2, 0, 2, 3}, {1, 2, 3, 1, 3, 0}};
  for (int k = 0; k < 6; k++) out[k] = first + orders[from][k];
}

// Dropping a coordinate is exact, so corners that lie on one line stay on it.
static void flatten(const Mesh *mesh, uint32_t face, Point2 *points) {
  Vec3 vector = face_area_vector(mesh, face);
  double normal[3] = {vector.x, vector.y, vector.z};
  int axis = fabs(normal[1]) > fabs(normal[0]);
  if (fabs(normal[2]) > fabs(normal[axis])) axis = 2;
  int x = (axis + (normal[axis] < 0 ? 2 : 1)) % 3, y = 3 - axis - x;
  const uint32_t *corners = mesh->corners + face_start(mesh, face);
  for (uint32_t k = 0, count = corner_count_of(mesh, face); k < count; k++) {
    const float *position = mesh->positions + 3 * (size_t)corners[k];
    points[k] = (Point2){{position[x], position[y]}};
  }
}

static void cut_range(void *context, size_t range, int worker) {
  Cutting *cutting = context;
  const Mesh *mesh = cutting->mesh;
  size_t begin = range * GRAIN,
         end = begin + GRAIN < mesh->face_count ? begin + GRAIN : mesh->face_count;
  EarMemory memory = {0};
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    uint32_t first = face_start(mesh, face), count = corner_count_of(mesh, face);
    uint32_t *out = cutting->corners + 3 * (size_t)(first - 2 * face);
    if (count == 3) {
      for (uint32_t k = 0; k < 3; k++) out[k] = first + k;
    } else if (count == 4) {
      cut_quad(mesh, first, out);
    } else if (ear_memory_reserve(&memory, count)) {
      flatten(mesh, face, memory.points);
      clip_ears(&memory, count, first, out, worker == 0 ? cutting->error : NULL);
    } else {
      cutting->failed = true;
    }
  }
  ear_memory_free(&memory);
}

bool mesh_triangle_corners(const Mesh *mesh, uint32_t *corners, Error *error) {
  Cutting cutting = {.mesh = mesh, .error = error};
  cutting.corners = corners;
  size_t ranges = mesh->kind == MESH_POLYGONS ? (mesh->face_count + GRAIN - 1) / GRAIN : 0;
  return parallel_stoppable(cut_range, &cutting, ranges, pool_threads(), error) &&
         may_continue(error) && (!cutting.failed || out_of_memory(error));
}

bool mesh_triangle_positions(const Mesh *mesh, uint32_t *positions, Error *error) {
  if (!mesh_triangle_corners(mesh, positions, error)) return false;
  for (size_t i = 0, count = 3 * (size_t)mesh_triangle_count(mesh); i < count; i++)
    positions[i] = mesh->corners[positions[i]];
  return true;
}

static bool pick_corners(uint32_t **indices, const uint32_t *corners, size_t count) {
  if (!*indices) return true;
  uint32_t *picked = allocate(count, sizeof *picked);
  if (!picked) return false;
  for (size_t i = 0; i < count; i++) picked[i] = (*indices)[corners[i]];
  release(*indices);
  *indices = picked;
  return true;
}

bool mesh_triangulate(Mesh *mesh, Error *error) {
  uint32_t triangles = mesh_triangle_count(mesh);
  if (mesh->kind != MESH_POLYGONS || triangles == mesh->face_count) return true;
  size_t count = 3 * (size_t)triangles;
  uint32_t *corners = allocate(count, sizeof *corners);
  bool done = corners && mesh_triangle_corners(mesh, corners, error) &&
              pick_corners(&mesh->corners, corners, count);
  for (int name = 0; name < ATTRIBUTE_COUNT && done; name++)
    done = pick_corners(&mesh->attributes[name].indices, corners, count);
  release(corners);
  if (!done) {
    mesh_free(mesh);
    return may_continue(error) && out_of_memory(error);
  }
  release(mesh->face_starts);
  mesh->face_starts = NULL;
  mesh->face_size = 3;
  mesh->face_count = triangles;
  mesh->corner_count = (uint32_t)count;
  mesh_drop_caches(mesh);
  return true;
}
