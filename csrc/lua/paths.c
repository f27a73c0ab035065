// What rast's Lua files need of the file system beyond the standard library.
#include "lua/formats.h"

#include "base/file.h"
#include "base/memory.h"
#include "lua/values.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

// The absolute path without links, and whether it is a folder; nothing if it does not exist.
static int real_path(lua_State *L) {
  char real[PATH_MAX];
  struct stat status;
  if (!realpath(check_path(L, 1), real) || stat(real, &status)) return 0;
  lua_pushstring(L, real);
  lua_pushboolean(L, S_ISDIR(status.st_mode));
  return 2;
}

typedef struct Held {
  DIR *folder;
  Bytes bytes;
} Held;

static void release_held(void *object) {
  Held *held = object;
  if (held->folder) closedir(held->folder);
  release(held->bytes.data);
}

static const Type HELD_TYPE = {
    .name = "open file", .size = sizeof(Held), .release = release_held, .closable = true};

static Held *push_held(lua_State *L) {
  Held *held = new_object(L, &HELD_TYPE);
  lua_toclose(L, -1);
  return held;
}

// Empty for a folder that cannot be read.
static int list_folder(lua_State *L) {
  const char *path = check_path(L, 1);
  Held *held = push_held(L);
  held->folder = opendir(path);
  lua_newtable(L);
  lua_Integer count = 0;
  for (const struct dirent *entry = NULL; held->folder && (entry = readdir(held->folder));) {
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

// The bytes of a regular file, or nil and a message.
static int read_file(lua_State *L) {
  const char *path = check_path(L, 1);
  Held *held = push_held(L);
  Error error = error_for(L);
  if (file_read(path, &held->bytes, &error)) {
    lua_pushlstring(L, held->bytes.data, held->bytes.size);
    return 1;
  }
  lua_pushnil(L);
  lua_pushstring(L, error.message);
  return 2;
}

static int write_file(lua_State *L) {
  size_t size = 0;
  const char *path = check_path(L, 1), *bytes = luaL_checklstring(L, 2, &size);
  Output output;
  Error error = error_for(L);
  if (!output_open(&output, path, &error)) raise_error(L, &error);
  output_write(&output, bytes, size);
  if (!output_commit(&output, &error)) raise_error(L, &error);
  return 0;
}

void open_paths(lua_State *L) {
  static const luaL_Reg functions[] = {{"real_path", real_path},
                                       {"list_folder", list_folder},
                                       {"read_file", read_file},
                                       {"write_file", write_file},
                                       {NULL, NULL}};
  register_type(L, &HELD_TYPE);
  add_internal_functions(L, functions);
}
