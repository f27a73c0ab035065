// The entry point of rast.core, and what concerns the process as a whole.
#include "base/memory.h"
#include "base/pool.h"
#include "base/simd.h"
#include "lua/fields.h"
#include "lua/values.h"

#include <stdlib.h>

static int threads(lua_State *L) {
  if (!lua_isnoneornil(L, 1)) pool_set_threads(check_integer_in(L, 1, 1, MAX_THREADS));
  lua_pushinteger(L, pool_threads());
  return 1;
}

static int simd(lua_State *L) {
  lua_pushstring(L, SIMD_NAMES[simd_in_use()]);
  return 1;
}

static int memory(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)memory_in_use());
  lua_pushinteger(L, (lua_Integer)allocations_made());
  return 2;
}

static int fail_after(lua_State *L) {
  lua_pushinteger(L, fail_allocation_after(luaL_checkinteger(L, 1)));
  return 1;
}

static void apply_environment(lua_State *L) {
  const char *count = getenv("RAST_THREADS"), *set = getenv("RAST_SIMD");
  if (count && *count) {
    char *end = NULL;
    long wanted = strtol(count, &end, 10);
    if (*end || wanted < 1 || wanted > MAX_THREADS)
      raise_message(L, "RAST_THREADS must be from 1 to %d, got \"%s\"", MAX_THREADS, count);
    pool_set_threads((int)wanted);
  }
  if (set && *set) {
    lua_pushstring(L, set);
    check_choice(L, -1, SIMD_NAMES, "RAST_SIMD");
    lua_pop(L, 1);
  }
}

// A worker that outlived the library would return into unmapped code.
__attribute__((destructor)) static void join_workers_at_unload(void) { pool_stop(); }

__attribute__((visibility("default"))) int luaopen_rast_core(lua_State *L) {
  static const luaL_Reg functions[] = {{"threads", threads}, {"simd", simd}, {NULL, NULL}};
  static const luaL_Reg internal[] = {
      {"memory", memory}, {"fail_allocation_after", fail_after}, {NULL, NULL}};
  static void (*const parts[])(lua_State *) = {
      open_fields,  open_math,        open_meshes,  open_geometry, open_curves,  open_textures,
      open_shaders, open_scenes,      open_shadows, open_implicit, open_formats, open_paths,
      open_gltf,    open_gltf_output, open_deform,  open_movies,   open_system};
  luaL_checkversion(L);
  apply_environment(L);
  add_functions(L, functions);
  add_internal_functions(L, internal);
  for (size_t i = 0; i < COUNT_OF(parts); i++) parts[i](L);
  push_internal(L);
  push_module(L);
  lua_setfield(L, -2, "public");
  return 1;
}
