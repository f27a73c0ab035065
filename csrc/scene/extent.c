#include "scene/extent.h"

#include "base/pool.h"
#include "math/transform.h"

enum { MAX_PARTS = 64, LEAST_PART = 1 << 15 };

typedef struct Extent {
  Box box;
  double radius;
} Extent;

typedef struct Scan {
  const Mesh *mesh;
  Rows rows;
  size_t grain;
  Reach parts[MAX_PARTS];
} Scan;

static void scan_part(void *context, size_t index) {
  Scan *scan = context;
  size_t first = index * scan->grain, rest = scan->mesh->position_count - first;
  scan->parts[index] = WIDE_PICK(reach_of_points)(
      scan->mesh->positions + 3 * first, rest < scan->grain ? rest : scan->grain, &scan->rows);
}

// Returns the unit in which the rows measure, chosen so that floats can hold any scale.
static double fill_rows(Rows *rows, const Mat4 *matrix, Vec3 offset) {
  double unit = 1e-12 * vec3_length(offset) + 1e-300;
  for (int k = 0; k < 9; k++) unit = larger(unit, fabs(matrix->m[k / 3][k % 3]));
  const double last[3] = {offset.x, offset.y, offset.z};
  for (int row = 0; row < 3; row++)
    for (int k = 0; k < 4; k++)
      rows->at[row][k] = (float)((k < 3 ? matrix->m[row][k] : last[row]) / unit);
  return unit;
}

static Extent scan_vertices(const Mesh *mesh, const Mat4 *matrix) {
  Scan scan;
  scan.mesh = mesh;
  scan.grain = mesh->position_count / MAX_PARTS + LEAST_PART;
  Vec3 offset = mat4_point(matrix, mesh->origin);
  double unit = fill_rows(&scan.rows, matrix, offset);
  size_t count = (mesh->position_count + scan.grain - 1) / scan.grain;
  parallel_for(scan_part, &scan, count);
  Extent extent = {EMPTY_BOX, 0};
  for (const Reach *part = scan.parts; part < scan.parts + count; part++) {
    Box box = {vec3_add(offset, vec3_scale(vec3_from_floats(part->low), unit)),
               vec3_add(offset, vec3_scale(vec3_from_floats(part->high), unit))};
    extent.box = box_union(extent.box, box);
    extent.radius = larger(extent.radius, unit * sqrt((double)part->squared_radius));
  }
  return extent;
}

// Such a matrix takes a tight box to a tight box.
static bool keeps_axes(const Mat4 *matrix) {
  for (int row = 0; row < 3; row++)
    if ((matrix->m[row][0] != 0) + (matrix->m[row][1] != 0) + (matrix->m[row][2] != 0) > 1)
      return false;
  return true;
}

static bool encloses(Box outer, Box inner) {
  return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && outer.low.z <= inner.low.z &&
         outer.high.x >= inner.high.x && outer.high.y >= inner.high.y &&
         outer.high.z >= inner.high.z;
}

// Both of these read a mesh's vertices only if its own box could add to what they have found.
Box subject_box(Subject subject, const Mat4 *space) {
  Box whole = EMPTY_BOX;
  for (const Draw *draw = subject.draws; draw < subject.draws + subject.count; draw++) {
    if (!subject_includes(subject, draw)) continue;
    Mat4 matrix = mat4_multiply(space, &draw->matrix);
    Box box = box_transform(draw->mesh->bounds, &matrix);
    if (encloses(whole, box)) continue;
    if (mat4_is_affine(&matrix) && !keeps_axes(&matrix))
      box = scan_vertices(draw->mesh, &matrix).box;
    whole = box_union(whole, box);
  }
  return whole;
}

double subject_radius(Subject subject, Vec3 center) {
  Mat4 space = mat4_translation(vec3_scale(center, -1));
  double radius = 0;
  for (const Draw *draw = subject.draws; draw < subject.draws + subject.count; draw++) {
    if (!subject_includes(subject, draw) || box_is_empty(draw->mesh->bounds)) continue;
    Mat4 matrix = mat4_multiply(&space, &draw->matrix);
    Box box = box_transform(draw->mesh->bounds, &matrix);
    double reach = box_reach(box);
    if (reach > radius && mat4_is_affine(&matrix))
      reach = lesser(reach, scan_vertices(draw->mesh, &matrix).radius);
    radius = larger(radius, reach);
  }
  return radius;
}
