// The texture type: its fields, and the methods that read and write its pixels.
#include "lua/texture.h"

#include "base/memory.h"
#include "lua/accessors.h"
#include "lua/values.h"

static const char *const FILTER_NAMES[] = {"nearest", "bilinear",    "bicubic", "trilinear",
                                           "ripmap",  "anisotropic", "ewa",     NULL};
static const char *const WRAP_NAMES[] = {"repeat", "clamp", "mirror", NULL};
static const char *const MAPPING_NAMES[] = {"equirectangular", "sphere", "cube", NULL};

static void get_height(lua_State *L, const Access *access) {
  const Texture *texture = access->target;
  lua_pushinteger(L, texture->image.height / (texture->mapping == MAPPING_CUBE ? CUBE_FACES : 1));
}

static void get_wrap(lua_State *L, const Access *access) {
  const Texture *texture = access->target;
  const Wrap wrap[2] = {texture->wrap[0], texture->wrap[1]};
  if (wrap[0] == wrap[1]) {
    lua_pushstring(L, WRAP_NAMES[wrap[0]]);
    return;
  }
  lua_createtable(L, 2, 0);
  for (int axis = 0; axis < 2; axis++) {
    lua_pushstring(L, WRAP_NAMES[wrap[axis]]);
    lua_rawseti(L, -2, axis + 1);
  }
}

static void set_wrap(lua_State *L, const Access *access, int value) {
  Wrap wrap[2];
  for (int axis = 0; axis < 2; axis++) {
    if (lua_istable(L, value)) {
      lua_rawgeti(L, value, axis + 1);
    } else {
      lua_pushvalue(L, value);
    }
    assign_as(L, access, -1, FIELD_CHOICE, &wrap[axis]);
    lua_pop(L, 1);
  }
  Texture *texture = access->target;
  texture->wrap[0] = wrap[0];
  texture->wrap[1] = wrap[1];
  texture_changed(texture);
}

static void get_filter(lua_State *L, const Access *access) {
  lua_pushstring(L, FILTER_NAMES[((const Texture *)access->target)->filter]);
}

static void set_filter(lua_State *L, const Access *access, int value) {
  Texture *texture = access->target;
  assign_as(L, access, value, FIELD_CHOICE, &texture->filter);
  texture_changed(texture);
}

static void get_anisotropy(lua_State *L, const Access *access) {
  lua_pushinteger(L, ((const Texture *)access->target)->anisotropy);
}

static void set_anisotropy(lua_State *L, const Access *access, int value) {
  Texture *texture = access->target;
  assign_as(L, access, value, FIELD_INTEGER, &texture->anisotropy);
  texture_changed(texture);
}

static void get_srgb(lua_State *L, const Access *access) {
  lua_pushboolean(L, ((const Texture *)access->target)->image.srgb);
}

static void set_srgb(lua_State *L, const Access *access, int value) {
  Texture *texture = access->target;
  assign_as(L, access, value, FIELD_BOOLEAN, &texture->image.srgb);
  texture->srgb_assumed = false;
  texture_changed(texture);
}

static void get_mapping(lua_State *L, const Access *access) {
  lua_pushstring(L, MAPPING_NAMES[((const Texture *)access->target)->mapping]);
}

static void set_mapping(lua_State *L, const Access *access, int value) {
  Texture *texture = access->target;
  Mapping mapping = texture->mapping;
  assign_as(L, access, value, FIELD_CHOICE, &mapping);
  if ((mapping == MAPPING_CUBE) != (texture->mapping == MAPPING_CUBE))
    raise_message(L, "%s: 'mapping' is \"cube\" for what rast.texture.cube makes, and only that",
                  access->what);
  texture->mapping = mapping;
  texture_changed(texture);
}

static void get_width(lua_State *L, const Access *access) {
  lua_pushinteger(L, ((const Texture *)access->target)->image.width);
}

static void get_has_alpha(lua_State *L, const Access *access) {
  lua_pushboolean(L, ((const Texture *)access->target)->has_alpha);
}

#define OPTION(key) .name = #key, .kind = FIELD_CUSTOM, .get = get_##key, .set = set_##key
#define READ_ONLY(key)                                                                             \
  { .name = #key, .kind = FIELD_CUSTOM, .get = get_##key, .fixed = true }
// clang-format off
#define SAMPLING_OPTIONS                                    \
  {OPTION(filter), .names = FILTER_NAMES},                  \
  {OPTION(anisotropy), .low = 1, .high = MAX_ANISOTROPY},   \
  {OPTION(wrap), .names = WRAP_NAMES},                      \
  {OPTION(srgb)},                                           \
  {OPTION(mapping), .names = MAPPING_NAMES}
// clang-format on

static const Field FIELDS[] = {
    READ_ONLY(width), READ_ONLY(height), READ_ONLY(has_alpha), SAMPLING_OPTIONS, {0}};

const Field TEXTURE_OPTIONS[] = {SAMPLING_OPTIONS, {0}};

const Field NEW_TEXTURE_OPTIONS[] = {READ_ONLY(width),
                                     READ_ONLY(height),
                                     {.name = "pixels", .kind = FIELD_CUSTOM},
                                     {.name = "fill", .kind = FIELD_CUSTOM},
                                     {.name = "format", .kind = FIELD_CUSTOM},
                                     SAMPLING_OPTIONS,
                                     {0}};

static Texture *check_pixel(lua_State *L, int *x, int *y) {
  Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  *x = check_integer_in(L, 2, 0, texture->image.width - 1);
  *y = check_integer_in(L, 3, 0, texture->image.height - 1);
  return texture;
}

static int get_pixel(lua_State *L) {
  int x = 0, y = 0;
  const Texture *texture = check_pixel(L, &x, &y);
  push_color(L, image_get(&texture->image, x, y));
  return 1;
}

static int set_pixel(lua_State *L) {
  int x = 0, y = 0;
  Color color = check_color(L, 4);
  Texture *texture = check_pixel(L, &x, &y);
  texture_set(texture, x, y, color);
  lua_settop(L, 1);
  return 1;
}

static int pixels(lua_State *L) {
  const Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  size_t count = pixel_count(&texture->image);
  luaL_Buffer buffer;
  char *bytes = luaL_buffinitsize(L, &buffer, 4 * count);
  check_object(L, 1, &TEXTURE_TYPE);
  image_to_rgba8(&texture->image, 0, count, (uint8_t *)bytes);
  luaL_pushresultsize(&buffer, 4 * count);
  return 1;
}

static int save(lua_State *L) {
  const Texture *texture = check_object(L, 1, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (!image_save(&texture->image, check_path(L, 2), &error)) raise_error(L, &error);
  lua_settop(L, 1);
  return 1;
}

static void release_texture(void *texture) { texture_free(texture); }

static const luaL_Reg METHODS[] = {
    {"get", get_pixel}, {"set", set_pixel}, {"pixels", pixels}, {"save", save}, {NULL, NULL}};

const Type TEXTURE_TYPE = {.name = "texture",
                           .size = sizeof(Texture),
                           .methods = METHODS,
                           .fields = FIELDS,
                           .release = release_texture,
                           .closable = true};

void open_textures(lua_State *L) {
  register_type(L, &TEXTURE_TYPE);
  open_texture_sources(L);
  open_texture_sampling(L);
  open_texture_signals(L);
}
