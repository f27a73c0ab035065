// The texels under a vector's discs, sorted into those that block it and those that do not.
//
// On a flat receiver all lanes agree on that, so it is decided once and kept for the next vectors.
// This is only a short cut: no lane's result depends on its company.
#pragma once

#include "shadow/wide_soft.h"

#define FLAT 0.25F // planes within so many thicknesses of each other count as one

enum { PATCH_COLUMNS = 16, PATCH_ROWS = 32 };

// The blockers in a texel: their share of it, and that times their depth and its square.
typedef enum Moment { SHARE, FIRST, SECOND, MOMENT_COUNT } Moment;

typedef struct PatchRow {
  _Alignas(64) float surfaces[PLANE_COUNT][PATCH_COLUMNS];
  float moments[MOMENT_COUNT][PATCH_COLUMNS]; // of the surfaces above the patch's plane
} PatchRow;

// A bit for each texel of a row.
typedef struct Marks {
  unsigned blocking; // it has a surface that may block a lane
  unsigned disputed; // and may not block every lane in full
  unsigned open;     // it lets some light through
} Marks;

// A rectangle of a level's texels, judged against one plane for all the receivers close to it.
typedef struct Patch {
  PatchRow rows[PATCH_ROWS];
  Marks marks[PATCH_ROWS];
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

// The fine levels are too large for the cache, and a patch is filled downwards.
INLINE void prefetch_row(const Level *level, int x, int y) {
  if (x < 0 || x >= level->width || (unsigned)y >= (unsigned)level->height) return;
  UNROLL for (Plane plane = 0; plane < PLANE_COUNT; plane++) {
    if (!level->planes[plane]) return;
    const float *row = level->planes[plane] + (size_t)y * level->stride + x;
    __builtin_prefetch(row), __builtin_prefetch(row + PATCH_COLUMNS - 1);
  }
}

// Here the lanes are texels.
INLINE void fill_row(Patch *patch, const Level *level, int y) {
  PatchRow *row = &patch->rows[y];
  prefetch_row(level, patch->left, patch->top + y + 4);
  Marks marks = {0};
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
      marks.blocking |= mask_bits(blocks) << x;
      marks.disputed |= mask_bits(blocks & less(height, splat(patch->margin + patch->thickness)))
                        << x;
      surfaces[depth + 1] = choose(blocks, surfaces[depth + 1], splat(0));
    }
    find_moments(surfaces, moments);
    marks.open |= mask_bits(less(moments[SHARE], splat(0.99999F))) << x;
    UNROLL for (Moment k = 0; k < MOMENT_COUNT; k++) store(&row->moments[k][x], moments[k]);
  }
  patch->marks[y] = marks;
}

typedef enum Verdict { UNBLOCKED, COVERED, AGREED, DISPUTED } Verdict;

INLINE unsigned bits_from(int first, int count) {
  return count > 0 ? UINT32_MAX >> (32 - count) << first : 0;
}

INLINE Verdict fill_area(Patch *patch, const Level *level, Area area) {
  unsigned rows = bits_from(area.top, area.rows);
  for (unsigned missing = rows & ~patch->filled; missing; missing &= missing - 1)
    fill_row(patch, level, __builtin_ctz(missing));
  patch->filled |= rows;
  unsigned columns = bits_from(area.left, area.columns);
  Marks all = {0};
  for (const Marks *row = patch->marks + area.top; row < patch->marks + area.top + area.rows; row++)
    all.blocking |= row->blocking, all.disputed |= row->disputed, all.open |= row->open;
  if (!(all.blocking & columns)) return UNBLOCKED;
  return all.disputed & columns ? DISPUTED : all.open & columns ? AGREED : COVERED;
}
