#include "mesh/operations.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/normals.h"

enum { GRAIN = 1 << 14 };

typedef struct Moving {
  Mesh *mesh;
  const Mat4 *matrix;
  Vec3 normal_rows[3];
  bool mirrors;
  double *points;
} Moving;

static void move_positions(void *context, size_t begin, size_t end) {
  const Moving *moving = context;
  for (size_t i = begin; i < end; i++) {
    Vec3 point = vec3_add(mesh_position(moving->mesh, (uint32_t)i), moving->mesh->origin);
    point = mat4_point(moving->matrix, point);
    moving->points[3 * i] = point.x;
    moving->points[3 * i + 1] = point.y;
    moving->points[3 * i + 2] = point.z;
  }
}

static void move_normals(void *context, size_t begin, size_t end) {
  const Moving *moving = context;
  const Vec3 *rows = moving->normal_rows;
  for (size_t i = begin; i < end; i++) {
    float *values = moving->mesh->attributes[ATTRIBUTE_NORMAL].values + 3 * i;
    Vec3 normal = vec3_from_floats(values);
    normal =
        (Vec3){vec3_dot(rows[0], normal), vec3_dot(rows[1], normal), vec3_dot(rows[2], normal)};
    vec3_to_floats(vec3_normalize(normal), values);
  }
}

static void move_tangents(void *context, size_t begin, size_t end) {
  const Moving *moving = context;
  for (size_t i = begin; i < end; i++) {
    float *values = moving->mesh->attributes[ATTRIBUTE_TANGENT].values + 4 * i;
    vec3_to_floats(vec3_normalize(mat4_direction(moving->matrix, vec3_from_floats(values))),
                   values);
    if (moving->mirrors) values[3] = -values[3];
  }
}

// The first corner stays first, so a quad keeps its diagonal.
static void reverse_faces(const Mesh *mesh, uint32_t *indices) {
  for (uint32_t face = 0; indices && face < mesh->face_count; face++)
    for (uint32_t a = face_start(mesh, face) + 1, b = face_start(mesh, face + 1) - 1; a < b;) {
      uint32_t held = indices[a];
      indices[a++] = indices[b];
      indices[b--] = held;
    }
}

bool mesh_transform(Mesh *mesh, const Mat4 *matrix, Error *error) {
  Moving moving = {mesh, matrix, .points = allocate(mesh->position_count, 3 * sizeof(double))};
  if (!moving.points) return out_of_memory(error);
  parallel_ranges(move_positions, &moving, mesh->position_count, GRAIN);
  bool placed = mesh_place_doubles(mesh, moving.points, mesh->position_count, error);
  release(moving.points);
  if (!placed) return false;
  const double *last_row = matrix->m[3];
  if (last_row[0] != 0 || last_row[1] != 0 || last_row[2] != 0 || last_row[3] < 0) {
    attribute_free(&mesh->attributes[ATTRIBUTE_NORMAL]); // no one matrix carries them along
    attribute_free(&mesh->attributes[ATTRIBUTE_TANGENT]);
  }
  mat4_normal_rows(matrix, moving.normal_rows);
  moving.mirrors = mat4_determinant(matrix) < 0;
  parallel_ranges(move_normals, &moving, mesh->attributes[ATTRIBUTE_NORMAL].count, GRAIN);
  parallel_ranges(move_tangents, &moving, mesh->attributes[ATTRIBUTE_TANGENT].count, GRAIN);
  if (moving.mirrors) {
    reverse_faces(mesh, mesh->corners);
    for (int name = 0; name < ATTRIBUTE_COUNT; name++)
      reverse_faces(mesh, mesh->attributes[name].indices);
  }
  mesh_drop_caches(mesh);
  mesh_changed(mesh);
  return mesh_repair_normals(mesh, error);
}
