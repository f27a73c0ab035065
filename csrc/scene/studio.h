// What makes a model look good with no settings: a camera that frames it, lights that follow the
// camera, and quiet surroundings.
#pragma once

#include "scene/extent.h"
#include "scene/gather.h"

extern const Surroundings DEFAULT_SURROUNDINGS;

// From above and to the right, or square on to a flat subject, and as close as the picture allows.
Camera frame_subject(Subject subject, double aspect);

bool gather_studio_lights(Gathering *gathering, const Mat4 *view, Error *error);
