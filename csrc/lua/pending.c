// Weak definitions of the parts that are not written yet, so that the module links.
#include "lua/values.h"

#define PENDING(name)                                                                              \
  __attribute__((weak)) void open_##name(lua_State *L) { (void)L; }
#define PENDING_TYPE(NAME, text, bytes)                                                            \
  __attribute__((weak)) const Type NAME##_TYPE = {.name = (text), .size = (bytes)};

PENDING(math)
PENDING(meshes)
PENDING(geometry)
PENDING(textures)
PENDING(scenes)
PENDING(formats)
PENDING(gltf)
PENDING(movies)
PENDING_TYPE(VECTOR, "vector", sizeof(Vector))
PENDING_TYPE(MAT4, "mat4", sizeof(Mat4))
PENDING_TYPE(MAT3, "mat3", 0)
PENDING_TYPE(QUAT, "quat", 0)
PENDING_TYPE(MESH, "mesh", 0)
PENDING_TYPE(TEXTURE, "texture", 0)
