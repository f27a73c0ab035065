// rast.noise, rast.hash, and what lua/rast/shader runs its programs with.
#include "lua/algebra.h"
#include "lua/program.h"
#include "math/noise.h"
#include "render/frame.h"
#include "shader/grid.h"

const Type SHADER_INSTANCE_TYPE = {.name = "shader instance", .size = sizeof(ShaderInstance)};

// Numbers and vectors, joined into one point.
static int check_point(lua_State *L, float point[4]) {
  int dimensions = 0;
  for (int i = 1; i == 1 || i <= lua_gettop(L); i++) {
    Vector part = {.size = 1, .at = {lua_tonumber(L, i)}};
    if (lua_type(L, i) != LUA_TNUMBER && !to_vector(L, i, &part))
      luaL_typeerror(L, i, "number or vector");
    luaL_argcheck(L, dimensions + part.size <= 4, i, "a point has at most 4 coordinates");
    for (int k = 0; k < part.size; k++) point[dimensions++] = (float)part.at[k];
  }
  return dimensions;
}

static int noise(lua_State *L) {
  float point[4] = {0};
  int dimensions = check_point(L, point);
  lua_pushnumber(L, WIDE_PICK(noise_at)(point, dimensions));
  return 1;
}

static int hash(lua_State *L) {
  float point[4] = {0};
  int dimensions = check_point(L, point);
  lua_pushnumber(L, WIDE_PICK(hash_at)(point, dimensions));
  return 1;
}

// to_color(value): linear r, g, b and a, or nothing
static int unpack_color(lua_State *L) {
  Color color;
  if (!to_color(L, 1, &color)) return 0;
  const float channels[] = {color.r, color.g, color.b, color.a};
  for (int k = 0; k < 4; k++) lua_pushnumber(L, channels[k]);
  return 4;
}

static lua_Integer pop_integer(lua_State *L) {
  lua_Integer number = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return number;
}

static bool is_set(lua_State *L, int table, const char *name) {
  lua_getfield(L, table, name);
  bool set = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return set;
}

static Slots slots_field(lua_State *L, int table, const char *name) {
  lua_getfield(L, table, name);
  return (Slots)pop_integer(L);
}

// A program and the table that describes it, at `index` and after it.
static ShaderStage read_stage(lua_State *L, int index, ShaderInstance *instance) {
  if (lua_isnil(L, index)) return (ShaderStage){0};
  const Program *program = check_object(L, index, &PROGRAM_TYPE);
  int facts = index + 1;
  luaL_checktype(L, facts, LUA_TTABLE);
  instance->discards |= is_set(L, facts, "discards");
  instance->translucent |= is_set(L, facts, "translucent");
  instance->lights |= is_set(L, facts, "lights");
  instance->mirrors |= is_set(L, facts, "mirrors");
  if (program->memory_size > instance->memory_size) instance->memory_size = program->memory_size;
  return (ShaderStage){program, slots_field(L, facts, "reads"), slots_field(L, facts, "slopes"),
                       slots_field(L, facts, "writes")};
}

// new_shader_instance(vertex, its facts, fragment, its facts, interpolated count)
static int new_shader_instance(lua_State *L) {
  ShaderInstance instance = {.interpolated_count = check_integer_in(L, 5, 0, MAX_INTERPOLATED)};
  instance.vertex = read_stage(L, 1, &instance);
  instance.fragment = read_stage(L, 3, &instance);
  lua_settop(L, 5);
  *(ShaderInstance *)new_object(L, &SHADER_INSTANCE_TYPE) = instance;
  lua_pushvalue(L, 1);
  keep(L, 6, "vertex");
  lua_pushvalue(L, 3);
  keep(L, 6, "fragment");
  return 1;
}

// apply_program(frame, program)
static int apply_program(lua_State *L) {
  Frame *frame = check_object(L, 1, &FRAME_TYPE);
  Error error = error_for(L);
  if (!image_apply(check_object(L, 2, &PROGRAM_TYPE), &frame->image, &error))
    raise_bare_error(L, &error); // it has the shader's file and line already
  return 0;
}

typedef bool GridRunner(const Program *program, Grid grid, void *results, Error *error);

// Gives the results as a string, or nil and why not.
static int run_grid(lua_State *L, GridRunner *run, Grid grid, size_t point_size) {
  size_t bytes = (size_t)grid.width * (size_t)grid.height * point_size;
  luaL_Buffer buffer;
  void *results = luaL_buffinitsize(L, &buffer, bytes);
  Error error = error_for(L);
  if (run(check_object(L, 1, &PROGRAM_TYPE), grid, results, &error)) {
    luaL_pushresultsize(&buffer, bytes);
    return 1;
  }
  lua_pushnil(L);
  lua_pushstring(L, error.message);
  return 2;
}

// run_fill(program, width, height)
static int run_fill(lua_State *L) {
  int width = check_integer_in(L, 2, 1, MAX_IMAGE_SIDE);
  int height = check_integer_in(L, 3, 1, MAX_IMAGE_SIDE);
  return run_grid(L, grid_colors, pixel_grid(width, height), sizeof(Color));
}

// run_surface(program, nu, nv). Floats count exactly up to 2^24.
static int run_surface(lua_State *L) {
  int nu = check_integer_in(L, 2, 1, 1 << 24), nv = check_integer_in(L, 3, 1, 1 << 24);
  return run_grid(L, grid_points, (Grid){nu + 1, nv + 1, 0, nu, nv, false}, sizeof(Vec3));
}

static void add_discard(lua_State *L) {
  static const Type type = {.name = "discard", .plain = true};
  register_type(L, &type);
  push_module(L);
  new_object(L, &type);
  lua_setfield(L, -2, "discard");
  lua_pop(L, 1);
}

void open_shaders(lua_State *L) {
  static const luaL_Reg functions[] = {{"noise", noise}, {"hash", hash}, {NULL, NULL}};
  static const luaL_Reg internal[] = {
      {"to_color", unpack_color},       {"new_shader_instance", new_shader_instance},
      {"apply_program", apply_program}, {"run_fill", run_fill},
      {"run_surface", run_surface},     {NULL, NULL}};
  register_type(L, &SHADER_INSTANCE_TYPE);
  add_functions(L, functions);
  add_internal_functions(L, internal);
  add_discard(L);
  open_programs(L);
}
