// rast.mat3 and rast.mat4. A mat3 is worked on as the mat4 that leaves z alone, so both share
// every formula.
#include "lua/algebra.h"
#include "lua/fields.h"
#include "math/projection.h"
#include "math/transform.h"

typedef struct Matrix {
  int size;
  Mat4 full;
} Matrix;

// Where a matrix's row or column lies in its 4 × 4 form.
static int place(int size, int k) { return size == 3 && k == 2 ? 3 : k; }

static double *entry(Matrix *matrix, int row, int column) {
  return &matrix->full.m[place(matrix->size, row)][place(matrix->size, column)];
}

static bool to_matrix(lua_State *L, int index, Matrix *matrix) {
  const Mat4 *large = test_object(L, index, &MAT4_TYPE);
  const Mat3 *small = large ? NULL : test_object(L, index, &MAT3_TYPE);
  *matrix = large ? (Matrix){4, *large} : (Matrix){3, MAT4_IDENTITY};
  for (int k = 0; small && k < 9; k++) *entry(matrix, k / 3, k % 3) = small->m[k / 3][k % 3];
  return large || small;
}

static Matrix self(lua_State *L) {
  Matrix matrix;
  if (!to_matrix(L, 1, &matrix)) luaL_typeerror(L, 1, "mat3 or mat4");
  return matrix;
}

static int give(lua_State *L, int size, Mat4 full) {
  if (size == 4) {
    push_mat4(L, &full);
  } else {
    Mat3 *small = new_object(L, &MAT3_TYPE);
    for (int k = 0; k < 9; k++) small->m[k / 3][k % 3] = full.m[place(3, k / 3)][place(3, k % 3)];
  }
  return 1;
}

static int give_point(lua_State *L, int size, Vec3 point) {
  push_vector(L, (Vector){size, {point.x, point.y, size == 3 ? point.z : 0}});
  return 1;
}

static int construct(lua_State *L, int size) {
  Matrix matrix = {size, MAT4_IDENTITY}, given;
  if (lua_isnoneornil(L, 1)) return give(L, size, matrix.full);
  if (to_matrix(L, 1, &given) && given.size == size) return give(L, size, given.full);
  int count = size * size;
  if (!lua_istable(L, 1) || lua_rawlen(L, 1) != (lua_Unsigned)count)
    raise_message(L, "mat%d: expected a list of %d numbers, row by row, got %s", size, count,
                  describe_value(L, 1));
  for (int k = 0; k < count; k++) {
    if (lua_rawgeti(L, 1, k + 1) != LUA_TNUMBER)
      raise_message(L, "mat%d: item %d must be a number, got %s", size, k + 1,
                    describe_value(L, -1));
    *entry(&matrix, k / size, k % size) = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  return give(L, size, matrix.full);
}

static int multiply_vector(lua_State *L, const Matrix *matrix) {
  int size = matrix->size;
  Vector v;
  if (!to_vector(L, 2, &v) || v.size != size)
    raise_message(L,
                  "a mat%d multiplies a mat%d or a vec%d, got %s (for a vec%d, use :point or "
                  ":direction)",
                  size, size, size, describe_value(L, 2), size - 1);
  Vec4 r =
      mat4_apply(&matrix->full, (Vec4){v.at[0], v.at[1], size == 4 ? v.at[2] : 0, v.at[size - 1]});
  push_vector(L, size == 4 ? (Vector){4, {r.x, r.y, r.z, r.w}} : (Vector){3, {r.x, r.y, r.w}});
  return 1;
}

static int multiply(lua_State *L) {
  Matrix a = self(L), b;
  if (!to_matrix(L, 2, &b) || b.size != a.size) return multiply_vector(L, &a);
  return give(L, a.size, mat4_multiply(&a.full, &b.full));
}

static int carry(lua_State *L, Vec3 (*apply)(const Mat4 *, Vec3)) {
  Matrix matrix = self(L);
  int size = matrix.size - 1;
  return give_point(L, size, apply(&matrix.full, vector_xyz(check_vector_of(L, 2, size))));
}

static int point(lua_State *L) { return carry(L, mat4_point); }
static int direction(lua_State *L) { return carry(L, mat4_direction); }

static int get(lua_State *L) {
  Matrix matrix = self(L);
  int row = check_integer_in(L, 2, 1, matrix.size), column = check_integer_in(L, 3, 1, matrix.size);
  lua_pushnumber(L, *entry(&matrix, row - 1, column - 1));
  return 1;
}

static int unpack(lua_State *L) {
  Matrix matrix = self(L);
  int size = matrix.size;
  for (int k = 0; k < size * size; k++) lua_pushnumber(L, *entry(&matrix, k / size, k % size));
  return size * size;
}

// For rast's Lua files: nil for a singular matrix, where a pcall would hide other errors too.
static int try_inverse(lua_State *L) {
  Matrix matrix = self(L);
  if (mat4_invert(&matrix.full, &matrix.full)) return give(L, matrix.size, matrix.full);
  lua_pushnil(L);
  return 1;
}

static int inverse(lua_State *L) {
  try_inverse(L);
  if (lua_isnil(L, -1)) raise_message(L, "mat%d: a singular matrix has no inverse", self(L).size);
  return 1;
}

static int transpose(lua_State *L) {
  Matrix matrix = self(L);
  return give(L, matrix.size, mat4_transpose(&matrix.full));
}

static int determinant(lua_State *L) {
  Matrix matrix = self(L);
  lua_pushnumber(L, mat4_determinant(&matrix.full));
  return 1;
}

// In the plane, the rotation is an angle.
static int decompose(lua_State *L) {
  Matrix matrix = self(L);
  Trs trs = mat4_decompose(&matrix.full);
  give_point(L, matrix.size - 1, trs.translation);
  if (matrix.size == 4) {
    push_quat(L, trs.rotation);
  } else {
    lua_pushnumber(L, 2 * atan2(trs.rotation.z, trs.rotation.w));
  }
  give_point(L, matrix.size - 1, trs.scale);
  return 3;
}

static int equal(lua_State *L) {
  Matrix a, b;
  bool same = to_matrix(L, 1, &a) && to_matrix(L, 2, &b) && a.size == b.size;
  for (int k = 0; same && k < 16; k++) same = a.full.m[k / 4][k % 4] == b.full.m[k / 4][k % 4];
  lua_pushboolean(L, same);
  return 1;
}

static int to_string(lua_State *L) {
  Matrix matrix = self(L);
  lua_settop(L, 1);
  lua_pushfstring(L, "mat%d(", matrix.size);
  for (int row = 0; row < matrix.size; row++) {
    double numbers[4];
    for (int k = 0; k < matrix.size; k++) numbers[k] = *entry(&matrix, row, k);
    push_number_list(L, numbers, matrix.size);
    lua_pushstring(L, row + 1 < matrix.size ? "; " : ")");
  }
  lua_concat(L, lua_gettop(L) - 1);
  return 1;
}

// A vector, or its components one by one.
static Vec3 check_components(lua_State *L, int size) {
  if (lua_type(L, 2) != LUA_TNUMBER) return vector_xyz(check_vector_of(L, 1, size));
  Vector v = {0};
  for (int k = 0; k < size; k++) v.at[k] = luaL_checknumber(L, k + 1);
  return vector_xyz(v);
}

static int translate(lua_State *L, int size) {
  return give(L, size, mat4_translation(check_components(L, size - 1)));
}

static int scale(lua_State *L, int size) {
  Vec3 factors =
      lua_isnone(L, 2) ? vector_xyz(check_spread(L, 1, size - 1)) : check_components(L, size - 1);
  return give(L, size, mat4_scaling(factors));
}

#define SHEAR(key, row, column)                                                                    \
  { .name = (key), .kind = FIELD_NUMBER, .offset = offsetof(Mat4, m[row][column]) }

static int shear(lua_State *L, int size) {
  static const Field in_space[] = {SHEAR("xz", 0, 2),
                                   SHEAR("yz", 1, 2),
                                   SHEAR("zx", 2, 0),
                                   SHEAR("zy", 2, 1),
                                   SHEAR("xy", 0, 1),
                                   SHEAR("yx", 1, 0),
                                   {0}};
  const Field *in_plane = in_space + 4;
  Mat4 matrix = MAT4_IDENTITY;
  read_options(L, 1, size == 4 ? in_space : in_plane, &matrix, 0, "shear");
  return give(L, size, matrix);
}

static int construct3(lua_State *L) { return construct(L, 3); }
static int construct4(lua_State *L) { return construct(L, 4); }
static int translate3(lua_State *L) { return translate(L, 3); }
static int translate4(lua_State *L) { return translate(L, 4); }
static int scale3(lua_State *L) { return scale(L, 3); }
static int scale4(lua_State *L) { return scale(L, 4); }
static int shear3(lua_State *L) { return shear(L, 3); }
static int shear4(lua_State *L) { return shear(L, 4); }

static Vec3 optional_point(lua_State *L, int index, int size) {
  return lua_isnoneornil(L, index) ? (Vec3){0} : vector_xyz(check_vector_of(L, index, size));
}

static int rotate3(lua_State *L) {
  double angle = check_finite(L, 1);
  return give(L, 3, mat4_rotation(angle, (Vec3){0, 0, 1}, optional_point(L, 2, 2)));
}

static int rotate4(lua_State *L) {
  double angle = check_finite(L, 1);
  Vec3 axis = check_direction(L, 2);
  return give(L, 4, mat4_rotation(angle, axis, optional_point(L, 3, 3)));
}

static int euler(lua_State *L) {
  return give(L, 4, quat_to_matrix(quat_from_euler(check_components(L, 3))));
}

static int trs(lua_State *L) {
  Trs parts = {optional_point(L, 1, 3), QUAT_IDENTITY, {1, 1, 1}};
  if (!lua_isnoneornil(L, 2)) parts.rotation = check_quat(L, 2);
  if (!lua_isnoneornil(L, 3)) parts.scale = vector_xyz(check_spread(L, 3, 3));
  return give(L, 4, mat4_from_trs(&parts));
}

static int look_at(lua_State *L) {
  Vec3 eye = check_vec3(L, 1), forward = vec3_sub(check_vec3(L, 2), eye);
  Vec3 up = lua_isnoneornil(L, 3) ? (Vec3){0, 1, 0} : check_direction(L, 3);
  luaL_argcheck(L, isnormal(vec3_length(forward)), 2, "the target must be finite and not the eye");
  return give(L, 4, mat4_look_along(eye, forward, up));
}

static void check_depth_range(lua_State *L, int index, double *near, double *far) {
  *near = check_finite(L, index);
  *far = luaL_checknumber(L, index + 1);
  luaL_argcheck(L, *near > 0, index, "near must be above 0");
  luaL_argcheck(L, *far > *near, index + 1, "far must be beyond near");
}

static int perspective(lua_State *L) {
  double fov = luaL_checknumber(L, 1), aspect = check_finite(L, 2), near, far;
  check_fov(L, fov, "perspective");
  luaL_argcheck(L, aspect > 0, 2, "aspect must be above 0");
  check_depth_range(L, 3, &near, &far);
  return give(L, 4, mat4_perspective(fov, aspect, near, far));
}

static void check_sides(lua_State *L, int index, double *first, double *second) {
  *first = check_finite(L, index);
  *second = check_finite(L, index + 1);
  luaL_argcheck(L, *first != *second, index + 1, "opposite sides must differ");
}

static int frustum(lua_State *L) {
  ViewVolume volume;
  check_sides(L, 1, &volume.left, &volume.right);
  check_sides(L, 3, &volume.bottom, &volume.top);
  check_depth_range(L, 5, &volume.near, &volume.far);
  return give(L, 4, mat4_frustum(volume));
}

static int orthographic(lua_State *L) {
  ViewVolume volume;
  check_sides(L, 1, &volume.left, &volume.right);
  check_sides(L, 3, &volume.bottom, &volume.top);
  check_sides(L, 5, &volume.near, &volume.far);
  return give(L, 4, mat4_orthographic(volume));
}

static int viewport(lua_State *L) {
  double width = check_finite(L, 1);
  return give(L, 4, mat4_viewport(width, check_finite(L, 2)));
}

static int planar_shadow(lua_State *L) {
  Vec4 plane = check_vec4(L, 1);
  return give(L, 4, mat4_planar_shadow(plane, check_vec4(L, 2)));
}

static const luaL_Reg METHODS[] = {{"point", point},
                                   {"direction", direction},
                                   {"get", get},
                                   {"unpack", unpack},
                                   {"inverse", inverse},
                                   {"transpose", transpose},
                                   {"determinant", determinant},
                                   {"decompose", decompose},
                                   {NULL, NULL}};

static const luaL_Reg METAMETHODS[] = {{"__mul", multiply},
                                       {"__eq", equal},
                                       {"__tostring", to_string},
                                       {"__newindex", refuse_assignment},
                                       {NULL, NULL}};

const Type MAT3_TYPE = {.name = "mat3",
                        .size = sizeof(Mat3),
                        .methods = METHODS,
                        .metamethods = METAMETHODS,
                        .plain = true};
const Type MAT4_TYPE = {.name = "mat4",
                        .size = sizeof(Mat4),
                        .methods = METHODS,
                        .metamethods = METAMETHODS,
                        .plain = true};

void open_matrices(lua_State *L) {
  static const luaL_Reg in_plane[] = {{"translate", translate3},
                                      {"scale", scale3},
                                      {"shear", shear3},
                                      {"rotate", rotate3},
                                      {NULL, NULL}};
  static const luaL_Reg in_space[] = {{"translate", translate4},
                                      {"scale", scale4},
                                      {"shear", shear4},
                                      {"rotate", rotate4},
                                      {"euler", euler},
                                      {"trs", trs},
                                      {"look_at", look_at},
                                      {"perspective", perspective},
                                      {"frustum", frustum},
                                      {"orthographic", orthographic},
                                      {"viewport", viewport},
                                      {"planar_shadow", planar_shadow},
                                      {NULL, NULL}};
  register_type(L, &MAT3_TYPE);
  register_type(L, &MAT4_TYPE);
  add_family(L, "mat3", construct3, in_plane);
  add_family(L, "mat4", construct4, in_space);
  add_internal_functions(L, (luaL_Reg[]){{"try_inverse", try_inverse}, {NULL, NULL}});
}
