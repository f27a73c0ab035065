// Wavefront OBJ. The text is cut into chunks of whole lines, which are parsed in parallel and then
// copied, also in parallel, to their places in one mesh.
#include "base/memory.h"
#include "base/pool.h"
#include "formats/obj_chunk.h"
#include "formats/text.h"
#include "mesh/normals.h"
#include "mesh/operations.h"

enum { CHUNK_BYTES = 1 << 19 };

typedef struct Obj {
  ModelFile *model;
  ObjChunk *chunks;
  size_t chunk_count;
  ObjParser *parsers;
  int workers;
  size_t totals[LIST_COUNT];
  Mesh *mesh; // the polygons, with all of the file's positions
  uint32_t *segments, *points;
} Obj;

static bool is_continued(const char *begin, const char *end) {
  while (end > begin && is_space(end[-1])) end--;
  return end > begin && end[-1] == '\\';
}

// Like the line's end, but not one after a backslash.
static const char *end_of_statement(const char *begin, const char *at, const char *end) {
  for (at = end_of_line(at); at < end && is_continued(begin, at);)
    at = end_of_line(skip_spaces(at + 1));
  return at;
}

static bool cut_into_chunks(Obj *obj) {
  const char *at = obj->model->bytes.data, *end = at + obj->model->bytes.size;
  if (end > at && (end[-1] == '\x1A' || end[-1] == 0)) end--; // how DOS and C end a text
  obj->model->bytes.data[end - at] = 0;
  obj->chunks = allocate_zeroed(obj->model->bytes.size / CHUNK_BYTES + 1, sizeof *obj->chunks);
  while (obj->chunks && at < end) {
    ObjChunk *chunk = &obj->chunks[obj->chunk_count++];
    chunk->begin = at;
    at = chunk->end = end - at > CHUNK_BYTES ? end_of_statement(at, at + CHUNK_BYTES, end) : end;
  }
  return obj->chunks != NULL;
}

static void parse_alone(void *context, size_t index, int worker) {
  const Obj *obj = context;
  obj_parse_chunk(&obj->parsers[worker], &obj->chunks[index]);
}

static void parse_again_if_in_doubt(void *context, size_t index, int worker) {
  const ObjChunk *chunk = &((const Obj *)context)->chunks[index];
  bool doubt = chunk->counts_backwards;
  for (int table = 0; table < OBJ_TABLES; table++)
    doubt |= chunk->highest[table] > chunk->totals[table];
  if (doubt) parse_alone(context, index, worker);
}

static bool parse_chunks(Obj *obj, WorkerTask *parse, Error *error) {
  if (!parallel_stoppable(parse, obj, obj->chunk_count, obj->workers, error)) return false;
  for (const ObjChunk *chunk = obj->chunks; chunk < obj->chunks + obj->chunk_count; chunk++)
    if (chunk->fault)
      return chunk->expected ? fault_expected(obj->model, chunk->fault, chunk->expected, error)
                             : out_of_memory(error);
  return true;
}

static bool add_up(Obj *obj, Error *error) {
  size_t *totals = obj->totals;
  for (ObjChunk *chunk = obj->chunks; chunk < obj->chunks + obj->chunk_count; chunk++) {
    chunk->totals = totals;
    for (int list = 0; list < LIST_COUNT; list++) {
      chunk->starts[list] = totals[list];
      totals[list] += chunk->lists[list].count;
    }
  }
  bool fits = totals[LIST_CORNERS] - 2 * totals[LIST_FACE_ENDS] <= MAX_MESH_TRIANGLES &&
              totals[LIST_SEGMENTS] <= MAX_MESH_TRIANGLES;
  for (int list = 0; list < LIST_COUNT; list++) fits &= totals[list] <= MAX_MODEL_POSITIONS;
  if (!fits) return FAIL(error, "%s: more than %d triangles", obj->model->name, MAX_MESH_TRIANGLES);
  return totals[LIST_POSITIONS] > 0 || FAIL(error, "%s: it holds no vertices", obj->model->name);
}

// One more value, of zeros, is for the corners that name none.
static bool allocate_table(Obj *obj, int table, AttributeName name) {
  size_t count = obj->totals[table], width = attribute_width(name);
  bool indexed = obj->totals[LIST_CORNERS + table] > 0;
  bool for_points = obj->totals[LIST_CORNERS] == 0 && count == obj->totals[LIST_POSITIONS];
  if (count == 0 || (!indexed && !for_points)) return true;
  Attribute *attribute = &obj->mesh->attributes[name];
  attribute->count = (uint32_t)count;
  attribute->values = allocate(count + 1, width * sizeof(float));
  if (attribute->values) memset(attribute->values + count * width, 0, width * sizeof(float));
  if (indexed) attribute->indices = allocate(obj->totals[LIST_CORNERS], sizeof(uint32_t));
  return attribute->values && (attribute->indices || !indexed);
}

static bool allocate_mesh(Obj *obj) {
  const size_t *totals = obj->totals;
  Box box = EMPTY_BOX;
  for (size_t i = 0; i < obj->chunk_count; i++) box = box_union(box, obj->chunks[i].box);
  Mesh *mesh = obj->mesh;
  *mesh = (Mesh){.origin = origin_for(box),
                 .positions = allocate(totals[LIST_POSITIONS], 3 * sizeof(float)),
                 .position_count = (uint32_t)totals[LIST_POSITIONS],
                 .corners = allocate(totals[LIST_CORNERS], sizeof(uint32_t)),
                 .corner_count = (uint32_t)totals[LIST_CORNERS],
                 .face_count = (uint32_t)totals[LIST_FACE_ENDS],
                 .face_size = 3};
  if (mesh->corner_count != 3 * mesh->face_count) {
    mesh->face_starts = allocate(mesh->face_count + 1, sizeof(uint32_t));
    if (!mesh->face_starts) return false;
    mesh->face_starts[0] = 0;
  }
  if (totals[LIST_COLORS]) {
    Attribute *colors = &mesh->attributes[ATTRIBUTE_COLOR];
    colors->count = mesh->position_count;
    colors->values = allocate(colors->count, 4 * sizeof(float));
    if (!colors->values) return false;
  }
  obj->segments = allocate(totals[LIST_SEGMENTS], 2 * sizeof(uint32_t));
  obj->points = allocate(totals[LIST_POINTS], sizeof(uint32_t));
  return mesh->positions && mesh->corners && obj->segments && obj->points &&
         allocate_table(obj, OBJ_VT, ATTRIBUTE_UV) && allocate_table(obj, OBJ_VN, ATTRIBUTE_NORMAL);
}

// A list that runs beside a longer one of `owners` is filled out with bytes of all ones.
static void copy_list(const ObjChunk *chunk, ObjList name, ObjList owners, void *whole) {
  if (!whole) return;
  const List *list = &chunk->lists[name];
  size_t size = OBJ_ITEM_SIZES[name];
  char *out = (char *)whole + size * chunk->starts[owners];
  if (list->count) memcpy(out, list->items, size * list->count);
  memset(out + size * list->count, 0xFF, size * (chunk->lists[owners].count - list->count));
}

static void copy_chunk(void *context, size_t index) {
  const Obj *obj = context;
  const ObjChunk *chunk = &obj->chunks[index];
  const Mesh *mesh = obj->mesh;
  const double *xyz = chunk->lists[LIST_POSITIONS].items;
  float *position = mesh->positions + 3 * chunk->starts[LIST_POSITIONS];
  for (size_t i = 0; i < chunk->lists[LIST_POSITIONS].count; i++, xyz += 3, position += 3)
    vec3_to_floats(vec3_sub((Vec3){xyz[0], xyz[1], xyz[2]}, mesh->origin), position);
  const uint32_t *ends = chunk->lists[LIST_FACE_ENDS].items;
  for (size_t i = 0; mesh->face_starts && i < chunk->lists[LIST_FACE_ENDS].count; i++)
    mesh->face_starts[chunk->starts[LIST_FACE_ENDS] + i + 1] =
        (uint32_t)chunk->starts[LIST_CORNERS] + ends[i];
  const Attribute *attributes = mesh->attributes;
  copy_list(chunk, LIST_UVS, LIST_UVS, attributes[ATTRIBUTE_UV].values);
  copy_list(chunk, LIST_NORMALS, LIST_NORMALS, attributes[ATTRIBUTE_NORMAL].values);
  copy_list(chunk, LIST_COLORS, LIST_POSITIONS, attributes[ATTRIBUTE_COLOR].values);
  copy_list(chunk, LIST_CORNERS, LIST_CORNERS, mesh->corners);
  copy_list(chunk, LIST_UV_INDICES, LIST_CORNERS, attributes[ATTRIBUTE_UV].indices);
  copy_list(chunk, LIST_NORMAL_INDICES, LIST_CORNERS, attributes[ATTRIBUTE_NORMAL].indices);
  copy_list(chunk, LIST_SEGMENTS, LIST_SEGMENTS, obj->segments);
  copy_list(chunk, LIST_POINTS, LIST_POINTS, obj->points);
}

static void point_gaps_at_zeros(const Mesh *mesh, Attribute *attribute) {
  uint32_t zeros = attribute->count, *indices = attribute->indices;
  for (uint32_t corner = 0, count = mesh->corner_count; indices && corner < count; corner++)
    if (indices[corner] == OBJ_NO_INDEX) {
      indices[corner] = zeros;
      attribute->count = zeros + 1;
    }
}

// Colours run to 1, or in some exporters' files to 255. A vertex without one is white.
static void settle_colors(Attribute *colors) {
  double brightest = 0;
  for (size_t i = 0; i < 4 * (size_t)colors->count; i++)
    brightest = larger(brightest, colors->values[i]);
  float scale = brightest > 2 ? 1.0F / 255 : 1;
  for (size_t i = 0; i < 4 * (size_t)colors->count; i++)
    colors->values[i] = isnan(colors->values[i]) ? 1 : colors->values[i] * scale;
  linearize_colors(colors);
}

static bool gather_labels(const Obj *obj) {
  static const ObjList counted[MESH_KINDS] = {LIST_FACE_ENDS, LIST_SEGMENTS, LIST_POINTS};
  ModelFile *model = obj->model;
  for (const ObjChunk *chunk = obj->chunks; chunk < obj->chunks + obj->chunk_count; chunk++) {
    for (size_t i = 0; i < chunk->lists[LIST_LABELS].count; i++) {
      Label label = ((const Label *)chunk->lists[LIST_LABELS].items)[i];
      for (int kind = 0; kind < MESH_KINDS; kind++)
        label.first[kind] += (uint32_t)chunk->starts[counted[kind]];
      if (!add_label(model, label)) return false;
    }
    int length = 0;
    while (chunk->unknown && length < 32 && !is_space(chunk->unknown[length])) length++;
    if (length && !*model->warning)
      (void)snprintf(model->warning, sizeof model->warning,
                     "skipped the unsupported statement '%.*s' on line %zu", length, chunk->unknown,
                     line_number(model->bytes.data, chunk->unknown));
  }
  return true;
}

// Returns whether the faces are in more than one group.
static bool list_smoothing_groups(const Obj *obj, uint32_t *groups) {
  uint32_t face = 0, group = 0;
  for (const ObjChunk *chunk = obj->chunks; chunk < obj->chunks + obj->chunk_count; chunk++)
    for (size_t i = 0; i < chunk->lists[LIST_SMOOTHING].count; i++) {
      Smoothing next = ((const Smoothing *)chunk->lists[LIST_SMOOTHING].items)[i];
      while (face < chunk->starts[LIST_FACE_ENDS] + next.first_face) groups[face++] = group;
      group = next.group;
    }
  while (face < obj->mesh->face_count) groups[face++] = group;
  return memcmp(groups, groups + 1, (face - 1) * sizeof *groups) != 0;
}

static bool apply_smoothing_groups(const Obj *obj, Error *error) {
  Mesh *mesh = obj->mesh;
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL];
  if (normals->values || !obj->totals[LIST_SMOOTHING] || !mesh->face_count) return true;
  uint32_t *groups = allocate(mesh->face_count, sizeof *groups);
  if (!groups) return out_of_memory(error);
  bool all_smooth = !list_smoothing_groups(obj, groups) && groups[0] != 0;
  mesh_changed(mesh);
  NormalRule rule = {true, WEIGHT_AREA_AND_ANGLE, M_PI};
  bool done = compute_normals(mesh, rule, all_smooth ? NULL : groups, normals, error);
  release(groups);
  return done;
}

static void keep_only_points(Mesh *mesh) {
  release(mesh->corners);
  mesh->corners = NULL;
  mesh->corner_count = mesh->face_count = mesh->face_size = 0;
  mesh->kind = MESH_POINTS;
}

// A point that is named twice is kept once, so the labels must count only first mentions.
static void recount_points(ModelFile *model, const uint32_t *numbers) {
  uint32_t named = 0, distinct = 0;
  for (size_t i = 0; i < model->label_count; i++) {
    uint32_t *first = &model->labels[i].first[MESH_POINTS];
    for (; named < *first; named++) distinct += numbers[named] == distinct;
    *first = distinct;
  }
}

// Lines and points become meshes of their own, as if they were faces of two corners or of one.
static bool split_off(const Obj *obj, MeshKind kind, uint32_t *corners, size_t count,
                      Error *error) {
  if (count == 0) return true;
  const Mesh *all = obj->mesh;
  Mesh view = {.kind = MESH_LINES,
               .origin = all->origin,
               .positions = all->positions,
               .position_count = all->position_count,
               .face_size = kind == MESH_LINES ? 2 : 1};
  view.corners = corners;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (!all->attributes[name].indices) view.attributes[name] = all->attributes[name];
  Extractor extractor = {0};
  Mesh *mesh = &obj->model->meshes[kind];
  bool done = mesh_extract(&view, &(FaceRange){0, (uint32_t)count}, 1, &extractor, mesh, error);
  extractor_free(&extractor);
  if (kind == MESH_LINES || !done) return done;
  recount_points(obj->model, mesh->corners);
  keep_only_points(mesh);
  return true;
}

static bool assemble(Obj *obj, Error *error) {
  Mesh *mesh = obj->mesh;
  if (!allocate_mesh(obj) || !gather_labels(obj)) return out_of_memory(error);
  parallel_for(copy_chunk, obj, obj->chunk_count);
  point_gaps_at_zeros(mesh, &mesh->attributes[ATTRIBUTE_UV]);
  point_gaps_at_zeros(mesh, &mesh->attributes[ATTRIBUTE_NORMAL]);
  if (obj->totals[LIST_COLORS]) settle_colors(&mesh->attributes[ATTRIBUTE_COLOR]);
  if (!apply_smoothing_groups(obj, error) ||
      !split_off(obj, MESH_LINES, obj->segments, obj->totals[LIST_SEGMENTS], error) ||
      !split_off(obj, MESH_POINTS, obj->points, obj->totals[LIST_POINTS], error))
    return false;
  if (mesh->face_count > 0) return true;
  if (obj->totals[LIST_SEGMENTS] || obj->totals[LIST_POINTS]) {
    mesh_free(mesh);
  } else {
    keep_only_points(mesh);
    obj->model->meshes[MESH_POINTS] = *mesh;
    *mesh = (Mesh){0};
  }
  return true;
}

bool read_obj(ModelFile *model, Error *error) {
  if (!decode_text(&model->bytes, model->name, error)) return false;
  Obj obj = {.model = model, .mesh = &model->meshes[MESH_POLYGONS]};
  obj.workers = pool_threads();
  obj.parsers = allocate_zeroed(obj.workers, sizeof *obj.parsers);
  bool done = ((obj.parsers && cut_into_chunks(&obj)) || out_of_memory(error)) &&
              parse_chunks(&obj, parse_alone, error) && add_up(&obj, error) &&
              parse_chunks(&obj, parse_again_if_in_doubt, error) && assemble(&obj, error);
  for (int i = 0; obj.parsers && i < obj.workers; i++) obj_parser_free(&obj.parsers[i]);
  release(obj.parsers);
  release(obj.chunks);
  release(obj.segments);
  release(obj.points);
  return done && finish_meshes(model, error);
}
