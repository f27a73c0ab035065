// rast.camera
#include "lua/scene.h"

#include "scene/extent.h"

static const char *const KINDS[] = {"perspective", "orthographic", "matrices", "intrinsics", NULL};

// Returns the camera if the field means anything to its kind. `kinds` has a bit for each that it
// does.
static CameraNode *camera_for(lua_State *L, const Access *access, unsigned kinds) {
  CameraNode *camera = access->target;
  if (kinds >> camera->kind & 1) return camera;
  raise_message(L, "camera: '%s' does not apply to rast.camera.%s", access->field->name,
                KINDS[camera->kind]);
}

static void get_target(lua_State *L, const Access *access) {
  const CameraNode *camera = access->target;
  if (camera->aimed) {
    push_vec3(L, camera->target);
  } else {
    lua_pushnil(L);
  }
}

static void set_target(lua_State *L, const Access *access, int value) {
  CameraNode *camera = access->target;
  if (!lua_isnil(L, value)) assign_as(L, access, value, FIELD_VEC3, &camera->target);
  camera->aimed = !lua_isnil(L, value);
  camera_moved(camera);
}

static void set_up(lua_State *L, const Access *access, int value) {
  CameraNode *camera = access->target;
  set_direction(L, access, value);
  if (camera->aimed) camera_moved(camera);
}

// Only with parallel rays can a plane lie behind the eye.
static void set_plane(lua_State *L, const Access *access, int value) {
  if (camera_for(L, access, ~(1U << CAMERA_MATRICES))->kind == CAMERA_ORTHOGRAPHIC) {
    assign_as(L, access, value, FIELD_NUMBER, member_of(access));
  } else {
    set_positive(L, access, value);
  }
}

static void set_fov(lua_State *L, const Access *access, int value) {
  CameraNode *camera = camera_for(L, access, 1U << CAMERA_PERSPECTIVE);
  double fov = 0;
  assign_as(L, access, value, FIELD_NUMBER, &fov);
  check_fov(L, fov, "camera");
  camera->fov = fov;
}

static void set_height(lua_State *L, const Access *access, int value) {
  camera_for(L, access, 1U << CAMERA_ORTHOGRAPHIC);
  set_positive(L, access, value);
}

static void set_focal_length(lua_State *L, const Access *access, int value) {
  camera_for(L, access, 1U << CAMERA_INTRINSICS);
  set_positive(L, access, value);
}

static void set_center(lua_State *L, const Access *access, int value) {
  camera_for(L, access, 1U << CAMERA_INTRINSICS);
  assign_as(L, access, value, FIELD_NUMBER, member_of(access));
}

static void get_projection(lua_State *L, const Access *access) {
  const CameraNode *camera = access->target;
  if (camera->kind == CAMERA_MATRICES) {
    push_mat4(L, &camera->projection);
  } else {
    lua_pushnil(L);
  }
}

static void set_projection(lua_State *L, const Access *access, int value) {
  CameraNode *camera = camera_for(L, access, 1U << CAMERA_MATRICES);
  assign_as(L, access, value, FIELD_MAT4, &camera->projection);
}

static void assign_view(lua_State *L, const Access *access, int value, bool from_opencv) {
  CameraNode *camera = access->target;
  Mat4 view;
  assign_as(L, access, value, FIELD_MAT4, &view);
  if (from_opencv) view = flip_to_opencv(&view);
  if (!camera_set_view(camera, &view)) raise_bad_field(L, access, value, "an invertible mat4");
  camera->aimed = false;
}

static void get_view(lua_State *L, const Access *access) {
  push_mat4(L, &((CameraNode *)access->target)->view);
}

static void set_view(lua_State *L, const Access *access, int value) {
  assign_view(L, access, value, false);
}

static void get_extrinsics(lua_State *L, const Access *access) {
  Mat4 extrinsics = flip_to_opencv(&((CameraNode *)access->target)->view);
  push_mat4(L, &extrinsics);
}

static void set_extrinsics(lua_State *L, const Access *access, int value) {
  assign_view(L, access, value, true);
}

#define NUMBER(member, setter) FIELD(CameraNode, member, CUSTOM), .get = get_number, .set = (setter)

static const Field FIELDS[] = {PLACEMENT_FIELDS,
                               {FIELD(CameraNode, up, CUSTOM), .get = get_vec3, .set = set_up},
                               CUSTOM("target", get_target, set_target),
                               {NUMBER(near, set_plane), .optional = true},
                               {NUMBER(far, set_plane), .optional = true},
                               {NUMBER(fov, set_fov)},
                               {NUMBER(height, set_height)},
                               {NUMBER(fx, set_focal_length)},
                               {NUMBER(fy, set_focal_length), .optional = true},
                               {NUMBER(cx, set_center), .optional = true},
                               {NUMBER(cy, set_center), .optional = true},
                               CUSTOM("extrinsics", get_extrinsics, set_extrinsics),
                               CUSTOM("view", get_view, set_view),
                               CUSTOM("projection", get_projection, set_projection),
                               CUSTOM("kind", NULL, set_nothing),
                               {0}};

Camera resolve_camera(lua_State *L, const CameraNode *camera, Viewport viewport) {
  Camera resolved;
  Error error = error_for(L);
  if (!camera_resolve(camera, viewport.width, viewport.height, &resolved, &error))
    raise_error(L, &error);
  return resolved;
}

static int construct(lua_State *L, CameraKind kind) {
  lua_settop(L, 1);
  CameraNode *camera = new_node(L, NODE_CAMERA);
  camera_init(camera, kind);
  lua_pushstring(L, KINDS[kind]);
  keep(L, 2, "kind");
  read_options(L, 1, FIELDS, camera, 2, "camera");
  if (kind == CAMERA_INTRINSICS && isnan(camera->fx)) raise_message(L, "camera: 'fx' is needed");
  resolve_camera(L, camera, (Viewport){0, 0, 1, 1}); // raises now what a render would
  return 1;
}

static int perspective(lua_State *L) { return construct(L, CAMERA_PERSPECTIVE); }
static int orthographic(lua_State *L) { return construct(L, CAMERA_ORTHOGRAPHIC); }
static int matrices(lua_State *L) { return construct(L, CAMERA_MATRICES); }
static int intrinsics(lua_State *L) { return construct(L, CAMERA_INTRINSICS); }

static CameraNode *self(lua_State *L) { return check_object(L, 1, &CAMERA_TYPE); }

static Viewport check_picture(lua_State *L, int index) {
  const Frame *frame = test_object(L, index, &FRAME_TYPE);
  if (frame) return (Viewport){0, 0, frame->image.width, frame->image.height};
  Viewport viewport = {0};
  if (!to_viewport(L, index, &viewport))
    luaL_typeerror(L, index, "frame, { width, height } or { x, y, width, height }");
  return viewport;
}

static int view_matrix(lua_State *L) {
  Mat4 view = camera_view(self(L));
  push_mat4(L, &view);
  return 1;
}

static int projection_matrix(lua_State *L) {
  const CameraNode *camera = self(L);
  Camera resolved = resolve_camera(L, camera, check_picture(L, 2));
  push_mat4(L, &resolved.projection);
  return 1;
}

static int project(lua_State *L) {
  const CameraNode *camera = self(L);
  Vec3 point = check_vec3(L, 2);
  Viewport viewport = check_picture(L, 3);
  Camera resolved = resolve_camera(L, camera, viewport);
  Vec3 pixel = camera_project(&resolved, viewport, point);
  lua_pushnumber(L, pixel.x);
  lua_pushnumber(L, pixel.y);
  lua_pushnumber(L, pixel.z);
  return 3;
}

static int unproject(lua_State *L) {
  const CameraNode *camera = self(L);
  double x = check_finite(L, 2), y = check_finite(L, 3), depth = check_finite(L, 4);
  Viewport viewport = check_picture(L, 5);
  Camera resolved = resolve_camera(L, camera, viewport);
  Vec3 point;
  if (!camera_unproject(&resolved, viewport, (Vec3){x, y, depth}, &point))
    raise_message(L, "unproject: the camera's projection is singular");
  push_vec3(L, point);
  return 1;
}

typedef struct FitOptions {
  double aspect, margin;
} FitOptions;

static int fit(lua_State *L) {
  static const Field fields[] = {{POSITIVE("aspect", offsetof(FitOptions, aspect))},
                                 {FIELD(FitOptions, margin, NUMBER), .low = -0.99, .high = 1e6},
                                 {0}};
  CameraNode *camera = self(L);
  FitOptions options = {.aspect = 1, .margin = 0.05};
  read_options(L, 3, fields, &options, 0, "fit");
  const Gathering *gathering = push_gathering(L, 2);
  Subject subject = {gathering->draws, gathering->draw_count, true};
  Box box = subject_box(subject, &MAT4_IDENTITY);
  if (!isfinite(vec3_length(box_size(box))))
    raise_message(L, "fit: the node is empty: it has no visible mesh of finite size");
  double radius = subject_radius(subject, box_center(box)) * (1 + options.margin);
  Error error = error_for(L);
  if (!camera_fit(camera, box_center(box), radius > 0 ? radius : 1, options.aspect, &error))
    raise_error(L, &error);
  lua_pushvalue(L, 1);
  return 1;
}

static const luaL_Reg METHODS[] = {
    {"fit", fit},         {"view_matrix", view_matrix}, {"projection_matrix", projection_matrix},
    {"project", project}, {"unproject", unproject},     {NULL, NULL}};

const Type CAMERA_TYPE = {
    .name = "camera", .size = sizeof(CameraNode), .methods = METHODS, .fields = FIELDS};

void open_cameras(lua_State *L) {
  static const luaL_Reg members[] = {{"perspective", perspective},
                                     {"orthographic", orthographic},
                                     {"matrices", matrices},
                                     {"intrinsics", intrinsics},
                                     {NULL, NULL}};
  register_node_type(L, &CAMERA_TYPE);
  add_family(L, "camera", NULL, members);
}
