// Evening out a Surface's vertices while they stay on another.
#pragma once

#include "geometry/surface.h"

// Moves each free vertex towards the middle of its triangles and back onto `source`. A corner's
// label is the triangle of `source` that it last lay on. `leaving` must be up to date.
bool relax_onto(Surface *surface, const Surface *source, Error *error);
