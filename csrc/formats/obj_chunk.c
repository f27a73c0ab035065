// Each parse_ function takes the text after its keyword and returns where it stopped, or NULL.
#include "formats/obj_chunk.h"

#include "base/memory.h"
#include "formats/text.h"

enum { MAX_VERTEX_NUMBERS = 7, FIRST_SLAB_BYTES = 1 << 16, SLAB_BYTES = 16 << 20 };

const size_t OBJ_ITEM_SIZES[LIST_COUNT] = {
    [LIST_POSITIONS] = 3 * sizeof(double),  [LIST_UVS] = 2 * sizeof(float),
    [LIST_NORMALS] = 3 * sizeof(float),     [LIST_CORNERS] = sizeof(uint32_t),
    [LIST_UV_INDICES] = sizeof(uint32_t),   [LIST_NORMAL_INDICES] = sizeof(uint32_t),
    [LIST_COLORS] = 4 * sizeof(float),      [LIST_FACE_ENDS] = sizeof(uint32_t),
    [LIST_SEGMENTS] = 2 * sizeof(uint32_t), [LIST_POINTS] = sizeof(uint32_t),
    [LIST_LABELS] = sizeof(Label),          [LIST_SMOOTHING] = sizeof(Smoothing)};

static const char *stop(ObjChunk *chunk, const char *at, const char *expected) {
  chunk->fault = at;
  chunk->expected = expected;
  return NULL;
}

static bool grow(ObjChunk *chunk, ObjList name, size_t count) {
  List *list = &chunk->lists[name];
  size_t capacity = 2 * count + 64;
  if (!reserve((void *)&list->items, capacity, OBJ_ITEM_SIZES[name])) {
    stop(chunk, chunk->begin, NULL);
    return false;
  }
  list->capacity = capacity;
  return true;
}

// The new last item, or NULL.
static inline void *append(ObjChunk *chunk, ObjList name) {
  List *list = &chunk->lists[name];
  if (list->count == list->capacity && !grow(chunk, name, list->count)) return NULL;
  return (char *)list->items + OBJ_ITEM_SIZES[name] * list->count++;
}

// Appends the item for the last of `owners`, after marking those that had none. Bytes of all ones
// are both OBJ_NO_INDEX and a NaN.
static inline void *append_beside(ObjChunk *chunk, ObjList name, ObjList owners) {
  List *list = &chunk->lists[name];
  size_t place = chunk->lists[owners].count - 1, size = OBJ_ITEM_SIZES[name];
  if (place >= list->capacity && !grow(chunk, name, place)) return NULL;
  if (list->count < place)
    memset((char *)list->items + size * list->count, 0xFF, size * (place - list->count));
  list->count = place + 1;
  return (char *)list->items + size * place;
}

static const char *skip_long_gap(const char *at) {
  for (at = skip_blanks(at); *at == '\\';) {
    const char *after = skip_blanks(at + 1);
    if (!is_line_end(*after)) break;
    at = *after ? skip_blanks(after + 1 + (after[0] == '\r' && after[1] == '\n')) : after;
  }
  return at;
}

// Blanks, and a backslash that continues the line.
static inline const char *skip_gap(const char *at) {
  if (*at == ' ' && at[1] > ' ' && at[1] != '\\') return at + 1;
  return *at == '\n' ? at : skip_long_gap(at);
}

static inline bool ends_statement(char c) { return is_line_end(c) || c == '#'; }

// Where the next line starts, if this one ends here in a usual way. Otherwise, or given NULL, NULL.
static inline const char *next_line(const char *at) {
  if (!at) return NULL;
  if (*at == '\n') return at + 1;
  at += *at == ' ';
  at += *at == '\r';
  return *at == '\n' ? at + 1 : NULL;
}

static inline const char *parse_numbers(ObjChunk *chunk, const char *at, int least, int most,
                                        double *numbers, int *count) {
  for (*count = 0; at = skip_gap(at), *count < least || !ends_statement(*at); ++*count) {
    if (*count == most) return stop(chunk, at, "the end of the line");
    const char *end = scan_number(at, numbers + *count);
    if (!end) return stop(chunk, at, "a number");
    at = end;
  }
  return at;
}

// After x, y and z there may be a weight, or a colour with or without alpha.
static const char *parse_position(ObjChunk *chunk, const char *start) {
  double numbers[MAX_VERTEX_NUMBERS];
  int count = 0;
  const char *at = parse_numbers(chunk, start, 3, MAX_VERTEX_NUMBERS, numbers, &count);
  double *position = at ? append(chunk, LIST_POSITIONS) : NULL;
  if (!position) return NULL;
  if (!is_usable_position((Vec3){numbers[0], numbers[1], numbers[2]}))
    return stop(chunk, skip_gap(start), "three finite coordinates");
  for (int k = 0; k < 3; k++) position[k] = numbers[k];
  chunk->box = box_including(chunk->box, (Vec3){numbers[0], numbers[1], numbers[2]});
  if (count == 5) return stop(chunk, skip_gap(start), "x y z, and then a weight or a colour");
  if (count < 6) return at;
  float *color = append_beside(chunk, LIST_COLORS, LIST_POSITIONS);
  for (int k = 0; color && k < 4; k++) color[k] = 3 + k < count ? (float)numbers[3 + k] : NAN;
  return color ? at : NULL;
}

// Parses one position in full, and then the run of plain "v x y z" lines after it.
static const char *parse_positions(ObjChunk *chunk, const char *at) {
  at = parse_position(chunk, at);
  const char *line = next_line(at);
  if (!line || chunk->lists[LIST_COLORS].count) return at;
  List *list = &chunk->lists[LIST_POSITIONS];
  Box box = chunk->box;
  size_t count = list->count;
  for (; line < chunk->end && *line == 'v' && count < list->capacity; line = at) {
    double *xyz = (double *)list->items + 3 * count;
    at = line + 1;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) at = at && *at == ' ' ? scan_number(at + 1, xyz + k) : NULL;
    at = next_line(at);
    if (!at || !is_usable_position((Vec3){xyz[0], xyz[1], xyz[2]})) break;
    box = box_including(box, (Vec3){xyz[0], xyz[1], xyz[2]});
    count++;
  }
  list->count = count;
  chunk->box = box;
  return line;
}

static inline const char *parse_floats(ObjChunk *chunk, const char *at, ObjList list, int least) {
  double numbers[4] = {0};
  int count = 0;
  at = parse_numbers(chunk, at, least, 4, numbers, &count);
  float *values = at ? append(chunk, list) : NULL;
  if (!values) return NULL;
  for (size_t k = 0; k < OBJ_ITEM_SIZES[list] / sizeof(float); k++) values[k] = (float)numbers[k];
  return at;
}

static const char *parse_any_index(ObjChunk *chunk, const char *start, int table, uint32_t *index) {
  static const char *const wanted[] = {"the number of a vertex that the file has",
                                       "the number of a vt that the file has",
                                       "the number of a vn that the file has"};
  const char *at = start + (*start == '-' || *start == '+');
  if (!is_digit(*at)) return stop(chunk, start, wanted[table]);
  int64_t number = 0;
  for (; is_digit(*at); at++) number = number < UINT32_MAX ? number * 10 + (*at - '0') : number;
  *index = OBJ_NO_INDEX;
  if (number == 0) return table == OBJ_V ? stop(chunk, start, wanted[table]) : at;
  if (!chunk->totals) {
    chunk->counts_backwards |= *start == '-' || number >= UINT32_MAX;
    if (number > chunk->highest[table]) chunk->highest[table] = (uint32_t)number;
    *index = (uint32_t)(number - 1);
    return at;
  }
  if (table != OBJ_V && chunk->totals[table] == 0) return at; // the exporter left them out
  size_t so_far = chunk->starts[table] + chunk->lists[table].count;
  int64_t place = *start == '-' ? (int64_t)so_far - number : number - 1;
  if (place < 0 || (size_t)place >= chunk->totals[table]) return stop(chunk, start, wanted[table]);
  *index = (uint32_t)place;
  return at;
}

static inline const char *parse_index(ObjChunk *chunk, const char *at, int table, uint32_t *index) {
  uint64_t number = 0;
  int digits = scan_digits(at, &number);
  if (number == 0 || digits == 8 || chunk->totals) return parse_any_index(chunk, at, table, index);
  if (number > chunk->highest[table]) chunk->highest[table] = (uint32_t)number;
  *index = (uint32_t)number - 1;
  return at + digits;
}

// v, v/vt, v//vn or v/vt/vn
static inline const char *parse_corner(ObjChunk *chunk, const char *at) {
  uint32_t *index = append(chunk, LIST_CORNERS);
  at = index ? parse_index(chunk, at, OBJ_V, index) : NULL;
#pragma GCC unroll 2
  for (int table = OBJ_VT; table <= OBJ_VN; table++) {
    if (!at || *at != '/') break;
    if (*++at == '/' || is_space(*at)) continue;
    index = append_beside(chunk, LIST_CORNERS + table, LIST_CORNERS);
    at = index ? parse_index(chunk, at, table, index) : NULL;
  }
  return at;
}

static const char *parse_face(ObjChunk *chunk, const char *at) {
  size_t count = 0;
  for (; at = skip_gap(at), !ends_statement(*at); count++) {
    const char *corner = at;
    at = parse_corner(chunk, corner);
    if (!at) return NULL;
    if (*at == '-' || *at == '+') return stop(chunk, corner, "a face's corner");
  }
  if (count < 3) return stop(chunk, at, "a face of 3 or more corners");
  uint32_t *end = append(chunk, LIST_FACE_ENDS);
  if (end) *end = (uint32_t)chunk->lists[LIST_CORNERS].count;
  return end ? at : NULL;
}

// Most of a large file is faces whose corners all have one form, and small positive numbers. A run
// of those is parsed with its state in registers, up to the first line that is any different.
typedef struct FaceRun {
  bool has[OBJ_TABLES];
  uint32_t *indices[OBJ_TABLES], highest[OBJ_TABLES];
  size_t count, capacity; // of corners
} FaceRun;

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

// From the space before a corner to its end, or NULL.
ALWAYS_INLINE const char *parse_plain_corner(FaceRun *run, const char *at, size_t corner) {
#pragma GCC unroll 3
  for (int table = 0; table < OBJ_TABLES; table++) {
    if (!run->has[table]) continue;
    if (table == OBJ_VN && !run->has[OBJ_VT] && *at++ != '/') return NULL;
    if (table != OBJ_V && *at != '/') return NULL;
    uint64_t number = 0;
    at += 1 + scan_digits(at + 1, &number);
    if (number == 0) return NULL;
    if (number > run->highest[table]) run->highest[table] = (uint32_t)number;
    run->indices[table][corner] = (uint32_t)number - 1;
  }
  return at;
}

// From a line's start to the next one's, or NULL.
ALWAYS_INLINE const char *parse_plain_face(FaceRun *run, const char *at) {
  if (*at++ != 'f') return NULL;
  size_t corner = run->count;
  while (at && *at == ' ' && is_digit(at[1]) && corner < run->capacity)
    at = parse_plain_corner(run, at, corner++);
  at = corner >= run->count + 3 ? next_line(at) : NULL;
  if (at) run->count = corner;
  return at;
}

ALWAYS_INLINE const char *parse_face_run(ObjChunk *chunk, const char *line, bool uvs,
                                         bool normals) {
  List *lists = chunk->lists + LIST_CORNERS, ends = chunk->lists[LIST_FACE_ENDS];
  FaceRun run = {.has = {true, uvs, normals}, .count = lists->count, .capacity = lists->capacity};
#pragma GCC unroll 3
  for (int table = 0; table < OBJ_TABLES; table++) {
    if (run.has[table] && lists[table].capacity < run.capacity)
      run.capacity = lists[table].capacity;
    run.indices[table] = lists[table].items;
    run.highest[table] = chunk->highest[table];
  }
  for (const char *next = NULL; line < chunk->end && ends.count < ends.capacity; line = next) {
    if (!(next = parse_plain_face(&run, line))) break;
    ((uint32_t *)ends.items)[ends.count++] = (uint32_t)run.count;
  }
  chunk->lists[LIST_FACE_ENDS] = ends;
#pragma GCC unroll 3
  for (int table = 0; table < OBJ_TABLES; table++) {
    if (run.has[table]) lists[table].count = run.count;
    chunk->highest[table] = run.highest[table];
  }
  return line;
}

// Parses one face in full, and then the run of those like it.
static const char *parse_faces(ObjChunk *chunk, const char *at) {
  at = parse_face(chunk, at);
  const char *line = next_line(at);
  if (!line || chunk->totals) return at;
  const List *lists = chunk->lists + LIST_CORNERS;
  bool uvs = lists[OBJ_VT].count == lists->count;
  if (lists[OBJ_VN].count == lists->count)
    return uvs ? parse_face_run(chunk, line, true, true) : parse_face_run(chunk, line, false, true);
  return uvs ? parse_face_run(chunk, line, true, false) : parse_face_run(chunk, line, false, false);
}

// The vertices of a polyline, or separate points.
static const char *parse_vertex_list(ObjChunk *chunk, const char *at, ObjList list) {
  uint32_t previous = 0, index = 0;
  for (bool first = true; at = skip_gap(at), !ends_statement(*at); first = false) {
    at = parse_index(chunk, at, OBJ_V, &index);
    if (!at) return NULL;
    while (*at == '/' || (at[-1] == '/' && *at == '-') || is_digit(*at)) at++;
    if (list == LIST_POINTS || !first) {
      uint32_t *item = append(chunk, list);
      if (!item) return NULL;
      if (list == LIST_SEGMENTS) *item++ = previous;
      *item = index;
    }
    previous = index;
  }
  return at;
}

// A name runs to the end of the line: exporters put spaces and # in them.
static const char *parse_label(ObjChunk *chunk, const char *at, LabelKind kind) {
  at = skip_gap(at);
  const char *end = end_of_line(at);
  Label *label = append(chunk, LIST_LABELS);
  if (!label) return NULL;
  const List *lists = chunk->lists;
  *label = (Label){kind,
                   at,
                   trimmed_length(at, end),
                   {(uint32_t)lists[LIST_FACE_ENDS].count, (uint32_t)lists[LIST_SEGMENTS].count,
                    (uint32_t)lists[LIST_POINTS].count}};
  return end;
}

static const char *parse_smoothing(ObjChunk *chunk, const char *at) {
  at = skip_gap(at);
  uint32_t group = after_word(at, "on") != NULL;
  for (; is_digit(*at); at++) group = group * 10 + (*at - '0');
  Smoothing *smoothing = append(chunk, LIST_SMOOTHING);
  if (smoothing) *smoothing = (Smoothing){(uint32_t)chunk->lists[LIST_FACE_ENDS].count, group};
  return smoothing ? end_of_line(at) : NULL;
}

static const char *skip_statement(const char *at) {
  while (!is_line_end(*at)) {
    const char *after = skip_long_gap(at);
    at = after > at ? after : at + 1;
  }
  return at;
}

// A word that rast does not know is passed over. Anything else may be a damaged vertex, and
// skipping that would shift every later index.
static const char *parse_other(ObjChunk *chunk, const char *at) {
  static const char *const harmless[] = {"vp",       "t",          "usemap",   "maplib",
                                         "lod",      "bevel",      "mg",       "c_interp",
                                         "d_interp", "shadow_obj", "trace_obj"};
  const char *end = at;
  while (is_letter(*end) || *end == '_' || (end > at + 3 && is_digit(*end))) end++;
  if (end == at || !is_space(*end)) return stop(chunk, at, "an OBJ statement");
  bool known = false;
  for (size_t i = 0; i < COUNT_OF(harmless); i++) known |= after_word(at, harmless[i]) != NULL;
  if (!known && !chunk->unknown) chunk->unknown = at;
  return skip_statement(end);
}

static const char *parse_statement(ObjChunk *chunk, const char *at) {
  static const char *const labels[] = {[LABEL_OBJECT] = "o",
                                       [LABEL_GROUP] = "g",
                                       [LABEL_MATERIAL] = "usemtl",
                                       [LABEL_LIBRARY] = "mtllib"};
  if (after_word(at, "f") || after_word(at, "fo"))
    return parse_faces(chunk, at + 1 + is_letter(at[1]));
  if (after_word(at, "v")) return parse_positions(chunk, at + 1);
  if (after_word(at, "vt")) return parse_floats(chunk, at + 2, LIST_UVS, 1);
  if (after_word(at, "vn")) return parse_floats(chunk, at + 2, LIST_NORMALS, 3);
  if (*at == '#') return end_of_line(at);
  if (after_word(at, "s")) return parse_smoothing(chunk, at + 1);
  if (after_word(at, "l")) return parse_vertex_list(chunk, at + 1, LIST_SEGMENTS);
  if (after_word(at, "p")) return parse_vertex_list(chunk, at + 1, LIST_POINTS);
  for (size_t kind = 0; kind < COUNT_OF(labels); kind++)
    if (after_word(at, labels[kind])) return parse_label(chunk, at + strlen(labels[kind]), kind);
  return parse_other(chunk, at);
}

static void *take_room(ObjParser *parser, size_t size) {
  size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
  if (size > parser->room_left) {
    size_t slab = parser->slabs.newest ? SLAB_BYTES : FIRST_SLAB_BYTES;
    if (slab < size) slab = size;
    char *fresh = scratch_take(&parser->slabs, slab, 1);
    if (!fresh) return NULL;
    parser->room = fresh, parser->room_left = slab;
  }
  parser->room += size, parser->room_left -= size;
  return parser->room - size;
}

// The parser takes its own lists back, and leaves the chunk a copy of just the right size.
static void keep_list(ObjParser *parser, ObjChunk *chunk, ObjList name) {
  List *list = &chunk->lists[name];
  parser->lists[name] = (List){list->items, 0, list->capacity};
  size_t size = list->count * OBJ_ITEM_SIZES[name];
  void *items = size ? take_room(parser, size) : NULL;
  if (items) memcpy(items, list->items, size);
  if (size && !items) stop(chunk, chunk->begin, NULL);
  *list = (List){items, list->count, list->count};
}

void obj_parse_chunk(ObjParser *parser, ObjChunk *chunk) {
  memcpy(chunk->lists, parser->lists, sizeof chunk->lists);
  chunk->box = EMPTY_BOX;
  for (const char *at = chunk->begin; at && at < chunk->end;)
    at = *at && is_space(*at) ? at + 1 : parse_statement(chunk, at);
  for (int list = 0; list < LIST_COUNT; list++) keep_list(parser, chunk, list);
}

void obj_parser_free(ObjParser *parser) {
  for (int list = 0; list < LIST_COUNT; list++) release(parser->lists[list].items);
  scratch_release(&parser->slabs);
}
