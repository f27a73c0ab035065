// rast.framebuffer
#include "lua/scene.h"

#include "image/texture.h"
#include "scene/buffers.h"

static const char *const FORMATS[] = {"rgba8", "float", NULL};
static const char *const FILTERS[] = {"box", "tent", "gaussian", NULL};
static const char *const BUFFER_NAMES[] = {"color", "depth", "normal", "id", NULL};

static Frame *self(lua_State *L) { return check_object(L, 1, &FRAME_TYPE); }

static void get_samples(lua_State *L, const Access *access) {
  lua_pushinteger(L, ((Frame *)access->target)->samples);
}

static void set_samples(lua_State *L, const Access *access, int value) {
  lua_Integer count = lua_type(L, value) == LUA_TNUMBER ? lua_tointeger(L, value) : 0;
  if (count != 1 && count != 4 && count != 8) raise_bad_field(L, access, value, "1, 4 or 8");
  ((Frame *)access->target)->samples = (int)count;
}

static void get_buffers(lua_State *L, const Access *access) {
  lua_newtable(L);
  for (Buffer buffer = BUFFER_DEPTH; buffer < BUFFERS; buffer++) {
    if (!frame_buffer(access->target, buffer)) continue;
    lua_pushstring(L, BUFFER_NAMES[buffer]);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
}

static void set_buffers(lua_State *L, const Access *access, int value) {
  if (!lua_istable(L, value)) raise_bad_field(L, access, value, "a list of names");
  bool wanted[BUFFERS] = {0};
  for (lua_pushnil(L); lua_next(L, value); lua_pop(L, 1))
    wanted[check_choice(L, -1, BUFFER_NAMES, "framebuffer: 'buffers'")] = true;
  Error error = error_for(L);
  Frame *frame = access->target;
  if (frame->image.pixels && !frame_choose_buffers(frame, wanted, &error)) raise_error(L, &error);
}

#define IN_IMAGE(member, KIND)                                                                     \
  .name = #member, .kind = FIELD_##KIND, .offset = offsetof(Frame, image.member), .fixed = true

// The options are these, less the first two.
static const Field FIELDS[] = {
    {IN_IMAGE(width, INTEGER)},
    {IN_IMAGE(height, INTEGER)},
    {IN_IMAGE(format, CHOICE), .names = FORMATS},
    {IN_IMAGE(srgb, BOOLEAN)},
    CUSTOM("samples", get_samples, set_samples),
    {FIELD(Frame, supersample, INTEGER), .low = 1, .high = MAX_SUPERSAMPLE},
    {FIELD(Frame, filter, CHOICE), .names = FILTERS},
    CUSTOM("buffers", get_buffers, set_buffers),
    {0}};

// The buffers are checked with the other options, and made once there is a picture to match.
static int construct(lua_State *L) {
  int width = check_integer_in(L, 1, 1, MAX_IMAGE_SIDE);
  int height = check_integer_in(L, 2, 1, MAX_IMAGE_SIDE);
  lua_settop(L, 3);
  Frame *frame = new_object(L, &FRAME_TYPE);
  *frame = (Frame){.image.srgb = true, .samples = 4, .supersample = 1};
  read_options(L, 3, FIELDS + 2, frame, 4, "framebuffer");
  Error error = error_for(L);
  if (!image_create(&frame->image, width, height, frame->image.format, frame->image.srgb, &error))
    raise_error(L, &error);
  if (lua_istable(L, 3) && lua_getfield(L, 3, "buffers") != LUA_TNIL) lua_setfield(L, 4, "buffers");
  lua_settop(L, 4);
  return 1;
}

// A fraction names the pixel that it lies in, so what camera:project gives can be used as it is.
static int check_coordinate(lua_State *L, int index, int size) {
  double place = luaL_checknumber(L, index);
  if (place >= 0 && place < size) return (int)place;
  const char *form = "%s is out of range: pixels count from 0 to %d";
  return luaL_argerror(L, index, lua_pushfstring(L, form, describe_value(L, index), size - 1));
}

static size_t check_pixel(lua_State *L, const Frame *frame) {
  int x = check_coordinate(L, 2, frame->image.width);
  return (size_t)check_coordinate(L, 3, frame->image.height) * (size_t)frame->image.width +
         (size_t)x;
}

static const Frame *self_with(lua_State *L, Buffer buffer) {
  const Frame *frame = self(L);
  if (!frame_buffer(frame, buffer))
    raise_message(L, "the frame has no %s buffer: make it with buffers = { \"%s\" }",
                  BUFFER_NAMES[buffer], BUFFER_NAMES[buffer]);
  return frame;
}

static Buffer optional_buffer(lua_State *L, int index) {
  return lua_isnoneornil(L, index) ? BUFFER_COLOR
                                   : (Buffer)check_choice(L, index, BUFFER_NAMES, "buffer");
}

static int get(lua_State *L) {
  const Frame *frame = self(L);
  uint8_t rgba[4];
  image_to_rgba8(&frame->image, check_pixel(L, frame), 1, rgba);
  for (int k = 0; k < 4; k++) lua_pushinteger(L, rgba[k]);
  return 4;
}

static int set(lua_State *L) {
  Image *image = &self(L)->image;
  int x = check_coordinate(L, 2, image->width), y = check_coordinate(L, 3, image->height);
  image_set(image, x, y, check_color(L, 4));
  lua_settop(L, 1);
  return 1;
}

static int pixels(lua_State *L) {
  const Image *image = &self(L)->image;
  size_t count = pixel_count(image);
  if (image->format == PIXELS_RGBA8) {
    lua_pushlstring(L, image->pixels, 4 * count);
    return 1;
  }
  uint8_t *bytes = lua_newuserdatauv(L, 4 * count, 0);
  image_to_rgba8(&self(L)->image, 0, count, bytes);
  lua_pushlstring(L, (const char *)bytes, 4 * count);
  return 1;
}

static bool save_buffer(const Frame *frame, Buffer buffer, const char *path, Error *error) {
  if (has_extension(path, "npy")) return buffer_save_npy(frame, buffer, path, error);
  if (buffer == BUFFER_COLOR) return image_save(&frame->image, path, error);
  Image picture = {0};
  bool saved = buffer_picture(frame, buffer, &picture, error) && image_save(&picture, path, error);
  image_free(&picture);
  return saved;
}

static int save(lua_State *L) {
  self(L);
  const char *path = check_path(L, 2);
  Buffer buffer = optional_buffer(L, 3);
  Error error = error_for(L);
  if (!save_buffer(self_with(L, buffer), buffer, path, &error)) raise_error(L, &error);
  lua_settop(L, 1);
  return 1;
}

// Between two surfaces, a blend of their depths, normals or ids would belong to neither.
static bool make_texture(Texture *texture, const Frame *frame, Buffer buffer, Error *error) {
  if (buffer == BUFFER_COLOR) return texture_from_image(texture, &frame->image, WRAP_CLAMP, error);
  Image values = {0};
  if (!buffer_values(frame, buffer, &values, error)) return false;
  texture_adopt(texture, &values, WRAP_CLAMP);
  texture->filter = FILTER_NEAREST;
  return true;
}

static int to_texture(lua_State *L) {
  self(L);
  Buffer buffer = optional_buffer(L, 2);
  Texture *texture = new_object(L, &TEXTURE_TYPE);
  Error error = error_for(L);
  if (!make_texture(texture, self_with(L, buffer), buffer, &error)) raise_error(L, &error);
  return 1;
}

static int depth(lua_State *L) {
  const Frame *frame = self_with(L, BUFFER_DEPTH);
  lua_pushnumber(L, frame->depths[check_pixel(L, frame)]);
  return 1;
}

static int normal(lua_State *L) {
  const Frame *frame = self_with(L, BUFFER_NORMAL);
  push_vec3(L, vec3_from_floats(frame->normals + 3 * check_pixel(L, frame)));
  return 1;
}

// After frame:draw, the owner is a place in its list.
static int pick(lua_State *L) {
  const Frame *frame = self_with(L, BUFFER_ID);
  size_t pixel = check_pixel(L, frame);
  uint32_t owner = frame->owners[pixel];
  if (frame->ids[pixel] == 0) {
    lua_pushnil(L);
    return 1;
  }
  if (owner < FIRST_SERIAL) {
    lua_pushinteger(L, owner);
  } else if (push_node_by_serial(L, owner) == LUA_TNIL) {
    return 1;
  }
  lua_pushinteger(L, (lua_Integer)frame->faces[pixel] + 1);
  return 2;
}

static void release_frame(void *object) {
  LuaFrame *held = object;
  frame_free(&held->frame);
  gathering_free(&held->gathering);
}

static const luaL_Reg METHODS[] = {{"render", render_scene},
                                   {"draw", draw_in_order},
                                   {"get", get},
                                   {"set", set},
                                   {"pixels", pixels},
                                   {"save", save},
                                   {"texture", to_texture},
                                   {"depth", depth},
                                   {"normal", normal},
                                   {"pick", pick},
                                   {NULL, NULL}};

const Type FRAME_TYPE = {.name = "frame",
                         .size = sizeof(LuaFrame),
                         .methods = METHODS,
                         .fields = FIELDS,
                         .release = release_frame,
                         .closable = true};

void open_frames(lua_State *L) {
  static const luaL_Reg functions[] = {{"framebuffer", construct}, {NULL, NULL}};
  register_type(L, &FRAME_TYPE);
  add_functions(L, functions);
}
