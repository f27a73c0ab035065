#include "formats/gltf_primitive.h"
#include "mesh/deform.h"
#include "mesh/normals.h"
#include "mesh/seams.h"
#include "mesh/triangulate.h"

// A vector that is already a unit long keeps its bits.
static void make_unit(float *vector) {
  Vec3 given = vec3_from_floats(vector);
  double length = vec3_length(given);
  if (fabs(length - 1) < 1e-6) return;
  vec3_to_floats(length > 0 ? vec3_scale(given, 1 / length) : (Vec3){0, 1, 0}, vector);
}

static void conform_value(AttributeName name, float *value) {
  if (name == ATTRIBUTE_NORMAL || name == ATTRIBUTE_TANGENT) make_unit(value);
  if (name == ATTRIBUTE_TANGENT) value[3] = value[3] < 0 ? -1 : 1;
  if (name == ATTRIBUTE_UV || name == ATTRIBUTE_UV2) value[1] = 1 - value[1];
  for (int k = 0; k < 4 && name == ATTRIBUTE_COLOR; k++)
    value[k] = (float)lesser(1, larger(0, value[k]));
}

static void conform_attribute(Attribute *attribute, AttributeName name, bool offsets) {
  size_t width = (size_t)attribute_width(name);
  for (size_t i = 0; i < attribute->count; i++) {
    float *value = attribute->values + width * i;
    for (size_t k = 0; k < width; k++)
      if (!isfinite(value[k])) value[k] = 0;
    if (!offsets) {
      conform_value(name, value);
    } else if (width == 2) {
      value[1] = -value[1];
    }
  }
}

static bool choose_normals(Mesh *mesh, NormalChoice choice, Error *error) {
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL];
  mesh_drop_computed(mesh);
  if (choice == AS_MORPH_TARGET) return true;
  if (choice == WITH_NORMALS && !mesh_ensure_normals(mesh, error)) return false;
  if (choice == WITHOUT_NORMALS) attribute_free(normals);
  if (!normals->values) attribute_free(&mesh->attributes[ATTRIBUTE_TANGENT]);
  return true;
}

bool gltf_conform_mesh(Mesh *mesh, NormalChoice choice, Error *error) {
  if (!choose_normals(mesh, choice, error) || !may_continue(error)) return false;
  if (mesh->kind == MESH_POLYGONS && !mesh_triangulate(mesh, error)) return false;
  if (!mesh_split_seams(mesh, error) || !may_continue(error)) return false;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    conform_attribute(&mesh->attributes[name], name, choice == AS_MORPH_TARGET);
  float *joints = mesh->attributes[ATTRIBUTE_JOINTS].values;
  float *weights = mesh->attributes[ATTRIBUTE_WEIGHTS].values;
  for (size_t i = 0; joints && weights && i < mesh->position_count; i++)
    tidy_influences(joints + 4 * i, weights + 4 * i);
  return true;
}
