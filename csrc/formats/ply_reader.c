// Makes meshes of a PLY file's vertices, faces, strips and edges.
#include "base/pool.h"
#include "formats/ply.h"
#include "formats/text.h"
#include "mesh/fans.h"

#include <stdatomic.h>

enum { GRAIN = 1 << 14 };

typedef const char *const Spellings[][4];

static Spellings POSITION = {{"x", "y", "z"}, {0}};
static Spellings NORMAL = {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}, {0}};
static Spellings UV = {
    {"s", "t"}, {"u", "v"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}, {0}};
static Spellings COLOR = {{"red", "green", "blue", "alpha"},
                          {"diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"},
                          {"r", "g", "b", "a"},
                          {0}};
static Spellings EDGE = {{"vertex1", "vertex2"}, {0}};

static const PlyElement *find_element(const Ply *ply, const char *name) {
  for (int i = 0; i < ply->element_count; i++)
    if (after_word(ply->elements[i].name, name)) return &ply->elements[i];
  return NULL;
}

static const PlyProperty *find_property(const PlyElement *element, const char *name, bool is_list) {
  for (int i = 0; name && i < element->property_count; i++)
    if (after_word(element->properties[i].name, name) && element->properties[i].is_list == is_list)
      return &element->properties[i];
  return NULL;
}

// Some properties of an element, on their way to an array with `width` numbers to a row.
typedef struct Columns {
  const PlyElement *element;
  const PlyProperty *properties[4];
  size_t width;
  double *doubles; // or else floats
  float *floats;
} Columns;

// The fourth, a colour's alpha, may be absent.
static bool find_columns(const PlyElement *element, Spellings spellings, Columns *columns) {
  for (size_t i = 0; spellings[i][0]; i++) {
    *columns = (Columns){.element = element};
    bool complete = true;
    for (int k = 0; k < 4 && spellings[i][k]; k++, columns->width++) {
      columns->properties[k] = find_property(element, spellings[i][k], false);
      complete &= columns->properties[k] || k == 3;
    }
    if (complete) return true;
  }
  return false;
}

static void read_rows(void *context, size_t begin, size_t end) {
  const Columns columns = *(const Columns *)context;
  const PlyElement element = *columns.element;
  for (size_t k = 0; k < columns.width && columns.properties[k]; k++) {
    PlyNumber number = columns.properties[k]->item;
    for (size_t row = begin; row < end; row++) {
      double value = ply_number(ply_cell(&element, row, columns.properties[k]), number);
      if (columns.doubles) {
        columns.doubles[row * columns.width + k] = value;
      } else {
        columns.floats[row * columns.width + k] = (float)value;
      }
    }
  }
}

static bool read_doubles(Ply *ply, Columns *columns) {
  size_t count = columns->element->count;
  columns->doubles = scratch_take(&ply->scratch, count, columns->width * sizeof(double));
  if (columns->doubles) parallel_ranges(read_rows, columns, count, GRAIN / 4);
  return columns->doubles != NULL;
}

// Integers span their type, and floats run to 1 unless they plainly run to 255. An alpha that is
// zero throughout was never meant.
static void settle_colors(const Columns *columns, Attribute *colors) {
  double brightest[2] = {0, 0};
  size_t channels = columns->properties[3] ? 4 : 3;
  for (size_t i = 0; i < colors->count; i++)
    for (size_t k = 0; k < channels; k++)
      brightest[k / 3] = larger(brightest[k / 3], colors->values[4 * i + k]);
  for (size_t k = 0; k < 4; k++) {
    const PlyProperty *property = columns->properties[k];
    bool absent = !property || (k == 3 && brightest[1] == 0);
    double most = brightest[k / 3];
    bool is_float = !absent && property->declared >= PLY_FLOAT;
    float scale = most > 255 ? 1.0F / 65535 : is_float && most <= 2 ? 1 : 1.0F / 255;
    for (size_t i = k; i < 4 * (size_t)colors->count; i += 4)
      colors->values[i] = absent ? 1 : colors->values[i] * scale;
  }
  linearize_colors(colors);
}

// One value a row, if the element has the columns. False if memory runs out.
static bool read_attribute(const PlyElement *element, Spellings spellings, Attribute *attribute) {
  Columns columns;
  if (!find_columns(element, spellings, &columns)) return true;
  attribute->values = columns.floats = allocate(element->count, columns.width * sizeof(float));
  if (!columns.floats) return false;
  attribute->count = (uint32_t)element->count;
  parallel_ranges(read_rows, &columns, element->count, GRAIN / 4);
  if (spellings == COLOR) settle_colors(&columns, attribute);
  return true;
}

static bool is_usable(const double *xyz) {
  return is_usable_position((Vec3){xyz[0], xyz[1], xyz[2]});
}

// A depth camera writes NaN for each pixel where it saw nothing.
static uint32_t drop_unseen_points(Mesh *mesh, double *xyz, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (!is_usable(xyz + 3 * i)) continue;
    for (int name = 0; name < ATTRIBUTE_COUNT && kept < i; name++) {
      float *values = mesh->attributes[name].values;
      size_t width = attribute_width(name);
      if (values) memcpy(values + kept * width, values + i * width, width * sizeof *values);
    }
    if (kept < i) memcpy(xyz + 3 * kept, xyz + 3 * i, 3 * sizeof *xyz);
    kept++;
  }
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (mesh->attributes[name].values) mesh->attributes[name].count = (uint32_t)kept;
  return (uint32_t)kept;
}

static bool read_vertices(Ply *ply, MeshKind kind, Error *error) {
  Mesh *mesh = &ply->model->meshes[kind];
  const PlyElement *vertices = find_element(ply, "vertex");
  Columns columns;
  if (!vertices || !find_columns(vertices, POSITION, &columns))
    return FAULT(ply->model, ply->text - 1, error, "the header has no vertex with x, y and z");
  mesh->kind = kind;
  if (!read_doubles(ply, &columns) ||
      !read_attribute(vertices, NORMAL, &mesh->attributes[ATTRIBUTE_NORMAL]) ||
      !read_attribute(vertices, UV, &mesh->attributes[ATTRIBUTE_UV]) ||
      !read_attribute(vertices, COLOR, &mesh->attributes[ATTRIBUTE_COLOR]))
    return out_of_memory(error);
  uint32_t count = kind == MESH_POINTS ? drop_unseen_points(mesh, columns.doubles, vertices->count)
                                       : (uint32_t)vertices->count;
  if (mesh_place_doubles(mesh, columns.doubles, count, error)) return true;
  for (size_t row = 0; row < count; row++)
    if (!is_usable(columns.doubles + 3 * row))
      return ply_fault(ply, ply_cell(vertices, row, columns.properties[0]),
                       "a vertex's coordinates are not finite", error);
  return false;
}

static const char BAD_INDEX[] = "an index names a vertex that the file does not have";

static inline bool to_index(double number, uint32_t count, uint32_t *index) {
  bool valid = number >= 0 && number < count;
  *index = valid ? (uint32_t)number : 0;
  return valid && *index == number;
}

typedef struct Faces {
  const PlyElement *element;
  const PlyProperty *indices;
  Mesh *mesh;
  atomic_bool damaged;
} Faces;

// The first cell with an index out of range, or NULL.
static const char *read_corners(const Faces *faces, size_t begin, size_t end) {
  const PlyElement element = *faces->element;
  const PlyProperty list = *faces->indices;
  const Mesh mesh = *faces->mesh;
  for (uint32_t face = (uint32_t)begin, corner = face_start(&mesh, face); face < end; face++) {
    const char *cell = ply_cell(&element, face, faces->indices), *at = ply_item(cell, &list, 0);
    for (uint32_t stop = face_start(&mesh, face + 1); corner < stop; corner++, at += list.item.size)
      if (!to_index(ply_number(at, list.item), mesh.position_count, mesh.corners + corner))
        return cell;
  }
  return NULL;
}

// Nearly every binary file has triangles of 32-bit indices, which need only be copied and checked.
static bool copy_triangles(const Faces *faces, size_t begin, size_t end) {
  const PlyElement *element = faces->element;
  PlyNumber item = faces->indices->item;
  if (element->rows || faces->mesh->face_size != 3) return false;
  if (item.size != sizeof(uint32_t) || item.type >= PLY_FLOAT || item.swapped) return false;
  const char *at = ply_item(ply_cell(element, begin, faces->indices), faces->indices, 0);
  uint32_t *corners = faces->mesh->corners, highest = 0;
  for (size_t face = begin, stride = element->stride; face < end; face++, at += stride)
    memcpy(corners + 3 * face, at, 3 * sizeof *corners);
  for (size_t i = 3 * begin; i < 3 * end; i++)
    highest = corners[i] > highest ? corners[i] : highest;
  return highest < faces->mesh->position_count;
}

static void read_corner_range(void *context, size_t begin, size_t end) {
  Faces *faces = context;
  if (copy_triangles(faces, begin, end)) return;
  if (read_corners(faces, begin, end)) faces->damaged = true;
}

static bool lay_out_faces(const Ply *ply, const Faces *faces, Error *error) {
  const PlyElement *element = faces->element;
  Mesh *mesh = faces->mesh;
  size_t corners = 0, distinct_rows = element->rows ? element->count : 1;
  mesh->face_starts = allocate(distinct_rows + 1, sizeof(uint32_t));
  if (!mesh->face_starts) return out_of_memory(error);
  mesh->face_starts[0] = 0;
  for (size_t face = 0; face < distinct_rows; face++) {
    const char *cell = ply_cell(element, face, faces->indices);
    size_t length = ply_length(cell, faces->indices);
    if (length < 3) return ply_fault(ply, cell, "a face has fewer than 3 corners", error);
    corners += length;
    mesh->face_starts[face + 1] = (uint32_t)corners;
  }
  if (!element->rows) corners *= element->count;
  if (corners - 2 * element->count > MAX_MESH_TRIANGLES)
    return FAIL(error, "%s: more than %d triangles", ply->model->name, MAX_MESH_TRIANGLES);
  mesh->face_count = (uint32_t)distinct_rows;
  mesh_compact_faces(mesh);
  mesh->face_count = (uint32_t)element->count;
  mesh->corner_count = (uint32_t)corners;
  mesh->corners = allocate(corners, sizeof(uint32_t));
  return mesh->corners || out_of_memory(error);
}

typedef struct CornerUvs {
  const Faces *faces;
  const PlyProperty *list;
  float *uvs;
} CornerUvs;

static void read_uv_range(void *context, size_t begin, size_t end) {
  const CornerUvs *job = context;
  const PlyElement element = *job->faces->element;
  const PlyProperty list = *job->list;
  const Mesh mesh = *job->faces->mesh;
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    const char *cell = ply_cell(&element, face, job->list);
    float *uvs = job->uvs + 2 * (size_t)face_start(&mesh, face);
    size_t count = 2 * (size_t)corner_count_of(&mesh, face), given = ply_length(cell, &list);
    for (size_t k = 0; k < count; k++)
      uvs[k] = k < given ? (float)ply_number(ply_item(cell, &list, k), list.item) : 0;
  }
}

static bool read_corner_uvs(Ply *ply, const Faces *faces, Error *error) {
  const PlyProperty *list = find_property(faces->element, "texcoord", true);
  if (!list) return true;
  Mesh *mesh = faces->mesh;
  float *uvs = scratch_take(&ply->scratch, mesh->corner_count, 2 * sizeof *uvs);
  if (!uvs) return out_of_memory(error);
  parallel_ranges(read_uv_range, &(CornerUvs){faces, list, uvs}, mesh->face_count, GRAIN);
  attribute_free(&mesh->attributes[ATTRIBUTE_UV]);
  return attribute_from_corners(mesh, uvs, NULL, 2, &mesh->attributes[ATTRIBUTE_UV], error);
}

static bool read_face_colors(const Faces *faces) {
  const Mesh *mesh = faces->mesh;
  Attribute *colors = &faces->mesh->attributes[ATTRIBUTE_COLOR];
  if (colors->values) return true;
  if (!read_attribute(faces->element, COLOR, colors)) return false;
  if (!colors->values) return true;
  colors->indices = allocate(mesh->corner_count, sizeof(uint32_t));
  for (uint32_t face = 0, corner = 0; colors->indices && face < mesh->face_count; face++)
    while (corner < face_start(mesh, face + 1)) colors->indices[corner++] = face;
  return colors->indices != NULL;
}

// With several textures, each face gives the number of its own, whose name becomes its material.
static bool label_textures(ModelFile *model, const PlyElement *faces) {
  const PlyProperty *number = find_property(faces, "texnumber", false);
  uint32_t textures = (uint32_t)model->label_count, current = UINT32_MAX, next = 0;
  for (uint32_t face = 0; number && face < faces->count; face++) {
    double given = ply_number(ply_cell(faces, face, number), number->item);
    if (!to_index(given, textures, &next) || next == current) continue;
    const Label *texture = &model->labels[current = next];
    if (!add_label(model, (Label){LABEL_MATERIAL, texture->text, texture->length, {face}}))
      return false;
  }
  return true;
}

static bool read_faces(Ply *ply, Faces *faces, Error *error) {
  if (!lay_out_faces(ply, faces, error)) return false;
  parallel_ranges(read_corner_range, faces, faces->element->count, GRAIN);
  if (faces->damaged)
    return ply_fault(ply, read_corners(faces, 0, faces->element->count), BAD_INDEX, error);
  if (!read_face_colors(faces) || !label_textures(ply->model, faces->element))
    return out_of_memory(error);
  return read_corner_uvs(ply, faces, error);
}

// In a list, -1 starts a new strip; every other triangle of a strip is wound backwards.
static bool read_strip_list(const Ply *ply, const Faces *strips, const char *cell, Error *error) {
  Mesh *mesh = strips->mesh;
  size_t length = ply_length(cell, strips->indices);
  if (mesh->face_count + length > MAX_MESH_TRIANGLES)
    return FAIL(error, "%s: more than %d triangles", ply->model->name, MAX_MESH_TRIANGLES);
  if (!RESERVE(mesh->corners, 3 * (mesh->face_count + length))) return out_of_memory(error);
  uint32_t a = 0, b = 0, c = 0;
  for (size_t i = 0, run = 0; i < length; i++, a = b, b = c) {
    double number = ply_number(ply_item(cell, strips->indices, i), strips->indices->item);
    run = number == -1 ? 0 : run + 1;
    if (run && !to_index(number, mesh->position_count, &c))
      return ply_fault(ply, cell, BAD_INDEX, error);
    if (run < 3 || a == b || b == c || a == c) continue;
    uint32_t triangle[3] = {run % 2 ? a : b, run % 2 ? b : a, c};
    memcpy(mesh->corners + 3 * (size_t)mesh->face_count++, triangle, sizeof triangle);
  }
  mesh->face_size = 3;
  mesh->corner_count = 3 * mesh->face_count;
  return true;
}

static bool read_polygons(Ply *ply, const PlyElement *element, Error *error) {
  Faces faces = {element, find_property(element, "vertex_indices", true),
                 .mesh = &ply->model->meshes[MESH_POLYGONS]};
  if (!faces.indices) faces.indices = find_property(element, "vertex_index", true);
  if (!faces.indices)
    return FAULT(ply->model, element->name, error, "the faces have no list 'vertex_indices'");
  if (!read_vertices(ply, MESH_POLYGONS, error)) return false;
  if (after_word(element->name, "face")) return read_faces(ply, &faces, error);
  for (size_t row = 0; row < element->count; row++)
    if (!read_strip_list(ply, &faces, ply_cell(element, row, faces.indices), error)) return false;
  return true;
}

static bool read_edges(Ply *ply, Columns *ends, Error *error) {
  Mesh *mesh = &ply->model->meshes[MESH_LINES];
  if (!read_vertices(ply, MESH_LINES, error)) return false;
  mesh->face_size = 2;
  mesh->face_count = (uint32_t)ends->element->count;
  mesh->corner_count = 2 * mesh->face_count;
  mesh->corners = allocate(mesh->corner_count, sizeof(uint32_t));
  if (!mesh->corners || !read_doubles(ply, ends)) return out_of_memory(error);
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
    if (!to_index(ends->doubles[corner], mesh->position_count, mesh->corners + corner))
      return ply_fault(ply, ply_cell(ends->element, corner / 2, ends->properties[0]), BAD_INDEX,
                       error);
  return true;
}

static bool read_meshes(Ply *ply, Error *error) {
  const PlyElement *faces = find_element(ply, "face"), *edges = find_element(ply, "edge");
  if (!faces || !faces->count) faces = find_element(ply, "tristrips");
  if (faces && faces->count) return read_polygons(ply, faces, error);
  Columns ends;
  if (edges && edges->count && find_columns(edges, EDGE, &ends))
    return read_edges(ply, &ends, error);
  return read_vertices(ply, MESH_POINTS, error);
}

bool read_ply(ModelFile *model, Error *error) {
  Ply ply = {.model = model};
  bool done = decode_text(&model->bytes, model->name, error) && ply_read_header(&ply, error) &&
              ply_read_body(&ply, error) && read_meshes(&ply, error);
  scratch_release(&ply.scratch);
  return done && finish_meshes(model, error);
}
