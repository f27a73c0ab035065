// rast.light
#include "lua/scene.h"

static const char *const KINDS[] = {"directional", "point", "spot", NULL};

// The technique is kept apart from the field's value, which may be `true`.
static void set_shadow(lua_State *L, const Access *access, int value) {
  Shadow *shadow = test_object(L, value, &SHADOW_TYPE);
  if (!shadow && !lua_isboolean(L, value) && !lua_isnil(L, value))
    raise_bad_field(L, access, value, "true, false or a technique from rast.shadow");
  if (!shadow && lua_toboolean(L, value)) {
    shadow = push_automatic_shadow(L);
  } else {
    lua_pushvalue(L, value);
  }
  keep(L, access->owner, "technique");
  ((LightNode *)access->target)->light.shadow = shadow;
  set_kept(L, access, value);
}

static void get_shadow(lua_State *L, const Access *access) {
  if (push_kept(L, access->owner, "shadow") != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_pushboolean(L, false);
}

void renew_shadow(lua_State *L, int index) {
  push_kept(L, index, "shadow");
  lua_setfield(L, index, "shadow");
}

static void set_angle(lua_State *L, const Access *access, int value) {
  double angle = lua_tonumber(L, value);
  if (angle > M_PI && angle <= 180) raise_bad_field(L, access, value, "in radians (use math.rad)");
  assign_as(L, access, value, FIELD_NUMBER, member_of(access));
}

#define IN_LIGHT(member, KIND)                                                                     \
  .name = #member, .kind = FIELD_##KIND, .offset = offsetof(LightNode, light.member)

// A spot takes all of these; a directional light skips the first two, and a point light three.
static const Field FIELDS[] = {
    {IN_LIGHT(angle, CUSTOM), .high = M_PI, .get = get_number, .set = set_angle},
    {IN_LIGHT(inner_angle, CUSTOM), .high = M_PI, .optional = true, .get = get_number,
     .set = set_angle},
    {DIRECTION("direction", offsetof(LightNode, light.direction))},
    {IN_LIGHT(color, COLOR)},
    {IN_LIGHT(intensity, NUMBER), .high = INFINITY},
    {IN_LIGHT(range, NUMBER), .high = INFINITY, .optional = true},
    {IN_LIGHT(radius, NUMBER), .high = INFINITY},
    CUSTOM("shadow", get_shadow, set_shadow),
    CUSTOM("kind", NULL, set_nothing),
    PLACEMENT_FIELDS,
    {0}};

static int construct(lua_State *L, LightKind kind, const Field *options) {
  lua_settop(L, 1);
  LightNode *node = new_node(L, NODE_LIGHT);
  node->light = (Light){.kind = kind,
                        .direction = {0, -1, 0},
                        .color = {1, 1, 1, 1},
                        .intensity = 1,
                        .range = NAN,
                        .angle = M_PI / 6,
                        .inner_angle = NAN};
  lua_pushstring(L, KINDS[kind]);
  keep(L, 2, "kind");
  read_options(L, 1, options, node, 2, "light");
  return 1;
}

static int spot(lua_State *L) { return construct(L, LIGHT_SPOT, FIELDS); }
static int directional(lua_State *L) { return construct(L, LIGHT_DIRECTIONAL, FIELDS + 2); }
static int point(lua_State *L) { return construct(L, LIGHT_POINT, FIELDS + 3); }

const Type LIGHT_TYPE = {.name = "light", .size = sizeof(LightNode), .fields = FIELDS};

void open_lights(lua_State *L) {
  static const luaL_Reg members[] = {
      {"directional", directional}, {"point", point}, {"spot", spot}, {NULL, NULL}};
  register_node_type(L, &LIGHT_TYPE);
  add_family(L, "light", NULL, members);
}
