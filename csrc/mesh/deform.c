#include "mesh/deform.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/normals.h"

#include <string.h>

// Each range of vertices takes all its targets and then its skin while it is in the cache.
enum { GRAIN = 2048, POSITIONS = ATTRIBUTE_COUNT };

typedef struct Deforming {
  const Mesh *rest;
  Mesh *posed;
  const Pose *pose;
  Skinning skinning;
} Deforming;

// `name` is an attribute's, or POSITIONS.
static float *values_of(const Mesh *mesh, int name) {
  if (name == POSITIONS) return mesh->positions;
  return mesh_has_own(mesh, name) ? mesh->attributes[name].values : NULL;
}

static bool is_morphed(const Pose *pose, int name) {
  for (size_t i = 0; i < pose->morph_count; i++)
    if (values_of(pose->morphs[i].target, name)) return true;
  return false;
}

static void morph_values(const Deforming *deforming, int name, size_t begin, size_t end) {
  size_t width = name == POSITIONS ? 3 : (size_t)attribute_width(name);
  size_t first = begin * width, count = (end - begin) * width;
  const float *from = values_of(deforming->rest, name) + first;
  float *to = values_of(deforming->posed, name) + first;
  for (size_t i = 0; i < deforming->pose->morph_count; i++) {
    const Morph *morph = &deforming->pose->morphs[i];
    const float *offsets = values_of(morph->target, name);
    if (!offsets || morph->weight == 0) continue;
    WIDE_PICK(add_offsets)(from, offsets + first, morph->weight, count, to);
    from = to;
  }
  if (from != to) memcpy(to, from, count * sizeof *to);
}

static void deform_range(void *context, size_t begin, size_t end) {
  const Deforming *deforming = context;
  for (int name = 0; name <= POSITIONS; name++)
    if (values_of(deforming->rest, name) && is_morphed(deforming->pose, name))
      morph_values(deforming, name, begin, end);
  if (deforming->skinning.matrices) WIDE_PICK(skin_vertices)(&deforming->skinning, begin, end);
}

static SkinStream stream_for(const Deforming *deforming, int name) {
  float *from = values_of(deforming->rest, name);
  float *to = from ? values_of(deforming->posed, name) : NULL;
  return (SkinStream){is_morphed(deforming->pose, name) ? to : from, to};
}

// The matrices work between the two meshes' origins, so a skin far from zero keeps its precision.
static void prepare_skinning(Deforming *deforming, JointMatrix *matrices) {
  const Mesh *rest = deforming->rest;
  const Pose *pose = deforming->pose;
  Vec3 origin = origin_for(box_transform(rest->bounds, &pose->joints[0]));
  for (size_t joint = 0; joint < pose->joint_count; joint++) {
    Vec3 shift = vec3_sub(mat4_point(&pose->joints[joint], rest->origin), origin);
    float *rows = matrices[joint].at, translation[3];
    vec3_to_floats(shift, translation);
    for (int row = 0; row < 3; row++)
      for (int column = 0; column < 4; column++)
        *rows++ = column < 3 ? (float)pose->joints[joint].m[row][column] : translation[row];
  }
  if (isfinite(vec3_length(origin))) deforming->posed->origin = origin;
  deforming->skinning = (Skinning){.matrices = matrices,
                                   .matrix_count = (uint32_t)pose->joint_count,
                                   .joints = values_of(rest, ATTRIBUTE_JOINTS),
                                   .weights = values_of(rest, ATTRIBUTE_WEIGHTS),
                                   .positions = stream_for(deforming, POSITIONS),
                                   .normals = stream_for(deforming, ATTRIBUTE_NORMAL),
                                   .tangents = stream_for(deforming, ATTRIBUTE_TANGENT)};
}

static bool has_one_value_a_position(const Mesh *mesh, int name) {
  return mesh_has_own(mesh, name) && !mesh->attributes[name].indices;
}

static bool is_deformable(const Mesh *rest, const Pose *pose, const Mesh *posed) {
  bool fits = rest->positions && posed->positions && rest->position_count == posed->position_count;
  for (size_t i = 0; i < pose->morph_count; i++) {
    const Mesh *target = pose->morphs[i].target;
    fits &= target->kind == MESH_POINTS && target->position_count == rest->position_count;
  }
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    bool skins = pose->joint_count && (name == ATTRIBUTE_JOINTS || name == ATTRIBUTE_WEIGHTS);
    if (skins || mesh_has_own(rest, name))
      fits &= has_one_value_a_position(rest, name) && has_one_value_a_position(posed, name);
  }
  return fits;
}

bool mesh_deform(const Mesh *rest, const Pose *pose, Mesh *posed, Error *error) {
  if (!is_deformable(rest, pose, posed))
    return FAIL(error, "pose: the mesh no longer matches its skin or morph targets");
  Deforming deforming = {.rest = rest, .posed = posed, .pose = pose};
  JointMatrix *matrices = allocate_zeroed(pose->joint_count, sizeof *matrices);
  if (!matrices) return out_of_memory(error);
  posed->origin = rest->origin;
  if (pose->joint_count) prepare_skinning(&deforming, matrices);
  parallel_ranges(deform_range, &deforming, rest->position_count, GRAIN);
  release(matrices);
  mesh_changed(posed);
  return mesh_refresh_computed(posed, error);
}

void tidy_influences(float joints[4], float weights[4]) {
  double total = 0;
  for (int k = 0; k < 4; k++) {
    if (!(weights[k] > 0)) weights[k] = 0;
    total += weights[k];
    for (int earlier = 0; earlier < k && weights[k] > 0; earlier++) {
      if (joints[earlier] != joints[k] || weights[earlier] == 0) continue;
      weights[earlier] += weights[k];
      weights[k] = 0;
    }
  }
  if (total == 0) total = weights[0] = 1;
  for (int k = 0; k < 4; k++) {
    weights[k] = (float)lesser(1, weights[k] / total);
    if (weights[k] == 0) joints[k] = 0;
  }
}
