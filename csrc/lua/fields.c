#include "lua/fields.h"

#include "lua/values.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { MAX_NAMES = 64, MAX_COMPARED = 40 };

static int smallest(int a, int b) { return a < b ? a : b; }

// Levenshtein's distance, ignoring letter case.
static int edit_distance(const char *a, const char *b) {
  int row[MAX_COMPARED + 1], width = (int)strnlen(b, MAX_COMPARED);
  for (int j = 0; j <= MAX_COMPARED; j++) row[j] = j;
  for (int i = 0; a[i] && i < MAX_COMPARED; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < width; j++) {
      int replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
      diagonal = row[j + 1];
      row[j + 1] = smallest(replace, smallest(row[j], row[j + 1]) + 1);
    }
  }
  return row[width];
}

static _Noreturn void raise_unknown(lua_State *L, int index, const char *const *names,
                                    const char *what, const char *noun) {
  const char *given = luaL_tolstring(L, index, NULL), *nearest = names[0];
  if (!nearest) raise_message(L, "%s: unknown %s '%s'", what, noun, given);
  for (; *names; names++)
    if (edit_distance(given, *names) < edit_distance(given, nearest)) nearest = *names;
  raise_message(L, "%s: unknown %s '%s' (did you mean '%s'?)", what, noun, given, nearest);
}

static void list_names(const Field *fields, const char *names[MAX_NAMES + 1]) {
  int count = 0;
  for (; fields && fields[count].name && count < MAX_NAMES; count++)
    names[count] = fields[count].name;
  names[count] = NULL;
}

void raise_unknown_field(lua_State *L, int key, const Field *fields, const char *what,
                         const char *noun) {
  const char *names[MAX_NAMES + 1];
  list_names(fields, names);
  raise_unknown(L, key, names, what, noun);
}

static int position_in(lua_State *L, int index, const char *const *names) {
  size_t length = 0;
  const char *given = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
  for (int i = 0; given && names[i]; i++)
    if (*given == *names[i] && strcmp(given, names[i]) == 0 && strlen(given) == length) return i;
  return -1;
}

int check_choice(lua_State *L, int index, const char *const *names, const char *what) {
  int position = position_in(L, index, names);
  if (position < 0) raise_unknown(L, index, names, what, "value");
  return position;
}

void raise_bad_field(lua_State *L, const Access *access, int value, const char *expected) {
  raise_message(L, "%s: '%s' must be %s, got %s", access->what, access->field->name, expected,
                describe_value(L, value));
}

static double number_in_range(lua_State *L, const Access *access, int value, bool whole) {
  const Field *field = access->field;
  bool bounded = field->low != 0 || field->high != 0;
  double number = lua_type(L, value) == LUA_TNUMBER ? lua_tonumber(L, value) : NAN;
  bool fits = whole ? fabs(number) <= INT_MAX && number == floor(number) : isfinite(number);
  if (fits && (!bounded || (number >= field->low && number <= field->high))) return number;
  char expected[96];
  const char *form = !bounded             ? "%s"
                     : isinf(field->high) ? "%s, %.10g or more"
                                          : "%s from %.10g to %.10g";
  (void)snprintf(expected, sizeof expected, form, whole ? "an integer" : "a finite number",
                 field->low, field->high);
  raise_bad_field(L, access, value, expected);
}

static int choice_of(lua_State *L, const Access *access, int value) {
  int position = position_in(L, value, access->field->names);
  if (position < 0)
    raise_unknown(L, value, access->field->names, access->what, access->field->name);
  return position;
}

static void assign_object_field(lua_State *L, const Access *access, int value, void **member) {
  const Type *type = access->field->type;
  void *object = test_object(L, value, type);
  if (!object && !lua_isnil(L, value))
    raise_bad_field(L, access, value, lua_pushfstring(L, "a %s", type->name));
  if (access->owner) {
    lua_pushvalue(L, value);
    keep(L, access->owner, access->field->name);
  }
  *member = object;
}

void assign_field(lua_State *L, const Access *access, int value) {
  const Field *field = access->field;
  void *member = (char *)access->target + field->offset;
  value = lua_absindex(L, value);
  bool unset = field->optional && lua_isnil(L, value);
  switch (field->kind) {
  case FIELD_NUMBER:
    *(double *)member = unset ? NAN : number_in_range(L, access, value, false);
    break;
  case FIELD_INTEGER: *(int *)member = (int)number_in_range(L, access, value, true); break;
  case FIELD_BOOLEAN:
    if (!lua_isboolean(L, value)) raise_bad_field(L, access, value, "true or false");
    *(bool *)member = lua_toboolean(L, value);
    break;
  case FIELD_CHOICE: *(int *)member = choice_of(L, access, value); break;
  case FIELD_VEC3:
    if (!to_finite_vec3(L, value, member)) raise_bad_field(L, access, value, "3 finite numbers");
    break;
  case FIELD_COLOR:
    if (unset) *(Color *)member = (Color){NAN, NAN, NAN, 1};
    if (!unset && !to_color(L, value, member)) raise_bad_field(L, access, value, COLOR_FORMS);
    break;
  case FIELD_MAT4:
    if (!to_finite_mat4(L, value, member)) raise_bad_field(L, access, value, "a finite mat4");
    break;
  case FIELD_OBJECT: assign_object_field(L, access, value, member); break;
  case FIELD_CUSTOM:
    if (field->set) field->set(L, access, value);
    break;
  }
}

static bool is_unset(const Field *field, const void *member) {
  if (field->kind == FIELD_NUMBER) return isnan(*(const double *)member);
  return field->kind == FIELD_COLOR && isnan(((const Color *)member)->r);
}

void push_field(lua_State *L, const Access *access) {
  const Field *field = access->field;
  const void *member = (char *)access->target + field->offset;
  if (field->get) {
    field->get(L, access);
    return;
  }
  if (is_unset(field, member)) {
    lua_pushnil(L);
    return;
  }
  switch (field->kind) {
  case FIELD_NUMBER: lua_pushnumber(L, *(const double *)member); break;
  case FIELD_INTEGER: lua_pushinteger(L, *(const int *)member); break;
  case FIELD_BOOLEAN: lua_pushboolean(L, *(const bool *)member); break;
  case FIELD_CHOICE: lua_pushstring(L, field->names[*(const int *)member]); break;
  case FIELD_VEC3: push_vec3(L, *(const Vec3 *)member); break;
  case FIELD_COLOR: push_color(L, *(const Color *)member); break;
  case FIELD_MAT4: push_mat4(L, member); break;
  case FIELD_OBJECT:
  case FIELD_CUSTOM: push_kept(L, access->owner, field->name); break;
  }
}

// Returns a bit for each of `names` that the table has.
static uint64_t check_keys(lua_State *L, int table, const char *const *names, const char *what) {
  if (lua_isnoneornil(L, table)) return 0;
  if (!lua_istable(L, table))
    raise_message(L, "%s: expected a table of options, got %s", what, describe_value(L, table));
  uint64_t present = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    int position = position_in(L, -2, names);
    if (position < 0) raise_unknown(L, lua_absindex(L, -2), names, what, "option");
    present |= (uint64_t)1 << position;
  }
  return lua_getmetatable(L, table) ? (lua_pop(L, 1), UINT64_MAX) : present;
}

void read_options(lua_State *L, int index, const Field *fields, void *target, int owner,
                  const char *what) {
  const char *names[MAX_NAMES + 1];
  list_names(fields, names);
  index = lua_absindex(L, index);
  owner = owner ? lua_absindex(L, owner) : 0;
  uint64_t present = check_keys(L, index, names, what);
  for (int i = 0; fields && names[i]; i++) {
    if (!(present >> i & 1)) continue;
    if (lua_getfield(L, index, names[i]) != LUA_TNIL)
      assign_field(L, &(Access){&fields[i], target, owner, what}, -1);
    lua_pop(L, 1);
  }
}

static void read_names(lua_State *L, int list, const char *names[MAX_NAMES + 1]) {
  luaL_checktype(L, list, LUA_TTABLE);
  int count = 0;
  for (; count < MAX_NAMES && lua_rawgeti(L, list, count + 1) == LUA_TSTRING; lua_pop(L, 1))
    names[count++] = lua_tostring(L, -1);
  names[count] = NULL;
}

static int check_keys_for_lua(lua_State *L) {
  const char *names[MAX_NAMES + 1], *what = luaL_checkstring(L, 3);
  read_names(L, 2, names);
  check_keys(L, 1, names, what);
  return 0;
}

static int check_choice_for_lua(lua_State *L) {
  const char *names[MAX_NAMES + 1], *what = luaL_checkstring(L, 3);
  read_names(L, 2, names);
  lua_pushinteger(L, check_choice(L, 1, names, what) + 1);
  return 1;
}

void open_fields(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"check_keys", check_keys_for_lua}, {"check_choice", check_choice_for_lua}, {NULL, NULL}};
  add_internal_functions(L, functions);
}
