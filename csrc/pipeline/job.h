// One trip through a view's tiles, and the three things that it can make.
#pragma once

#include "image/image.h"
#include "pipeline/backdrop.h"
#include "pipeline/lineup.h"
#include "shading/light.h"

// Which parts of a translucent surface count as opaque.
typedef enum Solidity { SOLID_IF_OPAQUE, SOLID_IF_HALF } Solidity;

// A shadow that is drawn in each tile, after its depths. It has either of these.
typedef struct TileShadow {
  // Counted where they are nearer than the surface, or not; shadow is where the count is not 0.
  const Bins *in_front, *behind;
  const Bins *covering; // shadow is wherever these lie, at any depth above 0
} TileShadow;

// Pixels in rows `stride` apart; the view's row `top` is the first.
typedef struct Target {
  void *pixels;
  size_t stride;
  int top;
  PixelFormat format;
  bool srgb, premultiplied;
  bool clamped; // each fragment is held to 0..1, as an 8-bit picture needs before it is averaged
} Target;

// Any may be NULL.
typedef struct SurfaceBuffers {
  float *depths, *normals;
  uint32_t *ids, *owners, *faces;
  size_t stride;
} SurfaceBuffers;

typedef struct Job {
  const View *view;
  const Lineup *lineup;
  const Illumination *illumination;
  Crew *crew;
  const Bins *opaque;
  Solidity solidity;
  float zoom;      // the view's pixels for one of the frame's
  float corner[2]; // where in the frame it starts

  // For painting.
  const Bins *ordered;
  bool in_order; // the ordered draws have states of their own
  const TileShadow *shadows;
  int shadow_count;
  unsigned shadow_needs[2]; // what the lamps' occluders read, by Fragments.in_depth_buffer
  Background background;
  Target target;

  SurfaceBuffers buffers; // for describing, and for depth alone
} Job;

typedef void TileProgram(const Job *job, Worker *worker, int tile);

// The finished picture.
WIDE_DECLARE(void, paint_tile, const Job *job, Worker *worker, int tile);

// Each pixel's distance, normal and identity.
WIDE_DECLARE(void, describe_tile, const Job *job, Worker *worker, int tile);

// The rasterizer's depths and nothing else, for a shadow map.
WIDE_DECLARE(void, depth_tile, const Job *job, Worker *worker, int tile);

// Runs a program over `rows` rows of tiles from `first_row`, in parallel.
bool job_run(const Job *job, TileProgram *program, int first_row, int rows, Error *error);
