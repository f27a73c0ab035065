// What the bindings of vectors, quaternions and matrices share, and offer to other bindings.
#pragma once

#include "lua/values.h"
#include "math/quaternion.h"

// What a mat3 userdata holds. A quat holds a Quat.
typedef struct Mat3 {
  double m[3][3]; // [row][column]
} Mat3;

void open_vectors(lua_State *L);
void open_quaternions(lua_State *L);
void open_matrices(lua_State *L);

// A vector of that size, or a number for each of its components.
Vector check_spread(lua_State *L, int index, int size);

// Finite, and not zero.
Vec3 check_direction(lua_State *L, int index);

// A quat, or { x, y, z, w }.
Quat check_quat(lua_State *L, int index);
void push_quat(lua_State *L, Quat quat);

// Raises unless `fov` is above 0 and below pi, suggesting math.rad for what looks like degrees.
void check_fov(lua_State *L, double fov, const char *what);

// Pushes the numbers with commas between them, whole ones without a fraction.
const char *push_number_list(lua_State *L, const double *numbers, int count);

// The __newindex of an immutable type.
int refuse_assignment(lua_State *L);

// Makes `index` the __index of a registered type, with the type's methods as its upvalue.
void set_index(lua_State *L, const Type *type, lua_CFunction index);

static inline Vec3 vector_xyz(Vector v) { return (Vec3){v.at[0], v.at[1], v.at[2]}; }
