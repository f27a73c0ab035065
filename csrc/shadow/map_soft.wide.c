// Percentage-closer soft shadows (Fernando 2005): find how far the blockers are above a point, and
// filter the map over the penumbra that such blockers make.
//
// Both steps read a disc of a few texels on the level that suits its radius, so there is no noise
// and any penumbra costs the same. Neighbouring fragments read nearly the same texels: each texel
// is loaded once for the whole vector, and a lane gives no weight to those outside its own disc.
#include "shadow/wide_map.h"

#define LEAST_RADIUS 1.75F // of a disc, in texels of its level; at twice this it moves up a level
#define LEAST_SEARCH_RADIUS 1.1F // a search needs less detail than a filter
#define RIM 0.75F // a disc's weight fades from this far inside its radius to as far outside
#define GREATEST_RADIUS (LEAST_RADIUS * (1 << (SOFT_LEVELS - 2)))
#define GROUP_REACH 4.0F // lanes share texels if their discs' centres are as close as this

enum { MAX_COLUMNS = 24, MAX_FILTERS = 3 };

// What a disc holds: the share of it that is hidden, and that times the blockers' mean height above
// the receiver and its mean square.
typedef struct Blockers {
  Floats share, height, squared;
} Blockers;

// In texels of one level, with centres at whole numbers.
typedef struct Disc {
  Floats x, y, depth, radius_x, radius_y;
  Floats peak, fade_x, fade_y;    // a texel weighs peak - fade_x·dx² - fade_y·dy², held to 0..1
  Floats scale;                   // from depth to units in which a blocker fades in from 0 to 1
  Floats plane, slope_x, slope_y; // the receiver, in those units
} Disc;

typedef struct Area {
  int left, top, right, bottom; // inclusive
} Area;

typedef struct Search {
  Floats stretch_x, stretch_y; // a round light is an ellipse away from the middle of a face
  const Layer *layer;
  const Receiver *receiver;
  bool filtering;              // the first step is over
} Search;

// A coarse texel's surface may lie anywhere within it, so the plane rises with its slope.
INLINE Disc disc_on(const Search *search, int level, Floats radius) {
  const Receiver *at = search->receiver;
  float size = (float)(1 << level), shrink = 1 / size;
  Floats own = radius * shrink;
  Disc disc = {.x = mul_add(at->x, splat(shrink), splat(-0.5F)),
               .y = mul_add(at->y, splat(shrink), splat(-0.5F)),
               .depth = at->depth,
               .radius_x = own * search->stretch_x,
               .radius_y = own * search->stretch_y};
  Floats steepness = own * (0.25F / RIM), inverse_unit = 2.0F / at->unit;
  disc.peak = steepness + 0.5F;
  disc.fade_x = steepness / (disc.radius_x * disc.radius_x);
  disc.fade_y = steepness / (disc.radius_y * disc.radius_y);
  disc.scale = inverse_unit * shrink;
  disc.slope_x = at->slope_x * inverse_unit, disc.slope_y = at->slope_y * inverse_unit;
  Floats span = absolute(disc.slope_x) + absolute(disc.slope_y);
  disc.plane = mul_add(at->depth, disc.scale, span * 0.3F);
  return disc;
}

INLINE float least_of(Floats values, Mask lanes) {
  return lowest(choose(lanes, values, splat(INFINITY)));
}

// Narrows `lanes` to those near the first, and returns the texels that they read.
INLINE Area take_group(const Search *search, const Disc *disc, Mask *lanes) {
  int lane = __builtin_ctz(mask_bits(*lanes));
  Floats away = maximum(absolute(disc->x - disc->x[lane]), absolute(disc->y - disc->y[lane]));
  *lanes &= less_equal(away, splat(GROUP_REACH));
  Floats x = mul_add(search->stretch_x, splat(RIM), disc->radius_x);
  Floats y = mul_add(search->stretch_y, splat(RIM), disc->radius_y);
  return (Area){
      (int)ceilf(least_of(disc->x - x, *lanes)), (int)ceilf(least_of(disc->y - y, *lanes)),
      (int)floorf(-least_of(-disc->x - x, *lanes)), (int)floorf(-least_of(-disc->y - y, *lanes))};
}

INLINE int at_least(int value, int least) { return value < least ? least : value; }
INLINE int at_most(int value, int most) { return value > most ? most : value; }

// The greatest depth in the part of an area that the level has.
INLINE float highest_in(const Level *level, Area area) {
  Floats high = splat(0);
  for (int x = area.left; x <= area.right; x += LANES) {
    Floats part = splat(0);
    for (size_t y = area.top; (int)y <= area.bottom; y++)
      part = maximum(load(level->planes[NEAR_DEPTH] + y * level->stride + x), part);
    high = maximum(high, choose(first_lanes(area.right + 1 - x), part, splat(0)));
  }
  return highest(high);
}

INLINE void add_surface(const Disc *disc, Floats plane, Floats weight, float depth, float share,
                        bool spread, Blockers *sums) {
  Floats hidden = clamp(mul_add(splat(depth), disc->scale, -plane), 0, 1) * (weight * share);
  sums->share += hidden;
  Floats height = depth - disc->depth, weighted = hidden * height;
  sums->height += weighted;
  if (spread) sums->squared = mul_add(weighted, height, sums->squared);
}

INLINE Blockers read_area(const Level *level, const Disc *disc, Area area, bool finest,
                          bool spread) {
  Floats fades[MAX_COLUMNS], rises[MAX_COLUMNS], total = splat(0);
  int columns = area.right + 1 - area.left;
  for (int k = 0; k < columns; k++) {
    Floats dx = (float)(area.left + k) - disc->x;
    fades[k] = dx * dx * disc->fade_x, rises[k] = dx * disc->slope_x;
  }
  Blockers sums = {0};
  for (int y = area.top; y <= area.bottom; y++) {
    Floats dy = (float)y - disc->y, peak = mul_add(dy * dy, -disc->fade_y, disc->peak);
    Floats plane = mul_add(dy, disc->slope_y, disc->plane), row_total = splat(0);
    Blockers row = {0};
    unsigned width = (unsigned)y < (unsigned)level->height ? level->width : 0;
    for (int k = 0; k < columns; k++) {
      Floats weight = clamp(peak - fades[k], 0, 1);
      row_total += weight;
      ptrdiff_t at = (ptrdiff_t)y * level->stride + area.left + k;
      float *const *planes = level->planes;
      if ((unsigned)(area.left + k) >= width || planes[NEAR_DEPTH][at] == 0) continue;
      add_surface(disc, plane + rises[k], weight, planes[NEAR_DEPTH][at],
                  finest ? 1 : planes[NEAR_SHARE][at], spread, &row);
      if (!finest)
        add_surface(disc, plane + rises[k], weight, planes[FAR_DEPTH][at], planes[FAR_SHARE][at],
                    spread, &row);
    }
    total += row_total, sums.share += row.share, sums.height += row.height,
        sums.squared += row.squared;
  }
  Floats inverse = 1.0F / total;
  return (Blockers){sums.share * inverse, sums.height * inverse, sums.squared * inverse};
}

// Adds `weight` times what the lanes' discs hold on one level.
static void read_level(const Search *search, int index, Floats radius, Floats weight, Mask lanes,
                       Blockers *sums) {
  const Level *level = &search->layer->levels[index];
  Disc disc = disc_on(search, index, radius);
  while (any(lanes)) {
    Mask group = lanes;
    Area area = take_group(search, &disc, &group);
    lanes ^= group;
    Area present = {at_least(area.left, 0), at_least(area.top, 0),
                    at_most(area.right, level->width - 1), at_most(area.bottom, level->height - 1)};
    if (highest_in(level, present) == 0) continue;
    Blockers found = index == 0          ? read_area(level, &disc, area, true, true)
                     : search->filtering ? read_area(level, &disc, area, false, false)
                                         : read_area(level, &disc, area, false, true);
    sums->share = choose(group, mul_add(found.share, weight, sums->share), sums->share);
    sums->height = choose(group, mul_add(found.height, weight, sums->height), sums->height);
    sums->squared = choose(group, mul_add(found.squared, weight, sums->squared), sums->squared);
  }
}

// A disc that is about to move up a level fades from the one to the other.
static Blockers find_blockers(const Search *search, Floats radius, Mask lanes) {
  float least = search->filtering ? LEAST_RADIUS : LEAST_SEARCH_RADIUS;
  radius = clamp(radius, least, GREATEST_RADIUS);
  Ints bits = (Ints)(radius / least), level = (bits >> 23) - 127;
  Floats mantissa = (Floats)((bits & 0x7FFFFF) | 0x3F800000);
  Floats upper = clamp(mul_add(mantissa, splat(4), splat(-7)), 0, 1);
  Mask fading = lanes & greater(upper, splat(0));
  Blockers sums = {0};
  for (int index = (int)least_of(to_floats(level), lanes); any(lanes | fading); index++) {
    Mask own = lanes & equal_ints(level, splat_int(index));
    Mask from_below = fading & equal_ints(level, splat_int(index - 1));
    if (any(own | from_below))
      read_level(search, index, radius, choose(own, 1.0F - upper, upper), own | from_below, &sums);
    lanes ^= own, fading ^= from_below;
  }
  return sums;
}

// Turns smoothly into `otherwise` as the last `doubt` of the blockers leaves the disc.
INLINE Floats penumbra_of(const Search *search, Blockers blockers, Floats otherwise, float doubt) {
  return mul_add(blockers.height, splat(search->layer->softness), otherwise * doubt) /
         (blockers.share + doubt);
}

// A penumbra comes from a caster's outline, which on a round one lies below most of what the light
// sees of it. The more the heights vary, the further. Even a flat caster's
// disc shrinks a little, since its soft rim widens it.
INLINE Floats outline_over_mean(Blockers blockers) {
  Floats variance = blockers.squared / blockers.height * (blockers.share / blockers.height) - 1.0F;
  return maximum(mul_add(square_root(clamp(variance, 0, 1)), splat(-2.25F), splat(0.95F)),
                 splat(0.7F));
}

INLINE Floats stretch_at(Floats texels, float texel, float corner) {
  Floats place = mul_add(texels, splat(texel), splat(corner));
  return square_root(minimum(mul_add(place, place, splat(1)), splat(2)));
}

INLINE Mask is_within(Floats place, int size, Floats margin) {
  return greater(place, -margin) & less(place, margin + (float)size);
}

// Where the blockers under the filter prove lower than those around it, as near a contact, it is
// run again over their narrower penumbra. The darkest answer counts, so none of them leaves a halo.
INLINE Floats filter_penumbras(const Search *search, Floats radius, Mask lanes, Floats *sharp) {
  Floats hidden = splat(0), weight = splat(1);
  for (int round = 0; round < MAX_FILTERS; round++) {
    Floats soft = (radius - 1.0F) * (2 / (LEAST_RADIUS - 1));
    *sharp = choose(lanes, maximum(*sharp, weight * clamp(2.0F - soft, 0, 1)), *sharp);
    lanes &= greater(soft, splat(0));
    if (!any(lanes)) break;
    Blockers found = find_blockers(search, radius, lanes);
    Floats narrower = penumbra_of(search, found, radius, 0.002F), ratio = narrower / radius;
    // Blockers far too low for this disc would smear, and are left to the next.
    if (round + 1 < MAX_FILTERS) soft = minimum(soft, ratio * 1.5F);
    Floats gain = maximum(found.share * clamp(soft, 0, 1) - hidden, splat(0));
    hidden = choose(lanes, mul_add(gain, weight, hidden), hidden);
    weight *= clamp((0.87F - ratio) * 5.0F, 0, 1);
    lanes &= greater(weight, splat(0));
    radius = narrower;
  }
  return hidden;
}

Floats WIDE(soft_shadow)(const Layer *layer, const Receiver *receiver, Floats headroom,
                         bool perspective, Mask wanted, Floats *sharp) {
  Search search = {splat(1), splat(1), layer, receiver, false};
  Floats reach = minimum(headroom * layer->softness, splat(GREATEST_RADIUS));
  if (perspective) {
    search.stretch_x = stretch_at(receiver->x, layer->texel, layer->corner[0]);
    search.stretch_y = stretch_at(receiver->y, layer->texel, layer->corner[1]);
    reach = minimum(reach, splat(0.5F / layer->texel));
  }
  *sharp = splat(1);
  Mask lanes = wanted & greater(reach, splat(1)) &
               is_within(receiver->x, layer->levels[0].width, reach * 3.0F) &
               is_within(receiver->y, layer->levels[0].height, reach * 3.0F);
  if (!any(lanes)) return splat(0);
  Blockers found = find_blockers(&search, reach, lanes);
  Mask umbra = lanes & greater(found.share, splat(0.9999F));
  lanes = (lanes ^ umbra) & greater(found.share, splat(0));
  *sharp = choose(lanes | umbra, splat(0), splat(1));
  Floats radius =
      minimum(penumbra_of(&search, found, splat(0), 1e-3F), reach) * outline_over_mean(found);
  search.filtering = true;
  return choose(umbra, splat(1), filter_penumbras(&search, radius, lanes, sharp));
}
