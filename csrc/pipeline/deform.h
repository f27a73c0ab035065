// Running a vertex shader over a mesh.
//
// It runs once, before anything is culled or fitted, so bounds, shadows and every instance of the
// mesh see the same moved vertices.
#pragma once

#include "pipeline/crew.h"
#include "raster/geometry.h"
#include "shader/stage.h"

typedef struct Deformation {
  const ShaderInstance *shader;
  Crew *crew;
  const Geometry *rest; // the mesh's own vertices
  Layout layout;
  float origin[3]; // the mesh's
} Deformation;

// A Deformer's `run`, with a Deformation as its context.
WIDE_DECLARE(void, deform_records, void *context, float *records, size_t begin, size_t end,
             int worker);
