// The faces and edges of the next level. They follow from the old ones by arithmetic alone (Dupuy
// and Vanhoey, 2021), so only the first level has its edges searched for.
#include "geometry/refine.h"

#include "base/memory.h"
#include "base/pool.h"

#include <string.h>

enum { GRAIN = 4096 };

typedef struct Splitting {
  Level level;
  Stitched fine;
} Splitting;

// A triangle at each corner, and then the middle one.
static void split_triangles(void *context, size_t begin, size_t end) {
  const Splitting *job = context;
  const Level *level = &job->level;
  uint32_t base = level->mesh->position_count;
  for (size_t face = begin; face < end; face++) {
    const uint32_t *old = level->mesh->corners + 3 * face, *edge = level->edges->edge_of + 3 * face;
    uint32_t ab = base + edge[0], bc = base + edge[1], ca = base + edge[2];
    uint32_t children[] = {old[0], ab, ca, old[1], bc, ab, old[2], ca, bc, ab, bc, ca};
    memcpy(job->fine.mesh.corners + 12 * face, children, sizeof children);
  }
}

// A quad at each corner.
static void split_polygons(void *context, size_t begin, size_t end) {
  const Splitting *job = context;
  const Mesh mesh = *job->level.mesh;
  const uint32_t *edge_of = job->level.edges->edge_of;
  uint32_t base = mesh.position_count, centers = first_face_value(&job->level);
  uint32_t *corners = job->fine.mesh.corners;
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    size_t stop = face_start(&mesh, face + 1);
    for (size_t c = face_start(&mesh, face), previous = stop - 1; c < stop; previous = c++) {
      uint32_t child[] = {mesh.corners[c], base + edge_of[c], centers + face,
                          base + edge_of[previous]};
      memcpy(corners + 4 * c, child, sizeof child);
    }
  }
}

// A side's first half is the first side of its corner's child.
static inline uint32_t first_half(Scheme scheme, uint32_t corner) {
  return scheme == SCHEME_LOOP ? 3 * (corner + corner / 3) : 4 * corner;
}

// Its second half is the last side of the next corner's child.
static inline uint32_t half_before(Scheme scheme, uint32_t next) {
  return first_half(scheme, next) + (scheme == SCHEME_LOOP ? 2 : 3);
}

// Old edge e becomes edges 2e, at its lower position, and 2e + 1.
static inline void halve_side(const Splitting *job, uint32_t corner, uint32_t next) {
  const Level *level = &job->level;
  const EdgeTable *fine = &job->fine.edges;
  uint32_t opposite = level->edges->opposite[corner], edge = level->edges->edge_of[corner];
  uint32_t first = first_half(level->scheme, corner), second = half_before(level->scheme, next);
  uint32_t first_edge = 2 * edge + (level->mesh->corners[corner] > level->mesh->corners[next]);
  bool paired = is_corner(opposite);
  fine->opposite[first] =
      paired ? half_before(level->scheme, next_corner(level->mesh, level->edges, opposite))
             : opposite;
  fine->opposite[second] = paired ? first_half(level->scheme, opposite) : opposite;
  fine->edge_of[first] = first_edge;
  fine->edge_of[second] = first_edge ^ 1;
  job->fine.marks[first] = job->fine.marks[second] = level->marks[corner];
  uint32_t ignored[2];
  bool leads = paired ? corner < opposite : level->edges->first_corner[edge] == corner;
  uint32_t *halves = leads ? fine->first_corner + 2 * (size_t)edge : ignored;
  halves[first_edge & 1] = first;
  halves[~first_edge & 1] = second;
}

// After those comes one edge inside the face for each old corner.
static inline void add_inner_edge(const Splitting *job, uint32_t face, uint32_t corner,
                                  uint32_t next) {
  const EdgeTable *fine = &job->fine.edges;
  uint32_t edge = 2 * job->level.edges->edge_count + corner;
  uint32_t side = first_half(job->level.scheme, corner) + 1;
  uint32_t other =
      job->level.scheme == SCHEME_LOOP ? 12 * face + 9 + (corner + 2) % 3 : 4 * next + 2;
  fine->opposite[side] = other;
  fine->opposite[other] = side;
  fine->edge_of[side] = fine->edge_of[other] = edge;
  fine->first_corner[edge] = side;
  job->fine.marks[side] = job->fine.marks[other] = 0;
}

static void split_edges(void *context, size_t begin, size_t end) {
  const Splitting *shared = context;
  // Stores to the marks could alias anything that is not a local.
  const Mesh mesh = *shared->level.mesh;
  const EdgeTable edges = *shared->level.edges;
  const Splitting job = {{shared->level.scheme, &mesh, &edges, shared->level.marks, false},
                         shared->fine};
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    uint32_t first = face_start(&mesh, face), stop = face_start(&mesh, face + 1);
    for (uint32_t corner = stop - 1, next = first; next < stop; corner = next++) {
      halve_side(&job, corner, next);
      add_inner_edge(&job, face, corner, next);
    }
  }
}

bool refine_faces(const Level *level, bool with_edges, Stitched *fine) {
  const Mesh *mesh = level->mesh;
  bool loop = level->scheme == SCHEME_LOOP;
  uint32_t corners = 4 * mesh->corner_count,
           edges = 2 * level->edges->edge_count + mesh->corner_count;
  *fine = (Stitched){.mesh = {.origin = mesh->origin,
                              .position_count = refined_value_count(level),
                              .corners = allocate(corners, sizeof(uint32_t)),
                              .corner_count = corners,
                              .face_count = corners / (loop ? 3 : 4),
                              .face_size = loop ? 3 : 4}};
  if (!fine->mesh.corners) return false;
  parallel_ranges(loop ? split_triangles : split_polygons, &(Splitting){*level, *fine},
                  mesh->face_count, GRAIN);
  if (!with_edges) return true;
  fine->edges = (EdgeTable){.opposite = allocate(corners, sizeof(uint32_t)),
                            .edge_of = allocate(corners, sizeof(uint32_t)),
                            .first_corner = allocate(edges, sizeof(uint32_t)),
                            .edge_count = edges};
  fine->marks = allocate(corners, 1);
  if (!fine->edges.opposite || !fine->edges.edge_of || !fine->edges.first_corner || !fine->marks)
    return false;
  parallel_ranges(split_edges, &(Splitting){*level, *fine}, mesh->face_count, GRAIN);
  return true;
}
