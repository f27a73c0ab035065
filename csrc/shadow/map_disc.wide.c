// What a disc of texels around each lane's point holds, read on the level that suits its radius.
//
// Neighbouring fragments read nearly the same texels: each texel is loaded once for the whole
// vector, and a lane gives no weight to those outside its own disc.
#include "shadow/wide_patch.h"

// A disc moves up a level when its radius, in texels of its level, is twice one of these.
#define FILTER_RADIUS 2.5F
#define SEARCH_RADIUS 1.1F // a search needs less detail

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

// Besides a texel's moments, a search averages the first and second of the height over the
// receiver's plane.
enum { FIRST_OVER = MOMENT_COUNT, SECOND_OVER, MEAN_COUNT };

INLINE void measure_from(Floats depth, const Floats moments[MOMENT_COUNT], Floats heights[2]) {
  heights[0] = mul_add(moments[SHARE], -depth, moments[FIRST]);
  heights[1] = mul_add(moments[FIRST] + heights[0], -depth, moments[SECOND]);
}

// Weighted sums along a row. The plane's rise is taken off at the end, which costs a texel less.
typedef struct RowSums {
  Floats moments[MOMENT_COUNT];
  Floats rise, rise_squared, rise_by_depth; // each times the share
} RowSums;

INLINE void add_texel(const Floats moments[MOMENT_COUNT], Floats weight, Floats rise,
                      RowSums *row) {
  UNROLL for (Moment m = 0; m < MOMENT_COUNT; m++) {
    row->moments[m] = mul_add(weight, moments[m], row->moments[m]);
  }
  Floats weighted = weight * rise;
  row->rise = mul_add(weighted, moments[SHARE], row->rise);
  row->rise_squared = mul_add(weighted * rise, moments[SHARE], row->rise_squared);
  row->rise_by_depth = mul_add(weighted, moments[FIRST], row->rise_by_depth);
}

INLINE void end_row(const RowSums *row, Floats plane, Floats sums[MEAN_COUNT]) {
  UNROLL for (Moment m = 0; m < MOMENT_COUNT; m++) sums[m] = row->moments[m];
  Floats over[MOMENT_COUNT] = {sums[SHARE], sums[FIRST] - row->rise,
                               mul_add(row->rise_by_depth, splat(-2), sums[SECOND]) +
                                   row->rise_squared};
  measure_from(plane, over, sums + FIRST_OVER);
}

// The first `count` weighted means.
INLINE void average(const Patch *patch, const Disc *disc, Area area, bool disputed, int count,
                    Floats means[MEAN_COUNT]) {
  Floats fades[PATCH_COLUMNS], rises[PATCH_COLUMNS], scale = 1.0F / disc->thickness;
  Floats column = splat((float)(patch->left + area.left));
  for (int k = 0; k < area.columns; k++, column += 1.0F) {
    Floats dx = column - disc->x;
    fades[k] = dx * dx * disc->fade_x, rises[k] = dx * disc->slope_x;
  }
  Floats total = splat(0), sums[MEAN_COUNT] = {0}, y = splat((float)(patch->top + area.top));
  const PatchRow *first = patch->rows + area.top;
  for (const PatchRow *row = first; row < first + area.rows; row++, y += 1.0F) {
    Floats dy = y - disc->y, peak = mul_add(dy * dy, -disc->fade_y, disc->peak);
    Floats row_plane = mul_add(dy, disc->slope_y, disc->plane);
    Floats row_total = splat(0);
    RowSums along = {0};
    UNROLL for (ptrdiff_t k = 0; k < area.columns; k++) {
      Floats weight = clamp(peak - fades[k], 0, 1), moments[MOMENT_COUNT];
      UNROLL for (Moment m = 0; m < MOMENT_COUNT; m++) {
        moments[m] = splat((row->moments[m] + area.left)[k]);
      }
      if (disputed)
        judge_texel(row, area.left + (int)k, (row_plane + rises[k]) * scale, scale, moments);
      row_total += weight;
      add_texel(moments, weight, rises[k], &along);
    }
    Floats row_sums[MEAN_COUNT];
    end_row(&along, row_plane, row_sums);
    total += row_total;
    UNROLL for (int m = 0; m < count; m++) sums[m] += row_sums[m];
  }
  Floats inverse = 1.0F / total;
  UNROLL for (int m = 0; m < MEAN_COUNT; m++) means[m] = sums[m] * inverse;
}

// A loop of a known width keeps its weights in registers. The extra columns weigh nothing.
INLINE Area widened(Area area, int columns) {
  int left = area.left + columns > PATCH_COLUMNS ? PATCH_COLUMNS - columns : area.left;
  return (Area){left, area.top, columns, area.rows};
}

INLINE void average_area(const Patch *patch, const Disc *disc, Area area, Verdict verdict,
                         int count, Floats means[MEAN_COUNT]) {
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

// Blockers are flat if they face the light, and also if they lie along the receiver. A slope shows
// in coarse texels as some variance that is not there.
INLINE Floats unevenness(const Disc *disc, const Floats means[MEAN_COUNT],
                         const Floats heights[2]) {
  Floats inverse = 1.0F / maximum(means[SHARE], splat(1e-10F));
  Floats of_depth = heights[1] - heights[0] * heights[0] * inverse;
  Floats over_plane = means[SECOND_OVER] - means[FIRST_OVER] * means[FIRST_OVER] * inverse;
  Floats slope = disc->slope_x * disc->slope_x + disc->slope_y * disc->slope_y;
  return maximum(minimum(of_depth, over_plane - slope * means[SHARE] * 0.1F), splat(0));
}

INLINE void add_where(Mask lanes, Floats value, Floats weight, Floats *sum) {
  *sum = choose(lanes, mul_add(value, weight, *sum), *sum);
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
    if (verdict == COVERED && !any(served & less(weight, splat(1)))) {
      add_where(served, splat(1), weight, &query->found.share); // an umbra needs no heights
      continue;
    }
    Floats means[MEAN_COUNT], heights[2];
    if (reader->step == FILTER) {
      average_area(patch, &disc, area, verdict, SECOND, means);
    } else {
      average_area(patch, &disc, area, verdict, MEAN_COUNT, means);
    }
    measure_from(disc.depth, means, heights);
    add_where(served, means[SHARE], weight, &query->found.share);
    add_where(served, heights[0], weight, &query->found.height);
    if (reader->step == SEARCH)
      add_where(served, unevenness(&disc, means, heights), weight, &query->found.variance);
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
