#include "shadow/map_survey.h"

#include "image/texture.h"
#include "math/transform.h"
#include "shadow/casting.h"

#include <string.h>

// A wider spot would spend most of a single face on its rim.
#define WIDEST_SINGLE_FACE 0.96

// Faces overlap, so that a filter finds texels beyond the cube's edges.
#define HARD_OVERLAP 0.03
#define SOFT_OVERLAP 0.3

static Box world_box(const Lineup *lineup, size_t draw, const Mat4 *then) {
  const Pairing *pairing = pairing_at(lineup, draw);
  Box box = pairing->geometry->box;
  box = (Box){vec3_add(box.low, pairing->mesh->origin), vec3_add(box.high, pairing->mesh->origin)};
  const Mat4 *matrix = &lineup->draws[draw].matrix;
  if (!then) return box_transform(box, matrix);
  Mat4 both = mat4_multiply(then, matrix);
  return box_transform(box, &both);
}

static bool is_usable(Box box) {
  return is_usable_position(box.low) && is_usable_position(box.high);
}

static double distance_to(Box box, Vec3 point) {
  return vec3_length(vec3_sub(point, vec3_max(box.low, vec3_min(box.high, point))));
}

static void find_receivers(Survey *survey, const Lineup *lineup, bool spares_casters) {
  survey->receiver_box = EMPTY_BOX;
  survey->nearest_receiver = INFINITY;
  for (size_t i = 0; i < lineup->count; i++) {
    const Draw *draw = &lineup->draws[i];
    if (!draw->receive_shadow || (spares_casters && casts_shadow(lineup, i))) continue;
    Box box = world_box(lineup, i, NULL);
    if (!is_usable(box)) continue;
    survey->receiver_box = box_union(survey->receiver_box, box);
    // Inside a room's box, a camera still keeps some way from the walls.
    double guess = lesser(box_side(box, 0), lesser(box_side(box, 1), box_side(box, 2))) / 32;
    survey->nearest_receiver =
        lesser(survey->nearest_receiver, larger(distance_to(box, lineup->origin), guess));
  }
}

// A floor with the light and every receiver on one side hides nothing. It is usually far the
// largest caster, so without it a map is much finer and mostly empty.
static bool is_ground(const Survey *survey, Box box) {
  double slack = 1e-6 * vec3_length(box_size(box));
  for (int axis = 0; axis < 3; axis++) {
    if (box_side(box, axis) > slack) continue;
    double level = vec3_at(box.low, axis);
    double light = survey->perspective ? vec3_at(survey->light->position, axis) - level
                                       : -vec3_at(survey->light->direction, axis);
    if (light > 0 && vec3_at(survey->receiver_box.low, axis) >= level - slack) return true;
    if (light < 0 && vec3_at(survey->receiver_box.high, axis) <= level + slack) return true;
  }
  return false;
}

static Vec3 permuted(Vec3 v, int face) {
  double sign = face & 1 ? -1 : 1;
  int turn = face / 2;
  return (Vec3){sign * vec3_at(v, turn), vec3_at(v, (turn + 1) % 3),
                sign * vec3_at(v, (turn + 2) % 3)};
}

// Returns the matrix from the world to the first face's right, down and forward.
static Mat4 open_faces(Survey *survey, bool soft) {
  const Light *light = survey->light;
  bool cube =
      survey->perspective && (light->kind == LIGHT_POINT || light->angle > WIDEST_SINGLE_FACE);
  survey->face_count = cube ? MAX_FACES : 1;
  survey->limit = (cube ? 1 : tan(light->angle)) * (1 + (soft ? SOFT_OVERLAP : HARD_OVERLAP));
  Vec3 origin = survey->perspective ? light->position : (Vec3){0, 0, 0};
  Vec3 forward = light->kind == LIGHT_POINT ? (Vec3){0, -1, 0} : light->direction;
  Mat4 view = mat4_look_along(origin, forward, (Vec3){0, 1, 0});
  Mat4 turn = mat4_scaling((Vec3){1, -1, -1}), frame = mat4_multiply(&turn, &view);
  for (int face = 0; face < survey->face_count; face++) {
    Vec3 x = permuted(mat4_column(&frame, 0), face), y = permuted(mat4_column(&frame, 1), face);
    Vec3 z = permuted(mat4_column(&frame, 2), face);
    survey->faces[face] =
        (Face){origin, {x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}, EMPTY_BOX};
  }
  return frame;
}

// The part of a box, given along a face's axes, that the face sees.
static Box in_perspective(Box box, double limit) {
  if (box.high.z <= 0) return EMPTY_BOX;
  double aside = larger(larger(box.low.x, -box.high.x), larger(box.low.y, -box.high.y));
  double near = larger(larger(box.low.z, aside / limit), 1e-6 * box.high.z), far = box.high.z;
  if (near > far) return EMPTY_BOX;
  Vec3 low = vec3_min(vec3_scale(box.low, 1 / near), vec3_scale(box.low, 1 / far));
  Vec3 high = vec3_max(vec3_scale(box.high, 1 / near), vec3_scale(box.high, 1 / far));
  return (Box){{larger(low.x, -limit), larger(low.y, -limit), near},
               {lesser(high.x, limit), lesser(high.y, limit), far}};
}

static void show_to_faces(Survey *survey, Box box) {
  for (int face = 0; face < survey->face_count; face++) {
    Vec3 a = permuted(box.low, face), b = permuted(box.high, face);
    Box seen = {vec3_min(a, b), vec3_max(a, b)};
    if (survey->perspective) seen = in_perspective(seen, survey->limit);
    survey->faces[face].casters = box_union(survey->faces[face].casters, seen);
  }
}

static uint64_t stir(uint64_t hash, const void *words, size_t size) {
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word;
    memcpy(&word, (const char *)words + at, sizeof word);
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32;
  }
  return hash;
}

// A shader's uniforms and captured values are not looked into.
static uint64_t stir_draw(uint64_t hash, const Lineup *lineup, size_t draw) {
  const Pairing *pairing = pairing_at(lineup, draw);
  const Appearance *appearance = appearance_at(lineup, draw);
  const Material *material = pairing->material;
  bool has_holes = appearance->cuts || appearance->varying_alpha;
  if (!hash || pairing->deformed || (has_holes && material->shader)) return 0;
  hash = stir(hash, &pairing->mesh->revision, sizeof hash);
  hash = stir(hash, &lineup->draws[draw].matrix, sizeof(Mat4));
  if (!has_holes && pairing->mesh->kind == MESH_POLYGONS) return hash;
  for (MapName name = 0; name < MAP_COUNT; name++)
    if (has_map(appearance, name))
      hash = stir(hash, &material->maps[name].texture->revision, sizeof hash);
  return stir(hash, material, sizeof *material);
}

bool survey_take(Survey *survey, const Light *light, const Lineup *lineup, SurveyOptions options) {
  if (!RESERVE(survey->casters, lineup->count)) return false;
  *survey = (Survey){light, .perspective = light->kind != LIGHT_DIRECTIONAL,
                     .casters = survey->casters, .caster_box = EMPTY_BOX, .fingerprint = 1};
  // A sun's rim lies at the tangent of its angle, but its light is denser towards the middle.
  if (options.soft)
    survey->spread = survey->perspective ? light->radius : lesser(light->radius, 1.5);
  find_receivers(survey, lineup, options.spares_casters);
  Mat4 frame = open_faces(survey, survey->spread > 0);
  for (size_t i = 0; i < lineup->count; i++) {
    if (!casts_shadow(lineup, i)) continue;
    Box box = world_box(lineup, i, NULL);
    if (!is_usable(box) || (!options.keeps_ground && is_ground(survey, box))) continue;
    survey->casters[survey->caster_count++] = (uint32_t)i;
    survey->caster_box = box_union(survey->caster_box, box);
    survey->fingerprint = stir_draw(survey->fingerprint, lineup, i);
    show_to_faces(survey, world_box(lineup, i, &frame));
  }
  return true;
}
