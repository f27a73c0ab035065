#include "geometry/refine.h"

#include "base/memory.h"
#include "base/pool.h"
#include "mesh/facets.h"

#include <string.h>

enum { GRAIN = 4096 };

// The edges at an old value. Two sharp ones make it follow their line, and more hold it still.
typedef struct Star {
  uint32_t degree, sharp;
} Star;

typedef struct Averaging {
  Level level;
  const float *old;
  float *values;
  size_t width;
  bool on_faces; // their middles come first, since the other values lean towards them
  Star *stars;
  Float4 *pulls; // for each old value, the sum of the ways to the neighbours that it moves towards
} Averaging;

// Lanes past the width hold a neighbour's numbers, and are never stored.
static inline Float4 value_in(const float *values, size_t width, size_t index) {
  Float4 value;
  memcpy(&value, values + width * index, sizeof value);
  return value;
}

static inline void store_value(float *values, size_t width, size_t index, Float4 value) {
  float *to = values + width * index;
  to[0] = value[0];
  to[1] = value[1];
  if (width > 2) to[2] = value[2];
  if (width > 3) to[3] = value[3];
}

static inline Float4 old_at(const Averaging *averaging, uint32_t corner) {
  return value_in(averaging->old, averaging->width, averaging->level.mesh->corners[corner]);
}

static inline Float4 center_of(const Averaging *averaging, uint32_t face) {
  return value_in(averaging->values, averaging->width, first_face_value(&averaging->level) + face);
}

static inline bool is_sharp(const Level *level, uint32_t corner) {
  return !is_corner(level->edges->opposite[corner]) || (level->marks[corner] & SIDE_FEATURE);
}

// Here and below, sums are of differences: those keep a constant exact and lose fewer digits.
static void average_faces(const Averaging *shared, size_t begin, size_t end) {
  const Averaging averaging = *shared;
  const Mesh *mesh = averaging.level.mesh;
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    uint32_t first = face_start(mesh, face), count = corner_count_of(mesh, face);
    Float4 start = old_at(&averaging, first), sum = {0};
    for (uint32_t i = 1; i < count; i++) sum += old_at(&averaging, first + i) - start;
    store_value(averaging.values, averaging.width, first_face_value(&averaging.level) + face,
                start + sum / (float)count);
  }
}

// What an edge's value leans towards on one side: the far corner, or the middle of the face.
static inline Float4 wing_of(const Averaging *averaging, uint32_t corner) {
  const Level *level = &averaging->level;
  if (level->scheme == SCHEME_LOOP) return old_at(averaging, previous_in_triangle(corner));
  return center_of(averaging, face_of_corner(level->mesh, level->edges, corner));
}

static void average_edges(const Averaging *shared, size_t begin, size_t end) {
  const Averaging averaging = *shared;
  const Level *level = &averaging.level;
  float lean = level->scheme == SCHEME_LOOP ? 0.125F : 0.25F;
  for (size_t edge = begin; edge < end; edge++) {
    uint32_t corner = level->edges->first_corner[edge], opposite = level->edges->opposite[corner];
    bool sharp = is_sharp(level, corner);
    uint32_t far_end = sharp ? next_corner(level->mesh, level->edges, corner) : opposite;
    Float4 value = 0.5F * old_at(&averaging, corner) + 0.5F * old_at(&averaging, far_end);
    if (!sharp)
      value +=
          lean * ((wing_of(&averaging, corner) - value) + (wing_of(&averaging, opposite) - value));
    store_value(averaging.values, averaging.width, level->mesh->position_count + edge, value);
  }
}

static void pull_along_sharp_edges(const Averaging *averaging) {
  const Level *level = &averaging->level;
  for (uint32_t corner = 0, count = level->mesh->corner_count; corner < count; corner++) {
    if (!is_sharp(level, corner)) continue;
    if (level->edges->first_corner[level->edges->edge_of[corner]] != corner) continue;
    uint32_t next = next_corner(level->mesh, level->edges, corner);
    uint32_t from = level->mesh->corners[corner], to = level->mesh->corners[next];
    uint32_t sharpness = level->holds_borders && !is_corner(level->edges->opposite[corner]) ? 3 : 1;
    Float4 along = old_at(averaging, next) - old_at(averaging, corner);
    averaging->stars[from].sharp += sharpness;
    averaging->stars[to].sharp += sharpness;
    averaging->pulls[from] += along;
    averaging->pulls[to] -= along;
  }
}

static void pull_along_smooth_edges(const Averaging *shared) {
  const Averaging averaging = *shared;
  const Mesh mesh = *averaging.level.mesh;
  bool loop = averaging.level.scheme == SCHEME_LOOP;
  for (uint32_t face = 0; face < mesh.face_count; face++) {
    uint32_t first = face_start(&mesh, face), stop = face_start(&mesh, face + 1);
    Float4 here = old_at(&averaging, stop - 1), center = loop ? here : center_of(&averaging, face);
    for (uint32_t corner = stop - 1, next = first; next < stop; corner = next++) {
      Float4 there = old_at(&averaging, next),
             pull = loop ? there - here : (there - here) + (center - here);
      here = there;
      Star *star = &averaging.stars[mesh.corners[corner]];
      if (star->sharp >= 2) continue;
      // A lone sharp edge fades out here, so its pull is dropped.
      if (star->sharp == 1) averaging.pulls[mesh.corners[corner]] = (Float4){0};
      *star = (Star){star->degree + 1, 0};
      averaging.pulls[mesh.corners[corner]] += pull;
    }
  }
}

static float pull_weight(Scheme scheme, Star star) {
  float degree = (float)star.degree;
  if (star.sharp == 2) return 0.125F;
  if (star.degree == 0) return 0;
  if (scheme == SCHEME_CATMULL_CLARK) return 1 / (degree * degree);
  return star.degree == 3 ? 3.0F / 16 : 3 / (8 * degree);
}

static void average_old_values(const Averaging *shared) {
  const Averaging averaging = *shared;
  pull_along_sharp_edges(shared);
  pull_along_smooth_edges(shared);
  for (size_t i = 0, count = averaging.level.mesh->position_count; i < count; i++) {
    Float4 move = averaging.pulls[i] * pull_weight(averaging.level.scheme, averaging.stars[i]);
    store_value(averaging.values, averaging.width, i,
                value_in(averaging.old, averaging.width, i) + move);
  }
}

// The old values' sums go in the order of the corners, on one thread, while others take the edges.
static void average_part(const Averaging *averaging, size_t part) {
  size_t edge_count = averaging->level.edges->edge_count, end = part * GRAIN;
  size_t face_count = averaging->level.mesh->face_count;
  if (averaging->on_faces) {
    average_faces(averaging, end, end + GRAIN < face_count ? end + GRAIN : face_count);
  } else if (part == 0) {
    average_old_values(averaging);
  } else {
    average_edges(averaging, end - GRAIN, end < edge_count ? end : edge_count);
  }
}

// Restates what is known as constants, which the compiler then folds into every loop.
static void average_regular_part(const Averaging *shared, size_t part, Scheme scheme) {
  Mesh mesh = *shared->level.mesh;
  EdgeTable edges = *shared->level.edges;
  Averaging averaging = *shared;
  mesh.face_starts = edges.face_of = NULL;
  mesh.face_size = scheme == SCHEME_LOOP ? 3 : 4;
  averaging.level.mesh = &mesh, averaging.level.edges = &edges;
  averaging.level.scheme = scheme, averaging.width = 3;
  average_part(&averaging, part);
}

// Nearly all the work is on positions, over faces that an earlier level made.
__attribute__((flatten)) static void run_part(void *context, size_t part) {
  const Averaging *averaging = context;
  const Level *level = &averaging->level;
  uint32_t size = averaging->width == 3 && !level->mesh->face_starts ? level->mesh->face_size : 0;
  if (level->scheme == SCHEME_LOOP && size == 3) {
    average_regular_part(averaging, part, SCHEME_LOOP);
  } else if (size == 4) {
    average_regular_part(averaging, part, SCHEME_CATMULL_CLARK);
  } else {
    average_part(averaging, part);
  }
}

float *refine_values(const Level *level, const float *values, int width) {
  Scratch scratch = {0};
  size_t old_count = level->mesh->position_count;
  Averaging averaging = {.level = *level, .old = values, .width = (size_t)width};
  averaging.stars = scratch_take_zeroed(&scratch, old_count, sizeof(Star));
  averaging.pulls = scratch_take_zeroed(&scratch, old_count, sizeof(Float4));
  if (!scratch.failed)
    averaging.values = allocate(refined_value_count(level), width * sizeof(float));
  if (averaging.values) {
    averaging.on_faces = level->scheme == SCHEME_CATMULL_CLARK;
    if (averaging.on_faces)
      parallel_for(run_part, &averaging, (level->mesh->face_count + GRAIN - 1) / GRAIN);
    averaging.on_faces = false;
    parallel_for(run_part, &averaging, 1 + (level->edges->edge_count + GRAIN - 1) / GRAIN);
  }
  scratch_release(&scratch);
  return averaging.values;
}

float *inherit_values(const Level *level, const float *values, int width) {
  const Mesh *mesh = level->mesh;
  uint32_t count = refined_value_count(level), centers = first_face_value(level);
  size_t size = width * sizeof(float);
  float *inherited = allocate(count, size);
  if (!inherited) return NULL;
  memcpy(inherited, values, mesh->position_count * size);
  for (uint32_t i = mesh->position_count; i < count; i++) {
    uint32_t corner = i < centers ? level->edges->first_corner[i - mesh->position_count]
                                  : face_start(mesh, i - centers);
    memcpy(inherited + (size_t)i * width, values + (size_t)mesh->corners[corner] * width, size);
  }
  return inherited;
}
