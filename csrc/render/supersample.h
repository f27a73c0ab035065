// Drawing at a multiple of the frame's size, and filtering down.
#pragma once

#include "pipeline/job.h"
#include "render/pass.h"

// Start from {0}.
typedef struct Supersampler {
  float *band, *sums, *lines;
} Supersampler;

// Paints the job, whose view is the frame's `area` enlarged, a band of rows at a time.
bool paint_supersampled(Supersampler *supersampler, Job *job, Frame *frame, Viewport area,
                        Error *error);
void supersampler_free(Supersampler *supersampler);
