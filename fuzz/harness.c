// libFuzzer's entry points, for a target written in Lua: the module that RAST_FUZZ_TARGET names.
// The compiler reports the paths taken in C, and a hook those taken in Lua.
#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int luaopen_rast_core(lua_State *L);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { TARGET = 1, COUNTERS = 1 << 14 };

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t line_counters[COUNTERS];
static lua_State *state;

static void count_line(lua_State *L, lua_Debug *line) {
  lua_getinfo(L, "S", line);
  size_t place = (uintptr_t)line->source / 16 * 997 + (size_t)line->currentline;
  line_counters[place % COUNTERS] = 1;
}

// Any error that the target lets through is a finding.
static void call(int arguments, int results) {
  if (lua_pcall(state, arguments, results, 0) == LUA_OK) return;
  (void)fprintf(stderr, "%s\n", lua_tostring(state, -1));
  abort();
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
  (void)count, (void)arguments;
  state = luaL_newstate();
  luaL_openlibs(state);
  luaL_requiref(state, "rast.core", luaopen_rast_core, 0);
  lua_settop(state, 0);
  lua_getglobal(state, "require");
  lua_pushstring(state, getenv("RAST_FUZZ_TARGET"));
  call(1, 1);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lua_getfield(state, TARGET, "run");
  lua_pushlstring(state, (const char *)data, size);
  lua_sethook(state, count_line, LUA_MASKLINE, 0);
  call(1, 0);
  lua_sethook(state, NULL, 0, 0);
  return 0;
}

// A target's `mutate` knows its format, and returns nothing to leave an input to libFuzzer.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  lua_settop(state, TARGET);
  if (lua_getfield(state, TARGET, "mutate") != LUA_TNIL) {
    lua_pushlstring(state, (const char *)data, size);
    lua_pushinteger(state, seed);
    call(2, 1);
  }
  size_t length = 0;
  const char *bytes = lua_tolstring(state, -1, &length);
  if (!bytes || length > capacity) return LLVMFuzzerMutate(data, size, capacity);
  memcpy(data, bytes, length);
  return length;
}
