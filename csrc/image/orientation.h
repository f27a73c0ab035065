// Cameras store a photograph as the sensor saw it, and note in its EXIF data which way is up.
#pragma once

#include "image/image.h"

// Turns `image`, decoded from `file`, upright. It does nothing unless the file is such a JPEG.
bool image_turn_upright(Image *image, const Bytes *file, Error *error);
