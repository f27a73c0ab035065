// The readers and writers of csrc/formats, for lua/rast/model to build on.
#include "base/memory.h"
#include "formats/model.h"
#include "formats/text.h"
#include "formats/writer.h"
#include "lua/fields.h"
#include "lua/mesh.h"
#include "lua/values.h"
#include "mesh/normals.h"
#include "mesh/operations.h"

static void release_model(void *model) { model_free(model); }
static void release_extractor(void *extractor) { extractor_free(extractor); }

static const Type MODEL_TYPE = {
    .name = "model file", .size = sizeof(ModelFile), .release = release_model, .closable = true};
static const Type EXTRACTOR_TYPE = {
    .name = "extractor", .size = sizeof(Extractor), .release = release_extractor, .closable = true};

// The file at the first argument or, if there is a string at `contents`, that in its place.
static ModelFile *push_model(lua_State *L, int contents) {
  const char *path = check_path(L, 1);
  size_t size = 0;
  const char *bytes = luaL_optlstring(L, contents, NULL, &size);
  ModelFile *model = push_temporary(L, &MODEL_TYPE);
  model->name = path;
  Error error = error_for(L);
  if (!bytes && !file_read(path, &model->bytes, &error)) raise_bare_error(L, &error);
  if (bytes) model->bytes = (Bytes){allocate_copy(bytes, size + 1, 1), size};
  check_memory(L, model->bytes.data);
  return model;
}

static void push_labels(lua_State *L, const ModelFile *model) {
  static const char *const kinds[] = {"object", "group", "material", "library", "texture"};
  lua_newtable(L);
  for (size_t i = 0; i < model->label_count; i++) {
    const Label *label = &model->labels[i];
    lua_createtable(L, 0, 2 + MESH_KINDS);
    lua_pushstring(L, kinds[label->kind]);
    lua_setfield(L, -2, "kind");
    lua_pushlstring(L, label->text, label->length);
    lua_setfield(L, -2, "name");
    for (int kind = 0; kind < MESH_KINDS; kind++)
      set_integer(L, MESH_KIND_NAMES[kind], label->first[kind]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

// read_model(path, format[, contents]) gives { polygons =, lines =, points =, labels = }.
static int read_model(lua_State *L) {
  static const char *const formats[] = {"obj", "stl", "ply", NULL};
  static ModelReader *const readers[] = {read_obj, read_stl, read_ply};
  ModelReader *read = readers[check_choice(L, 2, formats, "format")];
  ModelFile *model = push_model(L, 3);
  Error error = error_for(L);
  if (!read(model, &error)) raise_bare_error(L, &error);
  if (*model->warning) give_warning(L, lua_pushfstring(L, "%s: %s", model->name, model->warning));
  lua_newtable(L);
  for (int kind = 0; kind < MESH_KINDS; kind++) {
    if (!model->meshes[kind].positions) continue;
    *(Mesh *)new_object(L, &MESH_TYPE) = model->meshes[kind];
    model->meshes[kind] = (Mesh){0};
    lua_setfield(L, -2, MESH_KIND_NAMES[kind]);
  }
  push_labels(L, model);
  lua_setfield(L, -2, "labels");
  return 1;
}

// decode_text(name, bytes) gives UTF-8.
static int decode(lua_State *L) {
  luaL_checkstring(L, 2);
  ModelFile *file = push_model(L, 2);
  Error error = error_for(L);
  if (!decode_text(&file->bytes, file->name, &error)) raise_bare_error(L, &error);
  lua_pushlstring(L, file->bytes.data, file->bytes.size);
  return 1;
}

// scan_number(word) reads any form that an OBJ file may have, with NaN for what is out of range.
static int number_of(lua_State *L) {
  double number = 0;
  const char *end = scan_any_number(luaL_checkstring(L, 1), &number);
  lua_pushnumber(L, fabs(number) < 1e30 ? number : NAN);
  return end && !*end;
}

static FaceRange *read_ranges(lua_State *L, int list, const Mesh *mesh, Scratch *scratch) {
  size_t count = lua_rawlen(L, list) / 2;
  FaceRange *ranges = check_memory(L, scratch_take(scratch, count, sizeof *ranges));
  lua_Integer done = 0, total = mesh->kind == MESH_POINTS ? mesh->position_count : mesh->face_count;
  for (size_t i = 0; i < count; i++, lua_pop(L, 2)) {
    lua_rawgeti(L, list, 2 * (lua_Integer)i + 1);
    lua_rawgeti(L, list, 2 * (lua_Integer)i + 2);
    lua_Integer begin = lua_tointeger(L, -2), end = lua_tointeger(L, -1);
    luaL_argcheck(L, done <= begin && begin <= end && end <= total, 2, "ranges out of order");
    ranges[i] = (FaceRange){(uint32_t)begin, (uint32_t)end};
    done = end;
  }
  return ranges;
}

// split_mesh(mesh, { { begin, end, begin, end, ... }, ... }) gives a mesh for each list of ranges,
// which count faces from 0. The parts shade as the whole did.
static int split_mesh(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  Extractor *extractor = push_temporary(L, &EXTRACTOR_TYPE);
  Scratch *scratch = push_scratch(L);
  lua_newtable(L);
  Error error = error_for(L);
  if (!mesh_ensure_normals(check_object(L, 1, &MESH_TYPE), &error)) raise_bare_error(L, &error);
  for (lua_Integer i = 1; lua_rawgeti(L, 2, i) == LUA_TTABLE; i++, lua_pop(L, 1)) {
    int list = lua_gettop(L);
    Mesh *part = new_object(L, &MESH_TYPE);
    const Mesh *mesh = check_object(L, 1, &MESH_TYPE);
    const FaceRange *ranges = read_ranges(L, list, mesh, scratch);
    if (!mesh_extract(mesh, ranges, lua_rawlen(L, list) / 2, extractor, part, &error))
      raise_bare_error(L, &error);
    scratch_release(scratch);
    lua_rawseti(L, -3, i);
  }
  lua_pop(L, 1);
  return 1;
}

// write_mesh(path, format, mesh, as_text), for STL and PLY.
static int write_mesh(lua_State *L) {
  static const char *const formats[] = {"stl", "ply", NULL};
  const char *path = check_path(L, 1);
  bool is_ply = check_choice(L, 2, formats, "format") == 1;
  Error error = error_for(L);
  if (!(is_ply ? write_ply : write_stl)(path, check_object(L, 3, &MESH_TYPE), lua_toboolean(L, 4),
                                        &error))
    raise_bare_error(L, &error);
  return 0;
}

static const char *name_at(lua_State *L, int place) {
  const char *name = lua_rawgeti(L, -1, place) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  lua_pop(L, 1);
  return name;
}

// write_obj(path, { { mesh, name, material }, ... }, library)
static int write_parts(lua_State *L) {
  const char *path = check_path(L, 1), *library = luaL_optstring(L, 3, NULL);
  luaL_checktype(L, 2, LUA_TTABLE);
  Scratch *scratch = push_scratch(L);
  size_t count = lua_rawlen(L, 2);
  ObjPart *parts = check_memory(L, scratch_take(scratch, count, sizeof *parts));
  for (size_t i = 0; i < count; i++, lua_pop(L, 2)) {
    luaL_argexpected(L, lua_rawgeti(L, 2, (lua_Integer)i + 1) == LUA_TTABLE, 2, "list of parts");
    parts[i] = (ObjPart){.name = name_at(L, 2), .material = name_at(L, 3)};
    lua_rawgeti(L, -1, 1);
    parts[i].mesh = check_object(L, -1, &MESH_TYPE);
  }
  Error error = error_for(L);
  if (!write_obj(path, parts, count, library, &error)) raise_bare_error(L, &error);
  return 0;
}

static int call_in_lua(lua_State *L, const char *name) {
  push_lua_function(L, "rast.model", name);
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 1);
  return 1;
}

static int load_mesh(lua_State *L) {
  check_path(L, 1);
  return call_in_lua(L, "load_mesh");
}

static int save_mesh(lua_State *L) {
  check_object(L, 1, &MESH_TYPE);
  check_path(L, 2);
  return call_in_lua(L, "save_mesh");
}

void open_formats(lua_State *L) {
  static const luaL_Reg internal[] = {{"read_model", read_model},
                                      {"decode_text", decode},
                                      {"scan_number", number_of},
                                      {"split_mesh", split_mesh},
                                      {"write_mesh", write_mesh},
                                      {"write_obj", write_parts},
                                      {NULL, NULL}};
  register_type(L, &MODEL_TYPE);
  register_type(L, &EXTRACTOR_TYPE);
  add_internal_functions(L, internal);
  add_family(L, "mesh", NULL, (luaL_Reg[]){{"load", load_mesh}, {NULL, NULL}});
  add_methods(L, &MESH_TYPE, (luaL_Reg[]){{"save", save_mesh}, {NULL, NULL}});
}
