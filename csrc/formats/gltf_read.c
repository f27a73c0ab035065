#include "base/memory.h"
#include "formats/gltf_primitive.h"
#include "mesh/deform.h"
#include "mesh/normals.h"

#include <string.h>

const char *const GLTF_SEMANTICS[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_NORMAL] = "NORMAL",    [ATTRIBUTE_UV] = "TEXCOORD_0",
    [ATTRIBUTE_COLOR] = "COLOR_0",    [ATTRIBUTE_UV2] = "TEXCOORD_1",
    [ATTRIBUTE_TANGENT] = "TANGENT",  [ATTRIBUTE_JOINTS] = "JOINTS_0",
    [ATTRIBUTE_WEIGHTS] = "WEIGHTS_0"};

typedef struct Reading {
  const GltfPrimitive *primitive;
  Selection used; // of the accessors' vertices
  Scratch scratch;
  Error *error;
} Reading;

// Renumbers `indices` to count only the vertices in use. A bit a vertex keeps this quick when many
// small primitives share large accessors.
static bool select_used(Reading *reading, uint32_t *indices, size_t count) {
  const Accessor *positions = &reading->primitive->vertices.positions;
  size_t words = (size_t)positions->dense.count / 64 + 1;
  uint64_t *bits = scratch_take_zeroed(&reading->scratch, words, sizeof *bits);
  uint32_t *before = scratch_take(&reading->scratch, words, sizeof *before), used = 0;
  if (reading->scratch.failed) return out_of_memory(reading->error);
  for (size_t i = 0; i < count; i++) {
    if (indices[i] >= positions->dense.count)
      return FAIL(reading->error, "%s: index %u is past the %u vertices of %s",
                  reading->primitive->indices.name, indices[i], positions->dense.count,
                  positions->name);
    bits[indices[i] / 64] |= 1ULL << indices[i] % 64;
  }
  for (size_t word = 0; word < words; word++) {
    before[word] = used;
    if (bits[word]) used += (uint32_t)__builtin_popcountll(bits[word]);
  }
  if (used == positions->dense.count) return true;
  reading->used = (Selection){scratch_take(&reading->scratch, used, sizeof(uint32_t)), used};
  if (!reading->used.indices) return out_of_memory(reading->error);
  for (size_t i = 0; i < count; i++) {
    uint32_t old = indices[i];
    uint64_t lower = bits[old / 64] & ((1ULL << old % 64) - 1);
    indices[i] = before[old / 64] + (uint32_t)__builtin_popcountll(lower);
    reading->used.indices[indices[i]] = old;
  }
  return true;
}

// Which of the `count` listed vertices is corner `k` of `face`.
static size_t listed_at(PrimitiveMode mode, size_t face, size_t k, size_t count) {
  if (mode == MODE_TRIANGLE_FAN) return k == 2 ? 0 : face + k + 1;
  if (mode == MODE_TRIANGLE_STRIP && face % 2 && k) return face + 3 - k;
  return (face + k) % count;
}

// The mesh's `corners` are the listed vertices so far, which strips, fans and loops reuse.
static bool assemble_faces(Reading *reading, Mesh *mesh, uint32_t count) {
  PrimitiveMode mode = reading->primitive->mode;
  uint32_t size = mesh->face_size = mode >= MODE_TRIANGLES ? 3 : 2;
  bool separate = mode == MODE_LINES || mode == MODE_TRIANGLES;
  mesh->kind = size == 3 ? MESH_POLYGONS : MESH_LINES;
  if (count < size || (separate && count % size))
    return FAIL(reading->error, "%s: %u vertices do not make whole %s", reading->primitive->name,
                count, size == 3 ? "triangles" : "lines");
  mesh->face_count = separate ? count / size : mode == MODE_LINE_LOOP ? count : count - size + 1;
  if (mesh->face_count > MAX_MESH_TRIANGLES)
    return FAIL(reading->error, "%s: more than %d faces", reading->primitive->name,
                MAX_MESH_TRIANGLES);
  mesh->corner_count = mesh->face_count * size;
  if (separate) return true;
  uint32_t *corners = allocate(mesh->corner_count, sizeof *corners);
  if (!corners) return out_of_memory(reading->error);
  for (size_t face = 0; face < mesh->face_count; face++)
    for (size_t k = 0; k < size; k++)
      corners[face * size + k] = mesh->corners[listed_at(mode, face, k, count)];
  release(mesh->corners);
  mesh->corners = corners;
  return true;
}

static bool read_faces(Reading *reading, Mesh *mesh) {
  const Accessor *indices = &reading->primitive->indices;
  uint32_t count = indices->name ? indices->dense.count : reading->used.count;
  mesh->corners = allocate(count, sizeof *mesh->corners);
  if (!mesh->corners) return out_of_memory(reading->error);
  if (indices->name) {
    accessor_read_indices(indices, mesh->corners);
    if (!select_used(reading, mesh->corners, count)) return false;
  } else {
    for (uint32_t i = 0; i < count; i++) mesh->corners[i] = i;
  }
  if (reading->primitive->mode != MODE_POINTS) return assemble_faces(reading, mesh, count);
  mesh->kind = MESH_POINTS;
  release(mesh->corners);
  mesh->corners = NULL;
  return true;
}

// Exporters write NaN for the tangents and UVs of faces with no area, which harms nothing.
static void read_finite(const Reading *reading, const Accessor *accessor, int width, float *out) {
  accessor_read_floats(accessor, reading->used, out, width);
  if (accessor->dense.type != COMPONENT_FLOAT) return;
  for (size_t i = 0; i < (size_t)reading->used.count * (size_t)width; i++)
    if (!isfinite(out[i])) out[i] = 0;
}

static bool read_attribute(Reading *reading, const VertexSource *source, AttributeName name) {
  const Accessor *accessor = &source->attributes[name];
  size_t width = (size_t)attribute_width(name), count = reading->used.count;
  float *values = allocate_zeroed(count, width * sizeof *values);
  if (!values) return out_of_memory(reading->error);
  source->mesh->attributes[name] = (Attribute){.values = values, .count = (uint32_t)count};
  read_finite(reading, accessor, (int)width, values);
  float one = source == &reading->primitive->vertices ? 1 : 0; // a target holds offsets
  if (name == ATTRIBUTE_UV || name == ATTRIBUTE_UV2)
    for (size_t i = 0; i < count; i++) values[2 * i + 1] = one - values[2 * i + 1];
  if (name == ATTRIBUTE_COLOR && accessor->dense.width == 3)
    for (size_t i = 0; i < count; i++) values[4 * i + 3] = one;
  return true;
}

static bool read_vertices(Reading *reading, const VertexSource *source) {
  Mesh *mesh = source->mesh;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (source->attributes[name].name && !read_attribute(reading, source, name)) return false;
  mesh->positions = allocate(reading->used.count, 3 * sizeof(float));
  if (!mesh->positions) return out_of_memory(reading->error);
  mesh->position_count = reading->used.count;
  accessor_read_floats(&source->positions, reading->used, mesh->positions, 3);
  bool sound = true;
  for (size_t i = 0; i < 3 * (size_t)mesh->position_count; i++)
    sound &= fabsf(mesh->positions[i]) <= MAX_DEFORMED;
  if (!sound)
    return FAIL(reading->error, "%s: a position is not finite, or too large",
                source->positions.name);
  return may_continue(reading->error);
}

static void keep_strongest(float joints[4], float weights[4], float joint, float weight) {
  int weakest = 0;
  for (int k = 1; k < 4; k++)
    if (weights[k] < weights[weakest]) weakest = k;
  if (weight <= weights[weakest]) return;
  joints[weakest] = joint;
  weights[weakest] = weight;
}

static bool read_more_influences(Reading *reading, float *joints, float *weights) {
  size_t count = 4 * (size_t)reading->used.count;
  float *more_joints = scratch_take(&reading->scratch, count, sizeof(float));
  float *more_weights = scratch_take(&reading->scratch, count, sizeof(float));
  if (reading->scratch.failed) return out_of_memory(reading->error);
  for (size_t set = 0; set < reading->primitive->more_influence_count; set++) {
    read_finite(reading, &reading->primitive->more_influences[set].joints, 4, more_joints);
    read_finite(reading, &reading->primitive->more_influences[set].weights, 4, more_weights);
    for (size_t i = 0; i < count; i++)
      keep_strongest(joints + i / 4 * 4, weights + i / 4 * 4, more_joints[i], more_weights[i]);
  }
  return true;
}

static bool settle_influences(Reading *reading, Mesh *mesh, uint32_t *joints_needed) {
  float *joints = mesh->attributes[ATTRIBUTE_JOINTS].values;
  float *weights = mesh->attributes[ATTRIBUTE_WEIGHTS].values;
  if (!joints || !weights) return true;
  if (reading->primitive->more_influence_count && !read_more_influences(reading, joints, weights))
    return false;
  double highest = 0;
  for (size_t i = 0; i < 4 * (size_t)mesh->position_count; i += 4) {
    tidy_influences(joints + i, weights + i);
    for (size_t k = 0; k < 4; k++) highest = larger(highest, fabsf(joints[i + k]));
  }
  *joints_needed = (uint32_t)lesser(highest, INT32_MAX) + 1;
  return true;
}

// Repairing may put a seam in the normals, where skins and morph targets need one a position.
static bool repair_normals(Mesh *mesh, Error *error) {
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL];
  if (!normals->values) return true;
  if (!mesh_repair_normals(mesh, error)) return false;
  if (!normals->indices) return true;
  float *values = allocate(mesh->position_count, 3 * sizeof *values);
  if (!values) return out_of_memory(error);
  for (size_t corner = 0; corner < mesh->corner_count; corner++)
    memcpy(values + 3 * (size_t)mesh->corners[corner],
           normals->values + 3 * (size_t)normals->indices[corner], 3 * sizeof *values);
  attribute_free(normals);
  *normals = (Attribute){.values = values, .count = mesh->position_count};
  return true;
}

// Moves the positions about an origin of their own if they lie far from zero.
static bool settle_origin(Mesh *mesh, Error *error) {
  mesh_changed(mesh);
  if (vec3_length(origin_for(mesh->bounds)) == 0) return true;
  if (!mesh_place_floats(mesh, mesh->positions, mesh->position_count, error)) return false;
  mesh_changed(mesh);
  return true;
}

static bool read_all(Reading *reading, uint32_t *joints_needed) {
  const GltfPrimitive *primitive = reading->primitive;
  Mesh *mesh = primitive->vertices.mesh;
  if (!read_faces(reading, mesh) || !read_vertices(reading, &primitive->vertices)) return false;
  for (size_t i = 0; i < primitive->target_count; i++) {
    primitive->targets[i].mesh->kind = MESH_POINTS;
    if (!read_vertices(reading, &primitive->targets[i])) return false;
  }
  return settle_influences(reading, mesh, joints_needed) && settle_origin(mesh, reading->error) &&
         repair_normals(mesh, reading->error);
}

bool gltf_read_primitive(const GltfPrimitive *primitive, uint32_t *joints_needed, Error *error) {
  Reading reading = {.primitive = primitive,
                     .used = {.count = primitive->vertices.positions.dense.count},
                     .error = error};
  *joints_needed = 0;
  bool done = read_all(&reading, joints_needed);
  scratch_release(&reading.scratch);
  return done;
}
