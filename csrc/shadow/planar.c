// The casters are drawn through the camera and the planar shadow matrix in one. A mark needs no
// depth test, so nothing fights with the floor, and a sample is marked or not, so nothing darkens
// twice. Depth is put to other use: it is the caster's height, and clips what is under the plane.
// What lies beyond the light lands above the plane's horizon, where no fragment of the plane is.
#include "shadow/planar.h"

#include "math/transform.h"

// A floor may lie this share of the picture's size off the plane, and be this flat for its own.
static const double SLACK = 1 / 400.0, FLATNESS = 1 / 100.0;

static void empty(void *block) { bins_free(&((PlanarShadow *)block)->bins); }

static Vec4 place_plane(Vec4 world, Vec3 origin, Vec4 light) {
  Vec3 normal = {world.x, world.y, world.z};
  world.w += vec3_dot(normal, origin);
  double scale = (vec4_dot(world, light) < 0 ? -1 : 1) / vec3_length(normal);
  return (Vec4){world.x * scale, world.y * scale, world.z * scale, world.w * scale};
}

// A pixel's size grows with distance in a perspective view, and is the same all over a parallel
// one.
static void measure_slack(PlanarShadow *shadow, const Job *job) {
  const double *y = job->view->to_screen.m[1], *w = job->view->to_screen.m[3];
  Vec3 down = {y[0], y[1], y[2]}, ahead = {w[0], w[1], w[2]};
  bool parallel = job->view->eye.w == 0;
  double pixels = parallel ? vec3_length(down) / w[3]
                           : vec3_length(vec3_cross(down, ahead)) / vec3_dot(ahead, ahead);
  double slack = SLACK * larger(job->view->width, job->view->height) * SUBPIXELS / fabs(pixels);
  shadow->slack = parallel ? (float)slack : 0;
  shadow->slack_by_distance = (float)((parallel ? 0 : slack) + 8 * PRECISION);
}

// A floor casts nothing on itself, even if it lies a hair above the plane.
static bool rises_above(const PlanarShadow *shadow, Vec4 plane, const Instance *instance) {
  double highest = -INFINITY;
  for (int corner = 0; corner < 8; corner++) {
    Vec3 p = mat4_point(&instance->matrix, box_corner(instance->pairing->geometry->box, corner));
    highest = larger(highest, vec4_dot(plane, (Vec4){p.x, p.y, p.z, 1}));
  }
  Box box = instance_box(instance);
  double nearest = vec3_length(vec3_max(box.low, vec3_min(box.high, (Vec3){0, 0, 0})));
  return highest > lesser(shadow->slack + shadow->slack_by_distance * nearest,
                          FLATNESS * vec3_length(box_size(box)));
}

// How far from the camera the casters reach, which sets the error of their floats.
static double submit_casters(PlanarShadow *shadow, Vec4 plane, const Lineup *lineup) {
  double reach = 0;
  for (size_t i = 0; i < lineup->count; i++) {
    if (!casts_triangles(lineup, i) || !rises_above(shadow, plane, &lineup->instances[i])) continue;
    Item *item = lineup_submit(lineup, i, 1, &shadow->bins);
    item->faces = ALL_FACES;
    item->reported = false;
    reach = larger(reach, box_reach(instance_box(&lineup->instances[i])));
  }
  return reach;
}

// Depth is so small a multiple of height that the near plane cuts only what is at the camera.
static void aim(View *view, Vec4 plane, Vec4 light, double reach) {
  Mat4 flatten = mat4_planar_shadow(plane, light);
  double scale = 1e-6 * vec4_dot(plane, light) / (view->eye.w == 0 ? reach : 1);
  view->to_screen = mat4_multiply(&view->to_screen, &flatten);
  double *depth = view->to_screen.m[2];
  depth[0] = scale * plane.x, depth[1] = scale * plane.y, depth[2] = scale * plane.z;
  depth[3] = scale * (plane.w - PRECISION * reach);
}

bool cast_planar(const Casting *casting, Error *error) {
  const Job *job = casting->job;
  PlanarShadow *shadow = casting_memory(casting, sizeof *shadow, empty);
  if (!shadow || !bins_begin(&shadow->bins, &shadow->view, job->lineup->count))
    return out_of_memory(error);
  warn_of_lost_detail(casting, "planar", error);
  Vec4 light = light_source(casting);
  Vec4 plane = place_plane(casting->light->shadow->plane, job->lineup->origin, light);
  measure_slack(shadow, job);
  double reach = submit_casters(shadow, plane, job->lineup);
  if (shadow->bins.item_count == 0 || !(vec4_dot(plane, light) > 0)) return true;
  shadow->view = *job->view;
  aim(&shadow->view, plane, light, reach);
  vec3_to_floats((Vec3){plane.x, plane.y, plane.z}, shadow->plane);
  shadow->plane[3] = (float)plane.w;
  shadow->column = casting_add_to_tiles(casting, (TileShadow){.covering = &shadow->bins});
  shadow->occluder.visibility = WIDE_PICK(planar_visibility);
  casting->lamp->occluder = &shadow->occluder;
  return bins_fill(&shadow->bins, error);
}
