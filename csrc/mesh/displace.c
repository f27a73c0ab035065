#include "mesh/displace.h"

#include "base/pool.h"
#include "image/sampler.h"
#include "mesh/fans.h"
#include "mesh/normals.h"
#include "mesh/weld.h"

// The two sides of a generated seam often differ by rounding. So positions within this share of
// the mesh's size count as equal, and so do normals in one cell of a grid this fine.
static const double SAME_POSITION = 1e-6, NORMAL_CELLS = 1e3, CELL_OFFSET = 0.38197;

// A site is all the positions that coincide.
typedef struct Site {
  Vec3 direction;
  float height, weight;
  uint32_t first_normal; // counted from 1
  bool creased;          // its corners have different normals
} Site;

typedef struct Displacement {
  Mesh *mesh;
  const Texture *texture;
  const float (*uv_transform)[3];
  Scratch scratch;
  float *heights; // one for each UV
  uint32_t *site_of;
  Site *sites;
} Displacement;

static void sample_heights(void *context, size_t begin, size_t end) {
  const Displacement *job = context;
  const float *uv = job->mesh->attributes[ATTRIBUTE_UV].values + 2 * begin;
  const float(*m)[3] = job->uv_transform;
  float u[BATCH] = {0}, v[BATCH] = {0}, rgba[4][BATCH];
  int count = (int)(end - begin);
  for (int i = 0; i < count; i++, uv += 2) {
    u[i] = m ? m[0][0] * uv[0] + m[0][1] * uv[1] + m[0][2] : uv[0];
    v[i] = m ? m[1][0] * uv[0] + m[1][1] * uv[1] + m[1][2] : uv[1];
  }
  float *const channels[4] = {rgba[0], rgba[1], rgba[2], rgba[3]};
  WIDE_PICK(texture_sample)(job->texture, USE_DATA, &(Footprints){.u = u, .v = v}, count, channels);
  for (int i = 0; i < count; i++) job->heights[begin + (size_t)i] = rgba[0][i];
}

static Site *site_at(const Displacement *job, uint32_t corner) {
  return &job->sites[job->site_of[job->mesh->corners[corner]]];
}

static const float *normal_numbered(const Mesh *mesh, uint32_t index) {
  return mesh->attributes[ATTRIBUTE_NORMAL].values + 3 * (size_t)index;
}

static Vec3 normal_at(const Mesh *mesh, uint32_t corner) {
  return vec3_from_floats(normal_numbered(mesh, attribute_index(mesh, ATTRIBUTE_NORMAL, corner)));
}

static void find_creases(const Displacement *job) {
  const Mesh *mesh = job->mesh;
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
    Site *site = site_at(job, corner);
    uint32_t index = attribute_index(mesh, ATTRIBUTE_NORMAL, corner);
    if (!site->first_normal) site->first_normal = index + 1;
    if (site->first_normal == index + 1) continue;
    site->creased |= !floats_equal(normal_numbered(mesh, index),
                                   normal_numbered(mesh, site->first_normal - 1), 3);
  }
}

static double corner_angle(const Mesh *mesh, uint32_t start, uint32_t size, uint32_t k) {
  Vec3 apex = mesh_position(mesh, mesh->corners[start + k]);
  Vec3 a = vec3_sub(mesh_position(mesh, mesh->corners[start + (k + 1) % size]), apex);
  Vec3 b = vec3_sub(mesh_position(mesh, mesh->corners[start + (k + size - 1) % size]), apex);
  return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

// At a crease the corners count by their angles, so how the faces are split does not matter.
static void average_corners(const Displacement *job) {
  const Mesh *mesh = job->mesh;
  for (uint32_t face = 0; face < mesh->face_count; face++) {
    uint32_t start = face_start(mesh, face), size = corner_count_of(mesh, face);
    for (uint32_t k = 0; k < size; k++) {
      Site *site = site_at(job, start + k);
      double weight = site->creased ? corner_angle(mesh, start, size, k) + 1e-6 : 1;
      site->direction = vec3_add(site->direction, vec3_scale(normal_at(mesh, start + k), weight));
      site->height += (float)weight * job->heights[attribute_index(mesh, ATTRIBUTE_UV, start + k)];
      site->weight += (float)weight;
    }
  }
}

static bool move_positions(const Displacement *job, double amount, Error *error) {
  Mesh *mesh = job->mesh;
  for (uint32_t i = 0; i < mesh->position_count; i++) {
    const Site *site = &job->sites[job->site_of[i]];
    if (site->weight == 0) continue;
    Vec3 step = vec3_scale(vec3_normalize(site->direction), amount * site->height / site->weight);
    Vec3 moved = vec3_add(mesh_position(mesh, i), step);
    if (!(vec3_length(moved) < 1e38)) return FAIL(error, "the displacement is too large");
    vec3_to_floats(moved, mesh->positions + 3 * (size_t)i);
  }
  return true;
}

static float cell_of(double component) {
  return (float)floor(component * NORMAL_CELLS + CELL_OFFSET);
}

// A site and a normal's cell, as three whole numbers that floats hold exactly.
static void describe_crease(uint32_t site, Vec3 normal, float out[3]) {
  normal = vec3_normalize(normal);
  out[0] = cell_of(normal.x) * 4096 + cell_of(normal.y);
  out[1] = cell_of(normal.z) * 4096 + (float)(site >> 20);
  out[2] = (float)(site & 0xFFFFF);
}

// Numbers the corners so that those which shared a site and a normal get the same: the site's own
// number or, at a crease, one past the positions. `*limit` is above them all.
static bool group_corners(Displacement *job, uint32_t *groups, uint32_t *limit) {
  const Mesh *mesh = job->mesh;
  uint32_t count = 0;
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
    count += site_at(job, corner)->creased;
  float *cells = scratch_take(&job->scratch, count, 3 * sizeof(float));
  uint32_t *numbers = scratch_take(&job->scratch, count, sizeof *numbers);
  if (job->scratch.failed) return false;
  for (size_t corner = 0, i = 0; corner < mesh->corner_count; corner++) {
    uint32_t site = groups[corner] = job->site_of[mesh->corners[corner]];
    if (job->sites[site].creased)
      describe_crease(site, normal_at(mesh, (uint32_t)corner), cells + 3 * i++);
  }
  Welder welder = {0};
  bool numbered = welder_reserve(&welder, count) && welder_add(&welder, cells, count, numbers);
  welder_free(&welder);
  if (!numbered) return false;
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
    if (site_at(job, corner)->creased) groups[corner] = mesh->position_count + *numbers++;
  *limit = mesh->position_count + count;
  return true;
}

static bool renew_normals(Displacement *job, Error *error) {
  Mesh *mesh = job->mesh;
  uint32_t *groups = scratch_take(&job->scratch, mesh->corner_count, sizeof *groups);
  uint32_t count = 0;
  if (!groups || !group_corners(job, groups, &count)) return out_of_memory(error);
  Vec3 *sums = scratch_take_zeroed(&job->scratch, count, sizeof *sums);
  float *normals = scratch_take(&job->scratch, count, 3 * sizeof(float));
  if (job->scratch.failed) return out_of_memory(error);
  for (uint32_t face = 0; face < mesh->face_count; face++) {
    Vec3 area = face_area_vector(mesh, face);
    for (uint32_t corner = face_start(mesh, face); corner < face_start(mesh, face + 1); corner++)
      sums[groups[corner]] = vec3_add(sums[groups[corner]], area);
  }
  for (uint32_t i = 0; i < count; i++) {
    Vec3 sum = vec3_dot(sums[i], sums[i]) > 0 ? sums[i] : (Vec3){0, 1, 0};
    vec3_to_floats(vec3_normalize(sum), normals + 3 * (size_t)i);
  }
  attribute_free(&mesh->attributes[ATTRIBUTE_NORMAL]);
  attribute_free(&mesh->attributes[ATTRIBUTE_TANGENT]);
  mesh->computed_normals = mesh->computed_tangents = false;
  return attribute_from_corners(mesh, normals, groups, 3, &mesh->attributes[ATTRIBUTE_NORMAL],
                                error);
}

static bool displace_in_place(Displacement *job, double amount, Error *error) {
  const Mesh *mesh = job->mesh;
  uint32_t uv_count = mesh->attributes[ATTRIBUTE_UV].count;
  job->heights = scratch_take(&job->scratch, uv_count, sizeof(float));
  job->site_of = scratch_take(&job->scratch, mesh->position_count, sizeof *job->site_of);
  job->sites = scratch_take_zeroed(&job->scratch, mesh->position_count, sizeof *job->sites);
  if (job->scratch.failed) return out_of_memory(error);
  double distance = SAME_POSITION * vec3_length(box_size(mesh->bounds));
  if (!find_close_points(mesh->positions, mesh->position_count, distance, job->site_of, error))
    return false;
  parallel_ranges(sample_heights, job, uv_count, BATCH);
  find_creases(job);
  average_corners(job);
  return may_continue(error) && move_positions(job, amount, error) && renew_normals(job, error);
}

bool mesh_displace(const Mesh *mesh, Texture *texture, const float uv_transform[2][3],
                   double amount, Mesh *result, Error *error) {
  if (mesh->kind != MESH_POLYGONS || !mesh->attributes[ATTRIBUTE_UV].values)
    return FAIL(error, "only a mesh of polygons with UVs can be displaced");
  if (!texture_prepare(texture, USE_DATA, error) || !mesh_copy(mesh, result, error)) return false;
  Displacement job = {.mesh = result, .texture = texture, .uv_transform = uv_transform};
  bool done = mesh_ensure_normals(result, error) && displace_in_place(&job, amount, error);
  scratch_release(&job.scratch);
  if (!done) {
    mesh_free(result);
    return false;
  }
  mesh_changed(result);
  return true;
}
