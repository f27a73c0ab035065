#include "geometry/curve_meshes.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/primitives.h"

enum { CURVE_GRAIN = 256, POLL = 4096 };

// A cross-section of a tube: where it is, the way the tube runs, and the way to its first vertex.
typedef struct Section {
  Vec3 center, forward, outward;
} Section;

static bool sample_curve(const Curve *curve, uint32_t segments, Vec3 *points, Error *error) {
  for (uint32_t i = 0; i <= segments; i++) {
    if (i % POLL == 0 && !may_continue(error)) return false;
    points[i] = curve_at(curve, (double)i / segments).position;
  }
  return true;
}

bool mesh_along_curve(const Curve *curve, uint32_t segments, Mesh *mesh, Error *error) {
  *mesh = (Mesh){.kind = MESH_LINES,
                 .corners = allocate(segments, 2 * sizeof(uint32_t)),
                 .corner_count = 2 * segments,
                 .face_count = segments,
                 .face_size = 2};
  Vec3 *points = allocate(segments + 1, sizeof *points);
  bool done = points && mesh->corners
                  ? sample_curve(curve, segments, points, error) &&
                        mesh_place_doubles(mesh, &points->x, segments + 1, error)
                  : out_of_memory(error);
  release(points);
  if (!done) return false;
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
    mesh->corners[corner] = (corner + 1) / 2;
  mesh_changed(mesh);
  return true;
}

static Vec3 direction_between(Vec3 from, Vec3 to) { return vec3_normalize(vec3_sub(to, from)); }
static bool is_zero(Vec3 a) { return vec3_dot(a, a) < 1e-12; }

// Between the chords on either side, which also mitres a corner and passes over a zero derivative.
static Vec3 forward_at(const Curve *curve, const Vec3 *points, uint32_t i, uint32_t segments) {
  Vec3 in = direction_between(points[i > 0 ? i - 1 : i], points[i]);
  Vec3 out = direction_between(points[i], points[i < segments ? i + 1 : i]);
  Vec3 forward = vec3_add(in, out);
  if (i == 0 || i == segments) {
    Vec3 tangent = vec3_normalize(curve_at(curve, i > 0).derivative);
    if (vec3_dot(tangent, forward) > 0) return tangent;
  }
  return is_zero(forward) ? in : vec3_normalize(forward);
}

// The nearest direction to `outward` that is square to `forward`, which keeps a tube from twisting.
static Vec3 carry_outward(Vec3 outward, Vec3 old_forward, Vec3 forward) {
  Vec3 between = vec3_add(old_forward, forward);
  if (!is_zero(between))
    outward = vec3_sub(
        outward, vec3_scale(between, 2 * vec3_dot(outward, forward) / vec3_dot(between, between)));
  return vec3_normalize(vec3_sub(outward, vec3_scale(forward, vec3_dot(outward, forward))));
}

static Vec3 turned_outward(Section section, double cosine, double sine) {
  return vec3_add(vec3_scale(section.outward, cosine),
                  vec3_scale(vec3_cross(section.forward, section.outward), sine));
}

// False if the curve has no length.
static bool find_sections(const Curve *curve, const Vec3 *points, uint32_t segments,
                          Section *sections) {
  Vec3 forward = {0, 0, 0};
  for (uint32_t i = 0; i <= segments && is_zero(forward); i++)
    forward = forward_at(curve, points, i, segments);
  if (is_zero(forward)) return false;
  Vec3 outward = vec3_normalize(
      vec3_cross(forward, fabs(forward.z) < 0.9 ? (Vec3){0, 0, 1} : (Vec3){0, 1, 0}));
  for (uint32_t i = 0; i <= segments; i++) {
    Vec3 next = forward_at(curve, points, i, segments);
    if (is_zero(next)) next = forward;
    outward = carry_outward(outward, forward, next);
    forward = next;
    sections[i] = (Section){points[i], forward, outward};
  }
  return true;
}

// If the ends meet, spreads the twist between them along the whole tube.
static bool close_ring(Section *sections, Tube tube) {
  Section first = sections[0], last = sections[tube.segments];
  if (tube.segments < 3 || vec3_length(vec3_sub(first.center, last.center)) > 1e-6 * tube.radius ||
      vec3_dot(first.forward, last.forward) < 0.999)
    return false;
  double twist = atan2(vec3_dot(first.outward, turned_outward(last, 0, 1)),
                       vec3_dot(first.outward, last.outward));
  for (uint32_t i = 1; i < tube.segments; i++)
    sections[i].outward =
        turned_outward(sections[i], cos(twist * i / tube.segments), sin(twist * i / tube.segments));
  return true;
}

// Positions, normals and UVs are each laid out ring after ring. UVs have one more a ring, for the
// seam, and the two caps have a normal each at the end.
typedef struct Sweeping {
  Tube tube;
  uint32_t rings;
  const Section *sections;
  Vec3 *points;
  Mesh *mesh;
} Sweeping;

static void place_rings(void *context, size_t begin, size_t end) {
  const Sweeping *job = context;
  size_t sides = job->tube.sides;
  float *normals = job->mesh->attributes[ATTRIBUTE_NORMAL].values;
  float *uvs = job->mesh->attributes[ATTRIBUTE_UV].values;
  for (size_t side = 0; side <= sides; side++) {
    double share = (double)side / (double)sides, cosine = cos(2 * M_PI * share),
           sine = sin(2 * M_PI * share);
    for (size_t ring = begin; ring < end; ring++) {
      uvs[2 * (ring * (sides + 1) + side)] = (float)share;
      uvs[2 * (ring * (sides + 1) + side) + 1] = (float)ring / (float)job->tube.segments;
      if (side == sides || ring == job->rings) continue;
      Vec3 normal = turned_outward(job->sections[ring], cosine, sine);
      job->points[ring * sides + side] =
          vec3_add(job->sections[ring].center, vec3_scale(normal, job->tube.radius));
      vec3_to_floats(normal, normals + 3 * (ring * sides + side));
    }
  }
}

static void set_corner(const Sweeping *job, uint32_t corner, uint32_t ring, uint32_t side) {
  Mesh *mesh = job->mesh;
  uint32_t sides = job->tube.sides;
  mesh->corners[corner] = (ring < job->rings ? ring : 0) * sides + (side < sides ? side : 0);
  mesh->attributes[ATTRIBUTE_NORMAL].indices[corner] = mesh->corners[corner];
  mesh->attributes[ATTRIBUTE_UV].indices[corner] = ring * (sides + 1) + side;
}

static void connect_rings(void *context, size_t begin, size_t end) {
  const Sweeping *job = context;
  for (uint32_t ring = (uint32_t)begin; ring < end; ring++)
    for (uint32_t side = 0, face = ring * job->tube.sides; side < job->tube.sides; side++, face++) {
      job->mesh->face_starts[face] = 4 * face;
      for (uint32_t k = 0; k < 4; k++)
        set_corner(job, 4 * face + k, ring + k / 2, side + (k == 1 || k == 2));
    }
}

static void add_cap(const Sweeping *job, bool at_end) {
  Mesh *mesh = job->mesh;
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL];
  uint32_t sides = job->tube.sides, ring = at_end ? job->tube.segments : 0;
  vec3_to_floats(vec3_scale(job->sections[ring].forward, at_end ? 1 : -1),
                 normals->values + 3 * (size_t)normals->count);
  mesh->face_starts[mesh->face_count++] = mesh->corner_count;
  for (uint32_t k = 0; k < sides; k++) {
    set_corner(job, mesh->corner_count, ring, at_end ? k : sides - 1 - k);
    normals->indices[mesh->corner_count++] = normals->count;
  }
  normals->count++;
}

// With room for the caps.
static bool allocate_tube(Mesh *mesh, Tube tube, uint32_t rings) {
  uint32_t quads = tube.segments * tube.sides, corners = 4 * quads + 2 * tube.sides;
  uint32_t points = rings * tube.sides, uv_count = (tube.segments + 1) * (tube.sides + 1);
  *mesh = (Mesh){.corners = allocate(corners, sizeof(uint32_t)),
                 .face_starts = allocate(quads + 3, sizeof(uint32_t)),
                 .corner_count = 4 * quads,
                 .face_count = quads};
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL], *uvs = &mesh->attributes[ATTRIBUTE_UV];
  *normals = (Attribute){allocate(points + 2, 3 * sizeof(float)),
                         allocate(corners, sizeof(uint32_t)), points};
  *uvs = (Attribute){allocate(uv_count, 2 * sizeof(float)), allocate(corners, sizeof(uint32_t)),
                     uv_count};
  return mesh->corners && mesh->face_starts && normals->values && normals->indices && uvs->values &&
         uvs->indices;
}

static bool sweep_tube(const Curve *curve, Tube tube, Mesh *mesh, Scratch *scratch, Error *error) {
  Section *sections = scratch_take(scratch, tube.segments + 1, sizeof *sections);
  Vec3 *points = scratch_take(scratch, tube.segments + 1, tube.sides * sizeof *points);
  if (scratch->failed) return out_of_memory(error);
  if (!sample_curve(curve, tube.segments, points, error)) return false;
  if (!find_sections(curve, points, tube.segments, sections))
    return FAIL(error, "the curve has no length");
  bool closed = close_ring(sections, tube);
  Sweeping job = {tube, tube.segments + !closed, sections, points, mesh};
  if (!allocate_tube(mesh, tube, job.rings)) return out_of_memory(error);
  parallel_ranges(place_rings, &job, tube.segments + 1, CURVE_GRAIN);
  parallel_ranges(connect_rings, &job, tube.segments, CURVE_GRAIN);
  for (int end = 0; end < 2 && !closed; end++) add_cap(&job, end);
  mesh->face_starts[mesh->face_count] = mesh->corner_count;
  mesh_compact_faces(mesh);
  return mesh_place_doubles(mesh, &points->x, job.rings * tube.sides, error);
}

bool mesh_tube(const Curve *curve, Tube tube, Mesh *mesh, Error *error) {
  if ((uint64_t)tube.segments * tube.sides > MAX_GRID_CELLS)
    return FAIL(error, "'segments' times 'sides' is more than %d", MAX_GRID_CELLS);
  Scratch scratch = {0};
  bool done = sweep_tube(curve, tube, mesh, &scratch, error);
  scratch_release(&scratch);
  if (done) mesh_changed(mesh);
  return done;
}
