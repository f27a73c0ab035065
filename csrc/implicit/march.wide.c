#include "implicit/wide_march.h"

enum { MAX_STEPS = 2048, MAX_CONE_STEPS = 48, HALVINGS = 7 };

// In widths.
#define LANDING 0.05F
#define BACKING_OFF 1.5F

// In diagonals of the bounds, for a function that says nothing of the distance.
#define SHORTEST_BLIND_STEP (1 / 1024.0F)
#define LONGEST_BLIND_STEP (1 / 96.0F)

// A vector of rays, and the function's value where they stand.
typedef struct Walk {
  Floats t, end, width, value, last_t, last_value, note, steps;
} Walk;

typedef struct Verdict {
  Mask goes_on, landed, crossed;
  Floats next, hit;
} Verdict;

void WIDE(march_open)(March *march, const Solid *solid, void *memory) {
  march->probe = (Probe){solid, memory, NULL};
  march->side = 1;
  march->count = march->brackets.count = 0;
  vec3_to_floats(box_center(solid->bounds), march->centre);
  vec3_to_floats(vec3_scale(box_size(solid->bounds), 0.5), march->half_size);
  march->diagonal = (float)vec3_length(box_size(solid->bounds));
}

// A ray that creeps along a surface is made to take ever longer steps.
INLINE Floats hurried(const Walk *w, Floats step) {
  return w->t + maximum(step, w->width * w->steps * (1 / 128.0F));
}

// How far ahead the line through the last two values meets zero, for each unit of value.
INLINE Floats run_over_fall(const Walk *w) {
  return (w->t - w->last_t) / (w->last_value - w->value);
}

INLINE Verdict trace_sphere(Walk *w) {
  Mask near = less(w->value, w->width), arrived = less(w->value, w->width * LANDING);
  w->note = choose(near, minimum(w->t - w->width * BACKING_OFF, w->note), w->note);
  Verdict v = {.next = hurried(w, w->value), .hit = w->t};
  v.goes_on = mask_not(arrived) & less(v.next, w->end);
  if (!any(arrived)) return v;
  v.crossed = less(w->value, w->width * -LANDING) & greater(w->steps, splat(0));
  v.landed = arrived ^ v.crossed;
  v.hit = mul_add(w->value, clamp(run_over_fall(w), 0, 16), w->t);
  return v;
}

// Steps shorten as the value falls towards zero, which finds thin parts and outlines.
INLINE Verdict feel_ahead(const Walk *w, float diagonal) {
  Mask inside = less(w->value, splat(0)), first = equal(w->steps, splat(0));
  Floats longest = splat(diagonal * LONGEST_BLIND_STEP);
  Floats step = choose(less(w->value, w->last_value), 0.8F * w->value * run_over_fall(w), longest);
  step = clamp(choose(first, splat(0), step), diagonal * SHORTEST_BLIND_STEP, longest[0]);
  return (Verdict){mask_not(inside) & less(w->t, w->end), inside & first, inside & mask_not(first),
                   minimum(w->t + step, w->end), w->t};
}

// A function that overstates the distance can lead a cone too far; then the last place is kept.
INLINE Verdict trace_cone(const Walk *w, Floats spread) {
  Verdict v = {.next = w->t + (w->value - w->width) / (1.0F + spread)};
  v.landed = less(w->value, 2.0F * w->width) | greater(w->steps, splat(MAX_CONE_STEPS));
  v.goes_on = mask_not(v.landed) & less(v.next, w->end);
  v.hit = choose(greater(w->value, 0.5F * w->width), w->t, w->last_t);
  return v;
}

// Steps are halved near the surface, or the nearest approach would be stepped over.
// A ray starts no wider than its clearance, or the surface that it leaves would count.
INLINE Verdict measure_clearance(Walk *w, float *widths) {
  Floats excess = minimum(maximum(w->width - w->value, splat(0)), 0.9F * load(widths));
  excess = choose(equal(w->steps, splat(0)), excess, splat(0));
  store(widths, load(widths) - excess);
  w->width -= excess;
  Floats clearance = w->value / w->width;
  w->note = choose(less(clearance, splat(1)), minimum(clearance, w->note), w->note);
  Verdict v = {.next = hurried(w, maximum(w->value - w->width, 0.5F * w->value))};
  w->note = choose(less(w->note, splat(LANDING)), splat(0), w->note);
  v.goes_on = greater(w->note, splat(0)) & less(v.next, w->end);
  return v;
}

INLINE void scatter(float *results, Mask lanes, const float *tags, Floats values) {
  Ints at = load_ints(tags);
  for (unsigned left = results ? mask_bits(lanes) : 0; left; left &= left - 1)
    results[at[__builtin_ctz(left)]] = values[__builtin_ctz(left)];
}

static void settle_brackets(March *march) {
  Points found;
  Brackets *brackets = &march->brackets;
  if (brackets->count > 0) WIDE(probe_crossings)(&march->probe, brackets, HALVINGS, &found);
  for (int i = 0; i < brackets->count; i++) march->hits[march->bracket_tags[i]] = brackets->t[0][i];
  brackets->count = 0;
}

INLINE void add_brackets(March *march, Mask lanes, const Walk *w, int i) {
  Brackets *brackets = &march->brackets;
  int at = brackets->count;
  pack_points(&brackets->from, at, lanes, load_points(&march->origins, i));
  pack_points(&brackets->along, at, lanes, load_points(&march->directions, i));
  store(brackets->t[0] + at, compress(lanes, w->last_t));
  store(brackets->t[1] + at, compress(lanes, w->t));
  store(brackets->values[0] + at, compress(lanes, w->last_value * march->side));
  store(brackets->values[1] + at, compress(lanes, w->value * march->side));
  store_ints(march->bracket_tags + at,
             compress_ints(lanes, load_ints(march->columns[RAY_TAG] + i)));
  brackets->count += count_true(lanes);
}

// Where the function has no value, a ray moves on as if blind.
INLINE Walk walk_at(const March *march, const float *values, int i) {
  const float(*columns)[PADDED_BATCH] = march->columns;
  Floats t = load(columns[RAY_T] + i), value = load(values + i) * march->side;
  return (Walk){t,
                load(columns[RAY_END] + i),
                mul_add(load(columns[RAY_SPREAD] + i), t, load(columns[RAY_WIDTH] + i)),
                choose(equal(value, value), value, splat(march->diagonal * LONGEST_BLIND_STEP)),
                load(columns[RAY_LAST_T] + i),
                load(columns[RAY_LAST_VALUE] + i),
                load(columns[RAY_NOTE] + i),
                load(columns[RAY_STEPS] + i)};
}

INLINE Verdict judge(March *march, Walk *w, int i) {
  if (march->kind == MARCH_CONE) return trace_cone(w, load(march->columns[RAY_SPREAD] + i));
  if (march->kind == MARCH_CLEARANCE) return measure_clearance(w, march->columns[RAY_WIDTH] + i);
  return march->probe.solid->is_distance ? trace_sphere(w) : feel_ahead(w, march->diagonal);
}

// Moves the rays of `lanes` from `i` down to `to`, one step further on.
INLINE void carry_on(March *march, Mask lanes, const Walk *w, Floats next, int i, int to) {
  static const RayColumn unchanged[] = {RAY_END, RAY_WIDTH, RAY_SPREAD, RAY_TAG};
  float(*columns)[PADDED_BATCH] = march->columns;
  store(columns[RAY_T] + to, compress(lanes, next));
  store(columns[RAY_LAST_T] + to, compress(lanes, w->t));
  store(columns[RAY_LAST_VALUE] + to, compress(lanes, w->value));
  store(columns[RAY_NOTE] + to, compress(lanes, w->note));
  store(columns[RAY_STEPS] + to, compress(lanes, w->steps + 1.0F));
  if (to == i && all(lanes)) return;
  pack_points(&march->origins, to, lanes, load_points(&march->origins, i));
  pack_points(&march->directions, to, lanes, load_points(&march->directions, i));
  UNROLL for (int k = 0; k < 4; k++) {
    store(columns[unchanged[k]] + to, compress(lanes, load(columns[unchanged[k]] + i)));
  }
}

static void take_step(March *march) {
  Points points;
  int count = march->count, kept = 0;
  if (march->brackets.count + count > BATCH) settle_brackets(march);
  for (int i = 0; i < count; i += LANES)
    store_points(&points, i,
                 scale_add3(load_points(&march->directions, i), load(march->columns[RAY_T] + i),
                            load_points(&march->origins, i)));
  const float *values = WIDE(probe_values)(&march->probe, &points, count);
  for (int i = 0; i < count; i += LANES) {
    Mask real = first_lanes(count - i);
    Walk w = walk_at(march, values, i);
    Verdict v = judge(march, &w, i);
    Mask goes_on = real & v.goes_on & less(w.steps, splat(MAX_STEPS));
    if (!all(goes_on)) {
      const float *tags = march->columns[RAY_TAG] + i;
      scatter(march->hits, real & v.landed, tags, v.hit);
      scatter(march->notes, (real ^ goes_on) & less(w.note, splat(INFINITY)), tags, w.note);
      if (any(real & v.crossed)) add_brackets(march, real & v.crossed, &w, i);
    }
    if (any(goes_on)) carry_on(march, goes_on, &w, v.next, i, kept);
    kept += count_true(goes_on);
  }
  march->count = march->probe.failure ? 0 : kept;
}

INLINE void clip_to_slab(Floats offset, Floats direction, Floats half, Floats *start, Floats *end) {
  Floats inverse = 1.0F / direction, a = (offset - half) * inverse, b = (offset + half) * inverse;
  *start = maximum(minimum(a, b), *start);
  *end = minimum(maximum(a, b), *end);
}

// The bounds are widened by the ray's greatest width, so it starts outside the solid.
INLINE Mask clip_to_bounds(const March *march, const Ray *ray, Floats *start, Floats *end) {
  Floats3 offset = sub3(splat3(march->centre), ray->origin);
  Floats farthest = square_root(dot3(offset, offset)) + march->diagonal / 2;
  Floats margin = mul_add(ray->spread, farthest, ray->width);
  *start = ray->start, *end = ray->end;
  clip_to_slab(offset.x, ray->direction.x, margin + march->half_size[0], start, end);
  clip_to_slab(offset.y, ray->direction.y, margin + march->half_size[1], start, end);
  clip_to_slab(offset.z, ray->direction.z, margin + march->half_size[2], start, end);
  return less(*start, *end) & less(*end, splat(INFINITY));
}

void WIDE(march_add)(March *march, Mask lanes, const Ray *ray, Ints tags) {
  Floats start, end;
  lanes &= clip_to_bounds(march, ray, &start, &end);
  if (!any(lanes)) return;
  while (march->count + count_true(lanes) > BATCH) take_step(march);
  const Floats columns[RAY_COLUMNS] = {[RAY_T] = start,
                                       [RAY_END] = end,
                                       [RAY_WIDTH] = ray->width,
                                       [RAY_LAST_T] = start,
                                       [RAY_TAG] = (Floats)tags,
                                       [RAY_SPREAD] = ray->spread,
                                       [RAY_NOTE] = splat(INFINITY)};
  pack_points(&march->origins, march->count, lanes, ray->origin);
  pack_points(&march->directions, march->count, lanes, ray->direction);
  UNROLL for (int k = 0; k < RAY_COLUMNS; k++) {
    store(march->columns[k] + march->count, compress(lanes, columns[k]));
  }
  march->count += count_true(lanes);
}

void WIDE(march_finish)(March *march) {
  while (march->count > 0) take_step(march);
  settle_brackets(march);
}
