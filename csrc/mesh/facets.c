#include "mesh/facets.h"

#include "mesh/normals.h"

Vec3 face_area_vector(const Mesh *mesh, uint32_t face) {
  const uint32_t *corners = mesh->corners + face_start(mesh, face);
  Vec3 first = mesh_position(mesh, corners[0]), sum = {0, 0, 0};
  Vec3 spoke = vec3_sub(mesh_position(mesh, corners[1]), first);
  for (uint32_t k = 2, count = corner_count_of(mesh, face); k < count; k++) {
    Vec3 next = vec3_sub(mesh_position(mesh, corners[k]), first);
    sum = vec3_add(sum, vec3_cross(spoke, next));
    spoke = next;
  }
  return sum;
}

static void measure_angles(const Facets *facets, uint32_t face, Vec3 normal) {
  const Mesh *mesh = facets->mesh;
  uint32_t start = face_start(mesh, face), count = corner_count_of(mesh, face);
  const uint32_t *corners = mesh->corners + start;
  for (uint32_t k = 0; k < count; k++) {
    Vec3 at = mesh_position(mesh, corners[k]);
    Vec3 ahead = vec3_sub(mesh_position(mesh, corners[(k + 1) % count]), at);
    Vec3 behind = vec3_sub(mesh_position(mesh, corners[(k + count - 1) % count]), at);
    double angle = atan2(vec3_dot(vec3_cross(ahead, behind), normal), vec3_dot(ahead, behind));
    facets->angles[start + k] = (float)(angle < 0 ? angle + 2 * M_PI : angle);
  }
}

void measure_facets(const Facets *facets, uint32_t begin, uint32_t end) {
  bool by_area = facets->rule.weight == WEIGHT_AREA || facets->rule.weight == WEIGHT_AREA_AND_ANGLE;
  for (uint32_t face = begin; face < end; face++) {
    Vec3 vector = face_area_vector(facets->mesh, face);
    double length = vec3_length(vector);
    Vec3 unit = vec3_scale(vector, length > 0 ? 1 / length : 0);
    double weight = by_area ? length * facets->scale * facets->scale : length > 0;
    facets->normals[face] = (Float4){(float)unit.x, (float)unit.y, (float)unit.z, (float)weight};
    if (facets->angles) measure_angles(facets, face, unit);
  }
}
