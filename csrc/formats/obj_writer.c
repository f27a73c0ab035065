#include "formats/writer.h"
#include "image/srgb.h"

typedef struct Writing {
  const Mesh *mesh;
  bool has_uvs, has_normals;
  uint64_t positions, uvs, normals; // how many of each the earlier parts wrote
} Writing;

static char *put_vertex(const void *context, size_t row, char *out) {
  const Mesh *mesh = ((const Writing *)context)->mesh;
  out = put_position(put_text(out, "v"), mesh, (uint32_t)row);
  if (mesh->attributes[ATTRIBUTE_COLOR].values) {
    const float *linear = mesh->attributes[ATTRIBUTE_COLOR].values + 4 * row;
    float color[4] = {0, 0, 0, linear[3]};
    for (int k = 0; k < 3; k++) color[k] = (float)(round(linear_to_srgb(linear[k]) * 1e6) / 1e6);
    out = put_floats(out, color, color[3] == 1 ? 3 : 4);
  }
  return put_text(out, "\n");
}

static char *put_uv(const void *context, size_t row, char *out) {
  const float *uvs = ((const Writing *)context)->mesh->attributes[ATTRIBUTE_UV].values;
  return put_text(put_floats(put_text(out, "vt"), uvs + 2 * row, 2), "\n");
}

static char *put_normal(const void *context, size_t row, char *out) {
  const float *normals = ((const Writing *)context)->mesh->attributes[ATTRIBUTE_NORMAL].values;
  return put_text(put_floats(put_text(out, "vn"), normals + 3 * row, 3), "\n");
}

// A row is a corner, since a face has no longest length.
static char *put_corner(const void *context, size_t row, char *out) {
  const Writing *writing = context;
  const Mesh *mesh = writing->mesh;
  uint32_t corner = (uint32_t)row, face = find_face(mesh, corner);
  if (corner == face_start(mesh, face)) *out++ = mesh->kind == MESH_LINES ? 'l' : 'f';
  out = put_integer(put_text(out, " "), writing->positions + mesh->corners[corner] + 1);
  if (writing->has_uvs || writing->has_normals) *out++ = '/';
  if (writing->has_uvs)
    out = put_integer(out, writing->uvs + attribute_index(mesh, ATTRIBUTE_UV, corner) + 1);
  if (writing->has_normals)
    out = put_integer(put_text(out, "/"),
                      writing->normals + attribute_index(mesh, ATTRIBUTE_NORMAL, corner) + 1);
  if (corner + 1 == face_start(mesh, face + 1)) *out++ = '\n';
  return out;
}

static char *put_point(const void *context, size_t row, char *out) {
  uint64_t number = ((const Writing *)context)->positions + row + 1;
  return put_text(put_integer(put_text(out, "p "), number), "\n");
}

// A name cannot end its line or continue it, and so cannot become a statement.
static void write_named(Output *output, const char *keyword, const char *name) {
  if (!name) return;
  output_write(output, keyword, strlen(keyword));
  for (; *name; name++)
    output_write(output, (unsigned char)*name < ' ' || *name == '\\' ? "_" : name, 1);
  output_write(output, "\n", 1);
}

static bool write_mesh(Output *output, const Mesh *mesh, Writing *writing, Error *error) {
  writing->mesh = mesh;
  writing->has_uvs = mesh_has_own(mesh, ATTRIBUTE_UV);
  writing->has_normals = mesh_has_own(mesh, ATTRIBUTE_NORMAL) && mesh->kind != MESH_LINES;
  size_t uvs = writing->has_uvs ? mesh->attributes[ATTRIBUTE_UV].count : 0;
  size_t normals = writing->has_normals ? mesh->attributes[ATTRIBUTE_NORMAL].count : 0;
  bool done = write_rows(output, put_vertex, writing, mesh->position_count, error) &&
              write_rows(output, put_uv, writing, uvs, error) &&
              write_rows(output, put_normal, writing, normals, error) &&
              (mesh->kind == MESH_POINTS
                   ? write_rows(output, put_point, writing, mesh->position_count, error)
                   : write_rows(output, put_corner, writing, mesh->corner_count, error));
  writing->positions += mesh->position_count;
  writing->uvs += uvs;
  writing->normals += normals;
  return done;
}

// A colour belongs to a position here, so a seam in the colours parts the positions.
static bool write_part(Output *output, const ObjPart *part, Writing *writing, Error *error) {
  write_named(output, "o ", part->name);
  write_named(output, "usemtl ", part->material);
  if (!part->mesh->attributes[ATTRIBUTE_COLOR].indices)
    return write_mesh(output, part->mesh, writing, error);
  Mesh parted;
  bool done =
      copy_without_seams(part->mesh, &parted, error) && write_mesh(output, &parted, writing, error);
  mesh_free(&parted);
  return done;
}

bool write_obj(const char *path, const ObjPart *parts, size_t count, const char *library,
               Error *error) {
  Output output;
  if (!output_open(&output, path, error)) return false;
  write_named(&output, "mtllib ", library);
  Writing writing = {0};
  bool done = true;
  for (size_t i = 0; i < count && done; i++) done = write_part(&output, parts + i, &writing, error);
  return finish_output(&output, done, error);
}
