#include "base/memory.h"
#include "formats/writer.h"
#include "mesh/triangulate.h"

#include <float.h>

typedef struct Writing {
  const Mesh *mesh;
  const uint32_t *triangles;
} Writing;

static void find_normal(const Mesh *mesh, const uint32_t *triangle, float *normal) {
  Vec3 a = mesh_position(mesh, triangle[0]);
  Vec3 area = vec3_cross(vec3_sub(mesh_position(mesh, triangle[1]), a),
                         vec3_sub(mesh_position(mesh, triangle[2]), a));
  vec3_to_floats(vec3_normalize(area), normal);
}

static char *put_record(const void *context, size_t row, char *out) {
  const Mesh *mesh = ((const Writing *)context)->mesh;
  const uint32_t *triangle = ((const Writing *)context)->triangles + 3 * row;
  float numbers[4][3];
  find_normal(mesh, triangle, numbers[0]);
  for (int k = 0; k < 3; k++)
    vec3_to_floats(vec3_add(mesh_position(mesh, triangle[k]), mesh->origin), numbers[k + 1]);
  return put_bytes(put_bytes(out, numbers, sizeof numbers), &(uint16_t){0}, sizeof(uint16_t));
}

static char *put_facet(const void *context, size_t row, char *out) {
  const Mesh *mesh = ((const Writing *)context)->mesh;
  const uint32_t *triangle = ((const Writing *)context)->triangles + 3 * row;
  float normal[3];
  find_normal(mesh, triangle, normal);
  out = put_text(put_floats(put_text(out, "facet normal"), normal, 3), "\n outer loop");
  for (int k = 0; k < 3; k++) out = put_position(put_text(out, "\n  vertex"), mesh, triangle[k]);
  return put_text(out, "\n endloop\nendfacet\n");
}

// Binary STL has only floats, which far from zero are too coarse for a small shape.
static bool floats_would_bend(const Mesh *mesh) {
  if (vec3_length(mesh->origin) * FLT_EPSILON <= 1e-4 * vec3_length(box_size(mesh->bounds)))
    return false;
  for (uint32_t p = 0; p < mesh->position_count; p++) {
    Vec3 exact = vec3_add(mesh_position(mesh, p), mesh->origin);
    if ((float)exact.x != exact.x || (float)exact.y != exact.y || (float)exact.z != exact.z)
      return true;
  }
  return false;
}

static bool write_body(Output *output, const Writing *writing, bool as_text, Error *error) {
  static const char header[80] = "Binary STL from rast", start[] = "solid mesh\n",
                    end[] = "endsolid mesh\n";
  uint32_t count = mesh_triangle_count(writing->mesh);
  if (!as_text) {
    output_write(output, header, sizeof header);
    output_write(output, &count, sizeof count);
    return write_rows(output, put_record, writing, count, error);
  }
  output_write(output, start, strlen(start));
  if (!write_rows(output, put_facet, writing, count, error)) return false;
  output_write(output, end, strlen(end));
  return true;
}

bool write_stl(const char *path, const Mesh *mesh, bool as_text, Error *error) {
  if (mesh->kind != MESH_POLYGONS)
    return FAIL(error, "cannot write %s: STL holds no lines or points; use PLY or OBJ", path);
  uint32_t *triangles = allocate(mesh_triangle_count(mesh), 3 * sizeof *triangles);
  if (!triangles) return out_of_memory(error);
  Output output;
  bool done = mesh_triangle_positions(mesh, triangles, error) && output_open(&output, path, error);
  if (done) {
    done =
        write_body(&output, &(Writing){mesh, triangles}, as_text || floats_would_bend(mesh), error);
    done = finish_output(&output, done, error);
  }
  release(triangles);
  return done;
}
