// Where textures come from: pixels, functions and files.
#include "base/memory.h"
#include "base/pool.h"
#include "image/environment.h"
#include "image/jpeg.h"
#include "lua/texture.h"
#include "lua/values.h"

#include <string.h>

static void adopt_picture(Texture *texture, Image *image) {
  texture_adopt(texture, image, WRAP_REPEAT);
  texture->srgb_assumed = texture->image.format != PIXELS_FLOAT;
}

static int check_side(lua_State *L, const char *name) {
  int side = 0;
  Field field = {.name = name, .kind = FIELD_INTEGER, .low = 1, .high = MAX_IMAGE_SIDE};
  lua_getfield(L, 1, name);
  assign_field(L, &(Access){&field, &side, 0, "texture"}, -1);
  lua_pop(L, 1);
  return side;
}

static PixelFormat check_format(lua_State *L) {
  static const char *const names[] = {"rgba8", "float", "rgba16", NULL};
  int format = PIXELS_RGBA8;
  Field field = {.name = "format", .kind = FIELD_CHOICE, .names = names};
  if (lua_getfield(L, 1, "format") != LUA_TNIL)
    assign_field(L, &(Access){&field, &format, 0, "texture"}, -1);
  lua_pop(L, 1);
  return (PixelFormat)format;
}

// Replaces the function on top of the stack with its colours, as packed floats.
static void run_fill(lua_State *L, const Image *image) {
  if (!lua_isfunction(L, -1))
    raise_message(L, "texture: 'fill' must be a function, got %s", describe_value(L, -1));
  push_lua_function(L, "rast.shader", "fill");
  lua_insert(L, -2);
  lua_pushinteger(L, image->width);
  lua_pushinteger(L, image->height);
  lua_call(L, 3, 1);
}

// Pushes the string of pixels, or nil for a blank picture.
static void push_pixels(lua_State *L, Image *image) {
  bool has_pixels = lua_getfield(L, 1, "pixels") != LUA_TNIL;
  if (lua_getfield(L, 1, "fill") == LUA_TNIL) {
    lua_pop(L, 1);
  } else {
    if (has_pixels) raise_message(L, "texture: give 'pixels' or 'fill', not both");
    image->format = PIXELS_FLOAT;
    run_fill(L, image);
  }
  if (lua_isnil(L, -1)) return;
  if (lua_type(L, -1) != LUA_TSTRING)
    raise_message(L, "texture: 'pixels' must be a string, got %s", describe_value(L, -1));
  size_t needed = pixel_count(image) * pixel_bytes(image->format);
  if (lua_rawlen(L, -1) != needed)
    raise_message(L, "texture: 'pixels' must hold %I bytes for %d x %d RGBA pixels, got %I",
                  (lua_Integer)needed, image->width, image->height, (lua_Integer)lua_rawlen(L, -1));
}

static int new_texture(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  // A trial run, so that a misspelt key is reported as that, and before any work.
  read_options(L, 1, NEW_TEXTURE_OPTIONS, &(Texture){0}, 0, "texture");
  Image given = {.width = check_side(L, "width"), .srgb = true}, image;
  given.height = check_side(L, "height");
  given.format = check_format(L);
  push_pixels(L, &given);
  given.pixels = (void *)lua_tostring(L, -1);
  Texture *texture = new_object(L, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (given.pixels ? !image_copy(&given, &image, &error)
                   : !image_create(&image, given.width, given.height, given.format, true, &error))
    raise_error(L, &error);
  adopt_picture(texture, &image);
  read_options(L, 1, NEW_TEXTURE_OPTIONS, texture, 0, "texture");
  return 1;
}

static bool load_picture(const char *path, Texture *texture, Error *error) {
  Bytes file;
  if (!file_read(path, &file, error)) return false;
  Image image = {0};
  bool loaded = image_decode(file.data, file.size, path, &image, error) &&
                jpeg_turn_upright(&image, &file, error);
  release(file.data);
  if (loaded) adopt_picture(texture, &image);
  image_free(&image);
  return loaded;
}

static int load(lua_State *L) {
  const char *path = check_path(L, 1);
  lua_settop(L, 2);
  Texture *texture = new_object(L, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (!load_picture(path, texture, &error)) raise_error(L, &error);
  read_options(L, 2, TEXTURE_OPTIONS, texture, 0, "texture.load");
  return 1;
}

// Replaces the value on top of the stack, if it is a path, with the texture there.
static void resolve_texture(lua_State *L) {
  if (lua_type(L, -1) == LUA_TSTRING) {
    lua_pushcfunction(L, load);
    lua_insert(L, -2);
    lua_call(L, 1, 1);
  }
  if (!test_object(L, -1, &TEXTURE_TYPE))
    raise_message(L, "texture.cube: expected a texture or a path, got %s", describe_value(L, -1));
}

static bool cube_from_list(lua_State *L, Texture *result, Error *error) {
  if (lua_rawlen(L, 1) != CUBE_FACES)
    raise_message(L, "texture.cube: expected 6 faces (+x, -x, +y, -y, +z, -z), got %I",
                  (lua_Integer)lua_rawlen(L, 1));
  for (int i = 0; i < CUBE_FACES; i++) {
    lua_rawgeti(L, 1, i + 1);
    resolve_texture(L);
  }
  const Texture *faces[CUBE_FACES];
  for (int i = 0; i < CUBE_FACES; i++) faces[i] = check_object(L, i - CUBE_FACES, &TEXTURE_TYPE);
  return cube_from_faces(faces, result, error);
}

static int cube(lua_State *L) {
  lua_settop(L, 2);
  Texture *result = new_object(L, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (lua_istable(L, 1)) {
    if (!cube_from_list(L, result, &error)) raise_error(L, &error);
  } else {
    lua_pushvalue(L, 1);
    resolve_texture(L);
    if (!cube_from_panorama(check_object(L, -1, &TEXTURE_TYPE), result, &error))
      raise_error(L, &error);
  }
  lua_settop(L, 3);
  read_options(L, 2, TEXTURE_OPTIONS, result, 0, "texture.cube");
  return 1;
}

typedef struct Decoding {
  const char *bytes, *name;
  size_t size;
  Texture *texture;
  Error error;
} Decoding;

static void decode_one(void *context, size_t index) {
  Decoding *job = (Decoding *)context + index;
  Image image;
  if (image_decode(job->bytes, job->size, job->name, &image, &job->error))
    adopt_picture(job->texture, &image);
}

// The string stays alive in the table at `anchors`, whatever happens to the request.
static const char *request_string(lua_State *L, const char *key, int anchors, size_t *size) {
  if (lua_getfield(L, -1, key) != LUA_TSTRING)
    raise_message(L, "decode_textures: '%s' must be a string", key);
  const char *text = lua_tolstring(L, -1, size);
  lua_rawseti(L, anchors, (lua_Integer)lua_rawlen(L, anchors) + 1);
  return text;
}

static int decode_textures(lua_State *L) {
  enum { REQUESTS = 1, JOBS, ANCHORS, RESULTS };
  luaL_checktype(L, REQUESTS, LUA_TTABLE);
  lua_settop(L, REQUESTS);
  lua_Integer count = (lua_Integer)lua_rawlen(L, REQUESTS);
  Decoding *jobs = lua_newuserdatauv(L, (size_t)count * sizeof *jobs, 0);
  lua_newtable(L);
  lua_newtable(L);
  for (lua_Integer i = 0; i < count; i++, lua_settop(L, RESULTS)) {
    lua_rawgeti(L, REQUESTS, i + 1);
    jobs[i] = (Decoding){.name = request_string(L, "name", ANCHORS, NULL)};
    jobs[i].bytes = request_string(L, "bytes", ANCHORS, &jobs[i].size);
    jobs[i].texture = new_object(L, &TEXTURE_TYPE);
    lua_rawseti(L, RESULTS, i + 1);
  }
  parallel_for(decode_one, jobs, (size_t)count);
  for (lua_Integer i = 0; i < count; i++, lua_settop(L, RESULTS)) {
    if (jobs[i].texture->image.pixels) {
      lua_rawgeti(L, REQUESTS, i + 1);
      lua_getfield(L, -1, "options");
      read_options(L, -1, TEXTURE_OPTIONS, jobs[i].texture, 0, "texture");
    } else {
      lua_pushstring(L, jobs[i].error.message);
      lua_rawseti(L, RESULTS, i + 1);
    }
  }
  return 1;
}

// A frame and a texture both start with their Image.
static int encode_png(lua_State *L) {
  lua_settop(L, 1);
  Bytes *png = push_temporary(L, &BYTES_TYPE);
  const Image *image = test_object(L, 1, &FRAME_TYPE);
  if (!image) image = check_object(L, 1, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (!image_encode_png(image, png, &error)) raise_error(L, &error);
  lua_pushlstring(L, png->data, png->size);
  return 1;
}

void open_texture_sources(lua_State *L) {
  static const luaL_Reg members[] = {{"load", load}, {"cube", cube}, {NULL, NULL}};
  static const luaL_Reg internal[] = {
      {"decode_textures", decode_textures}, {"encode_png", encode_png}, {NULL, NULL}};
  add_family(L, "texture", new_texture, members);
  add_internal_functions(L, internal);
}
