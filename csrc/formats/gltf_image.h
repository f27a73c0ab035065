// Pictures in the only form that glTF's materials have: 8 bits, sRGB for colours, linear for data.
#pragma once

#include "image/texture.h"

// Fills a zeroed image with what `texture` gives when it is put to `use`; NULL is white. The
// opacity map, if any, is stretched over it and multiplied into its alpha.
bool gltf_conform_image(const Texture *texture, TextureUse use, const Texture *opacity_map,
                        Image *image, Error *error);
