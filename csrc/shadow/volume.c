// Which faces of each volume to count, and how.
//
// Counting in front of the surface (z-pass) needs only a volume's sides, but starts from a wrong
// count if the near plane lies in the volume. Then z-fail counts behind the surface instead, which
// needs both caps, and z-pass covers the near plane's cut. For any other volume the two agree, and
// the cheap count serves both.
#include "shadow/volume.h"

#include "math/transform.h"
#include "shadow/rays.h"

enum { STEPS_A_UNIT = 256 };

typedef struct VolumeShadow {
  Occluder occluder;
  int column; // in Fragments.tile_shadows
  Casters casters;
  Extrusion in_front, behind;
  Rays rays; // for fragments that are not in the depth buffer, and so have no count
} VolumeShadow;

typedef struct Setting {
  const Job *job;
  Vec4 light;
  VolumeMethod method;
  Box near_plane, world; // the latter holds every line of sight, from there to a surface
} Setting;

static void empty(void *block) {
  VolumeShadow *shadow = block;
  casters_free(&shadow->casters);
  rays_free(&shadow->rays);
  release(shadow->in_front.volumes);
  release(shadow->behind.volumes);
  bins_free(&shadow->in_front.bins);
  bins_free(&shadow->behind.bins);
}

static void find_visibility(const Occluder *occluder, const Fragments *fragments, float *visible) {
  const VolumeShadow *shadow = (const VolumeShadow *)occluder;
  if (fragments->in_depth_buffer) {
    copy_tile_shadow(fragments, shadow->column, visible);
  } else {
    WIDE_PICK(trace_to_light)(&shadow->rays, fragments, visible);
  }
}

static Box box_grown(Box box, Vec3 by) {
  return (Box){vec3_sub(box.low, by), vec3_add(box.high, by)};
}

static Box box_padded(Box box, double share) {
  double margin = share * vec3_length(box_size(box));
  return box_grown(box, (Vec3){margin, margin, margin});
}

static Box bound_near_plane(const View *view) {
  Mat4 from_screen = MAT4_IDENTITY;
  mat4_invert(&view->to_screen, &from_screen);
  Box screen = {{0, 0, 1}, {(double)view->width * SUBPIXELS, (double)view->height * SUBPIXELS, 1}};
  return box_transform(screen, &from_screen);
}

static Box bound_world(const Lineup *lineup, Box near_plane) {
  Box world = near_plane;
  for (size_t i = 0; i < lineup->count; i++)
    world = box_union(world, instance_box(&lineup->instances[i]));
  return box_padded(world, 4e-3);
}

// Sweeps the near plane's box to the light, and asks whether it touches the caster's on the way.
static bool may_shade_near_plane(const Setting *setting, Box caster) {
  Vec3 from = box_center(setting->near_plane);
  Box box = box_grown(box_padded(caster, 1e-3), vec3_sub(setting->near_plane.high, from));
  Vec4 light = setting->light;
  Vec3 step = vec3_sub((Vec3){light.x, light.y, light.z}, vec3_scale(from, light.w));
  Vec3 low = vec3_sub(box.low, from), high = vec3_sub(box.high, from);
  const double times[3][2] = {{low.x / step.x, high.x / step.x},
                              {low.y / step.y, high.y / step.y},
                              {low.z / step.z, high.z / step.z}};
  double enter = 0, leave = light.w == 0 ? INFINITY : 1;
  for (int k = 0; k < 3; k++) {
    enter = larger(enter, lesser(times[k][0], times[k][1]));
    leave = lesser(leave, larger(times[k][0], times[k][1]));
  }
  return enter <= leave && enter < INFINITY;
}

// Takes a caster's points to the far end of its volume. A short volume is quick to draw, so that
// end is the nearest wall of the world that all of it falls on. Around a light there may be no
// such wall, and then it is all but infinitely far.
static Mat4 far_end(const Setting *setting, Box caster) {
  Box world = setting->world;
  Vec4 light = setting->light;
  const Vec4 walls[6] = {{1, 0, 0, -world.low.x},  {0, 1, 0, -world.low.y},
                         {0, 0, 1, -world.low.z},  {-1, 0, 0, world.high.x},
                         {0, -1, 0, world.high.y}, {0, 0, -1, world.high.z}};
  const double tiny = 1e-7, rest = tiny - 1;
  Mat4 matrix = {{{1, 0, 0, rest * light.x},
                  {0, 1, 0, rest * light.y},
                  {0, 0, 1, rest * light.z},
                  {0, 0, 0, tiny}}};
  double shortest = INFINITY;
  for (int k = 0; k < 6; k++) {
    Vec3 top = k < 3 ? caster.high : caster.low;
    double height = vec4_dot(walls[k], (Vec4){top.x, top.y, top.z, 1});
    double fall = vec4_dot(walls[k], light) - light.w * height;
    if (fall <= 1e-3 * light.w * height || height / fall >= shortest) continue;
    shortest = height / fall;
    matrix = mat4_planar_shadow(walls[k], light);
  }
  return matrix;
}

static bool is_out_of_sight(const View *view, const Volume *volume, Box local) {
  unsigned outside = 15;
  for (int k = 0; k < 16 && outside; k++) {
    Vec3 corner = box_corner(local, k % 8);
    Vec4 p = mat4_apply(k < 8 ? &volume->to_screen : &volume->far_to_screen,
                        (Vec4){corner.x, corner.y, corner.z, 1});
    outside &= (p.x < 0) | (p.y < 0) << 1 | (p.x > p.w * view->width * SUBPIXELS) << 2 |
               (p.y > p.w * view->height * SUBPIXELS) << 3;
  }
  return outside;
}

// A line of sight ends where it meets such a caster, and so never passes through its near cap.
static bool hides_its_cap(const Job *job, const Caster *caster) {
  const Appearance *appearance = &job->lineup->groups[caster->instance->pairing->group].appearance;
  Cull cull = appearance->material->cull;
  return !job->in_order && !appearance->translucent && !appearance->cuts &&
         (cull == CULL_NONE || (cull == CULL_BACK && caster->shell->outward));
}

static void add_volume(VolumeShadow *shadow, const Setting *setting, const Caster *caster) {
  const View *view = setting->job->view;
  const Mat4 *matrix = &caster->instance->matrix;
  Mat4 sweep = far_end(setting, caster->box), to_far = mat4_multiply(&sweep, matrix);
  Volume volume = {caster->shell, .to_screen = mat4_multiply(&view->to_screen, matrix),
                   .far_to_screen = mat4_multiply(&view->to_screen, &to_far)};
  if (is_out_of_sight(view, &volume, caster->instance->pairing->geometry->box)) return;
  volume.light = light_under(matrix, setting->light);
  volume.far_cap = may_shade_near_plane(setting, caster->box);
  volume.near_cap = volume.far_cap || !hides_its_cap(setting->job, caster);
  volume.behind = volume.far_cap && setting->method == VOLUME_Z_FAIL;
  volume.mended = volume.far_cap && setting->method == VOLUME_Z_PASS;
  Extrusion *extrusion = volume.behind ? &shadow->behind : &shadow->in_front;
  volume.first_step = extrusion->steps;
  extrusion->steps += volume_steps(&volume);
  extrusion->volumes[extrusion->count++] = volume;
}

static void extrude_units(void *context, BinChunk *chunk, size_t first_unit, size_t end_unit) {
  const Extrusion *extrusion = context;
  size_t begin = first_unit * STEPS_A_UNIT, end = end_unit * STEPS_A_UNIT;
  for (uint32_t i = 0; i < extrusion->count && extrusion->volumes[i].first_step < end; i++) {
    const Volume *volume = &extrusion->volumes[i];
    size_t first = volume->first_step, steps = volume_steps(volume);
    size_t from = begin > first ? begin - first : 0, to = end - first < steps ? end - first : steps;
    if (from < to) WIDE_PICK(extrude)(extrusion, volume, chunk, (uint32_t)from, (uint32_t)to);
  }
}

static bool begin_extrusion(Extrusion *extrusion, const Setting *setting, uint32_t most) {
  const View *view = setting->job->view;
  Vec3 centre = box_center(setting->near_plane);
  extrusion->view = view;
  extrusion->near_centre = mat4_apply(&view->to_screen, (Vec4){centre.x, centre.y, centre.z, 1});
  extrusion->count = 0, extrusion->steps = 0;
  return RESERVE(extrusion->volumes, most) && bins_begin(&extrusion->bins, view, 0);
}

static bool finish_extrusion(Extrusion *extrusion, Error *error) {
  size_t units = (extrusion->steps + STEPS_A_UNIT - 1) / STEPS_A_UNIT;
  return bins_produce(&extrusion->bins, extrude_units, extrusion, units, error);
}

static bool bin_volumes(VolumeShadow *shadow, const Casting *casting, Error *error) {
  const Casters *casters = &shadow->casters;
  Box near_plane = bound_near_plane(casting->job->view);
  Setting setting = {casting->job, light_source(casting), casting->light->shadow->method,
                     near_plane, bound_world(casting->job->lineup, near_plane)};
  if (!begin_extrusion(&shadow->in_front, &setting, casters->count) ||
      !begin_extrusion(&shadow->behind, &setting, casters->count))
    return out_of_memory(error);
  for (const Caster *caster = casters->list; caster < casters->list + casters->count; caster++) {
    if (!shell_find_edges(caster->shell, error)) return false;
    add_volume(shadow, &setting, caster);
  }
  return finish_extrusion(&shadow->in_front, error) && finish_extrusion(&shadow->behind, error);
}

static bool needs_rays(const Job *job) {
  bool needed = job->in_order;
  for (uint32_t i = 0; i < job->lineup->group_count; i++) {
    const Appearance *appearance = &job->lineup->groups[i].appearance;
    needed |= appearance->translucent && appearance->traits.shadowed;
  }
  return needed;
}

bool cast_volume(const Casting *casting, Error *error) {
  VolumeShadow *shadow = casting_memory(casting, sizeof *shadow, empty);
  if (!shadow) return out_of_memory(error);
  warn_of_lost_detail(casting, "volume", error);
  shadow->column = casting_add_to_tiles(
      casting, (TileShadow){.in_front = &shadow->in_front.bins, .behind = &shadow->behind.bins});
  shadow->occluder.visibility = find_visibility;
  casting->lamp->occluder = &shadow->occluder;
  return casters_gather(&shadow->casters, casting->job->lineup, error) &&
         bin_volumes(shadow, casting, error) &&
         (!needs_rays(casting->job) ||
          rays_prepare(&shadow->rays, casting, &shadow->casters, 1, error));
}
