#include "shadow/shell.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/edges.h"
#include "mesh/weld.h"

enum { GRAIN = 8192, TRIANGLES_A_LEAF = 4 };

typedef struct CachedShell {
  Shell shell;
  uint64_t revision;
} CachedShell;

typedef struct Source {
  const Geometry *geometry;
  const Mat4 *matrix;
} Source;

// Adding zero turns -0 into 0, which then joins it.
static void read_points(const void *context, size_t first, size_t count, float *xyz) {
  const Source *source = context;
  const Geometry *geometry = source->geometry;
  for (size_t i = 0; i < count; i++) {
    const float *record = geometry->records + (first + i) * geometry->layout.stride;
    Vec3 point = vec3_from_floats(record + RECORD_POSITION);
    if (source->matrix) point = mat4_point(source->matrix, point);
    vec3_to_floats(vec3_add(point, (Vec3){0, 0, 0}), xyz + 3 * i);
  }
}

// Leaves out those that have collapsed.
static bool list_triangles(Mesh *mesh, const Clusters *clusters, const uint32_t *numbers) {
  size_t most = 0;
  for (uint32_t i = 0; i < clusters->count; i++) most += clusters->list[i].primitive_count;
  mesh->corners = allocate(most, 3 * sizeof(uint32_t));
  if (!mesh->corners) return false;
  for (const Cluster *c = clusters->list; c < clusters->list + clusters->count; c++) {
    for (uint32_t i = 0; i < c->primitive_count; i++) {
      uint32_t primitive = clusters->primitives[c->first_primitive + i];
      uint32_t *to = mesh->corners + 3 * (size_t)mesh->face_count;
      for (int k = 0; k < 3; k++) to[k] = numbers[c->first_vertex + (primitive >> 8 * k & 63)];
      mesh->face_count += to[0] != to[1] && to[1] != to[2] && to[2] != to[0];
    }
  }
  mesh->face_size = 3;
  mesh->corner_count = 3 * mesh->face_count;
  return true;
}

bool shell_build(Shell *shell, const Geometry *geometry, const Mat4 *matrix, Error *error) {
  shell_free(shell);
  size_t count = geometry->clusters->vertex_count;
  uint32_t *numbers = allocate(count, sizeof *numbers);
  if (!numbers) return out_of_memory(error);
  bool built = number_distinct_points(read_points, &(Source){geometry, matrix}, count, numbers,
                                      &shell->mesh, error) &&
               (list_triangles(&shell->mesh, geometry->clusters, numbers) || out_of_memory(error));
  release(numbers);
  return built;
}

void shell_free(Shell *shell) {
  mesh_free(&shell->mesh);
  release(shell->planes);
  release(shell->edges);
  box_tree_free(&shell->tree);
  *shell = (Shell){0};
}

static void release_cache(void *data) {
  shell_free(&((CachedShell *)data)->shell);
  release(data);
}

Shell *shell_of(Mesh *mesh, const Geometry *geometry, Error *error) {
  MeshCache *cache = &mesh->caches[CACHE_SILHOUETTES];
  if (!cache->data) *cache = (MeshCache){allocate_zeroed(1, sizeof(CachedShell)), release_cache};
  CachedShell *cached = cache->data;
  if (!cached) return out_of_memory(error), NULL;
  if (cached->revision != mesh->revision && !shell_build(&cached->shell, geometry, NULL, error))
    return NULL;
  cached->revision = mesh->revision;
  return &cached->shell;
}

static Vec3 corner_at(const Shell *shell, size_t corner) {
  return mesh_position(&shell->mesh, shell->mesh.corners[corner]);
}

static void find_planes(void *context, size_t begin, size_t end) {
  const Shell *shell = context;
  for (size_t i = begin; i < end; i++) {
    Vec3 a = corner_at(shell, 3 * i), b = corner_at(shell, 3 * i + 1);
    Vec3 c = corner_at(shell, 3 * i + 2);
    Vec3 normal = vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
    vec3_to_floats(normal, shell->planes[i]);
    shell->planes[i][3] = (float)-vec3_dot(normal, a);
  }
}

static bool faces_outward(const Shell *shell) {
  double volume = 0;
  for (size_t i = 0; i < shell->mesh.corner_count; i += 3)
    volume +=
        vec3_dot(corner_at(shell, i), vec3_cross(corner_at(shell, i + 1), corner_at(shell, i + 2)));
  return volume >= 0;
}

// The lower position comes first, so that edges which coincide have sides that cancel exactly.
static bool list_edges(Shell *shell, const EdgeTable *table) {
  const Mesh *mesh = &shell->mesh;
  uint32_t open = 0;
  for (uint32_t c = 0; c < mesh->corner_count; c++) open += !is_corner(table->opposite[c]);
  shell->edges = allocate(open + (mesh->corner_count - open) / 2, sizeof(ShellEdge));
  if (!shell->edges) return false;
  shell->closed = open == 0;
  for (uint32_t c = 0; c < mesh->corner_count; c++) {
    uint32_t from = mesh->corners[c], to = mesh->corners[next_in_triangle(c)];
    bool paired = is_corner(table->opposite[c]);
    uint32_t other = paired ? table->opposite[c] / 3 : mesh->face_count;
    if (from < to) shell->edges[shell->edge_count++] = (ShellEdge){{from, to}, c / 3, other};
    if (from > to && !paired)
      shell->edges[shell->edge_count++] = (ShellEdge){{to, from}, other, c / 3};
  }
  return true;
}

bool shell_find_edges(Shell *shell, Error *error) {
  if (shell->edges) return true;
  uint32_t triangles = shell->mesh.face_count;
  if (!shell->planes) shell->planes = allocate_zeroed(triangles + 1, sizeof *shell->planes);
  if (!shell->planes) return out_of_memory(error);
  parallel_ranges(find_planes, shell, triangles, GRAIN);
  EdgeTable table;
  if (!edge_table_build(&shell->mesh, &table, error)) return false;
  bool listed = list_edges(shell, &table);
  edge_table_free(&table);
  shell->outward = shell->closed && faces_outward(shell);
  return listed || out_of_memory(error);
}

static FloatBox triangle_box(const void *context, uint32_t triangle) {
  FloatBox boxes[3];
  for (int k = 0; k < 3; k++) {
    const float *p = shell_position(context, shell_corners(context, triangle)[k]);
    boxes[k] = (FloatBox){{p[0], p[1], p[2]}, {p[0], p[1], p[2]}};
  }
  return float_box_union(boxes[0], float_box_union(boxes[1], boxes[2]));
}

bool shell_grow_tree(Shell *shell, Error *error) {
  return shell->tree.node_count > 0 ||
         box_tree_build(&shell->tree, triangle_box, shell, shell->mesh.face_count,
                        TRIANGLES_A_LEAF) ||
         out_of_memory(error);
}

// Cramer's rule without its division. That keeps a mirror's change of sign, and has an answer for
// a matrix that flattens.
LocalLight light_under(const Mat4 *matrix, Vec4 light) {
  const double column[4] = {light.x, light.y, light.z, light.w};
  double solved[4], largest = DBL_MIN;
  for (int k = 0; k < 4; k++) {
    Mat4 replaced = *matrix;
    for (int row = 0; row < 4; row++) replaced.m[row][k] = column[row];
    solved[k] = mat4_determinant(&replaced);
    largest = larger(largest, fabs(solved[k]));
  }
  LocalLight local;
  for (int k = 0; k < 4; k++) local.at[k] = (float)(solved[k] / largest);
  return local;
}
