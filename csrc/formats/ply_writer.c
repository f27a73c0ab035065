#include "formats/writer.h"
#include "image/srgb.h"

typedef struct Writing {
  const Mesh *mesh;
  bool as_text, doubles, long_faces;
  const float *normals, *uvs, *colors; // with one value a position, or NULL
  bool corner_uvs;
} Writing;

// In text every number follows a space, which trim_start takes from the row's start.
static char *put_values(const Writing *writing, char *out, const float *values, int count) {
  return writing->as_text ? put_floats(out, values, count)
                          : put_bytes(out, values, count * sizeof *values);
}

static char *put_whole(const Writing *writing, char *out, uint32_t value, size_t size) {
  return writing->as_text ? put_integer(put_text(out, " "), value) : put_bytes(out, &value, size);
}

static char *trim_start(const Writing *writing, char *start, char *out) {
  if (writing->as_text) memmove(start, start + 1, (size_t)(--out - start));
  return out;
}

static char *put_vertex(const void *context, size_t row, char *start) {
  const Writing *writing = context;
  const Mesh *mesh = writing->mesh;
  Vec3 exact = vec3_add(mesh_position(mesh, (uint32_t)row), mesh->origin);
  char *out = writing->as_text   ? put_position(start, mesh, (uint32_t)row)
              : writing->doubles ? put_bytes(start, &exact, sizeof exact)
                                 : put_values(writing, start, mesh->positions + 3 * row, 3);
  if (writing->normals) out = put_values(writing, out, writing->normals + 3 * row, 3);
  if (writing->uvs) out = put_values(writing, out, writing->uvs + 2 * row, 2);
  for (size_t k = 0; writing->colors && k < 4; k++) {
    double level = lesser(1, larger(0, writing->colors[4 * row + k]));
    out =
        put_whole(writing, out, (uint32_t)lround(255 * (k < 3 ? linear_to_srgb(level) : level)), 1);
  }
  return trim_start(writing, start, writing->as_text ? put_text(out, "\n") : out);
}

// A face has no longest length, so a row is one corner's index, or one corner's UV after them.
static char *put_corner(const void *context, size_t row, char *start) {
  const Writing *writing = context;
  const Mesh *mesh = writing->mesh;
  size_t lists = writing->corner_uvs ? 2 : 1, count_size = writing->long_faces ? 4 : 1;
  uint32_t face = find_face(mesh, (uint32_t)(row / lists)), first = face_start(mesh, face);
  uint32_t count = corner_count_of(mesh, face), step = (uint32_t)(row - lists * first);
  char *out = start;
  if (step == 0 && mesh->kind == MESH_POLYGONS) out = put_whole(writing, out, count, count_size);
  if (step == count) out = put_whole(writing, out, 2 * count, count_size);
  if (step < count) {
    out = put_whole(writing, out, mesh->corners[first + step], 4);
  } else {
    size_t index = attribute_index(mesh, ATTRIBUTE_UV, first + step - count);
    out = put_values(writing, out, mesh->attributes[ATTRIBUTE_UV].values + 2 * index, 2);
  }
  if (writing->as_text && step + 1 == lists * count) *out++ = '\n';
  return step == 0 ? trim_start(writing, start, out) : out;
}

// The usual binary face, of few corners and with only its indices, is one row.
static char *put_plain_face(const void *context, size_t row, char *out) {
  const Mesh *mesh = ((const Writing *)context)->mesh;
  uint32_t count = corner_count_of(mesh, (uint32_t)row);
  const uint32_t *corners = mesh->corners + face_start(mesh, (uint32_t)row);
  *out++ = (char)count;
  for (uint32_t k = 0; k < count; k++) out = put_bytes(out, corners + k, sizeof *corners);
  return out;
}

static char *put_properties(char *out, const char *type, const char *const *names) {
  for (; *names; names++)
    out = put_text(put_text(put_text(put_text(out, "\nproperty "), type), " "), *names);
  return out;
}

static void write_header(Output *output, const Writing *writing) {
  const Mesh *mesh = writing->mesh;
  char header[1024], *out = header;
  out = put_text(out, writing->as_text ? "ply\nformat ascii" : "ply\nformat binary_little_endian");
  out = put_integer(put_text(out, " 1.0\nelement vertex "), mesh->position_count);
  out = put_properties(out, writing->doubles ? "double" : "float",
                       (const char *[]){"x", "y", "z", NULL});
  if (writing->normals)
    out = put_properties(out, "float", (const char *[]){"nx", "ny", "nz", NULL});
  if (writing->uvs) out = put_properties(out, "float", (const char *[]){"s", "t", NULL});
  if (writing->colors)
    out = put_properties(out, "uchar", (const char *[]){"red", "green", "blue", "alpha", NULL});
  if (mesh->kind == MESH_LINES) {
    out = put_integer(put_text(out, "\nelement edge "), mesh->face_count);
    out = put_properties(out, "int", (const char *[]){"vertex1", "vertex2", NULL});
  } else if (mesh->kind == MESH_POLYGONS) {
    out = put_integer(put_text(out, "\nelement face "), mesh->face_count);
    const char *lists[] = {"int vertex_indices", writing->corner_uvs ? "float texcoord" : NULL,
                           NULL};
    out = put_properties(out, writing->long_faces ? "list uint" : "list uchar", lists);
  }
  out = put_text(out, "\nend_header\n");
  output_write(output, header, (size_t)(out - header));
}

static const float *per_position(const Mesh *mesh, AttributeName name) {
  const Attribute *attribute = &mesh->attributes[name];
  return mesh_has_own(mesh, name) && !attribute->indices ? attribute->values : NULL;
}

static bool write_mesh(const char *path, const Mesh *mesh, bool as_text, Error *error) {
  Writing writing = {.mesh = mesh,
                     .as_text = as_text,
                     .doubles = vec3_length(mesh->origin) > 0,
                     .normals = per_position(mesh, ATTRIBUTE_NORMAL),
                     .uvs = per_position(mesh, ATTRIBUTE_UV),
                     .colors = per_position(mesh, ATTRIBUTE_COLOR),
                     .corner_uvs =
                         mesh->kind == MESH_POLYGONS && mesh->attributes[ATTRIBUTE_UV].indices};
  size_t lists = writing.corner_uvs ? 2 : 1;
  size_t longest = mesh->face_starts ? 0 : mesh->face_size;
  for (uint32_t face = 0; mesh->face_starts && face < mesh->face_count; face++)
    if (corner_count_of(mesh, face) > longest) longest = corner_count_of(mesh, face);
  writing.long_faces = lists * longest > UINT8_MAX;
  bool plain = !as_text && mesh->kind == MESH_POLYGONS && lists == 1 && 4 * longest < MAX_ROW_BYTES;
  Output output;
  if (!output_open(&output, path, error)) return false;
  write_header(&output, &writing);
  bool done =
      write_rows(&output, put_vertex, &writing, mesh->position_count, error) &&
      (plain ? write_rows(&output, put_plain_face, &writing, mesh->face_count, error)
             : write_rows(&output, put_corner, &writing, lists * mesh->corner_count, error));
  return finish_output(&output, done, error);
}

// PLY has a form for seams in UVs alone. Those in colours or given normals part the positions;
// computed normals with seams are left for the reader to compute again.
bool write_ply(const char *path, const Mesh *mesh, bool as_text, Error *error) {
  const Attribute *attributes = mesh->attributes;
  if (!attributes[ATTRIBUTE_COLOR].indices &&
      (!attributes[ATTRIBUTE_NORMAL].indices || mesh->computed_normals))
    return write_mesh(path, mesh, as_text, error);
  Mesh parted;
  bool done = copy_without_seams(mesh, &parted, error) && write_mesh(path, &parted, as_text, error);
  mesh_free(&parted);
  return done;
}
