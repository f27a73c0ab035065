// A light's shadow map: the depths that it sees, in one layer for each cascade of each face.
#pragma once

#include "image/image.h"
#include "pipeline/job.h"
#include "shadow/map_fit.h"
#include "shadow/shadow.h"

enum { CELL_BITS = 3, CELL = 1 << CELL_BITS, SOFT_LEVELS = 14 };

// The depths in a square of texels. As everywhere, a greater depth is nearer and 0 is empty.
typedef struct DepthRange {
  float low, high;
} DepthRange;

// A layer halved some times over. A mean depth would lie in the air between a caster and what is
// behind it, so a texel keeps two surfaces, each with the share of the texel that it covers.
typedef enum Plane { NEAR_DEPTH, NEAR_SHARE, FAR_DEPTH, FAR_SHARE, PLANE_COUNT } Plane;

typedef struct Level {
  float *planes[PLANE_COUNT]; // the first level is the layer itself, and has only the first
  int width, height, stride;
} Level;

typedef struct Layer {
  Chart chart;
  uint64_t fingerprint; // of the casters that were drawn on it; 0 if it must be drawn again
  Level levels[SOFT_LEVELS];
  float *coarse; // the memory of all levels but the first
  bool has_levels;
  bool reused;       // by the last render
  float highest;     // of all its depths
  DepthRange *cells; // for each CELL × CELL texels; then for those and their eight neighbours
  int cell_columns, cell_rows;

  // For lookups from the renderer's space.
  float rows[4][4];  // to x·w and y·w in texels, depth·w and w
  float axes[3][3];  // right, down and forward
  float corner[2];   // the place on the face of the first texel
  float texel;       // its width on the face
  float texel_depth; // the depth of a step as long as a texel is wide, over depth in a perspective
  float softness;    // a penumbra's radius in texels, for each unit of depth above the receiver
  float from, to;
  int face;
} Layer;

struct ShadowMap {
  Occluder occluder;
  ShadowMap *next;
  Layer *layers;
  int layer_count, layer_capacity;
  bool is_silhouette, perspective, is_cube;
  MapFilter filter;
  float bias;                 // NaN for the automatic one
  float light[3], axes[3][3]; // the first face's origin and axes
  float distance_row[4];      // from the camera
  float headroom[3][4];       // see find_headroom; in the world's units
};

// Draws the survey's casters on a chart, unless the layer shows just that already. `job` has the
// lineup, the crew and lights for shaders.
bool layer_draw(Layer *layer, const Chart *chart, const Survey *survey, Job job, Bins *bins,
                Error *error);
bool layer_add_levels(Layer *layer);
void layer_free(Layer *layer);

// A grey picture, `size` a side, of one layer; or a blank one for a map without any.
bool map_picture(const ShadowMap *map, int layer, int size, Image *image, Error *error);

WIDE_DECLARE(void, measure_cells, Layer *layer, int x, int y);
WIDE_DECLARE(void, halve_row, const Level *fine, const Level *coarse, int row);
WIDE_DECLARE(void, map_visibility, const Occluder *occluder, const Fragments *fragments,
             float *visible);
