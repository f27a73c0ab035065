#include "shadow/rays.h"

static void forget_obstacles(Rays *rays) {
  for (; rays->obstacle_count > 0; rays->obstacle_count--) {
    Shell *own = rays->obstacles[rays->obstacle_count - 1].own;
    if (own) shell_free(own);
    release(own);
  }
}

static bool find_inverse(const Mat4 *matrix, Mat4 *inverse) {
  if (!mat4_is_affine(matrix) || !mat4_invert(matrix, inverse)) return false;
  double largest = 0;
  for (int k = 0; k < 9; k++) largest = larger(largest, fabs(inverse->m[k / 3][k % 3]));
  return largest < 1e12;
}

static void place_obstacle(Obstacle *obstacle, Box box, const Mat4 *to_local) {
  double margin = PRECISION * box_reach(box);
  obstacle->clearance = (float)margin;
  vec3_to_floats(vec3_sub(box.low, (Vec3){margin, margin, margin}), obstacle->box.low);
  vec3_to_floats(vec3_add(box.high, (Vec3){margin, margin, margin}), obstacle->box.high);
  for (int k = 0; k < 3; k++) {
    const double *row = to_local->m[k];
    for (int column = 0; column < 4; column++) obstacle->to_local[k][column] = (float)row[column];
    obstacle->stretch[k] = (float)vec3_length((Vec3){row[0], row[1], row[2]});
  }
}

static bool add_obstacle(Rays *rays, const Caster *caster, Error *error) {
  Obstacle *obstacle = &rays->obstacles[rays->obstacle_count++];
  const Instance *instance = caster->instance;
  Shell *shell = caster->shell;
  obstacle->own = NULL;
  Mat4 to_local;
  if (!find_inverse(&instance->matrix, &to_local)) {
    to_local = MAT4_IDENTITY;
    shell = obstacle->own = allocate_zeroed(1, sizeof(Shell));
    if (!shell) return out_of_memory(error);
    if (!shell_build(shell, instance->pairing->geometry, &instance->matrix, error)) return false;
  }
  obstacle->shell = shell;
  place_obstacle(obstacle, caster->box, &to_local);
  return shell_grow_tree(shell, error);
}

static FloatBox obstacle_box(const void *context, uint32_t index) {
  return ((const Rays *)context)->obstacles[index].box;
}

// Vogel's spiral, which covers a disc evenly with any number of points. Turning by multiplication
// keeps the C library's sine, which differs between systems, out of the picture.
static void spread_points(DiscPoint *points, int count) {
  const double golden_cosine = -0.7373688780783197, golden_sine = 0.6754902942615238;
  double x = 1, y = 0;
  for (int i = 0; i < count; i++) {
    double square = count > 1 ? (i + 0.5) / count : 0, radius = sqrt(square);
    points[i] = (DiscPoint){(float)(radius * x), (float)(radius * y), (float)square};
    double turned = x * golden_cosine - y * golden_sine;
    y = x * golden_sine + y * golden_cosine;
    x = turned;
  }
}

bool rays_prepare(Rays *rays, const Casting *casting, const Casters *casters, int samples,
                  Error *error) {
  forget_obstacles(rays);
  const Light *light = casting->light;
  double radius = samples > 1 ? light->radius : 0;
  rays->lamp = *casting->lamp;
  rays->size = (float)(light->kind == LIGHT_DIRECTIONAL ? 1 - cos(lesser(radius, M_PI_2)) : radius);
  rays->point_count = radius > 0 ? samples : 1;
  if (!RESERVE(rays->points, rays->point_count) || !RESERVE(rays->obstacles, casters->count))
    return out_of_memory(error);
  spread_points(rays->points, rays->point_count);
  for (uint32_t i = 0; i < casters->count; i++)
    if (!add_obstacle(rays, &casters->list[i], error)) return false;
  return box_tree_build(&rays->tree, obstacle_box, rays, rays->obstacle_count, 1) ||
         out_of_memory(error);
}

void rays_free(Rays *rays) {
  forget_obstacles(rays);
  release(rays->obstacles);
  release(rays->points);
  box_tree_free(&rays->tree);
}
