#include "render/lens.h"

bool lens_place(Lens *lens, const Camera *camera, Error *error) {
  Mat4 to_world, unused;
  if (!mat4_invert(&camera->view, &to_world) || !mat4_invert(&camera->projection, &unused))
    return FAIL(error, "the camera's view and projection matrices must have inverses");
  lens->origin = mat4_point(&to_world, (Vec3){0, 0, 0});
  lens->to_view = camera->view;
  if (mat4_is_affine(&camera->view)) {
    for (int row = 0; row < 3; row++) lens->to_view.m[row][3] = 0;
  } else {
    lens->origin = (Vec3){0, 0, 0};
  }
  lens->to_clip = mat4_multiply(&camera->projection, &lens->to_view);
  return true;
}

// Only z is right. An affine matrix is the usual case, and a crowd has thousands.
static Box along_view(const Lens *lens, const Instance *instance) {
  Box box = instance->pairing->geometry->box;
  Mat4 to_view = mat4_multiply(&lens->to_view, &instance->matrix);
  if (box_is_empty(box) || !mat4_is_affine(&to_view)) return box_transform(box, &to_view);
  const double *z = to_view.m[2];
  double middle = vec3_dot((Vec3){z[0], z[1], z[2]}, box_center(box)) + z[3];
  double reach = vec3_dot((Vec3){fabs(z[0]), fabs(z[1]), fabs(z[2])}, box_size(box)) / 2;
  return (Box){{0, 0, middle - reach}, {0, 0, middle + reach}};
}

// How far in front of the camera the lineup begins and ends.
static void find_distances(const Lens *lens, const Lineup *lineup, double *nearest,
                           double *farthest) {
  Box seen = EMPTY_BOX;
  for (size_t i = 0; i < lineup->count; i++)
    seen = box_union(seen, along_view(lens, &lineup->instances[i]));
  bool usable = isfinite(seen.low.z) && isfinite(seen.high.z);
  *nearest = usable ? -seen.high.z : 0;
  *farthest = usable ? -seen.low.z : 1;
}

// Depth as a row over the camera's own space. A float's precision is relative, so a perspective
// loses nothing by a near plane that is very close, or by having no far plane.
static Vec4 fitted_depth(const Lens *lens, const Camera *camera, const Lineup *lineup) {
  const double *z = camera->projection.m[2];
  double nearest, farthest;
  find_distances(lens, lineup, &nearest, &farthest);
  if (camera->projection.m[3][2] == 0) {
    double margin =
        larger(1e-30, (farthest - nearest) / 16 + (fabs(nearest) + fabs(farthest)) / 1024);
    double near = camera->fit_near ? nearest - margin : (z[3] + 1) / z[2];
    double far = camera->fit_far ? farthest + margin : (z[3] - 1) / z[2];
    if (far <= near) *(camera->fit_far ? &far : &near) = camera->fit_far ? near + 1 : far - 1;
    return (Vec4){0, 0, 1 / (far - near), far / (far - near)};
  }
  double far = camera->fit_far ? INFINITY : z[3] / (z[2] + 1);
  double closest = larger(1e-30, larger(nearest / 2, farthest * 1e-9));
  double near = camera->fit_near ? lesser(closest, far / 2) : z[3] / (z[2] - 1);
  return isinf(far) ? (Vec4){0, 0, 0, near}
                    : (Vec4){0, 0, near / (far - near), near * far / (far - near)};
}

void lens_focus(Lens *lens, const Camera *camera, const Lineup *lineup) {
  const double *z = camera->projection.m[2], *w = camera->projection.m[3];
  Vec4 depth = {(w[0] - z[0]) / 2, (w[1] - z[1]) / 2, (w[2] - z[2]) / 2, (w[3] - z[3]) / 2};
  if (camera->fit_near || camera->fit_far) depth = fitted_depth(lens, camera, lineup);
  Mat4 transposed = mat4_transpose(&lens->to_view);
  lens->depth = mat4_apply(&transposed, depth);
}

View lens_view(const Lens *lens, Viewport viewport, Viewport area, int zoom, int samples) {
  View view = {.width = area.width * zoom, .height = area.height * zoom, .samples = samples};
  Window window = {((double)viewport.x - area.x) * zoom, ((double)viewport.y - area.y) * zoom,
                   (double)viewport.width * zoom, (double)viewport.height * zoom};
  view_aim(&view, &lens->to_clip, lens->depth, window);
  return view;
}
