// The surroundings as surfaces of growing roughness mirror them: a cube map for each, in one atlas.
#pragma once

#include "image/atlas.h"

// Level k is for a roughness of (k + 1) / LAYERS. At a roughness of 1 the GGX lobe is the cosine,
// so the last level is also the ambient light.
enum { LAYERS = 7 };

// A piece of the surroundings, taken as one point.
typedef struct Patch {
  float direction[3]; // where its light is centred
  float solid_angle;
  float light[3]; // radiance times solid angle
  float brightness;
} Patch;

// A block of 4 x 4 texels, and its running sums.
typedef struct Receivers {
  float direction[3][MAX_LANES];
  float light[3][MAX_LANES], weight[MAX_LANES];
} Receivers;

WIDE_DECLARE(void, receive_patches, Receivers *receivers, float alpha, const Patch *const *patches,
             int count);

// The texture's sharp surroundings must be prepared.
Atlas *prefilter_surroundings(const Texture *texture, Error *error);

// The colours at the centres of up to BATCH texels, from the one at `first` of a cube map whose
// faces lie one below the other.
void view_cube_texels(const Texture *texture, int side, size_t first, int count, Color *out);
