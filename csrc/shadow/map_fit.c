#include "shadow/map_fit.h"

#include "math/polytope.h"
#include "shadow/shadow.h"

enum {
  BORDER = 5,           // texels around what a chart must show, for the filter
  DEPTH_RATIO = 3,      // of a cascade's far end to its near one
  USUAL_SIZE = 2048,    // texels a side
  LEAST_COARSENED = 512 // likewise
};

// One face under one camera. Points are in the renderer's space.
typedef struct Fitting {
  const Survey *survey;
  const Face *face;
  const View *camera;
  Vec3 origin;
  int size;
  double whole_texel; // with which all of the face's casters fit in one chart
  double reach;       // how far a penumbra may extend across the face
  Polytope region;    // where the camera may see these casters' shadows
} Fitting;

// The bounds of a part of the region.
typedef struct Sighting {
  Box on_face;
  double near, far; // the camera's w
} Sighting;

static Vec3 row_of(const Mat4 *matrix, int row) {
  return (Vec3){matrix->m[row][0], matrix->m[row][1], matrix->m[row][2]};
}

bool find_headroom(const Survey *survey, int axis, Vec4 *plane) {
  double towards = -vec3_at(survey->light->direction, axis);
  double climb = fabs(towards) - survey->spread * sqrt(larger(0, 1 - towards * towards));
  if (climb < 0.01) return false;
  double rate = (towards > 0 ? -1 : 1) / climb;
  double end = vec3_at(towards > 0 ? survey->caster_box.high : survey->caster_box.low, axis);
  *plane = (Vec4){axis == 0 ? rate : 0, axis == 1 ? rate : 0, axis == 2 ? rate : 0, -rate * end};
  return true;
}

static double highest_over(Box box, Vec4 plane) {
  Vec3 corner = box_corner(box, (plane.x > 0) | (plane.y > 0) << 1 | (plane.z > 0) << 2);
  return vec3_dot(corner, (Vec3){plane.x, plane.y, plane.z}) + plane.w;
}

static double find_reach(const Survey *survey, const Face *face) {
  Vec3 forward = face->forward;
  double nearest = face->casters.low.z;
  double farthest = highest_over(survey->receiver_box, (Vec4){forward.x, forward.y, forward.z,
                                                              -vec3_dot(forward, face->origin)});
  if (farthest <= nearest) return 0;
  if (survey->perspective) return lesser(survey->spread * (1 / nearest - 1 / farthest), 0.5);
  double drop = farthest - nearest;
  Vec4 plane;
  for (int axis = 0; axis < 3; axis++)
    if (find_headroom(survey, axis, &plane))
      drop = lesser(drop, highest_over(survey->receiver_box, plane));
  return survey->spread * larger(drop, 0);
}

static Box grown(Box box, double margin) {
  Vec3 across = {margin, margin, 0};
  return (Box){vec3_sub(box.low, across), vec3_add(box.high, across)};
}

static double widest(Box box) { return larger(box_side(box, 0), box_side(box, 1)); }

// Keeps the points where a · (row a of the camera) + b · w is 0 or more.
static void cut_by_camera(Polytope *region, const View *camera, int row, double a, double b) {
  const Mat4 *m = &camera->to_screen;
  polytope_cut(region, vec3_add(vec3_scale(row_of(m, row), a), vec3_scale(row_of(m, 3), b)),
               a * m->m[row][3] + b * m->m[3][3]);
}

// Keeps the points whose place along `axis` is `least` or more.
static void cut_by_face(Fitting *fitting, Vec3 axis, double least) {
  bool perspective = fitting->survey->perspective;
  if (perspective) axis = vec3_sub(axis, vec3_scale(fitting->face->forward, least));
  double offset = vec3_dot(axis, vec3_sub(fitting->origin, fitting->face->origin));
  polytope_cut(&fitting->region, axis, perspective ? offset : offset - least);
}

static void find_region(Fitting *fitting) {
  const Face *face = fitting->face;
  const View *camera = fitting->camera;
  Box box = fitting->survey->receiver_box;
  double slack = 1e-6 * vec3_length(box_size(box));
  Vec3 pad = {slack, slack, slack};
  Polytope *region = &fitting->region;
  *region = polytope_of_box((Box){vec3_sub(vec3_sub(box.low, fitting->origin), pad),
                                  vec3_add(vec3_sub(box.high, fitting->origin), pad)});
  for (int row = 0; row < 2; row++) {
    cut_by_camera(region, camera, row, 1, SUBPIXELS);
    cut_by_camera(region, camera, row, -1,
                  ((row ? camera->height : camera->width) + 1.0) * SUBPIXELS);
  }
  cut_by_camera(region, camera, 2, 1, 0);
  cut_by_camera(region, camera, 2, -1, 1);
  Box shaded = grown(face->casters, fitting->reach + 2 * fitting->whole_texel);
  cut_by_face(fitting, face->right, shaded.low.x);
  cut_by_face(fitting, face->down, shaded.low.y);
  cut_by_face(fitting, vec3_scale(face->right, -1), -shaded.high.x);
  cut_by_face(fitting, vec3_scale(face->down, -1), -shaded.high.y);
  polytope_cut(region, face->forward,
               vec3_dot(face->forward, vec3_sub(fitting->origin, face->origin)) - shaded.low.z);
}

// False if the region has nothing between these distances from the camera.
static bool sight(const Fitting *fitting, double from, double to, Sighting *sighting) {
  const Face *face = fitting->face;
  Vec3 ahead = row_of(&fitting->camera->to_screen, 3), corners[MAX_POLYTOPE_CORNERS];
  double start = fitting->camera->to_screen.m[3][3];
  Polytope slice = fitting->region;
  polytope_cut(&slice, ahead, start - from);
  polytope_cut(&slice, vec3_scale(ahead, -1), to - start);
  int count = polytope_corners(&slice, corners);
  *sighting = (Sighting){EMPTY_BOX, INFINITY, 0};
  for (int i = 0; i < count; i++) {
    Vec3 offset = vec3_add(corners[i], vec3_sub(fitting->origin, face->origin));
    double w = vec3_dot(face->forward, offset), distance = vec3_dot(ahead, corners[i]) + start;
    double scale = fitting->survey->perspective ? 1 / larger(face->casters.low.z, w) : 1;
    Vec3 place = {vec3_dot(face->right, offset) * scale, vec3_dot(face->down, offset) * scale, w};
    sighting->on_face = box_including(sighting->on_face, place);
    sighting->near = lesser(sighting->near, distance);
    sighting->far = larger(sighting->far, distance);
  }
  return count > 0;
}

// What the nearest of the camera's pixels covers of the face.
static double pixel_on_face(const Fitting *fitting, const Sighting *sighting) {
  Vec3 down = row_of(&fitting->camera->to_screen, 1);
  Vec3 ahead = vec3_normalize(row_of(&fitting->camera->to_screen, 3));
  down = vec3_sub(down, vec3_scale(ahead, vec3_dot(down, ahead)));
  double mean_w = box_center(sighting->on_face).z;
  double pixel = sighting->near * SUBPIXELS / vec3_length(down);
  return fitting->survey->perspective ? pixel / mean_w : pixel;
}

// A chart that follows the camera moves in strides, so that it can be reused in between.
static int stride_of(const Fitting *fitting) { return (fitting->size + 15) / 16; }

// How many of the nearest pixels a texel may cover. A filter hides the steps between texels, and
// whoever asks for a large map wants sharper shadows.
static double pixels_a_texel(const Fitting *fitting) {
  bool hard = fitting->survey->light->shadow->filter == MAP_HARD;
  return (hard ? 1 : 2.8) * lesser(1, (double)USUAL_SIZE / fitting->size);
}

// How many times to double the whole face's texel. Texels much finer than pixels would be wasted.
static double find_doublings(const Fitting *fitting, const Sighting *sighting, Box needed) {
  double room = larger(fitting->size - 2 * (BORDER + stride_of(fitting)), 1);
  double fitted = lesser(0, ceil(log2(widest(needed) / room / fitting->whole_texel)));
  double seen = floor(
      log2(pixels_a_texel(fitting) * pixel_on_face(fitting, sighting) / fitting->whole_texel));
  double coarsest = fitted + larger(0, floor(log2((double)fitting->size / LEAST_COARSENED)));
  return larger(-30, larger(fitted, lesser(coarsest, seen)));
}

static Chart chart_over(const Fitting *fitting, Box box, double texel, int stride) {
  const Face *face = fitting->face;
  Chart chart = {face->origin, face->right, face->down, face->forward, .texel = texel};
  chart.left = floor((box.low.x / texel - BORDER) / stride) * stride;
  chart.top = floor((box.low.y / texel - BORDER) / stride) * stride;
  double right = ceil((box.high.x / texel + BORDER) / stride) * stride;
  double bottom = ceil((box.high.y / texel + BORDER) / stride) * stride;
  chart.width = lesser(fitting->size, larger(2 * BORDER, right - chart.left));
  chart.height = lesser(fitting->size, larger(2 * BORDER, bottom - chart.top));
  double margin = (box_side(face->casters, 2) + widest(face->casters)) / 16;
  bool perspective = fitting->survey->perspective;
  chart.near = perspective ? face->casters.low.z / 2 : face->casters.low.z - margin;
  chart.far = perspective ? INFINITY : face->casters.high.z + margin;
  return chart;
}

// Each cascade is a fixed number of times as deep as the last, until one needs no finer texels
// than a chart of all the casters has: that one serves all the rest.
static int fit_face(Fitting *fitting, bool split, Cascade *cascades) {
  Sighting all, slice;
  find_region(fitting);
  if (!sight(fitting, -INFINITY, INFINITY, &all)) return 0;
  bool parallel = fitting->camera->eye.w == 0;
  double near = larger(all.near, parallel ? 0 : fitting->survey->nearest_receiver / 1.25);
  near = larger(lesser(near, all.far), 1e-5 * all.far);
  double ratio = larger(DEPTH_RATIO, pow(all.far / near, 1.0 / MAX_CASCADES)), from = 0;
  int count = 0;
  for (int k = 1; isfinite(from); k++) {
    double to = near * pow(ratio, k);
    if (!split || parallel || k == MAX_CASCADES || !(to * CASCADE_FADE < all.far)) to = INFINITY;
    if (sight(fitting, from * CASCADE_FADE, to, &slice)) {
      slice.near = larger(slice.near, near);
      Box needed = box_overlap(grown(slice.on_face, 1.5 * fitting->reach), fitting->face->casters);
      double doublings = find_doublings(fitting, &slice, needed);
      bool whole = doublings >= 0;
      Chart chart =
          chart_over(fitting, whole ? fitting->face->casters : needed,
                     fitting->whole_texel * exp2(doublings), whole ? 1 : stride_of(fitting));
      if (whole) to = INFINITY;
      cascades[count++] = (Cascade){chart, (int)(fitting->face - fitting->survey->faces), from, to};
    }
    from = to;
  }
  return count;
}

int fit_cascades(const Survey *survey, const View *camera, Vec3 origin, int size, bool split,
                 Cascade cascades[MAX_CHARTS]) {
  int count = 0;
  for (const Face *face = survey->faces; face < survey->faces + survey->face_count; face++) {
    if (box_is_empty(survey->receiver_box) || !(widest(face->casters) > 0)) continue;
    double least_texel = widest(face->casters) / (size - 2 * (BORDER + 1));
    Fitting fitting = {survey,
                       face,
                       camera,
                       origin,
                       size,
                       .whole_texel = exp2(ceil(4 * log2(least_texel)) / 4),
                       .reach = find_reach(survey, face)};
    count += fit_face(&fitting, split, cascades + count);
  }
  return count;
}

static Vec4 plane_along(Vec3 axis, double scale, Vec3 offset, double start) {
  return (Vec4){axis.x * scale, axis.y * scale, axis.z * scale,
                (vec3_dot(axis, offset) - start) * scale};
}

View chart_view(const Chart *chart, Vec3 origin) {
  Vec3 offset = vec3_sub(origin, chart->origin);
  bool perspective = isinf(chart->far);
  Vec4 x = plane_along(chart->right, 1 / chart->texel, offset, 0);
  Vec4 y = plane_along(chart->down, -1 / chart->texel, offset, 0);
  Vec4 w = perspective ? plane_along(chart->forward, 1, offset, 0) : (Vec4){0, 0, 0, 1};
  Vec4 depth = {0, 0, 0, chart->near};
  if (!perspective)
    depth = plane_along(chart->forward, 1 / (chart->near - chart->far), offset, chart->far);
  Mat4 to_clip = {{{x.x, x.y, x.z, x.w}, {y.x, y.y, y.z, y.w}, {0}, {w.x, w.y, w.z, w.w}}};
  View view = {.width = (int)chart->width, .height = (int)chart->height, .samples = 1};
  view_aim(&view, &to_clip, depth, (Window){-chart->left - 1, -chart->top - 1, 2, 2});
  return view;
}
