// frame:render, and the hand-over to the renderer that frame:draw shares.
//
// Whatever can run Lua, and so change the scene or close an object, comes first. From the last
// gathering until the renderer returns, nothing does.
#include "lua/scene.h"

#include "scene/studio.h"

enum { MAX_VIEWPORT = 4 * MAX_IMAGE_SIDE, MAX_WARNINGS = 8, MAX_WARNING_LENGTH = 512 };

bool to_viewport(lua_State *L, int index, Viewport *viewport) {
  Vector v;
  if (!to_vector(L, index, &v) || v.size == 3) return false;
  if (v.size == 2) v = (Vector){4, {0, 0, v.at[0], v.at[1]}};
  for (int k = 0; k < 4; k++)
    if (v.at[k] != floor(v.at[k]) || fabs(v.at[k]) > MAX_VIEWPORT || (k >= 2 && v.at[k] < 1))
      return false;
  *viewport = (Viewport){(int)v.at[0], (int)v.at[1], (int)v.at[2], (int)v.at[3]};
  return true;
}

void set_viewport(lua_State *L, const Access *access, int value) {
  if (!to_viewport(L, value, member_of(access)))
    raise_bad_field(L, access, value, "{ x, y, width, height } in whole pixels, up to 65536");
}

// A warning may raise, so those of a render wait here until it is over.
typedef struct Warnings {
  Error interruption;
  int count;
  char messages[MAX_WARNINGS][MAX_WARNING_LENGTH];
} Warnings;

static bool wants_stop(void *owner) { return !may_continue(&((Warnings *)owner)->interruption); }

static void record_warning(void *owner, const char *message) {
  Warnings *warnings = owner;
  if (warnings->count == MAX_WARNINGS) return;
  (void)snprintf(warnings->messages[warnings->count++], MAX_WARNING_LENGTH, "%s", message);
}

// A frame gives each warning once, not for every picture of an animation.
static void warn_once(lua_State *L, int frame, const char *message) {
  push_kept_table(L, frame, "warnings");
  bool known = lua_getfield(L, -1, message) != LUA_TNIL;
  lua_pushboolean(L, true);
  lua_setfield(L, -3, message);
  lua_pop(L, 2);
  if (!known) give_warning(L, message);
}

void run_pass(lua_State *L, int index, Pass *pass) {
  Frame *frame = check_object(L, index, &FRAME_TYPE);
  check_open(L, pass->background_texture, "texture");
  check_open(L, pass->environment, "texture");
  for (int i = 0; i < pass->light_count; i++) check_open(L, pass->lights[i].shadow, "shadow");
  Warnings warnings;
  warnings.interruption = error_for(L);
  warnings.count = 0;
  Error error = {.wants_stop = wants_stop, .owner = &warnings};
  pass->warn = record_warning;
  if (!render_pass(frame, pass, &error)) raise_error(L, &error);
  for (int i = 0; i < warnings.count; i++) warn_once(L, index, warnings.messages[i]);
}

enum { FRAME = 1, ROOT, CAMERA, OPTIONS, SHADED };

static Gathering *gather_root(lua_State *L) {
  Gathering *gathering = &((LuaFrame *)check_object(L, FRAME, &FRAME_TYPE))->gathering;
  Node *root = check_node(L, ROOT);
  Error error = error_for(L);
  if (!gather(gathering, root, &error)) raise_error(L, &error);
  if (!root->visible) gathering->draw_count = 0;
  return gathering;
}

// Returns whether any material has a shader.
static bool check_materials(lua_State *L, const Gathering *gathering) {
  enum { REMEMBERED = 61 };
  const Material *checked[REMEMBERED] = {0};
  bool shaded = false;
  for (size_t i = 0; i < gathering->draw_count; i++) {
    const Material *material = gathering->draws[i].material;
    const Material **slot = &checked[(uintptr_t)material % REMEMBERED];
    if (*slot == material || material == &gathering->plain_material) continue;
    *slot = material;
    check_textures_open(L, material);
    shaded |= ((const LuaMaterial *)material)->has_shader;
  }
  return shaded;
}

// Adds the material that `node` is drawn in to the table SHADED. This runs no finalizer.
static void note_material(lua_State *L, const Node *node, const Material *material) {
  if (lua_rawgetp(L, SHADED, material) == LUA_TNIL) {
    while (!node->own.material) node = node->parent;
    if (push_node_by_serial(L, node->serial) == LUA_TNIL)
      raise_message(L, "render: a scene with shaders cannot be drawn once it has been collected");
    push_kept(L, -1, "material");
    lua_pushvalue(L, -1);
    lua_rawseti(L, SHADED, (lua_Integer)lua_rawlen(L, SHADED) + 1);
    lua_rawsetp(L, SHADED, material);
  }
  lua_settop(L, SHADED);
}

static void instantiate_shaders(lua_State *L, const Gathering *gathering) {
  for (size_t i = 0; i < gathering->draw_count; i++) {
    const Material *material = gathering->draws[i].material;
    if (material != &gathering->plain_material && ((const LuaMaterial *)material)->has_shader)
      note_material(L, gathering->nodes[i], material);
  }
  for (lua_Integer i = 1; lua_rawgeti(L, SHADED, i) != LUA_TNIL; i++, lua_pop(L, 1))
    instantiate_shader(L, -1);
}

static Gathering *gather_with_shaders(lua_State *L) {
  lua_newtable(L);
  Gathering *gathering = gather_root(L);
  bool traced = collect_solids(L, gathering->draws, gathering->draw_count, SHADED);
  if (!check_materials(L, gathering) && !traced) return gathering;
  instantiate_shaders(L, gathering);
  refresh_solids(L, SHADED);
  gathering = gather_root(L);
  check_materials(L, gathering);
  for (size_t i = 0; i < gathering->draw_count; i++) check_solid_open(L, gathering->draws[i].solid);
  return gathering;
}

static void surround(lua_State *L, Pass *pass, const Gathering *gathering) {
  const Scene *scene = test_object(L, ROOT, &SCENE_TYPE);
  const Surroundings *around = scene ? &scene->surroundings : &DEFAULT_SURROUNDINGS;
  if (around->backdrop == BACKDROP_ENVIRONMENT && !around->environment)
    raise_message(L, "scene: the background is \"environment\", but there is no 'environment'");
  pass->backdrop = around->backdrop;
  pass->background = around->background;
  pass->background_texture = around->background_texture;
  pass->ambient = around->ambient;
  pass->environment = around->environment;
  pass->exposure = around->exposure;
  pass->tonemap = around->tonemap;
  bool unlit = !gathering->has_lights && !around->environment;
  pass->studio = around->studio == STUDIO_AUTOMATIC ? unlit : around->studio == STUDIO_ON;
}

int render_scene(lua_State *L) {
  static const Field options[] = {{FIELD(Pass, viewport, CUSTOM), .set = set_viewport}, {0}};
  const Frame *frame = check_object(L, FRAME, &FRAME_TYPE);
  Pass pass = {.viewport = {0, 0, frame->image.width, frame->image.height}};
  if (!test_node(L, ROOT)) luaL_typeerror(L, ROOT, "scene");
  lua_settop(L, OPTIONS);
  const CameraNode *camera = lua_isnil(L, CAMERA) ? NULL : check_object(L, CAMERA, &CAMERA_TYPE);
  read_options(L, OPTIONS, options, &pass, 0, "render");
  lua_pushvalue(L, ROOT); // what was drawn must outlive the call, to be picked
  keep(L, FRAME, "scene");

  Gathering *gathering = gather_with_shaders(L);
  surround(L, &pass, gathering);
  pass.draws = gathering->draws;
  pass.draw_count = gathering->draw_count;
  double aspect = (double)pass.viewport.width / pass.viewport.height;
  pass.camera = camera ? resolve_camera(L, camera, pass.viewport)
                       : frame_subject((Subject){pass.draws, pass.draw_count, true}, aspect);
  Error error = error_for(L);
  if (pass.studio && !gather_studio_lights(gathering, &pass.camera.view, &error))
    raise_error(L, &error);
  pass.lights = gathering->lights;
  pass.light_count = gathering->light_count;
  run_pass(L, FRAME, &pass);
  lua_settop(L, FRAME);
  return 1;
}
