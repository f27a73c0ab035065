// Lights: as a scene gives them, and as the kernels read them.
#pragma once

#include "math/vector.h"

typedef struct Texture Texture;
typedef struct Fragments Fragments;

typedef enum LightKind { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT } LightKind;

typedef struct Shadow Shadow;

// In world space.
typedef struct Light {
  LightKind kind;
  Vec3 position, direction; // the unit direction in which the light travels
  Color color;
  double intensity, radius;
  double range;              // where the light of a point or a spot has faded to nothing, if over 0
  double angle, inner_angle; // from a spot's axis to where its light ends, and starts to fade
  Shadow *shadow;            // NULL for none
} Light;

typedef enum Tonemap { TONEMAP_NONE, TONEMAP_NEUTRAL, TONEMAP_ACES } Tonemap;

// A shadow technique, ready for lookups. It writes the share of the light that each fragment sees.
typedef struct Occluder Occluder;
typedef void Visibility(const Occluder *occluder, const Fragments *fragments, float *visible);
struct Occluder {
  Visibility *visibility;
};

// A light in the renderer's space: the world, moved so that the camera is at the origin. Floats
// are then most precise where they are seen best.
typedef struct Lamp {
  LightKind kind;
  float position[3], axis[3]; // the axis points back towards the light
  float radiance[3];
  float cone_scale, cone_offset; // from the cosine to a spot's axis, to 0 at its rim and 1 inside
  float inverse_range;           // 0 for none
  const Occluder *occluder;      // NULL for no shadow
  bool spares_casters;           // its shadow falls only on what casts none
} Lamp;

Lamp lamp_of(const Light *light, Vec3 origin);

// All that shading knows of the scene.
typedef struct Illumination {
  const Lamp *lamps;
  int lamp_count;
  float ambient[3];
  const Texture *environment;
  bool studio;
  float origin[3];         // of the renderer's space, in the world
  float camera_axes[3][3]; // right, up and backwards
  float exposure;
  Tonemap tonemap;
} Illumination;
