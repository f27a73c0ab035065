// Most positions are smooth, and need only the sum of their faces' normals. So every position gets
// that sum first, and only those with a face far from it are examined for creases.
#include "mesh/normals.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/facets.h"
#include "mesh/fans.h"
#include "mesh/weld.h"

#include <stdatomic.h>
#include <string.h>

enum { BLOCK = 2048, SAMPLED_FACES = 512 };

// The faces of a larger mesh are too fine for the seams between its patches to show.
enum { MOST_POSITIONS_WITH_SEAMS = 1 << 15 };

#define DEGREES (M_PI / 180)

Vec3 face_area_vector(const Mesh *mesh, uint32_t face) {
  const uint32_t *corners = mesh->corners + face_start(mesh, face);
  Vec3 first = mesh_position(mesh, corners[0]), sum = {0, 0, 0};
  Vec3 spoke = vec3_sub(mesh_position(mesh, corners[1]), first);
  for (uint32_t k = 2, count = corner_count_of(mesh, face); k < count; k++) {
    Vec3 next = vec3_sub(mesh_position(mesh, corners[k]), first);
    sum = vec3_add(sum, vec3_cross(spoke, next));
    spoke = next;
  }
  return sum;
}

// Whether a polygon is planar, or a triangle lies in one plane with the next.
static bool is_part_of_a_flat(const Mesh *mesh, uint32_t face) {
  const double tolerance = 1e-3;
  Vec3 normal = vec3_normalize(face_area_vector(mesh, face));
  if (corner_count_of(mesh, face) == 3) {
    Vec3 next = vec3_normalize(face_area_vector(mesh, (face + 1) % mesh->face_count));
    return vec3_length(vec3_sub(normal, next)) < tolerance;
  }
  const uint32_t *corners = mesh->corners + face_start(mesh, face);
  Vec3 side = vec3_sub(mesh_position(mesh, corners[1]), mesh_position(mesh, corners[0]));
  return fabs(vec3_dot(normal, vec3_normalize(side))) < tolerance / 4;
}

// A machined part is full of flats, and its chamfers are edges. A scan or a sculpture has hardly
// any, and is meant to be smooth even where it is coarse.
static NormalRule rule_to_suit(const Mesh *mesh) {
  uint32_t samples = mesh->face_count < SAMPLED_FACES ? mesh->face_count : SAMPLED_FACES, flats = 0;
  for (uint64_t i = 0; i < samples; i++) {
    uint64_t jitter = (i * 0x9E3779B9U >> 16) % (mesh->face_count / samples);
    flats += is_part_of_a_flat(mesh, (uint32_t)(i * mesh->face_count / samples + jitter));
  }
  if (5 * flats >= samples) return (NormalRule){false, WEIGHT_AREA_AND_ANGLE, 32 * DEGREES};
  return (NormalRule){false, WEIGHT_AREA, 68 * DEGREES};
}

typedef struct Smoothing {
  Facets facets;
  Span *spans; // the positions that each block of faces uses
  Float4 *sums;
  float *normals;
  uint8_t *creased;
  atomic_bool any_creased;
} Smoothing;

static void measure_block(void *context, size_t begin, size_t end) {
  Smoothing *smoothing = context;
  smoothing->spans[begin / BLOCK] =
      WIDE_PICK(measure_facets)(&smoothing->facets, (uint32_t)begin, (uint32_t)end);
}

// Inlined with a constant `size` for triangles and quads, and with 0 for faces of any size.
__attribute__((always_inline)) static inline void
add_faces(const Smoothing *smoothing, uint32_t first, uint32_t last, Span owned, uint32_t size) {
  const Facets facets = smoothing->facets;
  const Mesh mesh = *facets.mesh;
  Float4 *sums = smoothing->sums, ignored = {0};
  for (uint32_t face = first, corner = face_start(&mesh, first); face < last; face++) {
    Float4 normal = facets.normals[face];
    uint32_t count = size ? size : corner_count_of(&mesh, face);
#pragma GCC unroll 4
    for (uint32_t k = 0; k < count; k++, corner++) {
      uint32_t p = mesh.corners[corner];
      *(p - owned.low <= owned.high - owned.low ? sums + p : &ignored) +=
          weighted_normal(&facets, normal, corner);
    }
  }
}

// A task owns a range of positions and adds their faces in order, so the sums do not depend on
// how the positions were shared out.
static void sum_range(void *context, size_t begin, size_t end) {
  Smoothing *smoothing = context;
  const Mesh *mesh = smoothing->facets.mesh;
  Float4 *sums = smoothing->sums;
  Span owned = {(uint32_t)begin, (uint32_t)end - 1};
  memset(sums + begin, 0, (end - begin) * sizeof *sums);
  for (uint32_t first = 0; first < mesh->face_count; first += BLOCK) {
    Span span = smoothing->spans[first / BLOCK];
    if (span.high < owned.low || span.low > owned.high) continue;
    uint32_t last = mesh->face_count - first < BLOCK ? mesh->face_count : first + BLOCK;
    if (!mesh->face_starts && mesh->face_size == 3) {
      add_faces(smoothing, first, last, owned, 3);
    } else if (!mesh->face_starts && mesh->face_size == 4) {
      add_faces(smoothing, first, last, owned, 4);
    } else {
      add_faces(smoothing, first, last, owned, 0);
    }
  }
  for (size_t p = begin; p < end; p++) {
    float *normal = smoothing->normals + 3 * p;
    bool directed = store_direction(sums[p], normal);
    sums[p] = directed ? (Float4){normal[0], normal[1], normal[2]} : (Float4){0};
  }
}

// Faces within half the crease angle of their mean are within the whole of it of each other.
static void mark_block(void *context, size_t begin, size_t end) {
  Smoothing *smoothing = context;
  const Facets facets = smoothing->facets;
  const Mesh mesh = *facets.mesh;
  const Float4 *means = smoothing->sums;
  uint8_t *creased = smoothing->creased;
  float least_cosine = facets.groups ? 2 : (float)cos(facets.rule.crease / 2);
  bool any = false;
  for (uint32_t face = (uint32_t)begin, corner = face_start(&mesh, face); face < end; face++) {
    Float4 normal = facets.normals[face];
    for (uint32_t stop = face_start(&mesh, face + 1); corner < stop; corner++) {
      uint32_t p = mesh.corners[corner];
      if (dot3(normal, means[p]) >= least_cosine || normal[3] == 0) continue;
      __atomic_store_n(creased + p, 1, __ATOMIC_RELAXED);
      any = true;
    }
  }
  if (any) smoothing->any_creased = true;
}

static float unit_scale(const Mesh *mesh) {
  double size = box_is_empty(mesh->bounds) ? 0 : vec3_length(box_size(mesh->bounds));
  return size > 1e-36 ? (float)ldexp(1, -ilogb(size)) : 1;
}

static bool smooth(Smoothing *smoothing, Attribute *normals, Error *error) {
  const Facets *facets = &smoothing->facets;
  const Mesh *mesh = facets->mesh;
  parallel_ranges(measure_block, smoothing, mesh->face_count, BLOCK);
  if (!may_continue(error)) return false;
  parallel_ranges(sum_range, smoothing, mesh->position_count,
                  mesh->position_count / pool_threads() + BLOCK);
  if (facets->rule.crease < M_PI || facets->groups)
    parallel_ranges(mark_block, smoothing, mesh->face_count, BLOCK);
  if (!smoothing->any_creased) return true;
  if (!may_continue(error)) return false;
  return split_at_creases(facets, smoothing->creased, normals) || out_of_memory(error);
}

bool compute_normals(const Mesh *mesh, NormalRule rule, const uint32_t *groups, Attribute *normals,
                     Error *error) {
  Scratch scratch = {0};
  if (!rule.chosen && rule.crease == 0) rule = rule_to_suit(mesh);
  Smoothing smoothing = {
      .facets = {.mesh = mesh, .rule = rule, .groups = groups, .scale = unit_scale(mesh)}};
  smoothing.facets.normals = scratch_take(&scratch, mesh->face_count, sizeof(Float4));
  if (rule.weight == WEIGHT_ANGLE || rule.weight == WEIGHT_AREA_AND_ANGLE)
    smoothing.facets.angles = scratch_take(&scratch, mesh->corner_count, sizeof(float));
  smoothing.spans = scratch_take(&scratch, mesh->face_count / BLOCK + 1, sizeof(Span));
  smoothing.sums = scratch_take(&scratch, mesh->position_count, sizeof(Float4));
  smoothing.creased = scratch_take_zeroed(&scratch, mesh->position_count, 1);
  smoothing.normals = allocate(mesh->position_count, 3 * sizeof(float));
  *normals = (Attribute){.values = smoothing.normals, .count = mesh->position_count};
  bool done = scratch.failed || !normals->values ? out_of_memory(error)
                                                 : smooth(&smoothing, normals, error);
  scratch_release(&scratch);
  if (!done) attribute_free(normals);
  return done;
}

// The normals that the mesh would have with each position moved onto its leader.
static bool compute_as_welded(const Mesh *mesh, const uint32_t *leaders, Attribute *normals,
                              Error *error) {
  Mesh welded = *mesh;
  welded.corners = allocate(mesh->corner_count, sizeof(uint32_t));
  if (!welded.corners) return out_of_memory(error);
  for (uint32_t c = 0; c < mesh->corner_count; c++) welded.corners[c] = leaders[mesh->corners[c]];
  Attribute shared = {0};
  bool done =
      compute_normals(&welded, mesh->normal_rule, NULL, &shared, error) &&
      attribute_from_corners(mesh, shared.values, shared.indices ? shared.indices : welded.corners,
                             3, normals, error);
  attribute_free(&shared);
  release(welded.corners);
  return done;
}

static bool compute_by_own_rule(const Mesh *mesh, Attribute *normals, Error *error) {
  uint32_t count = mesh->position_count;
  if (!mesh->smooths_twins || mesh->normal_rule.chosen || count > MOST_POSITIONS_WITH_SEAMS)
    return compute_normals(mesh, mesh->normal_rule, NULL, normals, error);
  uint32_t *leaders = allocate(count, sizeof *leaders), first_twin = 0;
  if (!leaders) return out_of_memory(error);
  bool done = find_close_points(mesh->positions, count, 0, leaders, error);
  while (done && first_twin < count && leaders[first_twin] == first_twin) first_twin++;
  if (done)
    done = first_twin < count ? compute_as_welded(mesh, leaders, normals, error)
                              : compute_normals(mesh, mesh->normal_rule, NULL, normals, error);
  release(leaders);
  return done;
}

static bool lacks_normals(const Mesh *mesh) {
  return mesh->positions && mesh->kind == MESH_POLYGONS &&
         !mesh->attributes[ATTRIBUTE_NORMAL].values;
}

bool mesh_ensure_normals(Mesh *mesh, Error *error) {
  if (!lacks_normals(mesh)) return true;
  if (!compute_by_own_rule(mesh, &mesh->attributes[ATTRIBUTE_NORMAL], error)) return false;
  mesh->computed_normals = true;
  mesh_drop_caches(mesh);
  return true;
}

static bool has_direction(const float *normal) {
  float size = fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]);
  return size > 1e-12F && size < 1e12F;
}

static bool fill_gaps(Mesh *mesh, const Attribute *computed, Error *error) {
  Attribute *given = &mesh->attributes[ATTRIBUTE_NORMAL], filled;
  float *values = allocate(mesh->corner_count, 3 * sizeof(float));
  if (!values) return out_of_memory(error);
  const uint32_t *indices = computed->indices ? computed->indices : mesh->corners;
  for (uint32_t c = 0; c < mesh->corner_count; c++) {
    const float *normal = given->values + 3 * (size_t)attribute_index(mesh, ATTRIBUTE_NORMAL, c);
    if (!has_direction(normal)) normal = computed->values + 3 * (size_t)indices[c];
    memcpy(values + 3 * (size_t)c, normal, 3 * sizeof(float));
  }
  bool done = attribute_from_corners(mesh, values, NULL, 3, &filled, error);
  release(values);
  if (!done) return false;
  attribute_free(given);
  *given = filled;
  return true;
}

bool mesh_repair_normals(Mesh *mesh, Error *error) {
  Attribute *given = &mesh->attributes[ATTRIBUTE_NORMAL], computed;
  uint32_t sound = 0;
  for (size_t i = 0; i < given->count; i++) {
    float *normal = given->values + 3 * i;
    if (has_direction(normal)) {
      sound++;
    } else {
      normal[0] = normal[1] = normal[2] = 0;
    }
  }
  if (sound == given->count) return true;
  if (sound > 0 && mesh->kind != MESH_POLYGONS) return true;
  mesh_drop_caches(mesh);
  if (sound == 0) {
    attribute_free(given);
    return true;
  }
  if (!compute_normals(mesh, (NormalRule){0}, NULL, &computed, error)) return false;
  bool done = fill_gaps(mesh, &computed, error);
  attribute_free(&computed);
  return done;
}

void mesh_drop_computed(Mesh *mesh) {
  if (!mesh_has_own(mesh, ATTRIBUTE_NORMAL)) {
    attribute_free(&mesh->attributes[ATTRIBUTE_NORMAL]);
    mesh->computed_normals = false;
  }
  if (mesh->computed_tangents) attribute_free(&mesh->attributes[ATTRIBUTE_TANGENT]);
  mesh->computed_tangents = false;
  mesh_drop_caches(mesh);
}

static bool same_seams(const Mesh *mesh, const Attribute *a, const Attribute *b) {
  if (a->count != b->count || !a->values != !b->values || !a->indices != !b->indices) return false;
  return !a->indices || !memcmp(a->indices, b->indices, mesh->corner_count * sizeof(uint32_t));
}

// Where the seams are as they were the old arrays stay, since a cache may point into them.
static bool refresh(Mesh *mesh, AttributeName name, bool (*ensure)(Mesh *, Error *), Error *error) {
  Attribute *old = &mesh->attributes[name];
  Mesh view = *mesh;
  memset(view.caches, 0, sizeof view.caches);
  view.attributes[name] = (Attribute){0};
  bool done = ensure(&view, error);
  Attribute *fresh = &view.attributes[name];
  if (done && same_seams(mesh, old, fresh)) {
    memcpy(old->values, fresh->values, sizeof(float) * attribute_width(name) * old->count);
    attribute_free(fresh);
    return true;
  }
  attribute_free(old);
  *old = *fresh;
  mesh_drop_caches(mesh);
  return done;
}

bool mesh_refresh_tangents(Mesh *mesh, Error *error) {
  if (!mesh->computed_tangents || !mesh->attributes[ATTRIBUTE_TANGENT].values) return true;
  if (!lacks_normals(mesh)) return refresh(mesh, ATTRIBUTE_TANGENT, mesh_ensure_tangents, error);
  mesh_drop_computed(mesh);
  return true;
}

bool mesh_refresh_computed(Mesh *mesh, Error *error) {
  bool follows = mesh->computed_normals && mesh->attributes[ATTRIBUTE_NORMAL].values;
  if (!follows || refresh(mesh, ATTRIBUTE_NORMAL, mesh_ensure_normals, error))
    return mesh_refresh_tangents(mesh, error);
  mesh_drop_computed(mesh);
  return false;
}
