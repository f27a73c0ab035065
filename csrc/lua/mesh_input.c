// Mesh data from Lua: flat lists of numbers, lists of vectors, and packed strings.
#include "lua/fields.h"
#include "lua/mesh.h"
#include "lua/values.h"
#include "mesh/fans.h"
#include "mesh/normals.h"

#include <string.h>

enum { MAX_NUMBERS = 12LL * MAX_MESH_TRIANGLES / 2, STACK_BATCH = 64 };

const char *const MESH_DATA_NAMES[] = {"normals",   "uvs",    "colors",  "uvs2",
                                       "tangents",  "joints", "weights", "positions",
                                       "triangles", "faces",  "lines",   NULL};

static const Field DATA_FIELDS[] = {
    {.name = "positions", .kind = FIELD_CUSTOM}, {.name = "triangles", .kind = FIELD_CUSTOM},
    {.name = "faces", .kind = FIELD_CUSTOM},     {.name = "lines", .kind = FIELD_CUSTOM},
    {.name = "normals", .kind = FIELD_CUSTOM},   {.name = "uvs", .kind = FIELD_CUSTOM},
    {.name = "colors", .kind = FIELD_CUSTOM},    {.name = "uvs2", .kind = FIELD_CUSTOM},
    {.name = "tangents", .kind = FIELD_CUSTOM},  {.name = "joints", .kind = FIELD_CUSTOM},
    {.name = "weights", .kind = FIELD_CUSTOM},   {0}};

// One piece of data on its way in. Nothing here allocates in Lua except to raise, so no finalizer
// can close or change what is being read.
typedef struct Input {
  lua_State *L;
  int index;
  const char *name;
  Scratch *scratch;
  size_t count; // of numbers
  int width;    // of a list of vectors; 0 for flat data
  const double *doubles;
  const void *packed; // otherwise: 4 bytes a number
} Input;

static void *take(const Input *input, size_t count, size_t size) {
  return check_memory(input->L, scratch_take(input->scratch, count, size));
}

static _Noreturn void raise_bad_item(const Input *input, size_t item, const char *expected) {
  lua_rawgeti(input->L, input->index, (lua_Integer)item + 1);
  raise_message(input->L, "mesh: %s[%I] must be %s, got %s", input->name, (lua_Integer)item + 1,
                expected, describe_value(input->L, -1));
}

static void read_flat_list(const Input *input, double *out) {
  lua_State *L = input->L;
  int top = lua_gettop(L), list = input->index;
  for (size_t i = 0, count = input->count; i < count; i++) {
    if (lua_rawgeti(L, list, (lua_Integer)i + 1) != LUA_TNUMBER)
      raise_bad_item(input, i, "a number");
    out[i] = lua_tonumber(L, -1);
    if (i % STACK_BATCH == STACK_BATCH - 1) lua_settop(L, top);
  }
  lua_settop(L, top);
}

static void read_vector_list(const Input *input, bool colors, double *out) {
  static const char *const forms[] = {NULL, NULL, "2 numbers", "3 numbers", "4 numbers"};
  lua_State *L = input->L;
  for (size_t i = 0; i < input->count / input->width; i++) {
    Vector vector;
    Color color;
    lua_rawgeti(L, input->index, (lua_Integer)i + 1);
    if (colors) {
      if (!to_color(L, -1, &color)) raise_bad_item(input, i, COLOR_FORMS);
      vector = (Vector){4, {color.r, color.g, color.b, color.a}};
    } else if (!to_vector(L, -1, &vector) || vector.size != input->width) {
      raise_bad_item(input, i, forms[input->width]);
    }
    memcpy(out + i * input->width, vector.at, input->width * sizeof *out);
    lua_pop(L, 1);
  }
}

static Input read_input(lua_State *L, int index, int data, int width, Scratch *scratch) {
  Input input = {L, lua_absindex(L, index), MESH_DATA_NAMES[data], .scratch = scratch};
  bool packed = lua_type(L, index) == LUA_TSTRING;
  if (!packed && !lua_istable(L, index))
    raise_message(L, "mesh: '%s' must be a list or a packed string, got %s", input.name,
                  describe_value(L, index));
  size_t length = lua_rawlen(L, index);
  if (length > MAX_NUMBERS) raise_message(L, "mesh: '%s' is too long", input.name);
  if (packed) {
    if (length % 4) raise_message(L, "mesh: packed '%s' must have 4 bytes a number", input.name);
    input.packed = lua_tostring(L, index);
    input.count = length / 4;
    return input;
  }
  input.width = lua_rawgeti(L, input.index, 1) == LUA_TNUMBER || length == 0 ? 0 : width;
  lua_pop(L, 1);
  input.count = input.width ? length * width : length;
  double *doubles = take(&input, input.count, sizeof *doubles);
  if (input.width) {
    read_vector_list(&input, data == ATTRIBUTE_COLOR, doubles);
  } else {
    read_flat_list(&input, doubles);
  }
  input.doubles = doubles;
  return input;
}

static size_t whole_items(const Input *input, int width) {
  if (input->count % width)
    raise_message(input->L, "mesh: '%s' has %I numbers, which is not a multiple of %d", input->name,
                  (lua_Integer)input->count, width);
  return input->count / width;
}

static void read_positions(lua_State *L, int index, Mesh *mesh, Scratch *scratch) {
  Input input = read_input(L, index, DATA_POSITIONS, 3, scratch);
  uint32_t count = (uint32_t)whole_items(&input, 3);
  if (mesh->positions && count != mesh->position_count)
    raise_message(L, "mesh: 'positions' must keep their number, %I, got %I",
                  (lua_Integer)mesh->position_count, (lua_Integer)count);
  Error error = error_for(L);
  if (input.doubles ? !mesh_place_doubles(mesh, input.doubles, count, &error)
                    : !mesh_place_floats(mesh, input.packed, count, &error))
    raise_message(L, "mesh: %s", error.message);
}

static uint32_t position_index(lua_State *L, const Mesh *mesh, double number, const char *name,
                               size_t item) {
  if (number >= 1 && number <= mesh->position_count && number == (uint32_t)number)
    return (uint32_t)number - 1;
  lua_Integer whole = 0;
  bool is_whole = number == floor(number) && lua_numbertointeger(number, &whole);
  raise_message(L, "mesh: %s[%I] has the index %s, but positions count from 1 to %I", name,
                (lua_Integer)item + 1,
                is_whole ? lua_pushfstring(L, "%I", whole) : lua_pushfstring(L, "%f", number),
                (lua_Integer)mesh->position_count);
}

static void allocate_corners(lua_State *L, Mesh *mesh, size_t corners, size_t faces) {
  if (faces > MAX_MESH_TRIANGLES || corners - 2 * faces > MAX_MESH_TRIANGLES)
    raise_message(L, "mesh: more than %d triangles", MAX_MESH_TRIANGLES);
  mesh->corners = check_memory(L, allocate(corners, sizeof(uint32_t)));
  mesh->corner_count = (uint32_t)corners;
  mesh->face_count = (uint32_t)faces;
}

static void read_indices(lua_State *L, int index, int data, Mesh *mesh, Scratch *scratch) {
  int size = data == DATA_LINES ? 2 : 3;
  Input input = read_input(L, index, data, size, scratch);
  allocate_corners(L, mesh, input.count, whole_items(&input, size));
  mesh->face_size = size;
  for (size_t i = 0; i < input.count; i++) {
    double number = input.doubles ? input.doubles[i] : ((const uint32_t *)input.packed)[i];
    mesh->corners[i] = position_index(L, mesh, number, input.name, input.width ? i / size : i);
  }
}

static size_t count_face_corners(const Input *input, size_t faces) {
  size_t corners = 0;
  for (size_t face = 0; face < faces; face++) {
    bool listed = lua_rawgeti(input->L, input->index, (lua_Integer)face + 1) == LUA_TTABLE;
    size_t count = lua_rawlen(input->L, -1);
    if (!listed || count < 3 || count > MAX_MESH_TRIANGLES)
      raise_bad_item(input, face, "a list of 3 or more indices");
    corners += count;
    lua_pop(input->L, 1);
  }
  return corners;
}

static void read_faces(lua_State *L, int index, Mesh *mesh) {
  Input input = {L, lua_absindex(L, index), .name = "faces"};
  if (!lua_istable(L, index))
    raise_message(L, "mesh: 'faces' must be a list of polygons, got %s", describe_value(L, index));
  size_t faces = lua_rawlen(L, index);
  allocate_corners(L, mesh, count_face_corners(&input, faces), faces);
  mesh->face_starts = check_memory(L, allocate_zeroed(faces + 1, sizeof(uint32_t)));
  for (uint32_t face = 0, corner = 0; face < faces; face++) {
    lua_rawgeti(L, input.index, face + 1);
    for (lua_Integer k = 1, count = (lua_Integer)lua_rawlen(L, -1); k <= count; k++) {
      if (lua_rawgeti(L, -1, k) != LUA_TNUMBER) raise_bad_item(&input, face, "a list of indices");
      mesh->corners[corner++] = position_index(L, mesh, lua_tonumber(L, -1), "faces", face);
      lua_pop(L, 1);
    }
    mesh->face_starts[face + 1] = corner;
    lua_pop(L, 1);
  }
  mesh_compact_faces(mesh);
}

// How many numbers make one value. Flat colours may have 3 or 4.
static int given_width(const Input *input, const Mesh *mesh, AttributeName name) {
  size_t counts[] = {mesh->position_count, mesh->corner_count};
  int width = attribute_width(name);
  for (int i = 0; i < (mesh->corner_count ? 2 : 1); i++) {
    if (input->count == counts[i] * width) return width;
    if (name == ATTRIBUTE_COLOR && !input->width && input->count == counts[i] * 3) return 3;
  }
  raise_message(input->L,
                "mesh: '%s' needs %s%d numbers for each of %I positions or of %I corners, got %I",
                input->name, name == ATTRIBUTE_COLOR ? "3 or " : "", width, (lua_Integer)counts[0],
                (lua_Integer)counts[1], (lua_Integer)input->count);
}

static float *to_values(const Input *input, int given, int width) {
  size_t count = input->count / given;
  float *values = take(input, count, width * sizeof(float));
  for (size_t i = 0, at = 0; i < count; i++) {
    for (int k = 0; k < given; k++, at++) {
      float value = input->doubles ? (float)input->doubles[at] : ((const float *)input->packed)[at];
      if (!isfinite(value))
        raise_message(input->L, "mesh: value %I of '%s' is not finite", (lua_Integer)i + 1,
                      input->name);
      values[i * width + k] = value;
    }
    if (given < width) values[i * width + given] = 1;
  }
  return values;
}

static void store_attribute(lua_State *L, Mesh *mesh, AttributeName name, const float *values,
                            size_t count) {
  Attribute *old = &mesh->attributes[name], fresh = {.count = mesh->position_count};
  int width = attribute_width(name);
  Error error = error_for(L);
  if (count != mesh->position_count) {
    if (!attribute_from_corners(mesh, values, NULL, width, &fresh, &error)) raise_error(L, &error);
  } else if (old->values && !old->indices) {
    memcpy(old->values, values, count * width * sizeof(float));
    return;
  } else {
    fresh.values = check_memory(L, allocate_copy(values, count, width * sizeof(float)));
  }
  attribute_free(old);
  *old = fresh;
  mesh_drop_caches(mesh);
}

static void read_attribute(lua_State *L, int index, Mesh *mesh, AttributeName name,
                           Scratch *scratch) {
  Input input = read_input(L, index, name, attribute_width(name), scratch);
  int given = given_width(&input, mesh, name);
  const float *values = to_values(&input, given, attribute_width(name));
  store_attribute(L, mesh, name, values, input.count / given);
  if (name == ATTRIBUTE_TANGENT) mesh->computed_tangents = false;
  if (name != ATTRIBUTE_NORMAL) return;
  mesh->computed_normals = false, mesh->normal_rule = (NormalRule){0};
  Error error = error_for(L);
  if (!mesh_repair_normals(mesh, &error)) raise_error(L, &error);
}

static void read_topology(lua_State *L, int first, Mesh *mesh, Scratch *scratch) {
  mesh->kind = MESH_POINTS;
  for (int data = DATA_TRIANGLES; data <= DATA_LINES; data++) {
    if (lua_isnil(L, first + data)) continue;
    if (mesh->corners) raise_message(L, "mesh: give only one of 'triangles', 'faces' and 'lines'");
    mesh->kind = data == DATA_LINES ? MESH_LINES : MESH_POLYGONS;
    if (data == DATA_FACES) {
      read_faces(L, first + data, mesh);
    } else {
      read_indices(L, first + data, data, mesh, scratch);
    }
  }
}

static Scratch *push_input_scratch(lua_State *L) {
  luaL_checkstack(L, STACK_BATCH + LUA_MINSTACK, NULL);
  return push_scratch(L);
}

int construct_mesh(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  read_options(L, 1, DATA_FIELDS, &(Mesh){0}, 0, "mesh");
  int first = 2;
  for (int data = 0; data < DATA_COUNT; data++) lua_getfield(L, 1, MESH_DATA_NAMES[data]);
  Scratch *scratch = push_input_scratch(L);
  Mesh *mesh = new_object(L, &MESH_TYPE);
  read_positions(L, first + DATA_POSITIONS, mesh, scratch);
  scratch_release(scratch);
  read_topology(L, first, mesh, scratch);
  mesh_changed(mesh);
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    scratch_release(scratch);
    if (!lua_isnil(L, first + name)) read_attribute(L, first + name, mesh, name, scratch);
  }
  return 1;
}

int set_mesh_data(lua_State *L) {
  lua_settop(L, 3);
  Scratch *scratch = push_input_scratch(L);
  Mesh *mesh = check_object(L, 1, &MESH_TYPE);
  int data = check_choice(L, 2, MESH_DATA_NAMES, "mesh:set");
  if (data > DATA_POSITIONS)
    raise_message(L, "mesh:set: a mesh keeps its %s; make a new one", MESH_DATA_NAMES[data]);
  if (data == DATA_POSITIONS) {
    read_positions(L, 3, mesh, scratch);
  } else {
    read_attribute(L, 3, mesh, data, scratch);
  }
  scratch_release(scratch);
  mesh_changed(mesh);
  Error error = error_for(L);
  if (data == DATA_POSITIONS && !mesh_refresh_computed(mesh, &error)) raise_error(L, &error);
  if ((data == ATTRIBUTE_NORMAL || data == ATTRIBUTE_UV) && !mesh_refresh_tangents(mesh, &error))
    raise_error(L, &error);
  lua_pushvalue(L, 1);
  return 1;
}
