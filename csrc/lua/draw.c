// frame:draw: one pass of draws, each with its own depth, stencil and blend state.
#include "lua/scene.h"

#include "math/projection.h"

static const char *const TESTS[] = {"never",    "less",   "equal",  "lequal", "greater",
                                    "notequal", "gequal", "always", NULL};
static const char *const OPERATIONS[] = {"keep",      "zero",   "replace", "increment",
                                         "decrement", "invert", NULL};
static const char *const BLENDS[] = {"none", "alpha", "add", "multiply", NULL};

// The stack. ANCHORS holds, as keys, each object that the pass points to: reading the options can
// run Lua, which could take it out of the script's tables.
enum { FRAME = 1, LIST, ANCHORS };

static void anchor(lua_State *L, int value) {
  lua_pushvalue(L, value);
  lua_pushvalue(L, -1);
  lua_rawset(L, ANCHORS);
}

static void set_anchored(lua_State *L, const Access *access, int value) {
  assign_as(L, access, value, FIELD_OBJECT, member_of(access));
  anchor(L, value);
}

#define ANCHORED(key, where, object_type)                                                          \
  {                                                                                                \
    .name = (key), .kind = FIELD_CUSTOM, .offset = (where), .type = (object_type),                 \
    .set = set_anchored                                                                            \
  }

typedef struct Order {
  Draw draw;
  DrawState state;
  Solid *sdf;
} Order;

static void set_depth(lua_State *L, const Access *access, int value) {
  static const Field fields[] = {
      {.name = "test",
       .kind = FIELD_CHOICE,
       .offset = offsetof(DrawState, depth_test),
       .names = TESTS},
      {.name = "write", .kind = FIELD_BOOLEAN, .offset = offsetof(DrawState, depth_write)},
      {0}};
  DrawState *state = &((Order *)access->target)->state;
  if (lua_toboolean(L, value)) {
    read_options(L, value, fields, state, 0, "depth");
  } else {
    state->depth_test = TEST_ALWAYS;
    state->depth_write = false;
  }
}

// What is said of one side amends what is said of both.
static void set_stencil(lua_State *L, const Access *access, int value) {
  static const Field both[] = {CUSTOM("front", NULL, NULL),
                               CUSTOM("back", NULL, NULL),
                               {FIELD(Stencil, test, CHOICE), .names = TESTS},
                               {FIELD(Stencil, value, INTEGER), .high = 255},
                               {FIELD(Stencil, fail, CHOICE), .names = OPERATIONS},
                               {FIELD(Stencil, depth_fail, CHOICE), .names = OPERATIONS},
                               {FIELD(Stencil, pass, CHOICE), .names = OPERATIONS},
                               {0}};
  const Field *one_side = both + 2;
  DrawState *state = &((Order *)access->target)->state;
  read_options(L, value, both, &state->front, 0, "stencil");
  state->back = state->front;
  lua_getfield(L, value, "front");
  read_options(L, -1, one_side, &state->front, 0, "stencil.front");
  lua_getfield(L, value, "back");
  read_options(L, -1, one_side, &state->back, 0, "stencil.back");
  lua_pop(L, 2);
}

// Unless the draw says otherwise, a material that asks to be seen through is blended.
static void set_material(lua_State *L, const Access *access, int value) {
  set_anchored(L, access, value);
  Order *order = access->target;
  const Material *material = order->draw.material;
  bool translucent = material->opacity < 1 || material->color.a < 1;
  bool blends = material->alpha_mode == ALPHA_AUTO ? translucent && isnan(material->alpha_cutoff)
                                                   : material->alpha_mode == ALPHA_BLEND;
  if (blends || material->model == MODEL_SHADOW) order->state.blend = BLEND_ALPHA;
}

static void set_draw_id(lua_State *L, const Access *access, int value) {
  ((Order *)access->target)->draw.id = check_id(L, access, value);
}

// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes none
#define IN_ORDER(part, member, KIND)                                                               \
  .name = #member, .kind = FIELD_##KIND, .offset = offsetof(Order, part.member)
// NOLINTEND(bugprone-macro-parentheses)

static const Field ORDER_FIELDS[] = {
    ANCHORED("mesh", offsetof(Order, draw.mesh), &MESH_TYPE),
    ANCHORED("sdf", offsetof(Order, sdf), &SOLID_TYPE),
    {IN_ORDER(draw, material, CUSTOM), .type = &MATERIAL_TYPE, .set = set_material},
    {IN_ORDER(draw, matrix, MAT4)},
    CUSTOM("depth", NULL, set_depth),
    CUSTOM("stencil", NULL, set_stencil),
    {IN_ORDER(state, blend, CHOICE), .names = BLENDS},
    {IN_ORDER(state, color_write, BOOLEAN)},
    {IN_ORDER(draw, cast_shadow, BOOLEAN)},
    {IN_ORDER(draw, receive_shadow, BOOLEAN)},
    CUSTOM("id", NULL, set_draw_id),
    {0}};

static Order read_order(lua_State *L, uint32_t place, const Material *plain) {
  Order order = {{.material = plain,
                  .matrix = MAT4_IDENTITY,
                  .id = place,
                  .owner = place,
                  .cast_shadow = true,
                  .receive_shadow = true},
                 .state = DEFAULT_DRAW_STATE};
  lua_rawgeti(L, LIST, place);
  read_options(L, -1, ORDER_FIELDS, &order, 0, "draw");
  if (order.sdf) order.draw.solid = order.sdf, order.draw.mesh = &order.sdf->stand_in;
  if (!order.draw.mesh) raise_message(L, "draw: item %d needs a 'mesh' or an 'sdf'", (int)place);
  lua_pop(L, 1);
  return order;
}

// Pushes the userdata that holds the draws, and their states after them.
static void read_draws(lua_State *L, Pass *pass, const Material *plain) {
  size_t count = lua_rawlen(L, LIST);
  if (count >= FIRST_SERIAL) raise_message(L, "draw: more than %d draws", FIRST_SERIAL - 1);
  Draw *draws = lua_newuserdatauv(L, count * (sizeof(Draw) + sizeof(DrawState)), 0);
  DrawState *states = (DrawState *)(draws + count);
  for (uint32_t i = 0; i < count; i++) {
    Order order = read_order(L, i + 1, plain);
    states[i] = order.state;
    draws[i] = order.draw;
    draws[i].state = &states[i];
  }
  pass->draws = draws;
  pass->draw_count = count;
}

typedef struct Setup {
  Pass pass;
  const CameraNode *camera;
} Setup;

static void set_lights(lua_State *L, const Access *access, int value) {
  if (!lua_istable(L, value)) raise_bad_field(L, access, value, "a list of lights");
  Pass *pass = &((Setup *)access->target)->pass;
  lua_Unsigned count = lua_rawlen(L, value);
  if (count >= FIRST_SERIAL) raise_message(L, "draw: more than %d lights", FIRST_SERIAL - 1);
  Light *lights = lua_newuserdatauv(L, count * sizeof(Light), 0);
  anchor(L, -1);
  for (int i = 1; i <= (int)count; i++, lua_pop(L, 2)) {
    lua_rawgeti(L, value, i);
    const LightNode *node = test_object(L, -1, &LIGHT_TYPE);
    if (!node) raise_bad_field(L, access, lua_gettop(L), "a list of lights");
    if (push_kept(L, -1, "technique") != LUA_TNIL) anchor(L, -1);
    Mat4 world = node_world_matrix(&node->node);
    if (node->node.visible) lights[pass->light_count++] = light_in_world(node, &world);
  }
  pass->lights = lights;
  lua_pop(L, 1);
}

static void set_clear(lua_State *L, const Access *access, int value) {
  Pass *pass = &((Setup *)access->target)->pass;
  if (!lua_toboolean(L, value)) {
    pass->backdrop = BACKDROP_KEEP;
  } else if (!to_color(L, value, &pass->background)) {
    raise_bad_field(L, access, value, COLOR_FORMS " or false");
  }
}

static const Field SETUP_FIELDS[] = {
    ANCHORED("camera", offsetof(Setup, camera), &CAMERA_TYPE),
    CUSTOM("lights", NULL, set_lights),
    {FIELD(Pass, ambient, COLOR)},
    ANCHORED("environment", offsetof(Pass, environment), &TEXTURE_TYPE),
    CUSTOM("clear", NULL, set_clear),
    {FIELD(Pass, viewport, CUSTOM), .set = set_viewport},
    {0}};

// The options are whatever in the list is not a draw.
static void read_setup(lua_State *L, Setup *setup) {
  lua_Integer draws = (lua_Integer)lua_rawlen(L, LIST);
  lua_newtable(L);
  for (lua_pushnil(L); lua_next(L, LIST); lua_pop(L, 1)) {
    lua_Integer place = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (place >= 1 && place <= draws) continue;
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, -5);
  }
  read_options(L, -1, SETUP_FIELDS, setup, 0, "draw");
  lua_pop(L, 1);
}

static void prepare_objects(lua_State *L, const Pass *pass) {
  for (lua_pushnil(L); lua_next(L, ANCHORS); lua_pop(L, 1))
    if (test_object(L, -2, &MATERIAL_TYPE)) instantiate_shader(L, -2);
  refresh_solids(L, ANCHORS);
  for (size_t i = 0; i < pass->draw_count; i++) {
    check_solid_open(L, pass->draws[i].solid);
    if (!pass->draws[i].mesh->positions) raise_message(L, "attempt to use a closed mesh");
    check_textures_open(L, pass->draws[i].material);
  }
}

// Without a camera, x and y run from -1 to 1 across the picture.
static Camera unit_camera(void) {
  return (Camera){.view = MAT4_IDENTITY,
                  .projection = mat4_orthographic((ViewVolume){-1, 1, -1, 1, -1, 1})};
}

int draw_in_order(lua_State *L) {
  const Frame *frame = check_object(L, FRAME, &FRAME_TYPE);
  Setup setup = {.pass = {.in_order = true,
                          .viewport = {0, 0, frame->image.width, frame->image.height},
                          .background = {0, 0, 0, 1},
                          .ambient = {0, 0, 0, 1},
                          .exposure = 1}};
  Pass *pass = &setup.pass;
  Material plain = default_material();
  luaL_checktype(L, LIST, LUA_TTABLE);
  lua_settop(L, LIST);
  lua_newtable(L);
  read_setup(L, &setup);
  read_draws(L, pass, &plain);
  prepare_objects(L, pass);
  pass->camera = setup.camera ? resolve_camera(L, setup.camera, pass->viewport) : unit_camera();
  run_pass(L, FRAME, pass);
  lua_settop(L, FRAME);
  return 1;
}
