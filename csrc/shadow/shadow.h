// A light's shadow technique, with the options of all five.
#pragma once

#include "math/vector.h"

enum { MIN_MAP_SIZE = 16, MAX_MAP_SIZE = 8192, MAX_AREA_SAMPLES = 4096 };

typedef enum Technique {
  TECHNIQUE_MAP,
  TECHNIQUE_TEXTURE,
  TECHNIQUE_PLANAR,
  TECHNIQUE_VOLUME,
  TECHNIQUE_AREA
} Technique;

// The automatic filter is PCSS under a light with a radius, and PCF otherwise.
typedef enum MapFilter { MAP_AUTOMATIC, MAP_HARD, MAP_PCF, MAP_PCSS } MapFilter;

typedef enum VolumeMethod { VOLUME_Z_FAIL, VOLUME_Z_PASS } VolumeMethod;

typedef struct ShadowMap ShadowMap;

typedef struct Shadow {
  Technique technique;
  int size;            // map and texture: texels a side
  MapFilter filter;    // map
  double bias;         // map: in world units; NaN for the automatic one
  Vec4 plane;          // planar: in the world, with a normal that is not zero
  VolumeMethod method; // volume
  int samples;         // area
  ShadowMap *maps;     // map and texture: a list, with one for each light that shares this
} Shadow;

void shadow_free(Shadow *shadow);
