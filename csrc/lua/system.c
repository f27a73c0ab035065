#include "lua/system.h"

#include "lua/values.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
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

// Nothing for a missing file. Otherwise a string that is equal for all the names of one file, a
// string that changes when it is saved, and whether it is a folder.
static int file_status(lua_State *L) {
  struct stat status;
  if (stat(check_path(L, 1), &status)) return 0;
  lua_pushfstring(L, "%I:%I", (lua_Integer)status.st_dev, (lua_Integer)status.st_ino);
  lua_pushfstring(L, "%I:%I:%I", (lua_Integer)status.st_mtim.tv_sec,
                  (lua_Integer)status.st_mtim.tv_nsec, (lua_Integer)status.st_size);
  lua_pushboolean(L, S_ISDIR(status.st_mode));
  return 3;
}

static int make_folder(lua_State *L) {
  const char *path = check_path(L, 1);
  if (mkdir(path, 0777) && errno != EEXIST)
    raise_message(L, "cannot make the folder %s: %s", path, strerror(errno));
  return 0;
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
                                       {"file_status", file_status},
                                       {"make_folder", make_folder},
                                       {"keep_freed_memory", keep_freed_memory},
                                       {NULL, NULL}};
  add_internal_functions(L, functions);
}
