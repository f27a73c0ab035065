// A tangent is the mean direction of growing u over the corners at a position that agree in
// normal, in UV and in whether the UVs are mirrored.
#include "base/pool.h"
#include "mesh/fans.h"
#include "mesh/normals.h"

enum { GRAIN = 2048, TRAITS = 6 };

typedef struct Framing {
  const Mesh *mesh;
  Fans fans;
  float *face_tangents; // the way u grows, then the way v grows
  float *traits;        // for each slot: normal, UV and handedness
  uint64_t *keys;
  uint32_t *leaders;
  float *tangents;
} Framing;

static void measure_face(const Mesh *mesh, uint32_t face, float *out) {
  uint32_t first = face_start(mesh, face), end = face_start(mesh, face + 1);
  Vec3 base = mesh_position(mesh, mesh->corners[first]), along_u = {0, 0, 0}, along_v = {0, 0, 0};
  const float *uv = value_at_corner(mesh, ATTRIBUTE_UV, first);
  double uv_area = 0;
  for (uint32_t corner = first + 1; corner + 1 < end; corner++) {
    Vec3 a = vec3_sub(mesh_position(mesh, mesh->corners[corner]), base);
    Vec3 b = vec3_sub(mesh_position(mesh, mesh->corners[corner + 1]), base);
    const float *uv_a = value_at_corner(mesh, ATTRIBUTE_UV, corner);
    const float *uv_b = value_at_corner(mesh, ATTRIBUTE_UV, corner + 1);
    double au = (double)uv_a[0] - uv[0], av = (double)uv_a[1] - uv[1];
    double bu = (double)uv_b[0] - uv[0], bv = (double)uv_b[1] - uv[1];
    along_u = vec3_add(along_u, vec3_sub(vec3_scale(a, bv), vec3_scale(b, av)));
    along_v = vec3_add(along_v, vec3_sub(vec3_scale(b, au), vec3_scale(a, bu)));
    uv_area += au * bv - bu * av;
  }
  double sign = (uv_area > 0) - (uv_area < 0);
  vec3_to_floats(vec3_normalize(vec3_scale(along_u, sign)), out);
  vec3_to_floats(vec3_normalize(vec3_scale(along_v, sign)), out + 3);
}

static void measure_range(void *context, size_t begin, size_t end) {
  const Framing *framing = context;
  for (size_t face = begin; face < end; face++)
    measure_face(framing->mesh, (uint32_t)face, framing->face_tangents + 6 * face);
}

// Where the UVs give no direction, any in the tangent plane will do.
static Vec3 perpendicular_part(Vec3 tangent, Vec3 normal) {
  Vec3 part = vec3_sub(tangent, vec3_scale(normal, vec3_dot(tangent, normal)));
  if (vec3_dot(part, part) < 1e-12)
    part = vec3_cross(fabs(normal.y) < 0.9 ? (Vec3){0, 1, 0} : (Vec3){0, 0, -1}, normal);
  return vec3_normalize(part);
}

static void describe_slot(const Framing *framing, size_t slot) {
  FanCorner at = framing->fans.slots[slot];
  const float *face = framing->face_tangents + 6 * (size_t)at.face;
  const float *uv = value_at_corner(framing->mesh, ATTRIBUTE_UV, at.corner);
  Vec3 normal = vec3_from_floats(value_at_corner(framing->mesh, ATTRIBUTE_NORMAL, at.corner));
  Vec3 along_u = vec3_from_floats(face);
  float *traits = framing->traits + TRAITS * slot;
  vec3_to_floats(normal, traits);
  traits[3] = uv[0];
  traits[4] = uv[1];
  traits[5] = vec3_dot(vec3_cross(normal, along_u), vec3_from_floats(face + 3)) < 0 ? -1 : 1;
  vec3_to_floats(along_u, framing->tangents + 4 * slot);
}

static void frame_fan(const Framing *framing, size_t start, uint32_t count) {
  const float *traits = framing->traits + TRAITS * start;
  float *tangents = framing->tangents + 4 * start;
  uint32_t *leaders = framing->leaders + start;
  for (size_t i = 0; i < count; i++) describe_slot(framing, start + i);
  find_equal_values(traits, TRAITS, count, framing->keys + start, leaders);
  for (size_t i = 0; i < count; i++)
    for (size_t k = 0; k < 3 && leaders[i] != i; k++)
      tangents[4 * (size_t)leaders[i] + k] += tangents[4 * i + k];
  for (size_t i = 0; i < count; i++) {
    Vec3 tangent = vec3_from_floats(tangents + 4 * (size_t)leaders[i]);
    if (leaders[i] == i)
      tangent = perpendicular_part(tangent, vec3_normalize(vec3_from_floats(traits + TRAITS * i)));
    vec3_to_floats(tangent, tangents + 4 * i);
    tangents[4 * i + 3] = traits[TRAITS * i + 5];
  }
}

static void frame_range(void *context, size_t begin, size_t end) {
  const Framing *framing = context;
  const uint32_t *starts = framing->fans.starts;
  for (size_t p = begin; p < end; p++) frame_fan(framing, starts[p], starts[p + 1] - starts[p]);
}

static bool compute_tangents(const Mesh *mesh, Scratch *scratch, Attribute *tangents) {
  Framing framing = {.mesh = mesh};
  framing.face_tangents = scratch_take(scratch, mesh->face_count, 6 * sizeof(float));
  framing.traits = scratch_take(scratch, mesh->corner_count, TRAITS * sizeof(float));
  framing.keys = scratch_take(scratch, mesh->corner_count, sizeof(uint64_t));
  framing.leaders = scratch_take(scratch, mesh->corner_count, sizeof(uint32_t));
  framing.tangents = scratch_take(scratch, mesh->corner_count, 4 * sizeof(float));
  *tangents = (Attribute){.values = allocate_zeroed(mesh->position_count, 4 * sizeof(float)),
                          .count = mesh->position_count};
  if (scratch->failed || !tangents->values || !fans_build(mesh, NULL, scratch, &framing.fans))
    return false;
  parallel_ranges(measure_range, &framing, mesh->face_count, GRAIN);
  parallel_ranges(frame_range, &framing, mesh->position_count, GRAIN);
  return fans_store(mesh, &framing.fans, framing.tangents, 4, tangents);
}

bool mesh_ensure_tangents(Mesh *mesh, Error *error) {
  Attribute *tangents = &mesh->attributes[ATTRIBUTE_TANGENT];
  if (!mesh_ensure_normals(mesh, error)) return false;
  if (tangents->values || mesh->kind != MESH_POLYGONS || !mesh->attributes[ATTRIBUTE_UV].values)
    return true;
  Scratch scratch = {0};
  mesh->computed_tangents = compute_tangents(mesh, &scratch, tangents);
  scratch_release(&scratch);
  mesh_drop_caches(mesh);
  if (!mesh->computed_tangents) attribute_free(tangents);
  return mesh->computed_tangents || out_of_memory(error);
}
