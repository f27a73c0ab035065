// Percentage-closer soft shadows (Fernando 2005): find how far the blockers are above a point, and
// filter the map over the penumbra that such blockers make.
//
// Both steps read a disc of a few texels on the level that suits its radius, so there is no noise
// and any penumbra costs the same.
#include "shadow/wide_soft.h"

enum { MAX_FILTERS = 3, DATUM_MASK = -(1 << 21) };

// Turns smoothly into `otherwise` as the last `doubt` of the blockers leaves the disc.
INLINE Floats penumbra_of(const Layer *layer, Blockers blockers, Floats otherwise, float doubt) {
  return mul_add(blockers.height, splat(layer->softness), otherwise * doubt) /
         (blockers.share + doubt);
}

// A penumbra comes from a caster's outline, which on a round one lies below most of what the light
// sees of it. The more the heights vary, the further. Even a flat caster's disc shrinks a little,
// since its soft rim widens it.
INLINE Floats outline_over_mean(Blockers blockers) {
  Floats variance = blockers.variance / blockers.height * (blockers.share / blockers.height);
  return maximum(mul_add(square_root(clamp(variance, 0, 1)), splat(-3.5F), splat(0.945F)),
                 splat(0.68F));
}

INLINE Floats stretch_at(Floats texels, float texel, float corner) {
  Floats place = mul_add(texels, splat(texel), splat(corner));
  return square_root(minimum(mul_add(place, place, splat(1)), splat(2)));
}

INLINE Mask is_within(Floats place, int size, Floats margin) {
  return greater(place, -margin) & less(place, margin + (float)size);
}

INLINE void aim_search(const Layer *layer, bool perspective, Query *query) {
  const Receiver *at = &query->at;
  Floats reach = minimum(query->headroom * layer->softness, splat(GREATEST_RADIUS));
  if (perspective) {
    Floats x = stretch_at(at->x, layer->texel, layer->corner[0]);
    Floats y = stretch_at(at->y, layer->texel, layer->corner[1]);
    query->growth = square_root(x * y);
    query->stretch_x = x / query->growth, query->stretch_y = y / query->growth;
    query->datum = (Floats)((Ints)at->depth & DATUM_MASK);
    reach = minimum(reach, splat(0.5F / layer->texel));
  } else {
    query->growth = query->stretch_x = query->stretch_y = splat(1);
    query->datum = round_nearest(at->depth * 4.0F) * 0.25F;
  }
  query->radius = reach, query->weight = query->sharp = splat(1), query->hidden = splat(0);
  query->lanes &= greater(reach, splat(1)) &
                  is_within(at->x, layer->levels[0].width, reach * 3.0F) &
                  is_within(at->y, layer->levels[0].height, reach * 3.0F);
}

// From 0 for a penumbra too narrow for a disc, to 2 for one that needs no sharp filter.
INLINE Floats softness_of(Floats radius) { return (radius - 1.0F) * (2 / (LEAST_RADIUS - 1)); }

INLINE void aim_filter(Query *query, Floats radius) {
  Floats soft = softness_of(radius), sharp = query->weight * clamp(2.0F - soft, 0, 1);
  query->sharp = choose(query->lanes, maximum(query->sharp, sharp), query->sharp);
  query->lanes &= greater(soft, splat(0));
  query->radius = radius;
}

INLINE Mask is_umbra(Blockers blockers) { return greater(blockers.share, splat(0.9999F)); }

INLINE void end_search(const Layer *layer, Query *query) {
  Blockers found = query->found;
  Mask blocked = query->lanes & greater(found.share, splat(0));
  Mask umbra = blocked & is_umbra(found);
  query->lanes = blocked ^ umbra;
  query->hidden = choose(umbra, splat(1), splat(0));
  query->sharp = choose(blocked, splat(0), splat(1));
  Floats radius = minimum(penumbra_of(layer, found, splat(0), 1e-3F), query->radius);
  aim_filter(query, radius * outline_over_mean(found));
}

// Where the blockers under the filter prove lower than those around it, as near a contact, it is
// run again over their narrower penumbra. The darkest answer counts, so none of them leaves a halo.
INLINE void end_filter(const Layer *layer, Query *query, bool last) {
  Mask umbra = is_umbra(query->found);
  Floats share = choose(umbra, splat(1), query->found.share);
  Floats narrower =
      choose(umbra, query->radius, penumbra_of(layer, query->found, query->radius, 0.002F));
  Floats ratio = narrower / query->radius, soft = softness_of(query->radius);
  // Blockers far too low for this disc would smear, and are left to the next.
  if (!last) soft = minimum(soft, ratio * 1.5F);
  Floats gain = maximum(share * clamp(soft, 0, 1) - query->hidden, splat(0));
  query->hidden = choose(query->lanes, mul_add(gain, query->weight, query->hidden), query->hidden);
  if (last) return;
  query->weight *= clamp((0.87F - ratio) * 5.0F, 0, 1);
  query->lanes &= greater(query->weight, splat(0));
  aim_filter(query, narrower);
}

void WIDE(soft_shadows)(const Layer *layer, bool perspective, Query *queries, int count) {
  for (int i = 0; i < count; i++) aim_search(layer, perspective, &queries[i]);
  WIDE(find_blockers)(layer, SEARCH, queries, count);
  for (int i = 0; i < count; i++)
    if (any(queries[i].lanes)) end_search(layer, &queries[i]);
  for (int round = 1; round <= MAX_FILTERS; round++) {
    WIDE(find_blockers)(layer, FILTER, queries, count);
    for (int i = 0; i < count; i++)
      if (any(queries[i].lanes)) end_filter(layer, &queries[i], round == MAX_FILTERS);
  }
}
