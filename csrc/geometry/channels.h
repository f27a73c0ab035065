// Carrying attributes through edge collapses, after Hoppe (1999).
//
// Over each triangle, each number of an attribute is a linear function of position. A wedge keeps
// the mean of the functions that it has absorbed, which gives its value wherever its vertex moves.
// How far they spread about that mean is a quadric in position alone, so it joins the vertex's own.
#pragma once

#include "geometry/collapse.h"
#include "geometry/quadrics.h"

typedef struct Channels {
  int count;
  AttributeName names[MAX_CHANNELS];
  int components[MAX_CHANNELS];
  float weights[MAX_CHANNELS]; // what turns a squared difference into a squared distance
  float low[MAX_CHANNELS], high[MAX_CHANNELS];
  uint32_t wedge_count;
  uint32_t *sources; // for each wedge, one of its corners in the mesh
  Float4 *records;   // as pricing.h lays them out
} Channels;

// Finds the wedges, which become the surface's labels, and reads their values.
bool channels_read(const Stitched *stitched, Channels *channels, uint32_t **labels, Error *error);

// Finds gradients and weights, adds the spread to `quadrics` and pins where wedges meet in a point.
void channels_fit(Channels *channels, Surface *surface, float diagonal, Quadric *quadrics);

// False if a wedge of the vertex that goes would have two others to join.
bool wedges_can_merge(const Surface *surface, const Collapse *collapse);

// Call before apply_collapse. `quadric` is the merged one.
void merge_wedges(const Channels *channels, Surface *surface, const Collapse *collapse,
                  Float4 position, Quadric *quadric);

bool channels_export(const Channels *channels, const Surface *surface, const Mesh *source,
                     Mesh *result, Error *error);
void channels_free(Channels *channels);
