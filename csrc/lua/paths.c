// What rast's Lua files need of the file system beyond the standard library.
#include "base/file.h"
#include "base/memory.h"
#include "lua/values.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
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

static void release_folder(void *object) {
  DIR *folder = *(DIR **)object;
  if (folder) closedir(folder);
}

static void release_bytes(void *bytes) { release(((Bytes *)bytes)->data); }

static const Type FOLDER_TYPE = {
    .name = "folder", .size = sizeof(DIR *), .release = release_folder, .closable = true};
const Type BYTES_TYPE = {
    .name = "bytes", .size = sizeof(Bytes), .release = release_bytes, .closable = true};

// Empty for a folder that cannot be read.
static int list_folder(lua_State *L) {
  const char *path = check_path(L, 1);
  DIR **folder = push_temporary(L, &FOLDER_TYPE);
  *folder = opendir(path);
  lua_newtable(L);
  lua_Integer count = 0;
  for (const struct dirent *entry = NULL; *folder && (entry = readdir(*folder));) {
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

// The bytes of a regular file, or nil and a message.
static int read_file(lua_State *L) {
  const char *path = check_path(L, 1);
  Bytes *bytes = push_temporary(L, &BYTES_TYPE);
  Error error = error_for(L);
  if (file_read(path, bytes, &error)) {
    lua_pushlstring(L, bytes->data, bytes->size);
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
                                       {"file_status", file_status},
                                       {"make_folder", make_folder},
                                       {"list_folder", list_folder},
                                       {"read_file", read_file},
                                       {"write_file", write_file},
                                       {NULL, NULL}};
  register_type(L, &FOLDER_TYPE);
  register_type(L, &BYTES_TYPE);
  add_internal_functions(L, functions);
}
