// Collapsing an edge of a Surface, and the tests that keep its topology and its faces sound.
#pragma once

#include "geometry/pricing.h"
#include "geometry/surface.h"

// An edge at a vertex with more triangles than this is left until its neighbours have thinned them.
enum { MAX_RING = 48 };

// The corners at a vertex, and the vertices around it: one more of those if it is on a border.
typedef struct Ring {
  uint32_t count, neighbour_count;
  uint32_t corners[MAX_RING], neighbours[MAX_RING + 1];
} Ring;

// A range of corners. A collapse within it reads and writes nothing that one within another does.
typedef struct Patch {
  uint32_t first, count;
} Patch;

typedef struct Collapse {
  uint32_t side, opposite;
  uint32_t gone, kept; // vertices
  Ring gone_ring, kept_ring;
} Collapse;

typedef enum Verdict { ALLOWED, FORBIDDEN, OUTSIDE_PATCH } Verdict;

static inline Patch whole_surface(const Surface *surface) {
  return (Patch){0, 3 * surface->triangle_count};
}

// A vertex on a feature never moves, and is removed only along that feature.
static inline int meeting_places(VertexKind start, VertexKind end, bool along_feature) {
  enum { START = MEET_AT_START, END = MEET_AT_END, ANY = START | END | MEET_ANYWHERE };
  static const uint8_t places[2][4][4] = {{{ANY, END, END}, {START}, {START}},
                                          {{0}, {0, START | END, END}, {0, START}}};
  return places[along_feature][start][end];
}

Verdict walk_ring(const Surface *surface, uint32_t corner, Patch patch, Ring *ring);

// Allowed if the topology and the features would survive.
Verdict plan_collapse(const Surface *surface, uint32_t side, bool keep_start, Patch patch,
                      Collapse *collapse);

// False if moving the ends to `position` would turn a triangle far, or squash it flat.
bool keeps_faces_sound(const Surface *surface, const Collapse *collapse, Float4 position);

// Returns how many triangles it removed.
uint32_t apply_collapse(Surface *surface, const Collapse *collapse, Float4 position);
