#include "formats/model.h"

#include "base/memory.h"
#include "base/pool.h"
#include "formats/text.h"
#include "image/pixels.h"
#include "image/srgb.h"
#include "mesh/fans.h"
#include "mesh/normals.h"
#include "mesh/operations.h"

#include <stdarg.h>

enum { MAX_QUOTED = 32, GRAIN = 1 << 14, MARKING_GRAIN = 1 << 20 };

void model_free(ModelFile *model) {
  for (int kind = 0; kind < MESH_KINDS; kind++) mesh_free(&model->meshes[kind]);
  release(model->bytes.data);
  release(model->labels);
  *model = (ModelFile){0};
}

void describe_fault(const ModelFile *model, const char *at, Error *error, const char *format, ...) {
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  describe_failure(error, "%s:%zu: %s", model->name, line_number(model->bytes.data, at), cause);
}

bool fault_expected(const ModelFile *model, const char *at, const char *what, Error *error) {
  if (at >= model->bytes.data + model->bytes.size)
    return FAULT(model, at, error, "expected %s, but the file ends", what);
  if (*at == '\n' || *at == '\r')
    return FAULT(model, at, error, "expected %s, but the line ends", what);
  char word[MAX_QUOTED + 1] = {0};
  for (int k = 0; k < MAX_QUOTED && (k == 0 || (*at && !is_space(at[k]))); k++)
    word[k] = (char)(at[k] > ' ' && at[k] <= '~' ? at[k] : '?');
  return FAULT(model, at, error, "expected %s, got \"%s\"", what, word);
}

bool add_label(ModelFile *model, Label label) {
  if (!RESERVE(model->labels, model->label_count + 1)) return false;
  model->labels[model->label_count++] = label;
  return true;
}

static void linearize_range(void *context, size_t begin, size_t end) {
  float *values = context;
  const float *levels = byte_values(true); // nearly every colour in a file began as a byte
  for (size_t i = 4 * begin; i < 4 * end; i++) {
    float value = values[i];
    value = value > 0 ? (value < 1 ? value : 1) : 0;
    int level = (int)(value * 255 + 0.5F);
    if (i % 4 < 3)
      value =
          fabsf(value * 255 - (float)level) < 2e-4F ? levels[level] : (float)srgb_to_linear(value);
    values[i] = value;
  }
}

void linearize_colors(Attribute *colors) {
  parallel_ranges(linearize_range, colors->values, colors->count, GRAIN);
}

typedef struct Marking {
  const uint32_t *corners;
  uint8_t *used;
} Marking;

static void mark_used(void *context, size_t begin, size_t end) {
  Marking marking = *(const Marking *)context;
  for (size_t i = begin; i < end; i++)
    __atomic_store_n(marking.used + marking.corners[i], 1, __ATOMIC_RELAXED);
}

static bool has_strays(const Mesh *mesh, uint8_t *used) {
  parallel_ranges(mark_used, &(Marking){mesh->corners, used}, mesh->corner_count, MARKING_GRAIN);
  if (!memchr(used, 0, mesh->position_count)) return false;
  Box box = EMPTY_BOX;
  for (uint32_t p = 0; p < mesh->position_count; p++)
    if (used[p]) box = box_including(box, vec3_add(mesh_position(mesh, p), mesh->origin));
  return vec3_length(vec3_sub(box_size(box), box_size(mesh->bounds))) > 0;
}

// Unused positions stay, so that the numbers are the file's, unless they would widen the bounds.
static bool drop_strays(Mesh *mesh, Error *error) {
  uint8_t *used = allocate_zeroed(mesh->position_count, 1);
  if (!used) return out_of_memory(error);
  bool strays = has_strays(mesh, used);
  release(used);
  if (!strays) return true;
  Extractor extractor = {0};
  Mesh whole = *mesh;
  bool done = mesh_extract(&whole, &(FaceRange){0, whole.face_count}, 1, &extractor, mesh, error);
  extractor_free(&extractor);
  mesh_free(&whole);
  return done;
}

static bool finish_mesh(Mesh *mesh, Error *error) {
  mesh_compact_faces(mesh);
  mesh_changed(mesh);
  Attribute *uvs = &mesh->attributes[ATTRIBUTE_UV];
  for (size_t i = 0; i < 2 * (size_t)uvs->count; i++)
    if (!isfinite(uvs->values[i])) uvs->values[i] = 0;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (!drop_needless_indices(mesh, name)) return out_of_memory(error);
  if (mesh->kind != MESH_POINTS && !drop_strays(mesh, error)) return false;
  mesh->smooths_twins = true;
  return mesh_repair_normals(mesh, error);
}

bool finish_meshes(ModelFile *model, Error *error) {
  for (int kind = 0; kind < MESH_KINDS; kind++)
    if (model->meshes[kind].positions &&
        (!may_continue(error) || !finish_mesh(&model->meshes[kind], error)))
      return false;
  return true;
}
