#include "mesh/primitives.h"

#include "base/memory.h"
#include "mesh/fans.h"
#include "mesh/normals.h"
#include "mesh/weld.h"

#include <string.h>

// If its positions are ever set, a shape's normals follow and keep only square edges sharp.
static const NormalRule FOLLOWING = {true, WEIGHT_AREA, 80 * M_PI / 180};

static float *add_attribute(Mesh *mesh, AttributeName name) {
  float *values = allocate(mesh->position_count, attribute_width(name) * sizeof(float));
  mesh->attributes[name] = (Attribute){.values = values, .count = mesh->position_count};
  return values;
}

// Quads and UVs, for a mesh that already has the grid's positions.
static bool connect_grid(Mesh *mesh, uint32_t nu, uint32_t nv) {
  float *uv = add_attribute(mesh, ATTRIBUTE_UV);
  uint32_t *corner = mesh->corners = allocate((size_t)nu * nv, 4 * sizeof(uint32_t));
  if (!uv || !corner) return false;
  mesh->face_size = 4;
  mesh->face_count = nu * nv;
  mesh->corner_count = 4 * mesh->face_count;
  for (uint32_t j = 0, p = 0; j <= nv; j++)
    for (uint32_t i = 0; i <= nu; i++, p++) {
      *uv++ = (float)i / (float)nu;
      *uv++ = (float)j / (float)nv;
      if (i == nu || j == nv) continue;
      memcpy(corner, (uint32_t[]){p, p + 1, p + nu + 2, p + nu + 1}, 4 * sizeof *corner);
      corner += 4;
    }
  return true;
}

// A grid whose positions and normals the caller fills in.
static bool start_grid(Mesh *mesh, uint32_t nu, uint32_t nv, Error *error) {
  if ((uint64_t)nu * nv > MAX_GRID_CELLS) return FAIL(error, "too many segments");
  mesh->position_count = (nu + 1) * (nv + 1);
  mesh->positions = allocate(mesh->position_count, 3 * sizeof(float));
  mesh->normal_rule = FOLLOWING;
  mesh->computed_normals = true;
  return (mesh->positions && add_attribute(mesh, ATTRIBUTE_NORMAL) && connect_grid(mesh, nu, nv)) ||
         out_of_memory(error);
}

static void set_point(Mesh *mesh, size_t index, Vec3 position, Vec3 normal) {
  vec3_to_floats(position, mesh->positions + 3 * index);
  vec3_to_floats(normal, mesh->attributes[ATTRIBUTE_NORMAL].values + 3 * index);
}

bool mesh_plane(Mesh *mesh, double width, double depth, uint32_t segments, Error *error) {
  if (!start_grid(mesh, segments, segments, error)) return false;
  for (uint32_t j = 0, p = 0; j <= segments; j++)
    for (uint32_t i = 0; i <= segments; i++) {
      double u = (double)i / segments, v = (double)j / segments;
      set_point(mesh, p++, (Vec3){(u - 0.5) * width, 0, (0.5 - v) * depth}, (Vec3){0, 1, 0});
    }
  mesh_changed(mesh);
  return true;
}

bool mesh_box(Mesh *mesh, Vec3 size, Error *error) {
  // Numbered as box_corner does; each side starts at the bottom left of its picture.
  static const uint32_t sides[24] = {5, 1, 3, 7, 0, 4, 6, 2, 6, 7, 3, 2,
                                     0, 1, 5, 4, 4, 5, 7, 6, 1, 0, 2, 3};
  float normals[24][3] = {0}, uvs[24][2];
  for (int corner = 0; corner < 24; corner++) {
    normals[corner][corner / 8] = corner / 4 % 2 ? -1 : 1;
    uvs[corner][0] = corner % 4 == 1 || corner % 4 == 2 ? 1 : 0;
    uvs[corner][1] = corner % 4 >= 2 ? 1 : 0;
  }
  *mesh = (Mesh){.positions = allocate(8, 3 * sizeof(float)),
                 .position_count = 8,
                 .corners = allocate_copy(sides, 24, sizeof *sides),
                 .corner_count = 24,
                 .face_count = 6,
                 .face_size = 4,
                 .normal_rule = FOLLOWING,
                 .computed_normals = true};
  if (!mesh->positions || !mesh->corners) return out_of_memory(error);
  Box box = {vec3_scale(size, -0.5), vec3_scale(size, 0.5)};
  for (size_t p = 0; p < 8; p++) vec3_to_floats(box_corner(box, (int)p), mesh->positions + 3 * p);
  mesh_changed(mesh);
  Attribute *all = mesh->attributes;
  return attribute_from_corners(mesh, (float *)normals, NULL, 3, all + ATTRIBUTE_NORMAL, error) &&
         attribute_from_corners(mesh, (float *)uvs, NULL, 2, all + ATTRIBUTE_UV, error);
}

typedef struct Turn {
  double sine, cosine;
} Turn;

// Exact at each quarter, so that seams close and poles lie on the axis.
static Turn turn_by(double share) {
  double quarters = round(4 * share), rest = 2 * M_PI * (share - quarters / 4);
  Turn turn = {sin(rest), cos(rest)};
  for (int k = (int)quarters & 3; k > 0; k--) turn = (Turn){turn.cosine, 0 - turn.sine};
  return turn;
}

// A point of the outline that is turned about the axis. A sharp edge is two rings in one place.
typedef struct Ring {
  double radius, y;
  double outward, upward; // the normal
  double v;               // or CAP, to lay the picture flat on it
} Ring;

#define CAP (-1.0)

static void set_ring(Mesh *mesh, uint32_t row, uint32_t segments, Ring ring) {
  // A quad at a pole keeps one corner there, which is given the middle of the quad's angle.
  double shift = ring.radius != 0 ? 0 : row == 0 ? 0.5 : -0.5;
  for (uint32_t i = 0; i <= segments; i++) {
    size_t p = (size_t)row * (segments + 1) + i;
    double u = (i + shift) / segments, reach = ring.radius > 0 ? 0.5 : 0;
    Turn turn = turn_by(u);
    double x = 0 - turn.sine, z = 0 - turn.cosine;
    set_point(mesh, p, (Vec3){x * ring.radius, ring.y, z * ring.radius},
              (Vec3){x * ring.outward, ring.upward, z * ring.outward});
    float *uv = mesh->attributes[ATTRIBUTE_UV].values + 2 * p;
    uv[0] = (float)(ring.v == CAP ? 0.5 + reach * x : u);
    uv[1] = (float)(ring.v == CAP ? 0.5 - reach * z * ring.upward : ring.v);
  }
}

static bool turn_outline(Mesh *mesh, const Ring *rings, uint32_t count, uint32_t segments,
                         Error *error) {
  if (!start_grid(mesh, segments, count - 1, error)) return false;
  for (uint32_t row = 0; row < count; row++) set_ring(mesh, row, segments, rings[row]);
  return mesh_weld(mesh, 0, error);
}

bool mesh_cylinder(Mesh *mesh, double radius, double height, uint32_t segments, Error *error) {
  double y = height / 2;
  const Ring rings[] = {{0, -y, 0, -1, CAP},  {radius, -y, 0, -1, CAP}, {radius, -y, 1, 0, 0},
                        {radius, y, 1, 0, 1}, {radius, y, 0, 1, CAP},   {0, y, 0, 1, CAP}};
  return turn_outline(mesh, rings, COUNT_OF(rings), segments, error);
}

bool mesh_cone(Mesh *mesh, double radius, double height, uint32_t segments, Error *error) {
  double y = height / 2, slant = sqrt(radius * radius + height * height);
  const Ring rings[] = {{0, -y, 0, -1, CAP},
                        {radius, -y, 0, -1, CAP},
                        {radius, -y, height / slant, radius / slant, 0},
                        {0, y, height / slant, radius / slant, 1}};
  return turn_outline(mesh, rings, COUNT_OF(rings), segments, error);
}

bool mesh_sphere(Mesh *mesh, double radius, uint32_t segments, Error *error) {
  uint32_t rows = (segments + 1) / 2;
  if (!start_grid(mesh, segments, rows, error)) return false;
  for (uint32_t row = 0; row <= rows; row++) {
    double v = (double)row / rows;
    Turn up = turn_by(v / 2);
    set_ring(mesh, row, segments,
             (Ring){radius * up.sine, -radius * up.cosine, up.sine, 0 - up.cosine, v});
  }
  return mesh_weld(mesh, 0, error);
}

bool mesh_torus(Mesh *mesh, double radius, double tube, uint32_t segments, Error *error) {
  uint32_t rows = segments < 6 ? 3 : (segments + 1) / 2;
  if (!start_grid(mesh, segments, rows, error)) return false;
  for (uint32_t row = 0; row <= rows; row++) {
    double v = (double)row / rows;
    Turn around = turn_by(v + 0.5);
    set_ring(
        mesh, row, segments,
        (Ring){radius + tube * around.cosine, tube * around.sine, around.cosine, around.sine, v});
  }
  return mesh_weld(mesh, 0, error);
}

static bool join_border(Mesh *mesh, uint32_t nu, uint32_t nv, Scratch *scratch, Error *error) {
  const double tolerance = 4e-6; // of the size: the function may have run in single precision
  uint32_t count = 0, most = 2 * (nu + nv);
  uint32_t *border = scratch_take(scratch, most, sizeof *border);
  uint32_t *near = scratch_take(scratch, most, sizeof *near);
  float *points = scratch_take(scratch, most, 3 * sizeof *points);
  uint32_t *leaders = scratch_take(scratch, mesh->position_count, sizeof *leaders);
  if (scratch->failed) return out_of_memory(error);
  for (uint32_t j = 0, p = 0; j <= nv; j++)
    for (uint32_t i = 0; i <= nu; i++, p++) {
      leaders[p] = p;
      if (i > 0 && i < nu && j > 0 && j < nv) continue;
      vec3_to_floats(mesh_position(mesh, p), points + 3 * (size_t)count);
      border[count++] = p;
    }
  double distance = tolerance * vec3_length(box_size(mesh->bounds));
  if (!find_close_points(points, count, distance, near, error)) return false;
  bool closed = false;
  for (uint32_t k = 0; k < count; k++) {
    leaders[border[k]] = border[near[k]];
    closed |= near[k] != k;
  }
  return !closed || mesh_join_positions(mesh, leaders, error);
}

bool mesh_surface(Mesh *mesh, const double *xyz, uint32_t nu, uint32_t nv, Error *error) {
  if (!mesh_place_doubles(mesh, xyz, (nu + 1) * (nv + 1), error)) return false;
  if (!connect_grid(mesh, nu, nv)) return out_of_memory(error);
  mesh_changed(mesh);
  mesh->normal_rule = (NormalRule){true, WEIGHT_ANGLE, FOLLOWING.crease};
  Scratch scratch = {0};
  bool done = join_border(mesh, nu, nv, &scratch, error) && mesh_ensure_normals(mesh, error);
  scratch_release(&scratch);
  return done;
}
