// Each round splits long edges, collapses short ones, flips edges towards six a vertex and relaxes
// the vertices. Those on features are not moved, so the features keep their course.
#include "geometry/remesh.h"

#include "geometry/collapse.h"
#include "geometry/edits.h"
#include "geometry/features.h"
#include "geometry/projection.h"
#include "geometry/relax.h"
#include "mesh/fans.h"
#include "mesh/normals.h"

#include <float.h>
#include <string.h>

enum { MAX_SWEEPS = 64, FLIP_SWEEPS = 4, POLL = 1 << 16 };

// Of an equilateral triangle with sides of 1.
#define UNIT_AREA 0.4330127

#define ALWAYS_SHARP (70 * M_PI / 180)

typedef struct Remesher {
  Surface source;          // its labels are corners of the mesh
  Surface surface;         // its labels are triangles of `source`
  float shortest, longest; // squared
  uint32_t *degrees;
  uint8_t *changed;
} Remesher;

static float side_length(const Surface *surface, uint32_t side) {
  return squared3(position_at(surface, next_in_triangle(side)) - position_at(surface, side));
}

static uint32_t longest_side(const Surface *surface, uint32_t triangle) {
  uint32_t best = 3 * triangle;
  for (uint32_t side = best + 1; side < 3 * triangle + 3; side++)
    if (side_length(surface, side) > side_length(surface, best)) best = side;
  return best;
}

static bool too_many_triangles(Error *error) {
  return FAIL(error, "'edge_length' is too short: the limit is %d triangles",
              MAX_REMESHED_TRIANGLES);
}

// Splitting only edges that are the longest of both their triangles keeps angles from shrinking.
static bool split_long_edges(Remesher *remesher, Error *error) {
  Surface *surface = &remesher->surface;
  for (uint32_t triangle = 0, splits = 0; triangle < surface->triangle_count;) {
    uint32_t side = longest_side(surface, triangle);
    if (side_length(surface, side) <= remesher->longest) {
      triangle++;
      continue;
    }
    for (int step = 0; step < MAX_SWEEPS && is_corner(surface->opposite[side]); step++) {
      uint32_t beyond = longest_side(surface, surface->opposite[side] / 3);
      if (side_length(surface, beyond) <= side_length(surface, side)) break;
      side = beyond;
    }
    if (!split_edge(surface, side)) return out_of_memory(error);
    if (surface->triangle_count > 3 * (uint32_t)MAX_REMESHED_TRIANGLES)
      return too_many_triangles(error);
    if (++splits % POLL == 0 && !may_continue(error)) return false;
  }
  return true;
}

// Whether moving the vertex at the middle of a ring makes no edge too long. One that already is
// will be split anyway, but must not be a feature, whose new vertices would be off its course.
static bool is_within_reach(const Remesher *remesher, const Ring *ring, Float4 position) {
  const Surface *surface = &remesher->surface;
  for (uint32_t i = 0; i < ring->neighbour_count; i++) {
    Float4 neighbour = surface->positions[ring->neighbours[i]];
    if (squared3(neighbour - position) <= remesher->longest) continue;
    if (i == ring->count || (surface->marks[ring->corners[i]] & SIDE_FEATURE) ||
        side_length(surface, ring->corners[i]) <= remesher->longest)
      return false;
  }
  return true;
}

static bool collapse_at(Remesher *remesher, uint32_t side, int place) {
  Surface *surface = &remesher->surface;
  Float4 start = position_at(surface, side), end = position_at(surface, next_in_triangle(side));
  Float4 position = place == MEET_AT_START ? start
                    : place == MEET_AT_END ? end
                                           : (start + end) * 0.5F;
  Collapse collapse;
  if (plan_collapse(surface, side, place == MEET_AT_START, whole_surface(surface), &collapse) !=
          ALLOWED ||
      !is_within_reach(remesher, &collapse.gone_ring, position) ||
      (place == MEET_ANYWHERE && !is_within_reach(remesher, &collapse.kept_ring, position)) ||
      !keeps_faces_sound(surface, &collapse, position))
    return false;
  apply_collapse(surface, &collapse, position);
  remesher->changed[collapse.kept] = true;
  return true;
}

static bool collapse_if_short(Remesher *remesher, uint32_t side, float shortest) {
  const Surface *surface = &remesher->surface;
  if (side > surface->opposite[side] || side_length(surface, side) >= shortest) return false;
  uint32_t start = surface->corners[side], end = surface->corners[next_in_triangle(side)];
  if (remesher->changed[start] || remesher->changed[end]) return false;
  int places = meeting_places(surface->kinds[start], surface->kinds[end],
                              surface->marks[side] & SIDE_FEATURE);
  if (places & MEET_ANYWHERE) return collapse_at(remesher, side, MEET_ANYWHERE);
  return ((places & MEET_AT_START) && collapse_at(remesher, side, MEET_AT_START)) ||
         ((places & MEET_AT_END) && collapse_at(remesher, side, MEET_AT_END));
}

// A vertex takes part in one collapse a sweep, so that none swallows a whole neighbourhood.
static bool collapse_short_edges(Remesher *remesher, float shortest, Error *error) {
  Surface *surface = &remesher->surface;
  if (!RESERVE(remesher->changed, surface->vertex_count)) return out_of_memory(error);
  for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    uint32_t count = 0;
    memset(remesher->changed, 0, surface->vertex_count);
    for (uint32_t side = 0; side < 3 * surface->triangle_count; side++)
      count += !is_removed(surface, side / 3) && collapse_if_short(remesher, side, shortest);
    if (!surface_compact(surface, error) || !may_continue(error)) return false;
    if (count <= surface->triangle_count / 1024) break;
  }
  return true;
}

// A border counts as the three triangles that are missing there, so six is ideal everywhere.
static bool count_degrees(Remesher *remesher, Error *error) {
  Surface *surface = &remesher->surface;
  if (!RESERVE(remesher->degrees, surface->vertex_count)) return out_of_memory(error);
  surface_survey(surface, remesher->degrees);
  for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
    if (surface->leaving[vertex] == UNUSED) continue;
    if (surface->kinds[vertex] == VERTEX_FROZEN) {
      remesher->degrees[vertex] = 6;
    } else if (!is_corner(surface->opposite[surface->leaving[vertex]])) {
      remesher->degrees[vertex] += 3;
    }
  }
  return true;
}

static float cotangent_facing(const Surface *surface, uint32_t side) {
  Float4 tip = position_at(surface, previous_in_triangle(side));
  Float4 out = position_at(surface, side) - tip,
         back = position_at(surface, next_in_triangle(side)) - tip;
  return dot3(out, back) / (sqrtf(squared3(cross3(out, back))) + FLT_MIN);
}

// The two angles that face an edge add up to more than a half turn when their cotangents' sum is
// negative. `gain` is how much a flip evens the degrees, and decides unless that sum is far from 0.
// A tie leans towards flipping, which lets odd degrees wander until they meet and cancel.
static bool is_worth_flipping(const Surface *surface, uint32_t side, int gain) {
  uint32_t opposite = surface->opposite[side];
  float length = side_length(surface, side);
  Float4 across =
      surface->positions[tip_of(surface, side)] - surface->positions[tip_of(surface, opposite)];
  if (gain <= 0 && squared3(across) > 1.5F * length) return false; // as most edges are
  float cotangents = cotangent_facing(surface, side) + cotangent_facing(surface, opposite);
  return cotangents < (gain > 0 ? 6.0F : gain == 0 ? 0.6F : -2.0F);
}

static bool flip_if_better(Remesher *remesher, uint32_t side) {
  Surface *surface = &remesher->surface;
  uint32_t opposite = surface->opposite[side];
  if (side > opposite || (surface->marks[side] & SIDE_FEATURE)) return false;
  uint32_t *a = &remesher->degrees[surface->corners[side]];
  uint32_t *b = &remesher->degrees[surface->corners[opposite]];
  uint32_t *c = &remesher->degrees[tip_of(surface, side)];
  uint32_t *d = &remesher->degrees[tip_of(surface, opposite)];
  int gain = (int)(*a + *b - *c - *d) - 2; // half the fall in the sum of (degree - 6)²
  if (!is_worth_flipping(surface, side, gain) || !can_flip_edge(surface, side)) return false;
  flip_edge(surface, side);
  --*a, --*b, ++*c, ++*d;
  return true;
}

static bool flip_edges(Remesher *remesher, Error *error) {
  Surface *surface = &remesher->surface;
  if (!count_degrees(remesher, error)) return false;
  for (int sweep = 0; sweep < FLIP_SWEEPS; sweep++) {
    uint32_t count = 0;
    for (uint32_t side = 0; side < 3 * surface->triangle_count; side++)
      count += flip_if_better(remesher, side);
    if (!may_continue(error)) return false;
    if (count <= surface->triangle_count / 256) break;
  }
  surface_survey(surface, remesher->degrees);
  return true;
}

// Where a feature turns by more than the crease angle.
static bool is_a_bend(const Surface *surface, uint32_t vertex, float least_cosine) {
  Float4 here = surface->positions[vertex], ways[2] = {{0}, {0}};
  int count = 0;
  FOR_EACH_IN_FAN(corner, surface, vertex) {
    uint32_t previous = previous_in_triangle(corner);
    if (surface->marks[corner] & SIDE_FEATURE)
      ways[count++ % 2] = position_at(surface, next_in_triangle(corner)) - here;
    if (!is_corner(surface->opposite[previous]))
      ways[count++ % 2] = position_at(surface, previous) - here;
  }
  return -dot3(ways[0], ways[1]) < least_cosine * sqrtf(squared3(ways[0]) * squared3(ways[1]));
}

// Such as the tip of a cone, which is sharp though none of its edges are.
static bool is_a_peak(const Surface *surface, uint32_t vertex, float least_cosine) {
  Float4 normal = {0};
  float area = 0;
  FOR_EACH_IN_FAN(corner, surface, vertex) {
    normal += area_vector_at(surface, corner);
    area += sqrtf(squared3(area_vector_at(surface, corner)));
  }
  return sqrtf(squared3(normal)) < least_cosine * area;
}

static void pin_corners(Surface *surface, double crease) {
  float bend = (float)cos(lesser(crease, M_PI / 3)), peak = (float)cos(0.6 * crease);
  for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
    uint8_t *kind = &surface->kinds[vertex];
    if ((*kind == VERTEX_ON_LINE && is_a_bend(surface, vertex, bend)) ||
        (*kind == VERTEX_FREE && is_a_peak(surface, vertex, peak)))
      *kind = VERTEX_PINNED;
  }
}

static bool choose_lengths(Remesher *remesher, double edge_length, Error *error) {
  const Surface *source = &remesher->source;
  double area = 0, length = edge_length * source->scale, reach = 0;
  for (uint32_t t = 0; t < source->triangle_count; t++) {
    area += sqrtf(squared3(area_vector_at(source, 3 * t))) / 2;
    reach += sqrtf(side_length(source, longest_side(source, t)));
  }
  if (isnan(length))
    length = larger(sqrt(area / UNIT_AREA / source->triangle_count),
                    reach / source->triangle_count / 16);
  // Slivers have no area to speak of, yet each is cut into pieces along its length.
  if (larger(area / (UNIT_AREA * length * length), reach / length / 2) > MAX_REMESHED_TRIANGLES)
    return too_many_triangles(error);
  length = lesser(1e9, length);
  remesher->shortest = (float)(length * length * 16 / 25);
  remesher->longest = (float)(length * length * 16 / 9);
  return true;
}

// The edges that the mesh is drawn sharp at, if it has no normals of its own to show that.
static bool mark_drawn_creases(Stitched *stitched, Error *error) {
  Mesh *mesh = &stitched->mesh;
  Attribute *normals = &mesh->attributes[ATTRIBUTE_NORMAL];
  if (normals->values) return true;
  if (!compute_normals(mesh, mesh->normal_rule, NULL, normals, error)) return false;
  mark_seams(stitched, ATTRIBUTE_NORMAL, stitched->marks);
  attribute_free(normals);
  return true;
}

static bool prepare(Remesher *remesher, Stitched *stitched, const RemeshOptions *options,
                    Error *error) {
  uint32_t count = stitched->mesh.corner_count;
  double crease = isnan(options->crease) ? ALWAYS_SHARP : options->crease;
  if (!mark_all_seams(stitched, error) || !mark_creases(stitched, crease, error) ||
      (isnan(options->crease) && !mark_drawn_creases(stitched, error)))
    return false;
  uint32_t *corners = allocate(count, sizeof *corners);
  if (!corners) return out_of_memory(error);
  for (uint32_t corner = 0; corner < count; corner++) corners[corner] = corner;
  if (!surface_build(stitched, corners, &remesher->source, error)) return false;
  pin_corners(&remesher->source, crease);
  if (!choose_lengths(remesher, options->edge_length, error) ||
      !surface_copy(&remesher->source, &remesher->surface, error))
    return false;
  for (uint32_t corner = 0; corner < count; corner++) remesher->surface.labels[corner] = corner / 3;
  return true;
}

static void sample_attribute(const Mesh *mesh, AttributeName name, const uint32_t corners[3],
                             Float4 weights, float *value) {
  int heaviest = weights[1] > weights[0];
  if (weights[2] > weights[heaviest]) heaviest = 2;
  for (int k = 0; k < attribute_width(name); k++) {
    float base = value[k] = value_at_corner(mesh, name, corners[heaviest])[k];
    for (int i = 0; i < 3 && can_blend(name); i++)
      value[k] += weights[i] * (value_at_corner(mesh, name, corners[i])[k] - base);
  }
  if (name == ATTRIBUTE_NORMAL) store_direction((Float4){value[0], value[1], value[2]}, value);
}

// Each wedge takes the values that the mesh has beneath it.
static bool transfer_attributes(const Remesher *remesher, const Mesh *mesh, Mesh *result,
                                Scratch *scratch, Error *error) {
  const Surface *surface = &remesher->surface, *source = &remesher->source;
  uint32_t *wedges = scratch_take(scratch, result->corner_count, sizeof *wedges);
  if (!wedges) return out_of_memory(error);
  uint32_t count = find_wedges(result, &(EdgeTable){.opposite = surface->opposite}, surface->marks,
                               SIDE_FEATURE, wedges);
  Foot *feet = scratch_take(scratch, count, sizeof *feet);
  float *values = scratch_take(scratch, count, 4 * sizeof *values);
  if (scratch->failed) return out_of_memory(error);
  for (uint32_t corner = 0, wedge = 0; corner < result->corner_count; corner++)
    if (wedges[corner] == wedge)
      feet[wedge++] = project_from(source, surface->labels[corner], position_at(surface, corner));
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    if (!mesh->attributes[name].values) continue;
    int width = attribute_width(name);
    for (size_t wedge = 0; wedge < count; wedge++)
      sample_attribute(mesh, name, source->labels + 3 * (size_t)feet[wedge].triangle,
                       feet[wedge].weights, values + wedge * width);
    if (!attribute_from_corners(result, values, wedges, width, &result->attributes[name], error))
      return false;
  }
  return true;
}

// The faces along a non-manifold edge were each split by themselves, at the very same points.
static bool rejoin_sheets(const Surface *surface, Mesh *result, Error *error) {
  if (!memchr(surface->kinds, VERTEX_FROZEN, surface->vertex_count)) return true;
  Stitched joined;
  if (!stitch(result, false, &joined, error)) return false;
  Mesh apart = *result;
  *result = joined.mesh;
  joined.mesh = apart;
  stitched_free(&joined);
  return true;
}

static bool finish(const Remesher *remesher, const Mesh *mesh, Mesh *result, Error *error) {
  Scratch scratch = {0};
  bool done =
      surface_export(&remesher->surface, mesh, result, error) &&
      (!has_attributes(mesh) || transfer_attributes(remesher, mesh, result, &scratch, error));
  scratch_release(&scratch);
  return done && rejoin_sheets(&remesher->surface, result, error) &&
         (!result->normal_rule.chosen || mesh_ensure_normals(result, error));
}

bool mesh_remesh(const Mesh *mesh, const RemeshOptions *options, Mesh *result, Error *error) {
  Stitched stitched;
  Remesher remesher = {0};
  bool done = stitch(mesh, true, &stitched, error) && prepare(&remesher, &stitched, options, error);
  // Each of a bundle of slivers would otherwise be split along its whole length.
  done = done && collapse_short_edges(&remesher, remesher.shortest / 8, error);
  for (int round = 0; done && round < options->iterations; round++)
    done = split_long_edges(&remesher, error) &&
           collapse_short_edges(&remesher, remesher.shortest, error) &&
           flip_edges(&remesher, error) && relax_onto(&remesher.surface, &remesher.source, error);
  done = done && finish(&remesher, &stitched.mesh, result, error);
  surface_free(&remesher.source);
  surface_free(&remesher.surface);
  release(remesher.degrees);
  release(remesher.changed);
  stitched_free(&stitched);
  return done;
}
