#include "geometry/edits.h"

#include "base/memory.h"
#include "geometry/collapse.h"

// What a corner holds, with the side that leaves it.
typedef struct Corner {
  uint32_t vertex, label, opposite;
  uint8_t marks;
} Corner;

static Corner read_corner(const Surface *surface, uint32_t at) {
  return (Corner){surface->corners[at], surface->labels[at], surface->opposite[at],
                  surface->marks[at]};
}

static void write_corner(Surface *surface, uint32_t at, Corner corner) {
  surface->corners[at] = corner.vertex;
  surface->labels[at] = corner.label;
  surface->opposite[at] = corner.opposite;
  surface->marks[at] = corner.marks;
  if (is_corner(corner.opposite)) surface->opposite[corner.opposite] = at;
}

// Leaves the first half of `side` in place and returns the second, which has no opposite yet.
static uint32_t split_triangle(Surface *surface, uint32_t side, uint32_t middle) {
  uint32_t added = 3 * surface->triangle_count++, next = next_in_triangle(side);
  Corner start = read_corner(surface, side), tip = read_corner(surface, previous_in_triangle(side));
  uint32_t unpaired = is_corner(start.opposite) ? BOUNDARY : start.opposite;
  write_corner(surface, added, (Corner){middle, start.label, unpaired, start.marks});
  write_corner(surface, added + 1, read_corner(surface, next));
  write_corner(surface, added + 2, (Corner){tip.vertex, tip.label, BOUNDARY, 0});
  write_corner(surface, next, (Corner){middle, start.label, added + 2, 0});
  return added;
}

static void pair_sides(Surface *surface, uint32_t a, uint32_t b) {
  surface->opposite[a] = b;
  surface->opposite[b] = a;
}

static bool make_room(Surface *surface) {
  size_t corners = 3 * ((size_t)surface->triangle_count + 2), vertices = surface->vertex_count + 1;
  return RESERVE(surface->corners, corners) && RESERVE(surface->opposite, corners) &&
         RESERVE(surface->labels, corners) && RESERVE(surface->marks, corners) &&
         RESERVE(surface->positions, vertices) && RESERVE(surface->kinds, vertices) &&
         RESERVE(surface->leaving, vertices);
}

bool split_edge(Surface *surface, uint32_t side) {
  if (!make_room(surface)) return false;
  uint32_t middle = surface->vertex_count++, opposite = surface->opposite[side];
  surface->positions[middle] =
      (position_at(surface, side) + position_at(surface, next_in_triangle(side))) * 0.5F;
  surface->kinds[middle] = opposite == NON_MANIFOLD              ? VERTEX_FROZEN
                           : surface->marks[side] & SIDE_FEATURE ? VERTEX_ON_LINE
                                                                 : VERTEX_FREE;
  uint32_t half = split_triangle(surface, side, middle);
  if (!is_corner(opposite)) return true;
  pair_sides(surface, side, split_triangle(surface, opposite, middle));
  pair_sides(surface, opposite, half);
  return true;
}

// Looks around the vertex at `corner`, which must be one whole fan of modest size to be sure.
static Verdict check_not_joined(const Surface *surface, uint32_t corner, uint32_t other) {
  Ring ring;
  if (surface->kinds[surface->corners[corner]] == VERTEX_FROZEN ||
      walk_ring(surface, corner, whole_surface(surface), &ring) != ALLOWED)
    return OUTSIDE_PATCH;
  for (uint32_t i = 0; i < ring.neighbour_count; i++)
    if (ring.neighbours[i] == surface->corners[other]) return FORBIDDEN;
  return ALLOWED;
}

static bool faces_along(Float4 area_vector, Float4 direction) {
  float aligned = dot3(area_vector, direction);
  return aligned > 0 && aligned * aligned > 0.7F * squared3(area_vector) * squared3(direction) &&
         squared3(area_vector) > 1e-3F * squared3(direction);
}

bool can_flip_edge(const Surface *surface, uint32_t side) {
  uint32_t opposite = surface->opposite[side];
  uint32_t left = previous_in_triangle(side), right = previous_in_triangle(opposite);
  Float4 tip = position_at(surface, left), diagonal = position_at(surface, right) - tip;
  Float4 first = cross3(position_at(surface, side) - tip, diagonal);
  Float4 second = cross3(diagonal, position_at(surface, opposite) - tip);
  if (!faces_along(first, first + second) || !faces_along(second, first + second)) return false;
  Verdict verdict = check_not_joined(surface, left, right);
  return (verdict == OUTSIDE_PATCH ? check_not_joined(surface, right, left) : verdict) == ALLOWED;
}

// Triangles abc and bad become dbc and cad: the corners at a and b that held the edge change.
void flip_edge(Surface *surface, uint32_t side) {
  uint32_t opposite = surface->opposite[side];
  uint32_t left = previous_in_triangle(side), right = previous_in_triangle(opposite);
  Corner c = read_corner(surface, left), d = read_corner(surface, right);
  write_corner(surface, side, d);
  write_corner(surface, opposite, c);
  pair_sides(surface, left, right);
  surface->marks[left] = surface->marks[right] = 0;
}
