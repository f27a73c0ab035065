// Dual contouring (Ju, Losasso, Schaefer and Warren): each patch of a cell has a vertex, where
// the tangent planes at its crossings meet, and each crossed edge has a quad. Planes that differ
// meet in an edge or a corner, which is how those stay sharp.
#include "implicit/contour.h"

#include "base/memory.h"
#include "base/pool.h"
#include "implicit/lattice.h"
#include "implicit/patches.h"

typedef struct Contour {
  Lattice lattice;
  CellCase cases[CELL_CASES];
  float *positions;
  uint32_t *corners;
} Contour;

typedef struct Site {
  const Brick *brick;
  unsigned cell;
} Site;

// The tangent planes of one patch, in the cell's own coordinates from 0 to 1.
typedef struct Planes {
  Vec3 rows[3], right; // the normal equations of the distances to them
  Vec3 sum;            // of the crossings
  int count;
} Planes;

// The cell one step along an axis, which the surface must pass through.
static inline Site beside(const Lattice *lattice, Site site, int axis, int step) {
  unsigned shift = 3 * axis, along = (site.cell >> shift & 7) + step;
  _Static_assert(BRICK_SIDE == 8, "a cell's number has three bits for each axis");
  site.cell = (site.cell & ~(7U << shift)) | (along & 7) << shift;
  if (along < BRICK_SIDE) return site;
  size_t place = 0;
  for (int k = 2; k >= 0; k--)
    place =
        place * lattice->bricks[k] + site.brick->first_cell[k] / BRICK_SIDE + (k == axis) * step;
  return (Site){lattice->table[place], site.cell};
}

static inline const CellCase *case_at(const Contour *contour, Site site) {
  return &contour->cases[site.brick->inside[site.cell]];
}

static inline const Patches *patches_at(const Contour *contour, Site site) {
  const CellCase *own = case_at(contour, site);
  if (own->tunnel == NO_TUNNEL) return &own->patches;
  Site other = beside(&contour->lattice, site, own->tunnel / 2, own->tunnel % 2 ? 1 : -1);
  return case_at(contour, other)->tunnel == (own->tunnel ^ 1) ? &own->at_shared_tunnel
                                                              : &own->patches;
}

static void number_vertices(void *context, size_t index) {
  const Contour *contour = context;
  Brick *brick = contour->lattice.list[index];
  unsigned count = 0;
  for (unsigned cell = 0; cell < BRICK_CELLS; cell++) {
    brick->cell_vertices[cell] = (uint16_t)count;
    count += patches_at(contour, (Site){brick, cell})->count;
  }
  brick->cell_vertices[BRICK_CELLS] = (uint16_t)count;
}

static inline const Crossing *crossing_on(const Lattice *lattice, Site site, int edge) {
  int axis = edge / 4;
  if (edge & 1) site = beside(lattice, site, (axis + 1) % 3, 1);
  if (edge & 2) site = beside(lattice, site, (axis + 2) % 3, 1);
  unsigned earlier = own_crossings(site.brick->inside[site.cell]) & ((1U << axis) - 1);
  return &site.brick->crossings[site.brick->first_crossing[site.cell] + count_axes(earlier)];
}

static inline void add_plane(Planes *planes, const Crossing *crossing, int edge) {
  int start = edge_start(edge), axis = edge / 4;
  Vec3 normal = vec3_from_floats(crossing->normal);
  Vec3 point = {axis == 0 ? crossing->share : (float)(start & 1),
                axis == 1 ? crossing->share : (float)(start >> 1 & 1),
                axis == 2 ? crossing->share : (float)(start >> 2)};
  for (int k = 0; k < 3; k++)
    planes->rows[k] = vec3_add(planes->rows[k], vec3_scale(normal, crossing->normal[k]));
  planes->right = vec3_add(planes->right, vec3_scale(normal, vec3_dot(normal, point)));
  planes->sum = vec3_add(planes->sum, point);
  planes->count++;
}

static inline Vec3 rows_times(const Vec3 rows[3], Vec3 v) {
  return (Vec3){vec3_dot(rows[0], v), vec3_dot(rows[1], v), vec3_dot(rows[2], v)};
}

// A spring holds the point in the directions that the planes leave free. Solving again from each
// answer removes its pull in the others.
static Vec3 nearest_to_planes(const Planes *planes, Vec3 point, double spring) {
  Vec3 a = planes->rows[0], b = planes->rows[1], c = planes->rows[2];
  a.x += spring, b.y += spring, c.z += spring;
  const Vec3 cofactors[3] = {vec3_cross(b, c), vec3_cross(c, a), vec3_cross(a, b)};
  double inverse = 1 / vec3_dot(a, cofactors[0]);
  for (int round = 0; round < 3; round++) {
    Vec3 residual = vec3_sub(planes->right, rows_times(planes->rows, point));
    point = vec3_add(point, vec3_scale(rows_times(cofactors, residual), inverse));
  }
  return point;
}

// A sharp edge may pass just outside the cell. Planes that meet far away get a stiffer spring.
static Vec3 vertex_of(const Planes *planes) {
  static const double springs[] = {0.02, 0.3, 3}, farthest = 1.5;
  Vec3 mean = vec3_scale(planes->sum, 1.0 / planes->count);
  for (size_t i = 0; i < COUNT_OF(springs); i++) {
    Vec3 point = nearest_to_planes(planes, mean, springs[i]), moved = vec3_sub(point, mean);
    if (vec3_dot(moved, moved) < farthest * farthest) return point;
  }
  return mean;
}

static void place_in_cell(const Contour *contour, Site site, float *position) {
  const Lattice *lattice = &contour->lattice;
  const Patches *patches = patches_at(contour, site);
  for (int patch = 0; patch < patches->count; patch++, position += 3) {
    Planes planes = {0};
#pragma GCC unroll 12
    for (int edge = 0; edge < CELL_EDGES; edge++)
      if (patches->of_edge[edge] == patch)
        add_plane(&planes, crossing_on(lattice, site, edge), edge);
    vec3_to_floats(vertex_of(&planes), position);
    for (int k = 0; k < 3; k++) {
      double cells = (double)position[k] + site.brick->first_cell[k] + (site.cell >> 3 * k & 7);
      position[k] = (float)(lattice->low[k] + cells * lattice->spacing);
    }
  }
}

static inline uint32_t first_vertex(Site site) {
  return site.brick->first_vertex + site.brick->cell_vertices[site.cell];
}

static void place_vertices(void *context, size_t index) {
  const Contour *contour = context;
  const Brick *brick = contour->lattice.list[index];
  for (Site site = {brick, 0}; site.cell < BRICK_CELLS; site.cell++)
    if (brick->cell_vertices[site.cell + 1] > brick->cell_vertices[site.cell])
      place_in_cell(contour, site, contour->positions + 3 * (size_t)first_vertex(site));
}

// The vertices around a cell's own edge, counter-clockwise as seen from outside the solid.
static void find_quad(const Contour *contour, Site site, int axis, uint32_t quad[4]) {
  static const int edges[4] = {0, 1, 3, 2};
  const Lattice *lattice = &contour->lattice;
  int u = (axis + 1) % 3, v = (axis + 2) % 3;
  Site back = beside(lattice, site, u, -1);
  const Site around[4] = {site, back, beside(lattice, back, v, -1), beside(lattice, site, v, -1)};
  bool leaves = site.brick->inside[site.cell] & 1;
  for (int k = 0; k < 4; k++)
    quad[leaves ? k : 3 - k] =
        first_vertex(around[k]) + patches_at(contour, around[k])->of_edge[4 * axis + edges[k]];
}

// Cuts along the diagonal whose smaller triangle is larger, as seen along the normal, so that a
// concave quad does not fold.
static void split_quad(const Contour *contour, const uint32_t quad[4], Vec3 normal,
                       uint32_t *corners) {
  Vec3 points[4];
  double areas[4];
  for (int k = 0; k < 4; k++)
    points[k] = vec3_from_floats(contour->positions + 3 * (size_t)quad[k]);
  for (int k = 0; k < 4; k++)
    areas[k] = vec3_dot(normal, vec3_cross(vec3_sub(points[(k + 1) % 4], points[k]),
                                           vec3_sub(points[(k + 3) % 4], points[k])));
  int first = lesser(areas[0], areas[2]) > lesser(areas[1], areas[3]);
  static const int order[6] = {0, 1, 2, 0, 2, 3};
  for (int k = 0; k < 6; k++) corners[k] = quad[(first + order[k]) % 4];
}

static void connect_vertices(void *context, size_t index) {
  const Contour *contour = context;
  const Brick *brick = contour->lattice.list[index];
  const Crossing *crossing = brick->crossings;
  uint32_t quad[4], *corners = contour->corners + 6 * (size_t)brick->first_quad;
  for (Site site = {brick, 0}; site.cell < BRICK_CELLS; site.cell++) {
    for (unsigned axes = own_crossings(brick->inside[site.cell]); axes; axes &= axes - 1) {
      find_quad(contour, site, __builtin_ctz(axes), quad);
      split_quad(contour, quad, vec3_from_floats(crossing++->normal), corners);
      corners += 6;
    }
  }
}

static bool build_mesh(Contour *contour, Mesh *mesh, Error *error) {
  const Lattice *lattice = &contour->lattice;
  list_cell_cases(contour->cases);
  parallel_for(number_vertices, contour, lattice->count);
  uint32_t vertices = 0, quads = 0;
  for (size_t i = 0; i < lattice->count; i++) {
    Brick *brick = lattice->list[i];
    brick->first_vertex = vertices, vertices += brick->cell_vertices[BRICK_CELLS];
    brick->first_quad = quads, quads += brick->crossing_count;
  }
  contour->positions = allocate(vertices, 3 * sizeof(float));
  contour->corners = mesh->corners = allocate(quads, 6 * sizeof(uint32_t));
  if (!contour->positions || !contour->corners) return out_of_memory(error);
  parallel_for(place_vertices, contour, lattice->count);
  parallel_for(connect_vertices, contour, lattice->count);
  mesh->face_size = 3, mesh->face_count = 2 * quads, mesh->corner_count = 6 * quads;
  if (!mesh_place_floats(mesh, contour->positions, vertices, error)) return false;
  mesh_changed(mesh);
  return true;
}

bool solid_contour(const Solid *solid, int resolution, Mesh *mesh, Error *error) {
  Contour contour = {0};
  bool done = lattice_sample(&contour.lattice, solid, resolution, error) &&
              build_mesh(&contour, mesh, error);
  lattice_free(&contour.lattice);
  release(contour.positions);
  return done;
}
