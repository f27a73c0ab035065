// rast.shadow
#include "lua/accessors.h"
#include "lua/texture.h"
#include "lua/values.h"
#include "shadow/map.h"

static const char *const TECHNIQUES[] = {"map", "texture", "planar", "volume", "area", NULL};
static const char *const FILTERS[] = {"auto", "hard", "pcf", "pcss", NULL};
static const char *const COUNTINGS[] = {"z-fail", "z-pass", NULL};

static void get_plane(lua_State *L, const Access *access) {
  push_vec4(L, *(const Vec4 *)member_of(access));
}

static void set_plane(lua_State *L, const Access *access, int value) {
  Vector v;
  bool read = to_vector(L, value, &v) && v.size == 4;
  double length = read ? vec3_length((Vec3){v.at[0], v.at[1], v.at[2]}) : 0;
  if (!(length > 0) || !isfinite(length + v.at[3] / length))
    raise_bad_field(L, access, value, "{ nx, ny, nz, d }, finite and with a normal that is not 0");
  *(Vec4 *)member_of(access) = (Vec4){v.at[0], v.at[1], v.at[2], v.at[3]};
}

static void get_texture_count(lua_State *L, const Access *access) {
  const ShadowMap *map = ((const Shadow *)access->target)->maps;
  lua_pushinteger(L, map ? map->layer_count : 0);
}

static void get_reused(lua_State *L, const Access *access) {
  const ShadowMap *map = ((const Shadow *)access->target)->maps;
  bool reused = map && map->layer_count > 0;
  for (int i = 0; reused && i < map->layer_count; i++) reused = map->layers[i].reused;
  lua_pushboolean(L, reused);
}

#define SIZE FIELD(Shadow, size, INTEGER), .low = MIN_MAP_SIZE, .high = MAX_MAP_SIZE
#define FILTER FIELD(Shadow, filter, CHOICE), .names = FILTERS
#define BIAS FIELD(Shadow, bias, NUMBER), .optional = true
#define PLANE FIELD(Shadow, plane, CUSTOM), .get = get_plane, .set = set_plane
#define METHOD FIELD(Shadow, method, CHOICE), .names = COUNTINGS
#define SAMPLES FIELD(Shadow, samples, INTEGER), .low = 1, .high = MAX_AREA_SAMPLES

static const Field FIELDS[] = {
    {FIELD(Shadow, technique, CHOICE), .names = TECHNIQUES, .fixed = true},
    {SIZE},
    {FILTER},
    {BIAS},
    {PLANE},
    {METHOD},
    {SAMPLES},
    CUSTOM("texture_count", get_texture_count, set_nothing),
    CUSTOM("reused", get_reused, set_nothing),
    {0}};

static Shadow *push_shadow(lua_State *L, Technique technique) {
  Shadow *shadow = new_object(L, &SHADOW_TYPE);
  *shadow = (Shadow){technique, .size = 2048, .bias = NAN, .plane = {0, 1, 0, 0}, .samples = 128};
  return shadow;
}

Shadow *push_automatic_shadow(lua_State *L) { return push_shadow(L, TECHNIQUE_MAP); }

static int construct(lua_State *L, Technique technique, const Field *options) {
  lua_settop(L, 1);
  read_options(L, 1, options, push_shadow(L, technique), 2, "shadow");
  return 1;
}

static int map(lua_State *L) {
  return construct(L, TECHNIQUE_MAP, (const Field[]){{SIZE}, {FILTER}, {BIAS}, {0}});
}

static int texture(lua_State *L) {
  return construct(L, TECHNIQUE_TEXTURE, (const Field[]){{SIZE}, {0}});
}

static int planar(lua_State *L) {
  return construct(L, TECHNIQUE_PLANAR, (const Field[]){{PLANE}, {0}});
}

static int volume(lua_State *L) {
  return construct(L, TECHNIQUE_VOLUME, (const Field[]){{METHOD}, {0}});
}

static int area(lua_State *L) {
  return construct(L, TECHNIQUE_AREA, (const Field[]){{SAMPLES}, {0}});
}

static int show(lua_State *L) {
  check_object(L, 1, &SHADOW_TYPE);
  int index = lua_isnoneornil(L, 2) ? 1 : check_integer_in(L, 2, 1, MAX_CHARTS);
  Texture *picture = new_object(L, &TEXTURE_TYPE);
  const Shadow *shadow = check_object(L, 1, &SHADOW_TYPE);
  if (shadow->technique != TECHNIQUE_MAP && shadow->technique != TECHNIQUE_TEXTURE)
    raise_message(L, "shadow: the %s technique has no texture", TECHNIQUES[shadow->technique]);
  if (!shadow->maps) raise_message(L, "shadow: there is no texture until a frame is rendered");
  int count = shadow->maps->layer_count > 0 ? shadow->maps->layer_count : 1;
  if (index > count) raise_message(L, "shadow: there is no picture %d, only %d", index, count);
  Image image;
  Error error = error_for(L);
  if (!map_picture(shadow->maps, index - 1, shadow->size, &image, &error)) raise_error(L, &error);
  texture_adopt(picture, &image, WRAP_CLAMP);
  return 1;
}

static const luaL_Reg METHODS[] = {{"texture", show}, {NULL, NULL}};

static void release_shadow(void *shadow) { shadow_free(shadow); }

const Type SHADOW_TYPE = {.name = "shadow",
                          .size = sizeof(Shadow),
                          .methods = METHODS,
                          .fields = FIELDS,
                          .release = release_shadow,
                          .closable = true};

void open_shadows(lua_State *L) {
  static const luaL_Reg members[] = {{"map", map},       {"texture", texture}, {"planar", planar},
                                     {"volume", volume}, {"area", area},       {NULL, NULL}};
  register_type(L, &SHADOW_TYPE);
  add_family(L, "shadow", NULL, members);
}
