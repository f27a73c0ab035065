// A texture as the surroundings: a panorama, a sphere map or a cube map, looked up by direction.
#pragma once

#include "image/sampler.h"

// With `lighting`, also builds the blurred copies that the last two lookups read.
bool environment_prepare(Texture *texture, bool lighting, Error *error);

// Directions are unit vectors, in columns. `spread` is the angle that one pixel covers.
WIDE_DECLARE(void, environment_view, const Texture *texture, const float *const direction[3],
             float spread, int count, float *const rgb[3]);

// What a surface of that perceptual roughness (0 to 1, a column) mirrors, by GGX.
WIDE_DECLARE(void, environment_reflection, const Texture *texture, const float *const direction[3],
             const float *roughness, int count, float *const rgb[3]);

// The cosine-weighted mean around each normal: uniform surroundings give their own colour.
WIDE_DECLARE(void, environment_ambient, const Texture *texture, const float *const normal[3],
             int count, float *const rgb[3]);

// The angle that a texel of the full-size level covers, where that is typical of the mapping.
float environment_texel_angle(const Texture *texture);

// Both fill a zeroed texture. The faces are square and of one size.
bool cube_from_faces(const Texture *const faces[6], Texture *cube, Error *error);
bool cube_from_panorama(Texture *panorama, Texture *cube, Error *error);
