// rast.scene
#include "lua/scene.h"

#include "scene/studio.h"

#include <string.h>

static const char *const TONEMAPS[] = {"none", "neutral", "aces", NULL};

static Surroundings *surroundings_of(const Access *access) {
  return &((Scene *)access->target)->surroundings;
}

static void get_background(lua_State *L, const Access *access) {
  if (surroundings_of(access)->backdrop == BACKDROP_COLOR) {
    push_color(L, surroundings_of(access)->background);
  } else {
    push_kept(L, access->owner, "background");
  }
}

static void set_background(lua_State *L, const Access *access, int value) {
  Texture *texture = test_object(L, value, &TEXTURE_TYPE);
  Color color = DEFAULT_SURROUNDINGS.background;
  Backdrop backdrop = texture ? BACKDROP_TEXTURE : BACKDROP_COLOR;
  if (lua_type(L, value) == LUA_TSTRING && strcmp(lua_tostring(L, value), "environment") == 0) {
    backdrop = BACKDROP_ENVIRONMENT;
  } else if (!texture && !lua_isnil(L, value) && !to_color(L, value, &color)) {
    raise_bad_field(L, access, value, COLOR_FORMS ", a texture or \"environment\"");
  }
  set_kept(L, access, value);
  Surroundings *surroundings = surroundings_of(access);
  surroundings->backdrop = backdrop;
  surroundings->background = color;
  surroundings->background_texture = texture;
}

static void get_studio(lua_State *L, const Access *access) {
  if (surroundings_of(access)->studio == STUDIO_AUTOMATIC) {
    lua_pushnil(L);
  } else {
    lua_pushboolean(L, surroundings_of(access)->studio == STUDIO_ON);
  }
}

static void set_studio(lua_State *L, const Access *access, int value) {
  bool on = false, given = !lua_isnil(L, value);
  if (given) assign_as(L, access, value, FIELD_BOOLEAN, &on);
  surroundings_of(access)->studio = !given ? STUDIO_AUTOMATIC : on ? STUDIO_ON : STUDIO_OFF;
}

#define AROUND(member, KIND)                                                                       \
  .name = #member, .kind = FIELD_##KIND, .offset = offsetof(Scene, surroundings.member)

static const Field FIELDS[] = {CUSTOM("background", get_background, set_background),
                               {AROUND(ambient, COLOR)},
                               {AROUND(environment, OBJECT), .type = &TEXTURE_TYPE},
                               {AROUND(exposure, NUMBER), .high = INFINITY},
                               {AROUND(tonemap, CHOICE), .names = TONEMAPS},
                               CUSTOM("studio", get_studio, set_studio),
                               PLACEMENT_FIELDS,
                               {0}};

static int construct(lua_State *L) {
  lua_settop(L, 1);
  Scene *scene = new_node(L, NODE_SCENE);
  scene->surroundings = DEFAULT_SURROUNDINGS;
  read_options(L, 1, FIELDS, scene, 2, "scene");
  return 1;
}

const Type SCENE_TYPE = {.name = "scene", .size = sizeof(Scene), .fields = FIELDS};

void open_scenes(lua_State *L) {
  static const luaL_Reg functions[] = {{"scene", construct}, {NULL, NULL}};
  open_materials(L);
  open_nodes(L);
  open_lights(L);
  open_cameras(L);
  open_frames(L);
  register_node_type(L, &SCENE_TYPE);
  add_functions(L, functions);
}
