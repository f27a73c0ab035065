// What a surface is made of.
#pragma once

#include "math/vector.h"

typedef struct Texture Texture;
typedef struct ShaderInstance ShaderInstance;

typedef enum Model { MODEL_BLINN_PHONG, MODEL_PBR, MODEL_UNLIT, MODEL_SHADOW } Model;
typedef enum Frequency {
  SHADING_PHONG,
  SHADING_GOURAUD,
  SHADING_FLAT,
  SHADING_FACETED // at each pixel, with the face's normal
} Frequency;
typedef enum Cull { CULL_NONE, CULL_BACK, CULL_FRONT } Cull;

// How the base colour's alpha is used. By default it blends, unless there is an alpha_cutoff.
typedef enum AlphaMode { ALPHA_AUTO, ALPHA_OPAQUE, ALPHA_BLEND } AlphaMode;

typedef enum MapName {
  MAP_COLOR,
  MAP_EMISSIVE,           // times `emissive`
  MAP_SPECULAR,           // times `specular`
  MAP_METALLIC_ROUGHNESS, // blue times `metallic`, green times `roughness`
  MAP_OCCLUSION,          // red dims ambient light
  MAP_OPACITY,            // its alpha if it has any, else red, times `opacity`
  MAP_NORMAL,
  MAP_BUMP,
  MAP_DISPLACEMENT,
  MAP_COUNT
} MapName;

// A texture and where it lies.
typedef struct Map {
  Texture *texture;
  bool second_uvs;
  float transform[2][3]; // rows that take (u, v, 1) to the texture's coordinates
} Map;

// A number or a colour's red that is NaN has not been given.
typedef struct Material {
  Model model;
  Frequency shading;
  Cull cull;
  AlphaMode alpha_mode;
  Color color, ambient, specular, emissive, wireframe;
  double shininess, metallic, roughness, reflectivity;
  double opacity, alpha_cutoff;
  double normal_scale, occlusion_strength, bump_scale, displacement_scale;
  double line_width, point_size; // in pixels
  Map maps[MAP_COUNT];
  ShaderInstance *shader; // a compiled shader with this material's uniforms
} Material;

Material default_material(void);
