// What a disc of texels around each lane's point holds, read on the level that suits its radius.
//
// Neighbouring fragments read nearly the same texels: each texel is loaded once for the whole
// vector, and a lane gives no weight to those outside its own disc. On a flat receiver the lanes
// also agree on which surfaces block them, so that is decided once and kept for the next vectors.
// These are only short cuts: no lane's result depends on its company.
#include "shadow/wide_soft.h"

// A disc moves up a level when its radius, in texels of its level, is twice one of these.
#define FILTER_RADIUS 2.5F
#define SEARCH_RADIUS 1.1F // a search needs less detail
#define FLAT 0.25F         // planes within so many thicknesses of each other count as one

enum { PATCH_COLUMNS = 16, PATCH_ROWS = 32 };

// The blockers in a texel: their share of it, and that times their depth and its square.
typedef enum Moment { SHARE, FIRST, SECOND, MOMENT_COUNT } Moment;

typedef struct PatchRow {
  _Alignas(64) float surfaces[PLANE_COUNT][PATCH_COLUMNS];
  float moments[MOMENT_COUNT][PATCH_COLUMNS]; // of the surfaces above the patch's plane
} PatchRow;

// A rectangle of a level's texels, judged against one plane for all the receivers close to it.
typedef struct Patch {
  PatchRow rows[PATCH_ROWS];
  // A bit for each texel with a surface that may block them, and with one that may do so in part.
  unsigned blocking[PATCH_ROWS], disputed[PATCH_ROWS];
  unsigned filled;    // a bit for each row
  const Level *level; // NULL if the patch is not worth keeping
  int left, top;
  float datum, plane, slope_x, slope_y; // from the top left texel
  float margin, thickness;              // the most that a receiver's plane strays, and is thick
} Patch;

// In texels of one level, with centres at whole numbers. Depths are measured from the datum.
typedef struct Disc {
  Floats x, y, reach_x, reach_y;
  Floats peak, fade_x, fade_y;    // a texel weighs peak - fade_x·dx² - fade_y·dy², held to 0..1
  Floats datum, depth;            // the receiver's
  Floats plane, slope_x, slope_y; // above which a surface starts to block
  Floats thickness;               // how much higher it blocks in full
} Disc;

// A rectangle of a patch.
typedef struct Area {
  int left, top, columns, rows;
} Area;

// A disc's weight fades from this far inside its radius to as far outside. A small one needs a
// wider rim to hide the texels.
INLINE Floats rim_of(Floats radius) {
  return clamp(mul_add(radius, splat(-1.0F / 3), splat(4.0F / 3)), 0.5F, 0.75F);
}

// A coarse texel's surface may lie anywhere within it, so the plane rises with its slope.
INLINE Disc disc_on(const Query *query, int level, Floats radius) {
  const Receiver *at = &query->at;
  float size = (float)(1 << level), shrink = 1 / size;
  Floats own = radius * shrink, rim = rim_of(own), fade = 0.25F / (rim * own);
  Disc disc;
  disc.x = mul_add(at->x, splat(shrink), splat(-0.5F));
  disc.y = mul_add(at->y, splat(shrink), splat(-0.5F));
  Floats reach = square_root(own * (own + 2.0F * rim)) + 0.01F; // where the weight has fallen to 0
  disc.reach_x = reach * query->stretch_x, disc.reach_y = reach * query->stretch_y;
  disc.peak = mul_add(own * own, fade, splat(0.5F));
  disc.fade_x = fade * (query->stretch_y * query->stretch_y);
  disc.fade_y = fade * (query->stretch_x * query->stretch_x);
  disc.datum = query->datum;
  disc.depth = at->depth - disc.datum;
  disc.slope_x = at->slope_x * size, disc.slope_y = at->slope_y * size;
  disc.plane = mul_add(absolute(disc.slope_x) + absolute(disc.slope_y), splat(0.3F), disc.depth);
  disc.thickness = at->unit * (0.5F * size);
  return disc;
}

INLINE float least_of(Floats values, Mask lanes) {
  return lowest(choose(lanes, values, splat(INFINITY)));
}

INLINE float most_of(Floats values, Mask lanes) { return -least_of(-values, lanes); }

INLINE Mask lies_within(Floats centre, Floats reach, int first, int count) {
  float half = (float)(count - 1) / 2;
  return less(absolute(centre - ((float)first + half)) + reach, splat(half + 0.99F));
}

INLINE Mask fits(const Disc *disc, const Patch *patch) {
  return lies_within(disc->x, disc->reach_x, patch->left, PATCH_COLUMNS) &
         lies_within(disc->y, disc->reach_y, patch->top, PATCH_ROWS) &
         equal(disc->datum, splat(patch->datum));
}

// How far each lane's plane may stray from the patch's within its disc, rounding included.
INLINE Floats straying(const Disc *disc, const Patch *patch) {
  Floats gap = disc->plane - patch->plane - (disc->x - (float)patch->left) * patch->slope_x -
               (disc->y - (float)patch->top) * patch->slope_y;
  Floats size = absolute(disc->plane) + absolute(disc->slope_x) + absolute(disc->slope_y);
  return absolute(gap) + absolute(disc->slope_x - patch->slope_x) * disc->reach_x +
         absolute(disc->slope_y - patch->slope_y) * disc->reach_y + size * 2e-5F;
}

// Lays an empty patch around the first of the lanes, and returns those that it serves.
INLINE Mask lay_patch(Patch *patch, const Level *level, const Disc *disc, Mask lanes) {
  int lane = __builtin_ctz(mask_bits(lanes));
  float x = disc->x[lane], y = disc->y[lane];
  float left = floorf(x) - (PATCH_COLUMNS / 2.0F - 1), top = floorf(y) - (PATCH_ROWS / 2.0F - 1);
  patch->left = (int)left, patch->top = (int)top, patch->filled = 0;
  patch->datum = disc->datum[lane];
  patch->slope_x = disc->slope_x[lane], patch->slope_y = disc->slope_y[lane];
  patch->plane = disc->plane[lane] + (left - x) * patch->slope_x + (top - y) * patch->slope_y;
  lanes &= fits(disc, patch) | mask_from_bits(1U << lane);
  float stray = most_of(straying(disc, patch), lanes), flat = FLAT * disc->thickness[lane];
  patch->level = stray <= flat ? level : NULL;
  patch->margin = stray <= flat ? flat : stray;
  patch->thickness = most_of(disc->thickness, lanes) * 1.25F;
  return lanes;
}

// Returns the lanes that the patch serves, having laid it anew unless it suits them.
INLINE Mask take_patch(Patch *patch, const Level *level, const Disc *disc, Mask lanes) {
  if (patch->level == level) {
    Mask served = fits(disc, patch) & less(straying(disc, patch), splat(patch->margin)) &
                  less(disc->thickness, splat(patch->thickness));
    if (!any(lanes & mask_not(served))) return lanes;
  }
  return lay_patch(patch, level, disc, lanes);
}

INLINE int within_patch(float place, int start, int count) {
  int index = (int)place - start;
  return index < 0 ? 0 : index < count ? index : count - 1;
}

INLINE Area area_under(const Disc *disc, const Patch *patch, Mask lanes) {
  int left =
      within_patch(ceilf(least_of(disc->x - disc->reach_x, lanes)), patch->left, PATCH_COLUMNS);
  int top = within_patch(ceilf(least_of(disc->y - disc->reach_y, lanes)), patch->top, PATCH_ROWS);
  int right =
      within_patch(floorf(most_of(disc->x + disc->reach_x, lanes)), patch->left, PATCH_COLUMNS);
  int bottom =
      within_patch(floorf(most_of(disc->y + disc->reach_y, lanes)), patch->top, PATCH_ROWS);
  return (Area){left, top, right + 1 - left, bottom + 1 - top};
}

INLINE void find_moments(const Floats surfaces[PLANE_COUNT], Floats moments[MOMENT_COUNT]) {
  Floats near = surfaces[NEAR_SHARE] * surfaces[NEAR_DEPTH];
  Floats far = surfaces[FAR_SHARE] * surfaces[FAR_DEPTH];
  moments[SHARE] = surfaces[NEAR_SHARE] + surfaces[FAR_SHARE];
  moments[FIRST] = near + far;
  moments[SECOND] = mul_add(near, surfaces[NEAR_DEPTH], far * surfaces[FAR_DEPTH]);
}

// Zeros beyond the level's edges. The finest level has only depths.
INLINE void load_surfaces(const Level *level, int x, int y, Floats surfaces[PLANE_COUNT]) {
  UNROLL for (Plane plane = 0; plane < PLANE_COUNT; plane++) surfaces[plane] = splat(0);
  if (x <= -LANES || x >= level->width || (unsigned)y >= (unsigned)level->height) return;
  Mask present = less_uints((Uints)(lane_numbers() + x), (Uints)splat_int(level->width));
  size_t at = (size_t)y * level->stride + (x < 0 ? 0 : x);
  bool finest = !level->planes[NEAR_SHARE];
  UNROLL for (Plane plane = 0; plane < PLANE_COUNT; plane++) {
    if (finest && plane != NEAR_DEPTH) break;
    Floats values = load(level->planes[plane] + at);
    surfaces[plane] = choose(present, x < 0 ? expand(present, values) : values, splat(0));
  }
  if (finest)
    surfaces[NEAR_SHARE] = choose(greater(surfaces[NEAR_DEPTH], splat(0)), splat(1), splat(0));
}

// Here the lanes are texels.
INLINE void fill_row(Patch *patch, const Level *level, int y) {
  PatchRow *row = &patch->rows[y];
  unsigned blocking = 0, disputed = 0;
  UNROLL for (int x = 0; x < PATCH_COLUMNS; x += LANES) {
    Floats surfaces[PLANE_COUNT], moments[MOMENT_COUNT];
    Floats plane = mul_add(to_floats(lane_numbers() + x), splat(patch->slope_x),
                           splat(patch->plane + (float)y * patch->slope_y));
    load_surfaces(level, patch->left + x, patch->top + y, surfaces);
    UNROLL for (Plane depth = NEAR_DEPTH; depth < PLANE_COUNT; depth += 2) {
      surfaces[depth] -= patch->datum;
      store(&row->surfaces[depth][x], surfaces[depth]);
      store(&row->surfaces[depth + 1][x], surfaces[depth + 1]);
      Floats height = surfaces[depth] - plane;
      Mask blocks = greater(surfaces[depth + 1], splat(0)) & greater(height, splat(-patch->margin));
      blocking |= mask_bits(blocks) << x;
      disputed |= mask_bits(blocks & less(height, splat(patch->margin + patch->thickness))) << x;
      surfaces[depth + 1] = choose(blocks, surfaces[depth + 1], splat(0));
    }
    find_moments(surfaces, moments);
    UNROLL for (Moment k = 0; k < MOMENT_COUNT; k++) store(&row->moments[k][x], moments[k]);
  }
  patch->blocking[y] = blocking, patch->disputed[y] = disputed;
}

typedef enum Verdict { UNBLOCKED, AGREED, DISPUTED } Verdict;

INLINE unsigned bits_from(int first, int count) {
  return count > 0 ? UINT32_MAX >> (32 - count) << first : 0;
}

INLINE Verdict fill_area(Patch *patch, const Level *level, Area area) {
  unsigned rows = bits_from(area.top, area.rows);
  for (unsigned missing = rows & ~patch->filled; missing; missing &= missing - 1)
    fill_row(patch, level, __builtin_ctz(missing));
  patch->filled |= rows;
  unsigned columns = bits_from(area.left, area.columns), blocking = 0, disputed = 0;
  for (int y = area.top; y < area.top + area.rows; y++)
    blocking |= patch->blocking[y], disputed |= patch->disputed[y];
  return disputed & columns ? DISPUTED : blocking & columns ? AGREED : UNBLOCKED;
}

// `plane` is a depth times `scale`.
INLINE void judge_texel(const PatchRow *row, int x, Floats plane, Floats scale,
                        Floats moments[MOMENT_COUNT]) {
  Floats surfaces[PLANE_COUNT];
  UNROLL for (Plane depth = NEAR_DEPTH; depth < PLANE_COUNT; depth += 2) {
    surfaces[depth] = splat(row->surfaces[depth][x]);
    surfaces[depth + 1] =
        clamp(mul_add(surfaces[depth], scale, -plane), 0, 1) * row->surfaces[depth + 1][x];
  }
  find_moments(surfaces, moments);
}

// The weighted means of the first `count` moments.
INLINE void average(const Patch *patch, const Disc *disc, Area area, bool disputed, Moment count,
                    Floats means[MOMENT_COUNT]) {
  Floats fades[PATCH_COLUMNS], rises[PATCH_COLUMNS], scale = 1.0F / disc->thickness;
  Floats column = splat((float)(patch->left + area.left));
  for (int k = 0; k < area.columns; k++, column += 1.0F) {
    Floats dx = column - disc->x;
    fades[k] = dx * dx * disc->fade_x;
    if (disputed) rises[k] = dx * disc->slope_x * scale;
  }
  Floats total = splat(0), sums[MOMENT_COUNT] = {0}, y = splat((float)(patch->top + area.top));
  const PatchRow *first = patch->rows + area.top;
  for (const PatchRow *row = first; row < first + area.rows; row++, y += 1.0F) {
    Floats dy = y - disc->y, peak = mul_add(dy * dy, -disc->fade_y, disc->peak);
    Floats plane = mul_add(dy, disc->slope_y, disc->plane) * scale;
    Floats row_total = splat(0), row_sums[MOMENT_COUNT] = {0};
    UNROLL for (ptrdiff_t k = 0; k < area.columns; k++) {
      Floats weight = clamp(peak - fades[k], 0, 1), moments[MOMENT_COUNT];
      if (disputed) judge_texel(row, area.left + (int)k, plane + rises[k], scale, moments);
      row_total += weight;
      UNROLL for (Moment m = 0; m < count; m++) row_sums[m] = mul_add(
          weight, disputed ? moments[m] : splat((row->moments[m] + area.left)[k]), row_sums[m]);
    }
    total += row_total;
    UNROLL for (Moment m = 0; m < count; m++) sums[m] += row_sums[m];
  }
  Floats inverse = 1.0F / total;
  UNROLL for (Moment m = 0; m < MOMENT_COUNT; m++) means[m] = sums[m] * inverse;
}

// A loop of a known width keeps its weights in registers. The extra columns weigh nothing.
INLINE Area widened(Area area, int columns) {
  int left = area.left + columns > PATCH_COLUMNS ? PATCH_COLUMNS - columns : area.left;
  return (Area){left, area.top, columns, area.rows};
}

INLINE void average_area(const Patch *patch, const Disc *disc, Area area, Verdict verdict,
                         Moment count, Floats means[MOMENT_COUNT]) {
  if (verdict == DISPUTED) {
    average(patch, disc, area, true, count, means);
  } else if (area.columns > 12) {
    average(patch, disc, widened(area, PATCH_COLUMNS), false, count, means);
  } else if (area.columns > 10) {
    average(patch, disc, widened(area, 12), false, count, means);
  } else if (area.columns > 8) {
    average(patch, disc, widened(area, 10), false, count, means);
  } else if (area.columns > 6) {
    average(patch, disc, widened(area, 8), false, count, means);
  } else if (area.columns > 4) {
    average(patch, disc, widened(area, 6), false, count, means);
  } else {
    average(patch, disc, widened(area, 4), false, count, means);
  }
}

INLINE void add_means(const Floats means[MOMENT_COUNT], Floats depth, Floats weight, Mask lanes,
                      Blockers *sums) {
  Floats height = mul_add(means[SHARE], -depth, means[FIRST]);
  Floats squared = mul_add(means[FIRST] + height, -depth, means[SECOND]);
  sums->share = choose(lanes, mul_add(means[SHARE], weight, sums->share), sums->share);
  sums->height = choose(lanes, mul_add(height, weight, sums->height), sums->height);
  sums->squared = choose(lanes, mul_add(squared, weight, sums->squared), sums->squared);
}

typedef struct Reader {
  Patch patches[2]; // for even and odd levels
  const Layer *layer;
  Step step;
} Reader;

// Adds `weight` times what the lanes' discs hold on one level.
INLINE void read_level(Reader *reader, Query *query, int index, Floats radius, Floats weight,
                       Mask lanes) {
  const Level *level = &reader->layer->levels[index];
  Disc disc = disc_on(query, index, radius);
  Patch *patch = &reader->patches[index & 1];
  while (any(lanes)) {
    Mask served = take_patch(patch, level, &disc, lanes);
    lanes ^= served;
    Area area = area_under(&disc, patch, served);
    Verdict verdict = fill_area(patch, level, area);
    if (verdict == UNBLOCKED) continue;
    Floats means[MOMENT_COUNT];
    if (reader->step == FILTER) {
      average_area(patch, &disc, area, verdict, SECOND, means);
    } else {
      average_area(patch, &disc, area, verdict, MOMENT_COUNT, means);
    }
    add_means(means, disc.depth, weight, served, &query->found);
  }
}

// A disc that is about to move up a level fades from the one to the other.
INLINE void read_levels(Reader *reader, Query *query) {
  bool filter = reader->step == FILTER;
  Floats radius =
      clamp(query->radius * query->growth, filter ? LEAST_RADIUS : SEARCH_RADIUS, GREATEST_RADIUS);
  Ints bits = (Ints)maximum(radius * (filter ? 1 / FILTER_RADIUS : 1 / SEARCH_RADIUS), splat(1));
  Ints level = (bits >> 23) - 127;
  Floats mantissa = (Floats)((bits & 0x7FFFFF) | 0x3F800000);
  Floats upper = clamp(mul_add(mantissa, splat(6), splat(-11)), 0, 1);
  Mask lanes = query->lanes, fading = lanes & greater(upper, splat(0));
  query->found = (Blockers){0};
  for (int index = (int)least_of(to_floats(level), lanes); any(lanes | fading); index++) {
    Mask own = lanes & equal_ints(level, splat_int(index));
    Mask from_below = fading & equal_ints(level, splat_int(index - 1));
    if (any(own | from_below))
      read_level(reader, query, index, radius, choose(own, 1.0F - upper, upper), own | from_below);
    lanes ^= own, fading ^= from_below;
  }
}

void WIDE(find_blockers)(const Layer *layer, Step step, Query *queries, int count) {
  Reader reader;
  reader.patches[0].level = reader.patches[1].level = NULL;
  reader.layer = layer, reader.step = step;
  for (Query *query = queries; query < queries + count; query++)
    if (any(query->lanes)) read_levels(&reader, query);
}
