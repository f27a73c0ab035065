#include "shadow/volume_mesh.h"

#include "base/memory.h"
#include "math/transform.h"
#include "mesh/operations.h"
#include "pipeline/drawable.h"
#include "shadow/shell.h"

#include <stdlib.h>

// Both are shares of the mesh's diagonal. The volume starts a little behind the mesh, so that the
// two do not fight for depth.
static const double GAP = 1e-3, USUAL_LENGTH = 20;

// The first half of the volume's positions lie at the mesh, and the second at the far end.
typedef struct Sweep {
  const Shell *shell;
  LocalLight light;
  bool lit_half; // the triangles that face the light are enough, and the others are left out
  Mesh *volume;
} Sweep;

static bool place_ends(const Sweep *sweep, const Mesh *mesh, Vec4 light, double length,
                       Error *error) {
  uint32_t count = sweep->shell->mesh.position_count;
  Vec3 *ends = allocate(2 * (size_t)count, sizeof *ends);
  if (!ends) return out_of_memory(error);
  double diagonal = vec3_length(box_size(mesh->bounds));
  if (length == 0) length = USUAL_LENGTH * diagonal;
  for (uint32_t i = 0; i < count; i++) {
    Vec3 at = vec3_add(mesh_position(&sweep->shell->mesh, i), mesh->origin);
    Vec3 away =
        vec3_normalize(vec3_sub(vec3_scale(at, light.w), (Vec3){light.x, light.y, light.z}));
    ends[i] = vec3_add(at, vec3_scale(away, GAP * lesser(diagonal, length)));
    ends[count + i] = vec3_add(at, vec3_scale(away, length));
  }
  bool placed = mesh_place_doubles(sweep->volume, &ends->x, 2 * count, error);
  release(ends);
  return placed;
}

// Until there is room for the corners, this only counts.
static void add_triangle(Mesh *volume, uint32_t a, uint32_t b, uint32_t c) {
  size_t at = 3 * (size_t)volume->face_count++;
  if (!volume->corners) return;
  volume->corners[at] = a, volume->corners[at + 1] = b, volume->corners[at + 2] = c;
}

static void add_faces(const Sweep *sweep) {
  const Shell *shell = sweep->shell;
  Mesh *volume = sweep->volume;
  uint32_t far = shell->mesh.position_count;
  volume->face_count = 0;
  for (uint32_t triangle = 0; triangle < shell->mesh.face_count; triangle++) {
    bool lit = shell_facing(shell, triangle, sweep->light) > 0;
    if (!lit && sweep->lit_half) continue;
    const uint32_t *corners = shell_corners(shell, triangle);
    uint32_t a = corners[0], b = corners[lit ? 1 : 2], c = corners[lit ? 2 : 1];
    add_triangle(volume, a, b, c);
    add_triangle(volume, far + a, far + c, far + b);
  }
  for (const ShellEdge *edge = shell->edges; edge < shell->edges + shell->edge_count; edge++) {
    int weight = silhouette_weight(shell, edge, sweep->light) / (sweep->lit_half ? 2 : 1);
    uint32_t a = edge->ends[weight < 0], b = edge->ends[weight > 0];
    for (int copy = 0; copy < abs(weight); copy++) {
      add_triangle(volume, b, a, far + a);
      add_triangle(volume, b, far + a, far + b);
    }
  }
}

static bool may_lie_inside(const Mesh *mesh, Vec4 light) {
  if (light.w == 0) return false;
  Vec3 at = vec3_scale((Vec3){light.x, light.y, light.z}, 1 / light.w);
  return boxes_meet(mesh->bounds, (Box){at, at});
}

// Keeps only the positions that the faces use.
static bool sweep_shell(Sweep *sweep, Mesh *volume, Error *error) {
  Mesh *whole = sweep->volume;
  add_faces(sweep);
  if (whole->face_count > MAX_MESH_TRIANGLES)
    return FAIL(error, "the volume would have more than %d triangles", MAX_MESH_TRIANGLES);
  whole->corner_count = 3 * whole->face_count;
  whole->corners = allocate(whole->corner_count, sizeof(uint32_t));
  if (!whole->corners) return out_of_memory(error);
  add_faces(sweep);
  Extractor extractor = {0};
  bool done = mesh_extract(whole, &(FaceRange){0, whole->face_count}, 1, &extractor, volume, error);
  extractor_free(&extractor);
  return done;
}

bool mesh_shadow_volume(Mesh *mesh, Vec4 light, double length, Mesh *volume, Error *error) {
  if (mesh->kind != MESH_POLYGONS) return FAIL(error, "the mesh has no faces");
  const Geometry *geometry = geometry_of(mesh, false, error);
  Shell *shell = geometry ? shell_of(mesh, geometry, error) : NULL;
  if (!shell || !shell_find_edges(shell, error)) return false;
  Mat4 to_world = mat4_translation(mesh->origin);
  Mesh whole = {.face_size = 3};
  Sweep sweep = {shell, light_under(&to_world, light),
                 shell->closed && !may_lie_inside(mesh, light), &whole};
  bool done = place_ends(&sweep, mesh, light, length, error) && sweep_shell(&sweep, volume, error);
  mesh_free(&whole);
  return done;
}
