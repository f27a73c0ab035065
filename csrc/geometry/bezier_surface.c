#include "geometry/curve_meshes.h"

#include "base/pool.h"
#include "mesh/fans.h"
#include "mesh/primitives.h"

enum { GRAIN = 8 };

// The Bézier curve that runs along u at one v, and the one that its derivative in v traces.
typedef struct Slice {
  Vec4 points[MAX_NET_SIZE], slopes[MAX_NET_SIZE];
  int degree;
} Slice;

static void slice_at(ControlNet net, double v, Slice *slice) {
  slice->degree = net.columns - 1;
  for (int column = 0; column < net.columns; column++) {
    Vec4 points[MAX_NET_SIZE];
    for (int row = 0; row < net.rows; row++)
      points[row] = control_point(net.points[row * net.columns + column], 1);
    CurvePoint point = bezier_at(points, net.rows - 1, v);
    slice->points[column] = control_point(point.position, 1);
    slice->slopes[column] = control_point(point.derivative, 1);
  }
}

// False where the two derivatives span no plane, as at a pole.
static bool sample_slice(const Slice *slice, double u, Vec3 *position, Vec3 *normal) {
  CurvePoint point = bezier_at(slice->points, slice->degree, u);
  Vec3 du = point.derivative, dv = bezier_at(slice->slopes, slice->degree, u).position;
  Vec3 across = vec3_cross(du, dv);
  *position = point.position;
  *normal = vec3_normalize(across);
  return vec3_length(across) > 1e-9 * (vec3_dot(du, du) + vec3_dot(dv, dv));
}

// The normal a little way inside stands in for the limit.
static Vec3 normal_beside(ControlNet net, double u, double v) {
  const double step = 1e-5;
  Slice slice;
  Vec3 position, normal;
  slice_at(net, v < 0.5 ? v + step : v - step, &slice);
  sample_slice(&slice, u < 0.5 ? u + step : u - step, &position, &normal);
  return vec3_dot(normal, normal) > 0 ? normal : (Vec3){0, 1, 0};
}

typedef struct Sampling {
  ControlNet net;
  uint32_t segments;
  Vec3 *points;
  float *normals;
} Sampling;

static void sample_rows(void *context, size_t begin, size_t end) {
  const Sampling *job = context;
  for (size_t j = begin; j < end; j++) {
    double v = (double)j / job->segments;
    Slice slice;
    slice_at(job->net, v, &slice);
    for (size_t i = 0, at = j * (job->segments + 1); i <= job->segments; i++, at++) {
      double u = (double)i / job->segments;
      Vec3 normal;
      if (!sample_slice(&slice, u, &job->points[at], &normal))
        normal = normal_beside(job->net, u, v);
      vec3_to_floats(normal, job->normals + 3 * at);
    }
  }
}

// Positions may have been joined at a seam or a pole, so a corner's UV says where on the grid it
// is.
static bool set_exact_normals(const Sampling *job, Mesh *mesh, Scratch *scratch, Error *error) {
  uint32_t *indices = scratch_take(scratch, mesh->corner_count, sizeof *indices);
  if (!indices) return out_of_memory(error);
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
    const float *uv = value_at_corner(mesh, ATTRIBUTE_UV, corner);
    indices[corner] = (uint32_t)(lrint((double)uv[1] * job->segments) * (job->segments + 1) +
                                 lrint((double)uv[0] * job->segments));
  }
  attribute_free(&mesh->attributes[ATTRIBUTE_NORMAL]);
  mesh->computed_normals = false;
  mesh->normal_rule = (NormalRule){0};
  return attribute_from_corners(mesh, job->normals, indices, 3, &mesh->attributes[ATTRIBUTE_NORMAL],
                                error);
}

bool mesh_bezier_surface(ControlNet net, uint32_t segments, Mesh *mesh, Error *error) {
  size_t count = (size_t)(segments + 1) * (segments + 1);
  Scratch scratch = {0};
  Sampling job = {net, segments, scratch_take(&scratch, count, sizeof(Vec3)),
                  scratch_take(&scratch, count, 3 * sizeof(float))};
  if (!scratch.failed) parallel_ranges(sample_rows, &job, segments + 1, GRAIN);
  bool done = scratch.failed ? out_of_memory(error)
                             : may_continue(error) &&
                                   mesh_surface(mesh, &job.points->x, segments, segments, error) &&
                                   set_exact_normals(&job, mesh, &scratch, error);
  scratch_release(&scratch);
  return done;
}
