// Choosing the parts of a light's faces to draw, and how finely.
//
// Texels lie on a lattice that is fixed in the world, and their size changes only in steps. So
// the edge of a shadow stays where it is while the camera moves.
#pragma once

#include "shadow/map_survey.h"

enum { MAX_CASCADES = 7, MAX_CHARTS = MAX_FACES * MAX_CASCADES };

// A rectangle of texels on a face. The same casters give the same depths on an equal chart.
typedef struct Chart {
  Vec3 origin, right, down, forward; // the face's
  double texel, left, top;           // its corner is at (left, top) · texel
  double near, far;                  // w at depth 1, and at depth 0; infinite under a perspective
  double width, height;
} Chart;

// A cascade hands over to the next from this share of its farthest distance.
#define CASCADE_FADE 0.85

// A chart, and the points that it serves: those on its face between two distances from the camera.
typedef struct Cascade {
  Chart chart;
  int face;
  double from, to;
} Cascade;

// The camera's view is in the renderer's space, which starts at `origin`. A face has a single
// chart unless `split`. Returns how many cascades there are; each face's go from near to far.
int fit_cascades(const Survey *survey, const View *camera, Vec3 origin, int size, bool split,
                 Cascade cascades[MAX_CHARTS]);

// From the renderer's space to the chart's texels and depths.
View chart_view(const Chart *chart, Vec3 origin);

// No caster that shades a point p under a directional light is farther from it, along the light,
// than n·p + d. Returns false if this axis of the casters' box sets no such bound.
bool find_headroom(const Survey *survey, int axis, Vec4 *plane);
