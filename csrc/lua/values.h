// Vectors, matrices, colours and paths, to and from the Lua stack. A to_ function returns false
// and leaves its output alone where a check_ function raises.
#pragma once

#include "lua/types.h"
#include "math/matrix.h"

#include <stdint.h>

#define COLOR_FORMS "a colour (\"#rrggbb\", a number or { r, g, b[, a] })"

// What a vec2, vec3 or vec4 userdata holds.
typedef struct Vector {
  int size;
  double at[4];
} Vector;

// A vector userdata, or a list of 2 to 4 numbers.
bool to_vector(lua_State *L, int index, Vector *vector);
bool to_finite_vec3(lua_State *L, int index, Vec3 *vector);
bool to_finite_mat4(lua_State *L, int index, Mat4 *matrix);
bool to_color(lua_State *L, int index, Color *color);

// `size` is 2 to 4, or 0 for any.
Vector check_vector_of(lua_State *L, int index, int size);
Vec3 check_vec3(lua_State *L, int index);
Vec4 check_vec4(lua_State *L, int index);
Mat4 check_mat4(lua_State *L, int index);
Color check_color(lua_State *L, int index);
double check_finite(lua_State *L, int index);
int check_integer_in(lua_State *L, int index, int low, int high);
const char *check_path(lua_State *L, int index);

void push_vector(lua_State *L, Vector vector);
void push_vec3(lua_State *L, Vec3 vector);
void push_vec4(lua_State *L, Vec4 vector);
void push_color(lua_State *L, Color color); // as a linear vec4
void push_mat4(lua_State *L, const Mat4 *matrix);

// Sets a field of the table on top of the stack.
void set_integer(lua_State *L, const char *key, lua_Integer value);

// Pushes and returns a few words on a value, for a message.
const char *describe_value(lua_State *L, int index);
