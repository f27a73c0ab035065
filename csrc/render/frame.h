// A picture to render into, with the buffers that describe each pixel's surface.
#pragma once

#include "image/image.h"

enum { MAX_SUPERSAMPLE = 8 };

typedef enum PixelFilter { PIXEL_FILTER_BOX, PIXEL_FILTER_TENT, PIXEL_FILTER_GAUSSIAN } PixelFilter;

typedef struct Workspace Workspace;

// A zeroed Frame is a closed one. The buffers are optional, in rows from the top.
typedef struct Frame {
  Image image;
  int samples, supersample;
  PixelFilter filter;
  float *depths;        // along the view axis; infinite where empty
  float *normals;       // three a pixel, in world space; zero where empty
  uint32_t *ids;        // the `id` of the draw seen; 0 where empty
  uint32_t *owners;     // with `ids`: its `owner`
  uint32_t *faces;      // with `ids`: the face of its mesh, from 0
  Workspace *workspace; // the renderer's memory, kept from one render to the next
} Frame;
