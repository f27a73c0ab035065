#include "geometry/collapse.h"

// The square of the cosine of the most that a collapse may turn a triangle.
#define LEAST_ALIGNMENT 0.25F

// A sliver's height over its length, squared.
#define SLIVER 1e-3F

static bool is_inside(Patch patch, uint32_t corner) { return corner - patch.first < patch.count; }

// Counter-clockwise, until the ring closes or meets a border.
static Verdict walk_from(const Surface *surface, uint32_t first, Patch patch, Ring *ring) {
  uint32_t count = 0, corner = first, side = 0;
  do {
    if (count == MAX_RING) return FORBIDDEN;
    side = previous_in_triangle(corner);
    ring->corners[count] = corner;
    ring->neighbours[++count] = surface->corners[side];
    corner = surface->opposite[side];
  } while (corner != first && is_inside(patch, corner));
  if (corner != first && is_corner(corner)) return OUTSIDE_PATCH;
  ring->neighbours[0] = surface->corners[next_in_triangle(first)];
  ring->count = count;
  ring->neighbour_count = count + (corner != first);
  return ALLOWED;
}

Verdict walk_ring(const Surface *surface, uint32_t corner, Patch patch, Ring *ring) {
  Verdict verdict = walk_from(surface, corner, patch, ring);
  if (verdict != ALLOWED || ring->count == ring->neighbour_count) return verdict;
  // The fan is open, so go back to where it starts.
  for (int steps = 0; is_corner(surface->opposite[corner]); steps++) {
    if (steps == MAX_RING) return FORBIDDEN;
    if (!is_inside(patch, surface->opposite[corner])) return OUTSIDE_PATCH;
    corner = next_in_triangle(surface->opposite[corner]);
  }
  return walk_from(surface, corner, patch, ring);
}

// Removing the triangle of `side` lays its other two sides on each other.
static bool would_merge_features(const Surface *surface, uint32_t side) {
  return surface->marks[next_in_triangle(side)] & surface->marks[previous_in_triangle(side)] &
         SIDE_FEATURE;
}

// The link condition of Dey et al. (1999): the ends share no neighbour but the tips of the edge's
// own triangles, and those are not half of a tetrahedron.
static bool keeps_topology(const Collapse *collapse) {
  const Ring *a = &collapse->gone_ring, *b = &collapse->kept_ring;
  uint32_t shared = 0;
  for (uint32_t i = 0; i < a->neighbour_count; i++)
    for (uint32_t j = 0; j < b->neighbour_count; j++)
      shared += a->neighbours[i] == b->neighbours[j];
  if (!is_corner(collapse->opposite)) return shared == 1;
  return shared == 2 && (a->neighbour_count + b->neighbour_count > 6 || a->count + b->count < 6);
}

Verdict plan_collapse(const Surface *surface, uint32_t side, bool keep_start, Patch patch,
                      Collapse *collapse) {
  uint32_t next = next_in_triangle(side), opposite = surface->opposite[side];
  uint32_t kept = keep_start ? side : next, gone = keep_start ? next : side;
  Verdict verdict = walk_ring(surface, gone, patch, &collapse->gone_ring);
  if (verdict == ALLOWED) verdict = walk_ring(surface, kept, patch, &collapse->kept_ring);
  if (verdict != ALLOWED) return verdict;
  collapse->side = side;
  collapse->opposite = opposite;
  collapse->gone = surface->corners[gone];
  collapse->kept = surface->corners[kept];
  if (would_merge_features(surface, side)) return FORBIDDEN;
  if (is_corner(opposite) && (would_merge_features(surface, opposite) ||
                              tip_of(surface, side) == tip_of(surface, opposite)))
    return FORBIDDEN;
  return keeps_topology(collapse) ? ALLOWED : FORBIDDEN;
}

static Float4 ring_area_vector(const Surface *surface, const Ring *ring) {
  Float4 sum = {0};
  for (uint32_t i = 0; i < ring->count; i++) sum += area_vector_at(surface, ring->corners[i]);
  return sum;
}

// The slow path, for a triangle that is or becomes a sliver. One may not grow thinner, and one too
// thin to have a normal of its own must come to face as the ring does.
static bool sliver_stays_sound(const Surface *surface, const Ring *ring, Float4 before,
                               Float4 after, float old_size, float new_size) {
  float old_area = squared3(before), new_area = squared3(after), aligned = dot3(before, after);
  if (old_area <= 1e-10F * old_size * old_size)
    return new_area <= 1e-10F * new_size * new_size ||
           dot3(after, ring_area_vector(surface, ring)) > 0;
  if (aligned <= 0 || aligned * aligned <= LEAST_ALIGNMENT * old_area * new_area) return false;
  return new_area > 1e-10F * new_size * new_size &&
         new_area * old_size * old_size >= 0.1F * old_area * new_size * new_size;
}

static bool ring_stays_sound(const Surface *surface, const Ring *ring, uint32_t center,
                             uint32_t other_end, Float4 position) {
  Float4 here = surface->positions[center];
  if (squared3(position - here) == 0) return true;
  for (uint32_t i = 0; i < ring->count; i++) {
    uint32_t first = ring->neighbours[i], second = ring->neighbours[i + 1];
    if (first == other_end || second == other_end) continue;
    Float4 start = surface->positions[first], rim = surface->positions[second] - start;
    Float4 before = cross3(rim, here - start), after = cross3(rim, position - start);
    float aligned = dot3(before, after), old_area = squared3(before), new_area = squared3(after);
    float new_size = squared3(rim) + squared3(position - start);
    if (aligned * fabsf(aligned) > LEAST_ALIGNMENT * old_area * new_area &&
        new_area > SLIVER * new_size * new_size && old_area > 1e-6F * new_area)
      continue;
    float old_size = squared3(rim) + squared3(here - start);
    if (!sliver_stays_sound(surface, ring, before, after, old_size, new_size)) return false;
  }
  return true;
}

bool keeps_faces_sound(const Surface *surface, const Collapse *collapse, Float4 position) {
  return ring_stays_sound(surface, &collapse->gone_ring, collapse->gone, collapse->kept,
                          position) &&
         ring_stays_sound(surface, &collapse->kept_ring, collapse->kept, collapse->gone, position);
}

static void remove_triangle(Surface *surface, uint32_t side) {
  uint32_t next = next_in_triangle(side), previous = previous_in_triangle(side);
  uint32_t left = surface->opposite[next], right = surface->opposite[previous];
  uint8_t marks = (surface->marks[next] | surface->marks[previous]) & SIDE_OPEN;
  if (is_corner(left)) {
    surface->opposite[left] = right;
    surface->marks[left] = marks;
  }
  if (is_corner(right)) {
    surface->opposite[right] = left;
    surface->marks[right] = marks;
  }
  surface->corners[side - side % 3] = UNUSED;
}

uint32_t apply_collapse(Surface *surface, const Collapse *collapse, Float4 position) {
  for (uint32_t i = 0; i < collapse->gone_ring.count; i++)
    surface->corners[collapse->gone_ring.corners[i]] = collapse->kept;
  surface->positions[collapse->kept] = position;
  remove_triangle(surface, collapse->side);
  if (!is_corner(collapse->opposite)) return 1;
  remove_triangle(surface, collapse->opposite);
  return 2;
}
