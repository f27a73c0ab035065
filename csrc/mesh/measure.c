#include "mesh/operations.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/triangulate.h"

enum { PARTS = 64, GRAIN = 1 << 14 };

typedef struct Measuring {
  const Mesh *mesh;
  const uint32_t *triangles;
  size_t grain;
  double areas[PARTS], volumes[PARTS];
} Measuring;

static void measure_range(void *context, size_t begin, size_t end) {
  Measuring *measuring = context;
  double area = 0, volume = 0;
  for (size_t i = begin; i < end; i++) {
    const uint32_t *triangle = measuring->triangles + 3 * i;
    Vec3 a = mesh_position(measuring->mesh, triangle[0]);
    Vec3 normal = vec3_cross(vec3_sub(mesh_position(measuring->mesh, triangle[1]), a),
                             vec3_sub(mesh_position(measuring->mesh, triangle[2]), a));
    area += vec3_length(normal);
    volume += vec3_dot(a, normal);
  }
  measuring->areas[begin / measuring->grain] = area;
  measuring->volumes[begin / measuring->grain] = volume;
}

bool mesh_measure(const Mesh *mesh, double *area, double *volume, Error *error) {
  uint32_t count = mesh_triangle_count(mesh), *cut = NULL;
  Measuring measuring = {mesh, mesh->corners, .grain = count / PARTS + GRAIN};
  if (count > mesh->face_count) {
    measuring.triangles = cut = allocate(count, 3 * sizeof *cut);
    if (!cut || !mesh_triangle_positions(mesh, cut, error)) {
      release(cut);
      return may_continue(error) && out_of_memory(error);
    }
  }
  parallel_ranges(measure_range, &measuring, count, measuring.grain);
  release(cut);
  *area = *volume = 0;
  for (int part = 0; part < PARTS; part++) {
    *area += measuring.areas[part];
    *volume += measuring.volumes[part];
  }
  *area /= 2;
  *volume /= 6;
  return true;
}
