// The clock, the terminal and the allocator, for rast's Lua files.
#include "lua/values.h"

#include <malloc.h>
#include <time.h>
#include <unistd.h>

// Seconds of real time, where os.clock adds up all threads.
static int now(lua_State *L) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  lua_pushnumber(L, (double)time.tv_sec + (double)time.tv_nsec * 1e-9);
  return 1;
}

static int stderr_is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(STDERR_FILENO));
  return 1;
}

// Fresh pages cost a short run a tenth of its time. Only a program that owns the process may ask.
static int keep_freed_memory(lua_State *L) {
  (void)L;
#ifdef M_TOP_PAD
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 32 << 20);
#endif
  return 0;
}

void open_system(lua_State *L) {
  static const luaL_Reg functions[] = {{"now", now},
                                       {"stderr_is_terminal", stderr_is_terminal},
                                       {"keep_freed_memory", keep_freed_memory},
                                       {NULL, NULL}};
  add_internal_functions(L, functions);
}
