// Finding a volume's faces and binning them.
#include "shadow/volume.h"

#include "raster/clip.h"
#include "raster/wide_cluster.h"

// Sides or caps that wait for their corners to be projected, a vector at a time.
typedef struct Waiting {
  ClusterPoints points;
  int weights[CLUSTER_VERTICES / 2];
  int count;
} Waiting;

typedef struct Sweep {
  const Extrusion *extrusion;
  const Volume *volume;
  BinChunk *chunk;
  Item item; // for its matrix alone
  Waiting waiting;
} Sweep;

static void bin_face(const Sweep *sweep, const ClipVertex *corners, int count, int weight) {
  const View *view = sweep->extrusion->view;
  ScreenPoint points[MAX_CLIPPED];
  bin_counted(view, sweep->chunk, points, clip_polygon(view, false, corners, count, points),
              weight);
}

// The cuts of all the faces form loops on the near plane, which a fan from any point fills.
static void mend_cut(const Sweep *sweep, const ClipVertex *corners, int count, int weight) {
  ClipVertex patch[3] = {[2] = {.at = sweep->extrusion->near_centre}};
  if (!sweep->volume->mended || !find_near_cut(sweep->extrusion->view, corners, count, patch))
    return;
  for (int k = 0; k < 3; k++) patch[k].at.z = patch[k].at.w;
  bin_face(sweep, patch, 3, weight);
}

static void add_side(const Sweep *sweep, const ClipVertex *near, const ClipVertex *far,
                     int weight) {
  const ClipVertex corners[4] = {near[1], near[0], far[0], far[1]};
  bin_face(sweep, corners, 4, weight);
  mend_cut(sweep, corners, 4, weight);
}

// A near cap is the caster itself, and must lose to it: it goes back by more than any rounding.
static void push_back(LargeTriangle *triangle) {
  triangle->depth -=
      4 * (fabs(triangle->depth_dx) + fabs(triangle->depth_dy)) + 2e-6 * fabs(triangle->depth);
}

// The far cap is beyond everything, so it is never in front.
static void add_caps(const Sweep *sweep, const ClipVertex *near, const ClipVertex *far,
                     int weight) {
  BinChunk *chunk = sweep->chunk;
  uint32_t first = chunk->triangle_count;
  bin_face(sweep, near, 3, weight);
  while (first < chunk->triangle_count) push_back(&chunk->triangles[first++]);
  if (sweep->volume->behind) bin_face(sweep, far, 3, -weight);
  mend_cut(sweep, near, 3, weight);
  mend_cut(sweep, far, 3, -weight);
}

// The near corners snap exactly as the caster's own do, or light would leak between the two.
static void place_corners(const Sweep *sweep, int count, ClipVertex *near, ClipVertex *far) {
  const ClusterPoints *points = &sweep->waiting.points;
  for (int first = 0; first < count; first += LANES) {
    Projected p = project(&sweep->item, points, first);
    unsigned inside = mask_bits(needs_no_clipping(sweep->extrusion->view, &p));
    Ints x = round_to_ints(p.x), y = round_to_ints(p.y);
    for (int lane = 0, i = first; lane < LANES && i < count; lane++, i++) {
      Vec4 local = {points->x[i], points->y[i], points->z[i], 1};
      near[i] = (ClipVertex){mat4_apply(&sweep->volume->to_screen, local),
                             inside >> lane & 1,
                             {x[lane], y[lane], p.depth[lane]}};
      far[i] = (ClipVertex){.at = mat4_apply(&sweep->volume->far_to_screen, local)};
    }
  }
}

static void flush(Sweep *sweep, int corners) {
  Waiting *waiting = &sweep->waiting;
  ClipVertex near[CLUSTER_VERTICES], far[CLUSTER_VERTICES];
  place_corners(sweep, waiting->count * corners, near, far);
  for (int i = 0, at = 0; i < waiting->count; i++, at += corners)
    (corners == 2 ? add_side : add_caps)(sweep, near + at, far + at, waiting->weights[i]);
  waiting->count = 0;
}

INLINE void add_face(Sweep *sweep, const uint32_t *positions, int corners, int weight) {
  Waiting *waiting = &sweep->waiting;
  for (int k = 0, at = waiting->count * corners; k < corners; k++, at++) {
    const float *p = shell_position(sweep->volume->shell, positions[k]);
    waiting->points.x[at] = p[0], waiting->points.y[at] = p[1], waiting->points.z[at] = p[2];
  }
  waiting->weights[waiting->count++] = weight;
  if (waiting->count == CLUSTER_VERTICES / corners) flush(sweep, corners);
}

// As in shell_facing, for a vector of planes.
INLINE Floats light_heights(const float *const planes[LANES], LocalLight light) {
  Floats p[4];
  gather_rows(planes, 0, p);
  return (p[0] * light.at[0] + p[2] * light.at[2]) + (p[1] * light.at[1] + p[3] * light.at[3]);
}

// A bit for each of a vector of edges, unless its two triangles are plainly turned the same way.
INLINE unsigned may_be_on_silhouette(const Shell *shell, const ShellEdge *edges, LocalLight light) {
  const float *lefts[LANES], *rights[LANES];
  UNROLL for (int lane = 0; lane < LANES; lane++) {
    lefts[lane] = shell->planes[edges[lane].left], rights[lane] = shell->planes[edges[lane].right];
  }
  return mask_bits(
      less_equal(light_heights(lefts, light) * light_heights(rights, light), splat(0)));
}

static void add_sides(Sweep *sweep, uint32_t begin, uint32_t end) {
  const Shell *shell = sweep->volume->shell;
  LocalLight light = sweep->volume->light;
  for (uint32_t first = begin; first < end; first += LANES) {
    const ShellEdge *edges = shell->edges + first;
    unsigned left =
        end - first < LANES ? (1U << (end - first)) - 1 : may_be_on_silhouette(shell, edges, light);
    for (; left; left &= left - 1) {
      const ShellEdge *edge = edges + __builtin_ctz(left);
      int weight = silhouette_weight(shell, edge, light);
      if (weight != 0) add_face(sweep, edge->ends, 2, weight);
    }
  }
  flush(sweep, 2);
}

void WIDE(extrude)(const Extrusion *extrusion, const Volume *volume, BinChunk *chunk,
                   uint32_t begin, uint32_t end) {
  Sweep sweep = {extrusion, volume, .chunk = chunk};
  for (int k = 0; k < 16; k++)
    sweep.item.to_screen[k / 4][k % 4] = (float)volume->to_screen.m[k / 4][k % 4];
  const Shell *shell = volume->shell;
  uint32_t edges = shell->edge_count;
  add_sides(&sweep, begin, end < edges ? end : edges);
  for (uint32_t step = begin > edges ? begin : edges; step < end; step++)
    add_face(&sweep, shell_corners(shell, step - edges), 3,
             shell_facing(shell, step - edges, volume->light));
  flush(&sweep, 3);
}
