// The userdata types that more than one binding uses. Each holds the core struct of its name.
#pragma once

#include "lua/object.h"

extern const Type VECTOR_TYPE, QUAT_TYPE, MAT3_TYPE, MAT4_TYPE;
extern const Type MESH_TYPE, TEXTURE_TYPE, MATERIAL_TYPE, NODE_TYPE, FRAME_TYPE;
extern const Type SHADER_INSTANCE_TYPE, SHADOW_TYPE, BYTES_TYPE;

// Each adds its types and functions to the module.
void open_math(lua_State *L);
void open_meshes(lua_State *L);
void open_geometry(lua_State *L);
void open_curves(lua_State *L);
void open_textures(lua_State *L);
void open_shaders(lua_State *L);
void open_implicit(lua_State *L);
void open_scenes(lua_State *L);
void open_shadows(lua_State *L);
void open_formats(lua_State *L);
void open_paths(lua_State *L);
void open_gltf(lua_State *L);
void open_gltf_output(lua_State *L);
void open_deform(lua_State *L);
void open_movies(lua_State *L);
void open_system(lua_State *L);

// Pushes the technique that `shadow = true` stands for.
typedef struct Shadow Shadow;
Shadow *push_automatic_shadow(lua_State *L);
