// STL, binary and text. Its triangles are welded, and their normals are left to the winding.
#include "base/memory.h"
#include "base/pool.h"
#include "formats/model.h"
#include "formats/text.h"
#include "mesh/weld.h"

#include <float.h>

enum { HEADER = 84, RECORD = 50, NORMAL_BYTES = 12, CHUNK_BYTES = 1 << 19 };

static bool weld_triangles(ModelFile *model, size_t triangles, PointSource *source,
                           const void *context, Error *error) {
  if (triangles > MAX_MESH_TRIANGLES)
    return FAIL(error, "%s: more than %d triangles", model->name, MAX_MESH_TRIANGLES);
  Mesh *mesh = &model->meshes[MESH_POLYGONS];
  mesh->corners = allocate(triangles, 3 * sizeof(uint32_t));
  if (!mesh->corners) return out_of_memory(error);
  mesh->face_size = 3;
  mesh->face_count = (uint32_t)triangles;
  mesh->corner_count = 3 * mesh->face_count;
  return number_distinct_points(source, context, mesh->corner_count, mesh->corners, mesh, error);
}

static void copy_record_points(const void *bytes, size_t first, size_t count, float *xyz) {
  const char *record = (const char *)bytes + HEADER + first / 3 * RECORD + NORMAL_BYTES;
  for (size_t i = 0; i < count; i += 3, record += RECORD)
    memcpy(xyz + 3 * i, record, 9 * sizeof *xyz);
}

static bool read_binary(ModelFile *model, size_t triangles, Error *error) {
  if (!weld_triangles(model, triangles, copy_record_points, model->bytes.data, error)) return false;
  Mesh *mesh = &model->meshes[MESH_POLYGONS];
  if (mesh_place_floats(mesh, mesh->positions, mesh->position_count, error)) return true;
  size_t corner = 0;
  while (is_usable_position(mesh_position(mesh, mesh->corners[corner]))) corner++;
  return FAIL(error, "%s: byte %zu: a triangle's coordinates are not finite", model->name,
              HEADER + corner / 3 * RECORD);
}

// A run of whole facets.
typedef struct Chunk {
  const char *begin, *end;
  double *xyz;
  size_t triangles, first;
  Box box;
  Label *solids;
  size_t solid_count;
  const char *last_keyword;
  const char *fault, *expected; // `expected` is NULL if memory ran out
} Chunk;

static const char *stop(Chunk *chunk, const char *at, const char *expected) {
  chunk->fault = at;
  chunk->expected = expected;
  return NULL;
}

// Each of these passes on the NULL of a step that failed. Some exporters write "end loop".
static inline const char *expect(Chunk *chunk, const char *at, const char *start, const char *rest,
                                 const char *quoted) {
  if (!at) return NULL;
  at = skip_spaces(at);
  const char *end = after_prefix(at, start);
  if (end) end = after_word(*rest ? skip_blanks(end) : end, rest);
  return end ? end : stop(chunk, at, quoted);
}

static const char *parse_vertex(Chunk *chunk, const char *at, double *xyz) {
  at = expect(chunk, at, "vertex", "", "'vertex'");
  for (int k = 0; at && k < 3; k++) {
    const char *number = skip_spaces(at);
    at = scan_number(number, xyz + k);
    if (!at || !(fabs(xyz[k]) <= FLT_MAX / 3)) return stop(chunk, number, "a finite number");
  }
  if (at) chunk->box = box_including(chunk->box, (Vec3){xyz[0], xyz[1], xyz[2]});
  return at;
}

static const char *parse_facet(Chunk *chunk, const char *at) {
  if (!RESERVE(chunk->xyz, 9 * (chunk->triangles + 1))) return stop(chunk, at, NULL);
  while (!is_line_end(*at) && !((*at | 32) == 'o' && after_prefix(at, "outer"))) at++;
  at = expect(chunk, at, "outer", "loop", "'outer loop'");
  for (size_t k = 0; k < 3; k++)
    at = parse_vertex(chunk, at, chunk->xyz + 9 * chunk->triangles + 3 * k);
  chunk->triangles++;
  at = expect(chunk, at, "end", "loop", "'endloop'");
  return expect(chunk, at, "end", "facet", "'endfacet'");
}

static const char *parse_solid(Chunk *chunk, const char *at) {
  if (!RESERVE(chunk->solids, chunk->solid_count + 1)) return stop(chunk, at, NULL);
  at = skip_blanks(at);
  const char *end = at;
  while (!is_line_end(*end) && !after_prefix(end, "facet normal ")) end++;
  chunk->solids[chunk->solid_count++] =
      (Label){LABEL_OBJECT, at, trimmed_length(at, end), {(uint32_t)chunk->triangles}};
  return end;
}

static bool ends_solid(const char *at) {
  at = after_prefix(at, "end");
  return at && after_prefix(skip_blanks(at), "solid");
}

static void parse_chunk(void *chunks, size_t index) {
  Chunk *chunk = (Chunk *)chunks + index;
  chunk->box = EMPTY_BOX;
  for (const char *at = chunk->begin; at && (at = skip_spaces(at)) < chunk->end;) {
    chunk->last_keyword = at;
    if (after_word(at, "facet")) {
      at = parse_facet(chunk, at);
    } else if (after_prefix(at, "solid")) {
      at = parse_solid(chunk, at + strlen("solid"));
    } else if (ends_solid(at) || after_word(at, "color") || *at == '#') {
      at = end_of_line(at);
    } else {
      at = stop(chunk, at, "'facet' or 'endsolid'");
    }
  }
}

// The end of the next line that says only "endfacet".
static const char *next_boundary(const char *at, const char *end) {
  while ((at = end_of_line(at)) < end) {
    const char *line = skip_spaces(at + 1), *after = after_word(line, "endfacet");
    if (after) return after;
    at = line;
  }
  return end;
}

typedef struct Parsed {
  const Chunk *chunks;
  size_t count;
  Vec3 origin;
} Parsed;

static void copy_parsed_points(const void *context, size_t first, size_t count, float *xyz) {
  const Parsed *parsed = context;
  const Chunk *chunk = parsed->chunks;
  for (size_t left = parsed->count; left > 1; left -= left / 2)
    if (3 * chunk[left / 2].first <= first) chunk += left / 2;
  for (size_t i = first; i < first + count; i++, xyz += 3) {
    while (i >= 3 * (chunk->first + chunk->triangles)) chunk++;
    const double *point = chunk->xyz + 3 * (i - 3 * chunk->first);
    vec3_to_floats(vec3_sub((Vec3){point[0], point[1], point[2]}, parsed->origin), xyz);
  }
}

static bool join_chunks(ModelFile *model, Chunk *chunks, size_t count, Error *error) {
  Mesh *mesh = &model->meshes[MESH_POLYGONS];
  Box box = EMPTY_BOX;
  size_t triangles = 0;
  const char *last_keyword = "";
  for (Chunk *chunk = chunks; chunk < chunks + count; triangles += chunk++->triangles) {
    chunk->first = triangles;
    if (chunk->fault)
      return chunk->expected ? fault_expected(model, chunk->fault, chunk->expected, error)
                             : out_of_memory(error);
    for (size_t i = 0; i < chunk->solid_count; i++) {
      chunk->solids[i].first[MESH_POLYGONS] += (uint32_t)triangles;
      if (!add_label(model, chunk->solids[i])) return out_of_memory(error);
    }
    box = box_union(box, chunk->box);
    if (chunk->last_keyword) last_keyword = chunk->last_keyword;
  }
  if (!ends_solid(last_keyword) && *last_keyword != '#')
    return fault_expected(model, model->bytes.data + model->bytes.size, "'endsolid'", error);
  mesh->origin = origin_for(box);
  return weld_triangles(model, triangles, copy_parsed_points,
                        &(Parsed){chunks, count, mesh->origin}, error);
}

static bool read_text(ModelFile *model, Error *error) {
  const char *at = model->bytes.data, *end = at + model->bytes.size;
  while (end > at && (end[-1] == '\x1A' || end[-1] == 0)) end--; // how DOS and C end a text
  Chunk *chunks = allocate_zeroed(model->bytes.size / CHUNK_BYTES + 1, sizeof *chunks);
  if (!chunks) return out_of_memory(error);
  size_t count = 0;
  for (; at < end; at = chunks[count++].end) {
    chunks[count].begin = at;
    chunks[count].end = end - at > CHUNK_BYTES ? next_boundary(at + CHUNK_BYTES, end) : end;
  }
  parallel_for(parse_chunk, chunks, count);
  bool done = join_chunks(model, chunks, count, error);
  for (size_t i = 0; i < count; i++) {
    release(chunks[i].xyz);
    release(chunks[i].solids);
  }
  release(chunks);
  return done;
}

// A binary header may start with "solid" too, but the count after it is no text.
static bool is_text(const Bytes *bytes) {
  if (has_utf16_mark(bytes)) return true;
  return bytes->size < HEADER ? strlen(bytes->data) + 1 >= bytes->size
                              : (unsigned char)bytes->data[HEADER - 1] >= '\t';
}

static bool read_either(ModelFile *model, Error *error) {
  size_t size = model->bytes.size, held = size < HEADER ? 0 : (size - HEADER) / RECORD;
  uint32_t claimed = 0;
  if (size >= HEADER) memcpy(&claimed, model->bytes.data + HEADER - sizeof claimed, sizeof claimed);
  if (size == HEADER + (size_t)claimed * RECORD) return read_binary(model, claimed, error);
  if (size > 0 && is_text(&model->bytes))
    return decode_text(&model->bytes, model->name, error) && read_text(model, error);
  if (size < HEADER)
    return FAIL(error, "%s: too short: it ends at byte %zu, inside its header", model->name, size);
  if (claimed > held)
    return FAIL(error, "%s: too short: it claims %u triangles, but ends at byte %zu, after %zu",
                model->name, claimed, size, held);
  // An exporter that streams its triangles may never go back to write how many there were.
  if (claimed == 0 && (size - HEADER) % RECORD == 0) return read_binary(model, held, error);
  if (claimed < held)
    return FAIL(error, "%s: too long: it claims %u triangles, but has room for %zu before byte %zu",
                model->name, claimed, held, size);
  return read_binary(model, claimed, error);
}

bool read_stl(ModelFile *model, Error *error) {
  bool done = read_either(model, error);
  if (done) mesh_changed(&model->meshes[MESH_POLYGONS]);
  return done;
}
