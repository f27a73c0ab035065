// One pass from start to end: line up the draws, bin them, and run the tiles.
#include "render/pass.h"

#include "image/environment.h"
#include "render/order.h"
#include "render/supersample.h"
#include "shadow/casting.h"

struct Workspace {
  Crew crew;
  Lineup lineup;
  Ordering ordering;
  Supersampler supersampler;
  Shadows shadows;
  Lamp *lamps;
};

typedef struct Rendering {
  Frame *frame;
  const Pass *pass;
  Workspace *workspace;
  Viewport area; // the part of the viewport that lies in the frame
  Lens lens;
  Illumination illumination;
} Rendering;

static Viewport visible_part(Viewport viewport, const Image *image) {
  double left = larger(viewport.x, 0), top = larger(viewport.y, 0);
  double right = lesser((double)viewport.x + viewport.width, image->width);
  double bottom = lesser((double)viewport.y + viewport.height, image->height);
  return (Viewport){(int)left, (int)top, (int)larger(right - left, 0),
                    (int)larger(bottom - top, 0)};
}

static bool line_up(Rendering *rendering, Error *error) {
  const Pass *pass = rendering->pass;
  if (!lens_place(&rendering->lens, &pass->camera, error)) return false;
  LineupOptions options = {rendering->lens.origin, pass->in_order,
                           .needs_normals = rendering->frame->normals != NULL};
  for (int i = 0; i < pass->light_count; i++) options.has_shadows |= pass->lights[i].shadow != NULL;
  Workspace *workspace = rendering->workspace;
  if (!lineup_build(&workspace->lineup, pass->draws, pass->draw_count, options, &workspace->crew,
                    error))
    return false;
  lens_focus(&rendering->lens, &pass->camera, &workspace->lineup);
  return true;
}

static bool illuminate(Rendering *rendering, Error *error) {
  const Pass *pass = rendering->pass;
  Workspace *workspace = rendering->workspace;
  if (!RESERVE(workspace->lamps, pass->light_count)) return out_of_memory(error);
  for (int i = 0; i < pass->light_count; i++)
    workspace->lamps[i] = lamp_of(&pass->lights[i], rendering->lens.origin);
  Illumination *illumination = &rendering->illumination;
  *illumination = (Illumination){workspace->lamps,
                                 pass->light_count,
                                 {pass->ambient.r, pass->ambient.g, pass->ambient.b},
                                 pass->environment,
                                 pass->studio,
                                 .exposure = (float)pass->exposure,
                                 .tonemap = pass->tonemap};
  vec3_to_floats(rendering->lens.origin, illumination->origin);
  for (int k = 0; k < 3; k++) {
    const double *row = rendering->lens.to_view.m[k];
    vec3_to_floats(vec3_normalize((Vec3){row[0], row[1], row[2]}), illumination->camera_axes[k]);
  }
  return !pass->environment || environment_prepare(pass->environment, true, error);
}

// A pixel's ray lies in the two planes x·w = px·w and y·w = py·w. A parallel view has one ray.
static void aim_at_surroundings(Background *background, const View *view) {
  Vec3 rows[3];
  for (int k = 0; k < 3; k++) {
    const double *row = view->to_screen.m[k < 2 ? k : 3];
    rows[k] = vec3_scale((Vec3){row[0], row[1], row[2]}, k < 2 ? 1.0 / SUBPIXELS : 1);
  }
  Vec3 columns[3] = {{0, 0, 0}, {0, 0, 0}, {-view->eye.x, -view->eye.y, -view->eye.z}};
  for (int k = 0; k < 3 && view->eye.w != 0; k++) {
    Vec3 across = vec3_cross(rows[(k + 1) % 3], rows[(k + 2) % 3]);
    columns[k] = vec3_scale(across, 1 / vec3_dot(across, rows[k]));
  }
  for (int k = 0; k < 3; k++) {
    background->from_pixel[0][k] = (float)columns[k].x;
    background->from_pixel[1][k] = (float)columns[k].y;
    background->from_pixel[2][k] = (float)columns[k].z;
  }
  background->spread = (float)(vec3_length(columns[1]) * vec3_length(rows[2]));
}

static bool choose_background(const Rendering *rendering, Job *job, Error *error) {
  const Pass *pass = rendering->pass;
  Background *background = &job->background;
  *background = (Background){.kind = pass->backdrop};
  if (pass->backdrop == BACKDROP_COLOR) background->color = pass->background;
  if (pass->backdrop == BACKDROP_ENVIRONMENT) {
    if (!pass->environment) return FAIL(error, "the background is an environment that is not set");
    background->texture = pass->environment;
    aim_at_surroundings(background, job->view);
  }
  if (pass->backdrop != BACKDROP_TEXTURE) return true;
  background->texture = pass->background_texture;
  float width = (float)pass->viewport.width, height = (float)pass->viewport.height;
  background->from_pixel[0][0] = 1 / (width * job->zoom);
  background->from_pixel[0][2] = (job->corner[0] - (float)pass->viewport.x) / width;
  background->from_pixel[1][1] = -1 / (height * job->zoom);
  background->from_pixel[1][2] = 1 - (job->corner[1] - (float)pass->viewport.y) / height;
  return texture_prepare(pass->background_texture, USE_COLOR, error);
}

static Job job_for(Rendering *rendering, const View *view, int zoom) {
  Workspace *workspace = rendering->workspace;
  return (Job){.view = view,
               .lineup = &workspace->lineup,
               .illumination = &rendering->illumination,
               .crew = &workspace->crew,
               .opaque = &workspace->ordering.opaque,
               .ordered = &workspace->ordering.ordered,
               .in_order = rendering->pass->in_order,
               .zoom = (float)zoom,
               .corner = {(float)rendering->area.x, (float)rendering->area.y}};
}

static size_t first_pixel(const Rendering *rendering) {
  return (size_t)rendering->area.y * rendering->frame->image.width + rendering->area.x;
}

static Target target_for(const Rendering *rendering) {
  const Image *image = &rendering->frame->image;
  return (Target){pixel_address(image, first_pixel(rendering)), image->width,
                  .format = image->format, .srgb = image->srgb,
                  .clamped = image->format == PIXELS_RGBA8};
}

static bool paint(Rendering *rendering, Error *error) {
  Frame *frame = rendering->frame;
  Workspace *workspace = rendering->workspace;
  View view = lens_view(&rendering->lens, rendering->pass->viewport, rendering->area,
                        frame->supersample, frame->samples);
  Job job = job_for(rendering, &view, frame->supersample);
  job.target = target_for(rendering);
  if (!crew_equip(job.crew, workspace->lineup.group_count, 0)) return out_of_memory(error);
  Casting casting = {.lights = rendering->pass->lights, .warn = rendering->pass->warn};
  if (!shadows_cast(&workspace->shadows, &job, workspace->lamps, casting, error) ||
      !choose_background(rendering, &job, error) ||
      !order_for_painting(&workspace->ordering, rendering->pass, job.lineup, &rendering->lens,
                          &view, job.zoom, error))
    return false;
  if (frame->supersample > 1)
    return paint_supersampled(&workspace->supersampler, &job, frame, rendering->area, error);
  return job_run(&job, WIDE_PICK(paint_tile), 0, tile_rows(&view), error);
}

// The buffers are taken at pixel centres, where no sample lies, so they need a trip of their own.
static bool describe(Rendering *rendering, Error *error) {
  const Frame *frame = rendering->frame;
  if (!frame->depths && !frame->normals && !frame->ids) return true;
  View view = lens_view(&rendering->lens, rendering->pass->viewport, rendering->area, 1, 1);
  Job job = job_for(rendering, &view, 1);
  job.solidity = SOLID_IF_HALF;
  size_t first = first_pixel(rendering);
  job.buffers.stride = frame->image.width;
  if (frame->depths) job.buffers.depths = frame->depths + first;
  if (frame->normals) job.buffers.normals = frame->normals + 3 * first;
  if (frame->ids) {
    job.buffers.ids = frame->ids + first;
    job.buffers.owners = frame->owners + first;
    job.buffers.faces = frame->faces + first;
  }
  return order_for_describing(&rendering->workspace->ordering, rendering->pass, job.lineup, &view,
                              error) &&
         job_run(&job, WIDE_PICK(describe_tile), 0, tile_rows(&view), error);
}

bool render_pass(Frame *frame, const Pass *pass, Error *error) {
  Viewport area = visible_part(pass->viewport, &frame->image);
  if (area.width == 0 || area.height == 0) return true;
  if (larger(area.width, area.height) * frame->supersample > MAX_VIEW_SIDE)
    return FAIL(error, "a frame's side times its supersample may be at most %d", MAX_VIEW_SIDE);
  if (!frame->workspace) frame->workspace = allocate_zeroed(1, sizeof(Workspace));
  if (!frame->workspace) return out_of_memory(error);
  Rendering rendering = {frame, pass, frame->workspace, area, .lens = {.origin = {0, 0, 0}}};
  return line_up(&rendering, error) && illuminate(&rendering, error) && paint(&rendering, error) &&
         describe(&rendering, error);
}

void workspace_free(Workspace *workspace) {
  if (!workspace) return;
  crew_free(&workspace->crew);
  lineup_free(&workspace->lineup);
  ordering_free(&workspace->ordering);
  supersampler_free(&workspace->supersampler);
  shadows_free(&workspace->shadows);
  release(workspace->lamps);
  release(workspace);
}
