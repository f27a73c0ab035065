#include "geometry/channels.h"

#include "base/pool.h"
#include "geometry/features.h"
#include "mesh/fans.h"

#include <string.h>

enum { GRAIN = 2048, SAMPLED_TRIANGLES = 4096 };

// A texture that slides by 1 counts as the surface moving this far.
#define SLIDE_WEIGHT 0.3F

// A change of 1 in a colour, or in a skin's weights, counts as this share of the diagonal.
#define CHANGE_WEIGHT 0.02F

static Float4 *record_of(const Channels *channels, uint32_t wedge) {
  return channels->records + (size_t)wedge * (size_t)(channels->count + 1);
}

static void list_channels(const Mesh *mesh, Channels *channels) {
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    bool is_skin = name == ATTRIBUTE_JOINTS && mesh->attributes[ATTRIBUTE_WEIGHTS].values;
    int count = can_blend(name) ? attribute_width(name) : is_skin;
    for (int component = 0; mesh->attributes[name].values && component < count; component++) {
      channels->names[channels->count] = name;
      channels->low[channels->count] = INFINITY;
      channels->high[channels->count] = -INFINITY;
      channels->components[channels->count++] = component;
    }
  }
}

// One number that changes wherever the skin's weights do, so that a limb keeps vertices to bend at.
static float skin_signature(const Mesh *mesh, uint32_t corner) {
  const float *joints = value_at_corner(mesh, ATTRIBUTE_JOINTS, corner);
  const float *weights = value_at_corner(mesh, ATTRIBUTE_WEIGHTS, corner);
  float sum = 0;
  for (int i = 0; i < 4; i++) sum += weights[i] * fmodf(joints[i] * 0.618F, 1);
  return sum;
}

static void read_wedge(Channels *channels, const Mesh *mesh, uint32_t wedge, uint32_t corner) {
  Float4 *record = record_of(channels, wedge);
  channels->sources[wedge] = corner;
  record[0] = (Float4){LEAST_AREA};
  for (int k = 0; k < channels->count; k++) {
    AttributeName name = channels->names[k];
    float value = can_blend(name) ? value_at_corner(mesh, name, corner)[channels->components[k]]
                                  : skin_signature(mesh, corner);
    if (!isfinite(value)) value = 0;
    record[k + 1] = (Float4){0, 0, 0, value};
    if (value < channels->low[k]) channels->low[k] = value;
    if (value > channels->high[k]) channels->high[k] = value;
  }
}

bool channels_read(const Stitched *stitched, Channels *channels, uint32_t **labels, Error *error) {
  const Mesh *mesh = &stitched->mesh;
  if (!has_attributes(mesh)) return true;
  list_channels(mesh, channels);
  uint32_t *wedges = allocate(mesh->corner_count, sizeof *wedges);
  if (!wedges) return out_of_memory(error);
  channels->wedge_count = find_wedges(mesh, &stitched->edges, stitched->marks, SIDE_CUT, wedges);
  channels->sources = allocate(channels->wedge_count, sizeof(uint32_t));
  channels->records = allocate(channels->wedge_count, (channels->count + 1) * sizeof(Float4));
  if (!channels->sources || !channels->records) {
    release(wedges);
    return out_of_memory(error);
  }
  for (uint32_t corner = 0, wedge = 0; corner < mesh->corner_count; corner++)
    if (wedges[corner] == wedge) read_wedge(channels, mesh, wedge++, corner);
  *labels = wedges;
  return true;
}

// The values of a corner's triangle, and what turns their differences into gradients.
typedef struct Slopes {
  const Float4 *here, *next, *previous; // NULL for a triangle too thin to have gradients
  Float4 towards_next, towards_previous;
  float area;
} Slopes;

static Slopes slopes_at(const Channels *channels, const Surface *surface, uint32_t corner) {
  uint32_t next = next_in_triangle(corner), previous = previous_in_triangle(corner);
  Float4 out = position_at(surface, next) - position_at(surface, corner);
  Float4 back = position_at(surface, previous) - position_at(surface, corner);
  Float4 across = cross3(out, back);
  float square = squared3(across), size = squared3(out) + squared3(back);
  if (square <= 1e-8F * size * size + LEAST_AREA * LEAST_AREA) return (Slopes){0};
  return (Slopes){record_of(channels, surface->labels[corner]),
                  record_of(channels, surface->labels[next]),
                  record_of(channels, surface->labels[previous]),
                  cross3(back, across) / square,
                  cross3(across, out) / square,
                  sqrtf(square)};
}

static Float4 gradient_of(const Slopes *slopes, int channel) {
  float here = slopes->here[channel + 1][3];
  return slopes->towards_next * (slopes->next[channel + 1][3] - here) +
         slopes->towards_previous * (slopes->previous[channel + 1][3] - here);
}

// The mean, by area, of the squared gradient of a channel.
static double mean_steepness(const Channels *channels, const Surface *surface, int channel) {
  double sum = 0, area = LEAST_AREA;
  uint32_t stride = (surface->triangle_count / SAMPLED_TRIANGLES) | 1;
  for (uint32_t t = 0; t < surface->triangle_count; t += stride) {
    Slopes slopes = slopes_at(channels, surface, 3 * t);
    if (slopes.here) sum += slopes.area * squared3(gradient_of(&slopes, channel));
    area += slopes.area;
  }
  return sum / area;
}

static float weight_of(const Channels *channels, const Surface *surface, int k, float diagonal) {
  AttributeName name = channels->names[k];
  float range = channels->high[k] - channels->low[k];
  if (name == ATTRIBUTE_NORMAL || !(range > 0)) return 0; // normals follow the shape
  if (name == ATTRIBUTE_UV || name == ATTRIBUTE_UV2) {
    double steepness = mean_steepness(channels, surface, k);
    return steepness > 1e-20 ? (float)(SLIDE_WEIGHT * SLIDE_WEIGHT / steepness) : 0;
  }
  float distance = CHANGE_WEIGHT * diagonal / (range > 1 ? range : 1);
  return distance * distance;
}

typedef struct Fitting {
  const Channels *channels;
  const Surface *surface;
  Quadric *quadrics;
} Fitting;

// Takes one more triangle into the mean gradients of its corner's wedge, by Welford's method. Other
// threads are reading the values, so only the gradients are written.
static void absorb_triangle(const Fitting *fitting, uint32_t corner, Quadric *quadric) {
  const Channels *channels = fitting->channels;
  Slopes slopes = slopes_at(channels, fitting->surface, corner);
  if (!slopes.here) return;
  Float4 *record = record_of(channels, fitting->surface->labels[corner]);
  float area = record[0][0], share = slopes.area / (area + slopes.area);
  record[0][0] += slopes.area;
  for (int k = 0; k < channels->count; k++) {
    float *row = (float *)&record[k + 1];
    Float4 mean = {row[0], row[1], row[2]}, gap = gradient_of(&slopes, k) - mean;
    if (channels->weights[k] > 0)
      quadric_add_plane(quadric, gap, 0, area * share * channels->weights[k]);
    mean += gap * share;
    memcpy(row, &mean, 3 * sizeof(float));
  }
}

static void fit_range(void *context, size_t begin, size_t end) {
  const Fitting *fitting = context;
  const Surface *surface = fitting->surface;
  for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++) {
    uint32_t wedge = surface->labels[surface->leaving[vertex]];
    bool jumps_off_features = false;
    FOR_EACH_IN_FAN(corner, surface, vertex) {
      absorb_triangle(fitting, corner, &fitting->quadrics[vertex]);
      jumps_off_features |=
          surface->labels[corner] != wedge && !(surface->marks[corner] & SIDE_FEATURE);
      wedge = surface->labels[corner];
    }
    uint32_t first = surface->leaving[vertex];
    jumps_off_features |=
        surface->labels[first] != wedge && !(surface->marks[first] & SIDE_FEATURE);
    if (jumps_off_features && surface->kinds[vertex] < VERTEX_PINNED)
      surface->kinds[vertex] = VERTEX_PINNED;
  }
}

void channels_fit(Channels *channels, Surface *surface, float diagonal, Quadric *quadrics) {
  for (int k = 0; k < channels->count; k++)
    channels->weights[k] = weight_of(channels, surface, k, diagonal);
  parallel_ranges(fit_range, &(Fitting){channels, surface, quadrics}, surface->vertex_count, GRAIN);
}

// The wedges at the two ends of the collapsing edge, on one side of it.
typedef struct WedgePair {
  uint32_t gone, kept;
} WedgePair;

static WedgePair pair_along(const Surface *surface, const Collapse *collapse, uint32_t side) {
  if (!is_corner(side)) side = collapse->side;
  uint32_t start = surface->labels[side], end = surface->labels[next_in_triangle(side)];
  return surface->corners[side] == collapse->gone ? (WedgePair){start, end}
                                                  : (WedgePair){end, start};
}

bool wedges_can_merge(const Surface *surface, const Collapse *collapse) {
  WedgePair left = pair_along(surface, collapse, collapse->side);
  WedgePair right = pair_along(surface, collapse, collapse->opposite);
  return left.gone != right.gone || left.kept == right.kept;
}

void merge_wedges(const Channels *channels, Surface *surface, const Collapse *collapse,
                  Float4 position, Quadric *quadric) {
  WedgePair pairs[] = {pair_along(surface, collapse, collapse->side),
                       pair_along(surface, collapse, collapse->opposite)};
  Float4 from_gone = position - surface->positions[collapse->gone];
  Float4 from_kept = position - surface->positions[collapse->kept];
  bool stays = squared3(from_kept) == 0;
  for (int side = 0; side < (pairs[0].gone == pairs[1].gone ? 1 : 2); side++) {
    const Float4 *gone = record_of(channels, pairs[side].gone);
    Float4 *kept = record_of(channels, pairs[side].kept);
    float area = kept[0][0], share = gone[0][0] / (area + gone[0][0]);
    kept[0] += gone[0];
    for (int k = 1; k <= channels->count; k++) {
      kept[k][3] += dot3(kept[k], from_kept);
      Float4 gap = gone[k] - kept[k];
      float offset = gap[3] + dot3(gone[k], from_gone);
      quadric_add_plane(quadric, gap, offset, area * share * channels->weights[k - 1]);
      gap[3] = stays ? 0 : offset;
      kept[k] += gap * share;
    }
  }
  for (uint32_t i = 0; i < collapse->gone_ring.count; i++) {
    uint32_t *label = &surface->labels[collapse->gone_ring.corners[i]];
    *label = pairs[*label != pairs[0].gone].kept;
  }
}

static void write_wedge(const Channels *channels, const Mesh *source, AttributeName name,
                        uint32_t wedge, float *value) {
  if (!can_blend(name)) {
    memcpy(value, value_at_corner(source, name, channels->sources[wedge]), 4 * sizeof(float));
    return;
  }
  for (int k = 0; k < channels->count; k++)
    if (channels->names[k] == name)
      value[channels->components[k]] = (float)lesser(
          larger(channels->low[k], record_of(channels, wedge)[k + 1][3]), channels->high[k]);
  if (name == ATTRIBUTE_NORMAL) store_direction((Float4){value[0], value[1], value[2]}, value);
}

bool channels_export(const Channels *channels, const Surface *surface, const Mesh *source,
                     Mesh *result, Error *error) {
  float *values = allocate(result->corner_count, 4 * sizeof(float));
  bool done = values || out_of_memory(error);
  for (int name = 0; done && name < ATTRIBUTE_COUNT; name++) {
    if (!source->attributes[name].values) continue;
    int width = attribute_width(name);
    for (size_t c = 0; c < result->corner_count; c++)
      write_wedge(channels, source, name, surface->labels[c], values + c * width);
    done = attribute_from_corners(result, values, NULL, width, &result->attributes[name], error);
  }
  release(values);
  return done;
}

void channels_free(Channels *channels) {
  release(channels->sources);
  release(channels->records);
}
