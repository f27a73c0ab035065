// Takes what lua/rast/shader/assemble.lua makes.
#include "lua/program.h"

#include "base/memory.h"
#include "lua/types.h"
#include "lua/values.h"
#include "shader/instructions.h"

static void release_program(void *program) { program_free(program); }

const Type PROGRAM_TYPE = {.name = "program", .size = sizeof(Program), .release = release_program};

static int integer_field(lua_State *L, const char *name) {
  lua_getfield(L, 1, name);
  int number = (int)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return number;
}

// Leaves the list on the stack.
static size_t push_list(lua_State *L, const char *name) {
  lua_getfield(L, 1, name);
  luaL_checktype(L, -1, LUA_TTABLE);
  return lua_rawlen(L, -1);
}

static void read_code(lua_State *L, Program *program) {
  size_t count = push_list(L, "code");
  program->code = check_memory(L, allocate(count, sizeof *program->code));
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, -1, (lua_Integer)i + 1);
    program->code[i] = (uint32_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
  }
  program->body = (size_t)integer_field(L, "body");
}

// From a table of numbers by the cell's operand.
static void set_cells(lua_State *L, int table, Program *program) {
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    double value = lua_tonumber(L, -1);
    program->cells[lua_tointeger(L, -2) / (int)sizeof(Cell)] = (Cell){value, (float)value};
  }
}

static void read_cells(lua_State *L, Program *program) {
  program->cell_count = integer_field(L, "cell_count");
  program->table_cell_count = integer_field(L, "table_cell_count");
  size_t count = (size_t)program->table_cell_count + (size_t)program->cell_count;
  Cell *tables = check_memory(L, allocate_zeroed(count, sizeof(Cell)));
  program->cells = tables + program->table_cell_count;
  lua_getfield(L, 1, "changes_cells");
  program->changes_cells = lua_toboolean(L, -1);
  push_list(L, "constants");
  set_cells(L, lua_gettop(L), program);
}

static void read_textures(lua_State *L, Program *program) {
  size_t count = push_list(L, "by_direction");
  program->textures = check_memory(L, allocate_zeroed(count, sizeof *program->textures));
  program->texture_count = (int)count;
  for (int i = 0; i < program->texture_count; i++) {
    lua_rawgeti(L, -1, i + 1);
    program->textures[i].by_direction = lua_toboolean(L, -1);
    lua_pop(L, 1);
  }
}

// new_program(assembly). It can run once set_uniforms has been called.
static int new_program(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  Program *program = new_object(L, &PROGRAM_TYPE);
  read_code(L, program);
  read_textures(L, program);
  read_cells(L, program);
  size_t length = 0;
  lua_getfield(L, 1, "messages");
  const char *messages = luaL_checklstring(L, -1, &length);
  program->messages = check_memory(L, allocate_copy(messages, length + 1, 1));
  program->may_fail = length > 0;
  program->column_count = integer_field(L, "column_count");
  program->memory_size = program_memory_size(program);
  lua_settop(L, 2);
  return 1;
}

// set_uniforms(program, numbers by cell, list of textures). The program keeps that list alive.
static int set_uniforms(lua_State *L) {
  Program *program = check_object(L, 1, &PROGRAM_TYPE);
  luaL_checktype(L, 2, LUA_TTABLE);
  luaL_checktype(L, 3, LUA_TTABLE);
  lua_settop(L, 3);
  for (int i = 0; i < program->texture_count; i++) {
    lua_rawgeti(L, 3, i + 1);
    program->textures[i].texture = check_object(L, -1, &TEXTURE_TYPE);
    lua_pop(L, 1);
  }
  keep(L, 1, "textures");
  set_cells(L, 2, program);
  WIDE_PICK(program_set_up)(program);
  return 0;
}

// machine(): each instruction's number by its name, and the sizes that code depends on
static int machine(lua_State *L) {
  lua_newtable(L);
  for (int i = 0; INSTRUCTION_NAMES[i]; i++) set_integer(L, INSTRUCTION_NAMES[i], i);
  lua_newtable(L);
  set_integer(L, "cell_size", sizeof(Cell));
  set_integer(L, "cells_per_column", CELLS_PER_COLUMN);
  set_integer(L, "cells_per_line", CACHE_LINE / sizeof(Cell));
  set_integer(L, "max_depth", MAX_DEPTH);
  return 2;
}

void open_programs(lua_State *L) {
  static const luaL_Reg internal[] = {{"new_program", new_program},
                                      {"set_uniforms", set_uniforms},
                                      {"machine", machine},
                                      {NULL, NULL}};
  register_type(L, &PROGRAM_TYPE);
  add_internal_functions(L, internal);
}
