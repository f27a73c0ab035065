// Filling a batch's columns for fragments on solids. Their depths say where they are, and the
// function's gradient which way they face.
#include "pipeline/wide_sight.h"

#define NORMAL_REACH 0.15F // in pixels

// Where the queue's fragments lie in the view.
typedef struct Places {
  Column x, y, depth;
} Places;

// The fragments of one solid. Its own columns start at 0, and those of the batch at `first`.
typedef struct Run {
  Points points, normals;
  Desk *desk;
  const Instance *instance;
  const Places *places;
  unsigned needs;
  int first, count;
  Sight sight;
  float rows[3][4];
} Run;

// The samples of a pixel are balanced about its centre, so a fragment that has them all takes
// their mean. Any other takes its first.
static void place_span(const Desk *desk, const Span *span, Places *places, int first) {
  int samples = desk->tile.samples;
  Floats x = splat(0), y = splat(0), depth = splat(0), sum = splat(0);
  unsigned whole = span->lanes;
  for (int s = samples - 1; s >= 0; s--) {
    Mask covered = mask_from_bits(lanes_at_sample(span, s));
    Floats own = desk->traced_depths[span->block * samples + s];
    x = choose(covered, splat((float)sample_offsets(samples)[s].x / SUBPIXELS), x);
    y = choose(covered, splat((float)sample_offsets(samples)[s].y / SUBPIXELS), y);
    depth = choose(covered, own, depth);
    sum += own;
    whole &= lanes_at_sample(span, s);
  }
  Mask centred = mask_from_bits(whole), lanes = mask_from_bits(span->lanes);
  x = choose(centred, splat(0.5F), x) +
      to_floats(lane_columns() + desk->tile.x + block_x(span->block));
  y = choose(centred, splat(0.5F), y) +
      to_floats(lane_rows() + desk->tile.y + block_y(span->block));
  store(places->x.at + first, compress(lanes, x));
  store(places->y.at + first, compress(lanes, y));
  store(places->depth.at + first, compress(lanes, choose(centred, sum / (float)samples, depth)));
}

static void place_fragments(const Desk *desk, Places *places) {
  const Queue *queue = &desk->queue;
  int count = 0;
  const Span *span = queue->spans;
  do {
    place_span(desk, span, places, count);
    count += __builtin_popcount(span->lanes);
  } while (++span < queue->spans + queue->span_count);
  store(places->x.at + count, splat(places->x.at[count - 1]));
  store(places->y.at + count, splat(places->y.at[count - 1]));
  store(places->depth.at + count, splat(places->depth.at[count - 1]));
}

INLINE Sightline line_of(const Run *run, int i) {
  return sightline(&run->sight, load(run->places->x.at + run->first + i),
                   load(run->places->y.at + run->first + i));
}

INLINE Floats distance_of(const Run *run, const Sightline *line, int i) {
  return distance_at(line, load(run->places->depth.at + run->first + i));
}

static void find_surface(Run *run) {
  float reach[PADDED_BATCH];
  for (int i = 0; i < run->count; i += LANES) {
    Sightline line = line_of(run, i);
    Floats t = distance_of(run, &line, i);
    store_points(&run->points, i, scale_add3(line.ray.direction, t, line.ray.origin));
    store(reach + i, width_at(&line.ray, t) * NORMAL_REACH);
  }
  Probe probe = {run->instance->draw->solid, solid_memory(run->desk), NULL};
  WIDE(probe_normals)(&probe, &run->points, reach, run->count, &run->normals);
  report_failure(run->desk, probe.failure);
}

// Where the function has no gradient, the surface faces the eye.
static void store_sites(Run *run, float side) {
  Column *values = run->desk->fragments.values;
  for (int i = 0, at = run->first; i < run->count; i += LANES, at += LANES) {
    Floats3 direction = line_of(run, i).ray.direction, outward = load_points(&run->normals, i);
    outward = choose3(greater(dot3(outward, outward), splat(0)), outward,
                      scale3(direction, splat(-side)));
    store_points(&run->normals, i, outward);
    Floats3 normal = turned(run->instance->normal_rows, scale3(outward, splat(side)));
    store3(values + SLOT_POSITION, at, placed(run->rows, load_points(&run->points, i)));
    store3(values + SLOT_NORMAL, at, normal = normalize3(normal));
    store3(values + SLOT_FACE_NORMAL, at, normal);
    store3(values + SLOT_VIEW, at, normalize3(turned(run->rows, scale3(direction, splat(-1)))));
    store(values[SLOT_BEND].at + at, splat(0));
  }
}

// A texture is projected onto each side of a cube around the bounds, upright on the four walls.
INLINE void find_texture_axes(Floats3 normal, Floats3 *right, Floats3 *up) {
  Floats zero = splat(0), one = splat(1), largest = largest_component(normal);
  Mask level = equal(absolute(normal.y), largest), sideways = equal(absolute(normal.x), largest);
  Floats sign =
      choose(less(choose(level, normal.y, choose(sideways, normal.x, normal.z)), zero), -one, one);
  *right = choose3(level, (Floats3){one, zero, zero},
                   choose3(sideways, (Floats3){zero, zero, -sign}, (Floats3){sign, zero, zero}));
  *up = choose3(level, (Floats3){zero, zero, -sign}, (Floats3){zero, one, zero});
}

// How far the point moves over the tangent plane, for one pixel.
INLINE Floats3 slope_of(const Run *run, Floats3 normal, int axis, int i) {
  Sightline line = line_of(run, i);
  Floats w = mul_add(distance_of(run, &line, i), line.w_rate, line.w);
  Floats3 across = scale3(splat3(axis ? run->sight.by_y : run->sight.by_x), w);
  Floats facing = dot3(normal, line.ray.direction);
  facing = choose(less(absolute(facing), splat(0.01F)), splat(0.01F), facing);
  return scale_add3(line.ray.direction, -dot3(normal, across) / facing, across);
}

static void store_texture_coordinates(const Run *run, float side) {
  Fragments *fragments = &run->desk->fragments;
  Box bounds = run->instance->draw->solid->bounds;
  Vec3 size = box_size(bounds);
  Floats scale = splat((float)(1 / larger(larger(size.x, size.y), size.z)));
  float centre[3];
  vec3_to_floats(box_center(bounds), centre);
  for (int i = 0, at = run->first; i < run->count; i += LANES, at += LANES) {
    Floats3 normal = load_points(&run->normals, i), axes[2];
    Floats3 offset = sub3(load_points(&run->points, i), splat3(centre));
    find_texture_axes(normal, &axes[0], &axes[1]);
    Floats3 tangent = turned(run->rows, scale_add3(normal, -dot3(normal, axes[0]), axes[0]));
    store3(fragments->values + SLOT_TANGENT, at, scale3(normalize3(tangent), splat(side)));
    store(fragments->values[SLOT_TANGENT_SIGN].at + at, splat(run->instance->orientation * side));
    for (int k = 0; k < 2; k++) {
      Floats3 step = slope_of(run, normal, k, i), moved = turned(run->rows, step);
      Floats3 backwards = splat3(run->desk->job->illumination->camera_axes[2]);
      store(fragments->values[SLOT_UV + k].at + at, dot3(offset, axes[k]) * scale + 0.5F);
      store(fragments->slopes[k][SLOT_UV].at + at, dot3(step, axes[0]) * scale);
      store(fragments->slopes[k][SLOT_UV + 1].at + at, dot3(step, axes[1]) * scale);
      store(fragments->slopes[k][SLOT_DEPTH].at + at, -dot3(moved, backwards));
      store3(fragments->slopes[k] + SLOT_POSITION, at, moved);
    }
  }
}

// There are no triangles, so a fragment is its own first corner and is far from any wire.
static void store_details(const Run *run, float side) {
  const Job *job = run->desk->job;
  Fragments *fragments = &run->desk->fragments;
  Column *values = fragments->values;
  for (int at = run->first; at < run->first + run->count; at += LANES) {
    UNROLL for (int k = 0; k < 2; k++) {
      Floats centre = round_down(load((k ? run->places->y : run->places->x).at + at)) + 0.5F;
      store(values[SLOT_PIXEL + k].at + at, centre / job->zoom + job->corner[k]);
    }
    store(values[SLOT_DEPTH].at + at,
          -dot3(load3(values + SLOT_POSITION, at), splat3(job->illumination->camera_axes[2])));
    store(values[SLOT_FRONT].at + at, splat(side > 0));
    store(values[SLOT_SCALE].at + at, splat(run->instance->scale));
    store(values[SLOT_WIRE].at + at, splat(0));
    store3(values + SLOT_BARYCENTRIC, at, (Floats3){splat(1), splat(0), splat(0)});
    for (int k = 0; k < 4; k++) store(values[SLOT_COLOR + k].at + at, splat(1));
    for (int k = 0; k < 3 * SITE_SLOTS && run->needs & (NEED_CORNERS | NEED_CENTRE); k++)
      store(fragments->corners[k / SITE_SLOTS][k % SITE_SLOTS].at + at,
            load(values[k % SITE_SLOTS].at + at));
  }
}

// A vertex stage cannot move a solid, but what it hands on is worked out for each fragment.
static void run_vertex_stage(const Run *run, const ShaderStage *stage) {
  Column *values = run->desk->fragments.values;
  const float *inputs[STAGE_INPUTS] = {0}, *outputs[SLOT_COUNT] = {0};
  for (int slot = 0; slot < SLOT_PIXEL; slot++) inputs[slot] = values[slot].at + run->first;
  for (int k = 0; k < 3; k++) {
    inputs[SLOT_POSITION + k] = run->points.at[k];
    inputs[SLOT_NORMAL + k] = run->normals.at[k];
  }
  Batch batch = {run->count, inputs, outputs, run->desk->worker->shader_memory, NULL};
  const char *failure = WIDE(program_run)(stage->program, &batch);
  report_failure(run->desk, failure);
  for (int slot = SLOT_COUNT - 1; slot >= SLOT_UV && !failure; slot--)
    for (int i = 0; i < run->count && stage->writes >> slot & 1; i += LANES)
      store(values[slot].at + run->first + i, load(outputs[slot] + i));
}

static void fill_run(Run *run) {
  Mat4 matrix = solid_matrix(run->instance);
  sight_of(run->desk->job->view, &matrix, &run->sight);
  for (int k = 0; k < 12; k++) run->rows[k / 4][k % 4] = (float)matrix.m[k / 4][k % 4];
  Probe probe = {run->instance->draw->solid, solid_memory(run->desk), NULL};
  float side = viewed_side(&run->sight, &probe);
  find_surface(run);
  store_sites(run, side);
  if (!(run->needs & ~(NEED_SITE | NEED_FACE_NORMAL | NEED_BEND))) return;
  store_texture_coordinates(run, side);
  store_details(run, side);
  const ShaderInstance *shader = run->instance->draw->material->shader;
  if (shader && shader->vertex.program) run_vertex_stage(run, &shader->vertex);
}

// A run's last vector spills into the next run, which then writes over it.
void WIDE(interpolate_traced)(Desk *desk, unsigned needs) {
  const Queue *queue = &desk->queue;
  Places places;
  place_fragments(desk, &places);
  if (needs & NEED_SLOPES) memset(desk->fragments.slopes, 0, sizeof desk->fragments.slopes);
  Run run;
  run.desk = desk, run.places = &places, run.needs = needs;
  for (int k = 0; k < queue->run_count; k++) {
    run.first = queue->run_starts[k], run.count = queue->run_starts[k + 1] - run.first;
    run.instance = queue->bins->slots[queue->ids[run.first] >> PRIMITIVE_BITS].owner;
    fill_run(&run);
  }
}
