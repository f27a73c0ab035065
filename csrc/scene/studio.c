#include "scene/studio.h"

#include "base/memory.h"
#include "math/projection.h"

const Surroundings DEFAULT_SURROUNDINGS = {
    .background = {0.0144F, 0.0176F, 0.0252F, 1}, .ambient = {0.1F, 0.1F, 0.1F, 1}, .exposure = 1};

// Each travels in its direction in the camera's space: a warm key from the upper left, a cool fill
// from the right, and a rim from behind that parts the subject from the background.
static const Light STUDIO_LIGHTS[] = {
    {.direction = {0.5, -0.6, -0.62}, .color = {1, 0.95F, 0.87F, 1}, .intensity = 0.95},
    {.direction = {-0.85, 0.05, -0.5}, .color = {0.7F, 0.83F, 1, 1}, .intensity = 0.2},
    {.direction = {-0.6, -0.3, 0.74}, .color = {0.85F, 0.93F, 1, 1}, .intensity = 0.65}};

bool gather_studio_lights(Gathering *gathering, const Mat4 *view, Error *error) {
  Mat4 to_world = mat4_transpose(view);
  for (size_t i = 0; i < COUNT_OF(STUDIO_LIGHTS); i++) {
    Light light = STUDIO_LIGHTS[i];
    light.direction = vec3_normalize(mat4_direction(&to_world, light.direction));
    if (!gather_light(gathering, light, error)) return false;
  }
  return true;
}

static const Vec3 THREE_QUARTER = {0.55, 0.4, 1}; // from the subject to the eye
static const double LONG_SIDE_TANGENT = 0.32;     // a portrait lens, which distorts little
static const double FILLED_SHARE = 0.88, FLAT_SHARE = 0.002;
enum { FACES_CONSULTED = 64 };

// The way that the first few faces point, in the world.
static Vec3 facing_of(Subject subject) {
  for (const Draw *draw = subject.draws; draw < subject.draws + subject.count; draw++) {
    const Mesh *mesh = draw->mesh;
    if (!subject_includes(subject, draw) || mesh->kind != MESH_POLYGONS) continue;
    uint32_t faces = mesh->face_count < FACES_CONSULTED ? mesh->face_count : FACES_CONSULTED;
    Vec3 sum = {0}, rows[3];
    for (uint32_t face = 0; face < faces; face++) {
      const uint32_t *corners = mesh->corners + face_start(mesh, face);
      for (uint32_t k = 0, count = corner_count_of(mesh, face); k < count; k++)
        sum = vec3_add(sum, vec3_cross(mesh_position(mesh, corners[k]),
                                       mesh_position(mesh, corners[(k + 1) % count])));
    }
    mat4_normal_rows(&draw->matrix, rows);
    return (Vec3){vec3_dot(rows[0], sum), vec3_dot(rows[1], sum), vec3_dot(rows[2], sum)};
  }
  return (Vec3){0};
}

static Vec3 viewing_side(Subject subject, Vec3 size) {
  Vec3 axis = {0};
  if (size.z <= FLAT_SHARE * larger(size.x, size.y)) {
    axis.z = 1;
  } else if (size.x <= FLAT_SHARE * size.z) {
    axis.x = 1;
  } else if (size.y <= FLAT_SHARE * lesser(size.x, size.z)) {
    axis.y = 1;
  } else {
    return THREE_QUARTER;
  }
  return vec3_dot(axis, facing_of(subject)) < 0 ? vec3_scale(axis, -1) : axis;
}

// For x and y: where the eye must stand for the subject to touch both sides of the picture.
typedef struct Stance {
  double across[2], back[2];
  double front; // the greatest z of the subject
} Stance;

// An eye at (e, b) sees a point if |x - e| <= t (b - z), so only the extremes of x ± t z matter.
static Stance stance_for(Subject subject, const Mat4 *turned, const double tangents[2]) {
  Stance stance;
  for (int axis = 0; axis < 2; axis++) {
    double t = tangents[axis];
    Mat4 sides = {{{0, 0, t, 0}, {0, 0, t, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    sides.m[0][axis] = 1;
    sides.m[1][axis] = -1;
    sides = mat4_multiply(&sides, turned);
    Vec3 most = subject_box(subject, &sides).high;
    stance.across[axis] = (most.x - most.y) / 2;
    stance.back[axis] = (most.x + most.y) / (2 * t);
    stance.front = most.z;
  }
  return stance;
}

// `turned` looks from the subject's centre. The axis with room to spare is centred by measuring
// again with the narrower angle that the subject really spans.
static Vec3 closest_eye(Subject subject, const Mat4 *turned, double tangents[2], double size) {
  Stance stance = stance_for(subject, turned, tangents);
  double back = larger(larger(stance.back[0], stance.back[1]), stance.front + 0.1 * size);
  for (int axis = 0; axis < 2; axis++) tangents[axis] *= larger(0.01, stance.back[axis] / back);
  stance = stance_for(subject, turned, tangents);
  return (Vec3){stance.across[0], stance.across[1], back};
}

Camera frame_subject(Subject subject, double aspect) {
  double top = LONG_SIDE_TANGENT / larger(1, aspect);
  Camera camera = {.view = MAT4_IDENTITY, .fit_near = true, .fit_far = true};
  Box box = subject_box(subject, &MAT4_IDENTITY);
  double size = vec3_length(box_size(box));
  if (isnormal(size)) {
    Vec3 forward = vec3_scale(viewing_side(subject, box_size(box)), -1);
    Mat4 turned = mat4_look_along(box_center(box), forward, (Vec3){0, 1, 0});
    double tangents[2] = {FILLED_SHARE * top * aspect, FILLED_SHARE * top};
    Mat4 step = mat4_translation(vec3_scale(closest_eye(subject, &turned, tangents, size), -1));
    camera.view = mat4_multiply(&step, &turned);
  } else { // one point, or nothing
    if (size == 0) camera.view = mat4_translation(vec3_sub((Vec3){0, 0, -1}, box.low));
    size = 1;
  }
  camera.projection = mat4_perspective(2 * atan(top), aspect, size / 100, size * 100);
  return camera;
}
