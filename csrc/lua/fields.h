// The one option parser. A list of Fields maps names to the members of a struct, and serves an
// options table and an object's fields alike.
#pragma once

#include "lua/object.h"

typedef enum FieldKind {
  FIELD_NUMBER,  // double, finite, from `low` to `high` unless both are 0
  FIELD_INTEGER, // int, likewise
  FIELD_BOOLEAN, // bool
  FIELD_CHOICE,  // an enum, spelled as one of `names`
  FIELD_VEC3,    // Vec3, finite
  FIELD_COLOR,   // Color
  FIELD_MAT4,    // Mat4, finite
  FIELD_OBJECT,  // a pointer to an object of `type`, which the owner keeps alive
  FIELD_CUSTOM   // `get` and `set`; with no `set`, the caller reads the option itself
} FieldKind;

// One field of one struct. `owner` is the stack index of the userdata that holds it, or 0.
typedef struct Access {
  const Field *field;
  void *target;
  int owner;
  const char *what; // starts each message: "material"
} Access;

// A list ends with a zeroed entry.
struct Field {
  const char *name;
  FieldKind kind;
  bool optional; // nil is NaN in a number or a colour's red; an object is always optional
  bool fixed;    // cannot be assigned after construction
  size_t offset;
  double low, high;
  const char *const *names; // ends with NULL
  const Type *type;
  void (*get)(lua_State *L, const Access *access);
  void (*set)(lua_State *L, const Access *access, int value);
};

// Starts an entry for the member of the same name: {FIELD(Light, radius, NUMBER), .high = 10}.
#define FIELD(Struct, member, KIND)                                                                \
  .name = #member, .kind = FIELD_##KIND, .offset = offsetof(Struct, member)

// Assigns, in the order of `fields`, each option in the table at `index`, which may be nil or
// absent. An unknown key raises.
void read_options(lua_State *L, int index, const Field *fields, void *target, int owner,
                  const char *what);

void assign_field(lua_State *L, const Access *access, int value);
void push_field(lua_State *L, const Access *access);

// The position in `names` of the string at `index`. Otherwise raises, naming the nearest.
int check_choice(lua_State *L, int index, const char *const *names, const char *what);

// "material: 'color' must be <expected>, got <the value>"
_Noreturn void raise_bad_field(lua_State *L, const Access *access, int value, const char *expected);
_Noreturn void raise_unknown_field(lua_State *L, int key, const Field *fields, const char *what,
                                   const char *noun);

// Gives rast's Lua files the same messages: check_keys(options, names, what) and
// check_choice(value, names, what).
void open_fields(lua_State *L);
