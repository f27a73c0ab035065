// Writing a JPEG on all threads.
#pragma once

#include "image/stb_write.h"

// False if memory ran out or it was interrupted. A failure to write is left in `output`.
bool jpeg_write_bands(const Raster *raster, Output *output, Error *error);
