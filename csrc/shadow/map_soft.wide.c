// Percentage-closer soft shadows (Fernando 2005): find how far the blockers are above a point, and
// filter the map over the penumbra that such blockers make.
//
// Both steps read a disc of a few texels on the level that suits its radius, so there is no noise
// and any penumbra costs the same.
#include "shadow/wide_soft.h"

enum { MAX_FILTERS = 3, DATUM_MASK = -(1 << 21) };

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
  return maximum(mul_add(square_root(clamp(variance, 0, 1)), splat(-2.25F), splat(0.91F)),
                 splat(0.68F));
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
    Blockers found = WIDE(find_blockers)(search, radius, lanes);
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
                         bool perspective, Mask wanted, Patches *patches, Floats *sharp) {
  Search search = {splat(1), splat(1), splat(1), round_nearest(receiver->depth * 4.0F) * 0.25F, layer, receiver, patches, false};
  Floats reach = minimum(headroom * layer->softness, splat(GREATEST_RADIUS));
  if (perspective) {
    search.datum = (Floats)((Ints)receiver->depth & DATUM_MASK);
    Floats x = stretch_at(receiver->x, layer->texel, layer->corner[0]);
    Floats y = stretch_at(receiver->y, layer->texel, layer->corner[1]);
    search.growth = square_root(x * y);
    search.stretch_x = x / search.growth, search.stretch_y = y / search.growth;
    reach = minimum(reach, splat(0.5F / layer->texel));
  }
  *sharp = splat(1);
  Mask lanes = wanted & greater(reach, splat(1)) &
               is_within(receiver->x, layer->levels[0].width, reach * 3.0F) &
               is_within(receiver->y, layer->levels[0].height, reach * 3.0F);
  if (!any(lanes)) return splat(0);
  Blockers found = WIDE(find_blockers)(&search, reach, lanes);
  Mask umbra = lanes & greater(found.share, splat(0.9999F));
  lanes = (lanes ^ umbra) & greater(found.share, splat(0));
  *sharp = choose(lanes | umbra, splat(0), splat(1));
  Floats radius =
      minimum(penumbra_of(&search, found, splat(0), 1e-3F), reach) * outline_over_mean(found);
  search.filtering = true;
  return choose(umbra, splat(1), filter_penumbras(&search, radius, lanes, sharp));
}
