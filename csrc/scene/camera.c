#include "scene/camera.h"

#include "math/projection.h"

// Stand-ins for planes that the renderer will fit to the scene.
static const double USUAL_NEAR = 0.1, USUAL_DEPTH = 1000;

void camera_init(CameraNode *camera, CameraKind kind) {
  *camera = (CameraNode){.node = camera->node,
                         .kind = kind,
                         .aimed = kind == CAMERA_PERSPECTIVE || kind == CAMERA_ORTHOGRAPHIC,
                         .up = {0, 1, 0},
                         .near = NAN,
                         .far = NAN,
                         .fov = M_PI / 4,
                         .height = 2,
                         .fx = NAN,
                         .fy = NAN,
                         .cx = NAN,
                         .cy = NAN,
                         .projection = MAT4_IDENTITY};
  Mat4 view = kind == CAMERA_INTRINSICS ? flip_to_opencv(&MAT4_IDENTITY) : MAT4_IDENTITY;
  camera_set_view(camera, &view);
}

static Mat4 upright_view(const Mat4 *placement) {
  Vec3 forward = vec3_scale(mat4_column(placement, 2), -1);
  if (!isnormal(vec3_length(forward))) forward = (Vec3){0, 0, -1};
  return mat4_look_along(mat4_column(placement, 3), forward, mat4_column(placement, 1));
}

void camera_moved(CameraNode *camera) {
  Mat4 placement = node_matrix(&camera->node);
  if (!camera->aimed) {
    camera->view = upright_view(&placement);
    return;
  }
  Vec3 eye = camera->node.trs.translation, forward = vec3_sub(camera->target, eye);
  if (!isnormal(vec3_length(forward))) forward = (Vec3){0, 0, -1};
  camera->view = mat4_look_along(eye, forward, camera->up);
  for (int k = 0; k < 9; k++) placement.m[k / 3][k % 3] = camera->view.m[k % 3][k / 3];
  node_set_matrix(&camera->node, &placement);
}

bool camera_set_view(CameraNode *camera, const Mat4 *view) {
  Mat4 placement;
  if (!mat4_invert(view, &placement)) return false;
  node_set_matrix(&camera->node, &placement);
  camera->view = *view;
  return true;
}

Mat4 flip_to_opencv(const Mat4 *matrix) {
  Mat4 flip = mat4_scaling((Vec3){1, -1, -1});
  return mat4_multiply(&flip, matrix);
}

Mat4 camera_view(const CameraNode *camera) {
  Mat4 above = node_world_matrix(camera->node.parent);
  if (mat4_is_identity(&above)) return camera->view;
  Mat4 placement = node_world_matrix(&camera->node);
  return upright_view(&placement);
}

static double given_or(double number, double otherwise) {
  return isnan(number) ? otherwise : number;
}

// OpenCV's pixel centres lie at whole numbers, half a pixel before ours.
static ViewVolume pinhole_window(const CameraNode *camera, double width, double height) {
  double fx = camera->fx, fy = given_or(camera->fy, fx);
  double x = given_or(camera->cx + 0.5, width / 2), y = given_or(camera->cy + 0.5, height / 2);
  return (ViewVolume){
      .left = -x / fx, .right = (width - x) / fx, .bottom = (y - height) / fy, .top = y / fy};
}

static Mat4 projection_of(const CameraNode *camera, double width, double height) {
  if (camera->kind == CAMERA_MATRICES) return camera->projection;
  if (camera->kind == CAMERA_ORTHOGRAPHIC) {
    double near = given_or(camera->near, camera->far <= 0 ? camera->far - USUAL_DEPTH : 0);
    double far = given_or(camera->far, near + USUAL_DEPTH);
    double top = camera->height / 2, right = top * width / height;
    return mat4_orthographic((ViewVolume){-right, right, -top, top, near, far});
  }
  double near =
      given_or(camera->near, given_or(camera->far * USUAL_NEAR / USUAL_DEPTH, USUAL_NEAR));
  double far = given_or(camera->far, near * USUAL_DEPTH / USUAL_NEAR);
  if (camera->kind == CAMERA_PERSPECTIVE)
    return mat4_perspective(camera->fov, width / height, near, far);
  ViewVolume v = pinhole_window(camera, width, height);
  return mat4_frustum(
      (ViewVolume){v.left * near, v.right * near, v.bottom * near, v.top * near, near, far});
}

bool camera_resolve(const CameraNode *camera, double width, double height, Camera *resolved,
                    Error *error) {
  if (camera->near >= camera->far) return FAIL(error, "camera: 'far' must be beyond 'near'");
  bool may_fit = camera->kind != CAMERA_MATRICES;
  *resolved = (Camera){.view = camera_view(camera),
                       .projection = projection_of(camera, width, height),
                       .fit_near = may_fit && isnan(camera->near),
                       .fit_far = may_fit && isnan(camera->far)};
  return true;
}

Vec3 camera_project(const Camera *camera, Viewport viewport, Vec3 point) {
  Vec3 seen = mat4_point(&camera->view, point), device = mat4_point(&camera->projection, seen);
  return (Vec3){viewport.x + (1 + device.x) * viewport.width / 2,
                viewport.y + (1 - device.y) * viewport.height / 2, -seen.z};
}

// The point is where three planes meet: those of its column, its row and its depth.
bool camera_unproject(const Camera *camera, Viewport viewport, Vec3 pixel, Vec3 *point) {
  const double device[2] = {2 * (pixel.x - viewport.x) / viewport.width - 1,
                            1 - 2 * (pixel.y - viewport.y) / viewport.height};
  Mat4 planes = {{{0}, {0}, {0, 0, 1, pixel.z}, {0, 0, 0, 1}}}, inverse;
  for (int row = 0; row < 2; row++)
    for (int k = 0; k < 4; k++)
      planes.m[row][k] = camera->projection.m[row][k] - device[row] * camera->projection.m[3][k];
  planes = mat4_multiply(&planes, &camera->view);
  if (!mat4_invert(&planes, &inverse)) return false;
  *point = mat4_point(&inverse, (Vec3){0});
  return true;
}

// The tangent of the least angle between the view axis and a side of the picture; NaN if unknown.
static double narrowest_tangent(const CameraNode *camera, double aspect) {
  if (camera->kind == CAMERA_PERSPECTIVE) return tan(camera->fov / 2) * lesser(1, aspect);
  if (camera->kind == CAMERA_MATRICES) {
    const double(*m)[4] = camera->projection.m;
    if (m[3][2] == 0) return NAN;
    return lesser((1 - fabs(m[0][2])) / fabs(m[0][0]), (1 - fabs(m[1][2])) / fabs(m[1][1]));
  }
  ViewVolume window = pinhole_window(camera, NAN, NAN);
  return isnan(window.top) ? NAN : lesser(-window.left, window.top);
}

bool camera_fit(CameraNode *camera, Vec3 center, double radius, double aspect, Error *error) {
  bool parallel = camera->kind == CAMERA_ORTHOGRAPHIC;
  double tangent = parallel ? 0.5 : narrowest_tangent(camera, aspect);
  if (!(tangent > 0))
    return FAIL(error, "fit: the camera needs a perspective projection, or 'cx' and 'cy' within "
                       "the picture, to have a field of view");
  Mat4 above = node_world_matrix(camera->node.parent), view = camera_view(camera), to_parent;
  if (!mat4_invert(&above, &to_parent)) return FAIL(error, "fit: the camera's parent is flattened");
  Vec3 backward = vec3_normalize((Vec3){view.m[2][0], view.m[2][1], view.m[2][2]});
  Vec3 eye = vec3_add(center, vec3_scale(backward, radius * hypot(1, tangent) / tangent));
  if (parallel) camera->height = 2 * radius / lesser(1, aspect);
  node_set_position(&camera->node, mat4_point(&to_parent, eye));
  if (camera->aimed) camera->target = mat4_point(&to_parent, center);
  camera_moved(camera);
  return true;
}
