// What the bindings of materials, nodes, lights, cameras and frames share.
#pragma once

#include "lua/accessors.h"
#include "lua/algebra.h"
#include "lua/solid.h"
#include "scene/camera.h"
#include "scene/gather.h"

// Each holds a struct that starts with a Node.
extern const Type SCENE_TYPE, LIGHT_TYPE, CAMERA_TYPE;

void open_materials(lua_State *L);
void open_nodes(lua_State *L);
void open_lights(lua_State *L);
void open_cameras(lua_State *L);
void open_frames(lua_State *L);

// What a material userdata holds.
typedef struct LuaMaterial {
  Material material;
  bool has_shader;
} LuaMaterial;

// Compiles the shader of the material at `index` with its uniforms as they are now. This runs Lua.
void instantiate_shader(lua_State *L, int index);
void check_textures_open(lua_State *L, const Material *material);

// What a frame userdata holds.
typedef struct LuaFrame {
  Frame frame;
  Gathering gathering;
} LuaFrame;

int render_scene(lua_State *L);  // frame:render
int draw_in_order(lua_State *L); // frame:draw

// Renders into the frame at `index`, then gives the renderer's warnings.
void run_pass(lua_State *L, int index, Pass *pass);

bool to_viewport(lua_State *L, int index, Viewport *viewport);
void set_viewport(lua_State *L, const Access *access, int value);
Camera resolve_camera(lua_State *L, const CameraNode *camera, Viewport viewport);

// Serials start high, clear of the ids that scripts assign and of the places in a list of draws.
enum { FIRST_SERIAL = 1000001 };

// Registers a kind of node, which has the methods of a plain node too.
void register_node_type(lua_State *L, const Type *type);
void *new_node(lua_State *L, NodeKind kind);
Node *test_node(lua_State *L, int index); // of any kind
Node *check_node(lua_State *L, int index);

// Pushes nil once the node has been collected.
int push_node_by_serial(lua_State *L, uint32_t serial);

// Pushes a userdata that owns the draws and lights from the node at `index` down.
const Gathering *push_gathering(lua_State *L, int index);

// Gives the light at `index`, a fresh copy, an automatic shadow of its own.
void renew_shadow(lua_State *L, int index);

void get_position(lua_State *L, const Access *access);
void set_position(lua_State *L, const Access *access, int value);
void get_rotation(lua_State *L, const Access *access);
void set_rotation(lua_State *L, const Access *access, int value);
void get_scale(lua_State *L, const Access *access);
void set_scale(lua_State *L, const Access *access, int value);
void get_matrix(lua_State *L, const Access *access);
void set_matrix(lua_State *L, const Access *access, int value);
void get_id(lua_State *L, const Access *access);
void set_id(lua_State *L, const Access *access, int value);
void get_children(lua_State *L, const Access *access);
uint32_t check_id(lua_State *L, const Access *access, int value);

// The fields of every kind of node. The matrix comes first, so that the others can amend it.
#define PLACEMENT_FIELDS                                                                           \
  CUSTOM("matrix", get_matrix, set_matrix), CUSTOM("position", get_position, set_position),        \
      CUSTOM("rotation", get_rotation, set_rotation), CUSTOM("scale", get_scale, set_scale),       \
      CUSTOM("name", NULL, set_name), {FIELD(Node, visible, BOOLEAN)},                             \
      CUSTOM("id", get_id, set_id), CUSTOM("data", NULL, set_kept),                                \
      CUSTOM("parent", NULL, set_nothing), CUSTOM("children", get_children, set_nothing)
