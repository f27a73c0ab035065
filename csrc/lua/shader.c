// What lua/rast/shader needs from C.
#include "lua/values.h"

// to_color(value): linear r, g, b and a, or nothing
static int unpack_color(lua_State *L) {
  Color color;
  if (!to_color(L, 1, &color)) return 0;
  const float channels[] = {color.r, color.g, color.b, color.a};
  for (int k = 0; k < 4; k++) lua_pushnumber(L, channels[k]);
  return 4;
}

void open_shaders(lua_State *L) {
  static const luaL_Reg internal[] = {{"to_color", unpack_color}, {NULL, NULL}};
  add_internal_functions(L, internal);
}
