// How much of a light each fragment sees, by its shadow map.
#include "shading/wide_shading.h"
#include "shadow/wide_soft.h"

// The automatic offsets, in texels: along the surface's normal, and towards the light.
#define NORMAL_OFFSET 0.75F
#define DEPTH_OFFSET 0.5F
#define ROUNDING_OFFSET 1e-6F // in depth
#define LEAST_FACING 0.08F    // a plane that is steeper to the light than this counts as this steep

// The filter, with its offset, reads no texel farther from the point than this.
#define FILTER_REACH 4.0F

INLINE Floats3 column3(const Fragments *fragments, int slot, int i) {
  return load3(fragments->values + slot, i);
}

// A point at the lamp or behind its face gets a depth that nothing is above.
INLINE void project(const Layer *layer, Floats3 point, bool perspective, Receiver *receiver) {
  receiver->x = row_at(layer->rows[0], point), receiver->y = row_at(layer->rows[1], point);
  if (!perspective) {
    receiver->depth = row_at(layer->rows[2], point);
    return;
  }
  Floats inverse = 1.0F / maximum(row_at(layer->rows[3], point), splat(layer->rows[2][3]));
  receiver->x *= inverse, receiver->y *= inverse;
  receiver->depth = inverse * layer->rows[2][3];
}

INLINE Receiver receive(const ShadowMap *map, const Layer *layer, Floats3 point, Floats3 normal,
                        bool perspective) {
  Floats3 towards = scale3(splat3(layer->axes[2]), splat(-1));
  Floats texel = splat(layer->texel);
  if (perspective) {
    Floats w = row_at(layer->rows[3], point);
    towards = scale3(sub3(splat3(map->light), point), 1.0F / w);
    texel *= w;
  }
  bool automatic = isnan(map->bias);
  Receiver receiver;
  point = automatic ? scale_add3(normal, texel * NORMAL_OFFSET, point)
                    : scale_add3(normalize3(towards), splat(map->bias), point);
  project(layer, point, perspective, &receiver);
  receiver.unit = perspective ? receiver.depth * layer->texel_depth : splat(layer->texel_depth);
  Floats steepness = -receiver.unit / maximum(dot3(normal, towards), splat(LEAST_FACING));
  receiver.slope_x = dot3(normal, splat3(layer->axes[0])) * steepness;
  receiver.slope_y = dot3(normal, splat3(layer->axes[1])) * steepness;
  if (automatic) {
    Floats rounding = perspective ? receiver.depth * ROUNDING_OFFSET : splat(ROUNDING_OFFSET);
    receiver.depth += mul_add(receiver.unit, splat(DEPTH_OFFSET), rounding);
  }
  return receiver;
}

INLINE Mask is_on(const Layer *layer, const Receiver *at, float margin) {
  const Level *level = &layer->levels[0];
  return greater(at->x, splat(margin)) & less(at->x, splat((float)level->width - margin)) &
         greater(at->y, splat(margin)) & less(at->y, splat((float)level->height - margin));
}

// Bounds on the depths that each lane's filter may read. Neighbouring fragments nearly always lie
// around one cell, which spares a gather.
INLINE void find_range(const Layer *layer, const Receiver *at, Mask lanes, Floats *low,
                       Floats *high) {
  const DepthRange *cells = layer->cells + (size_t)layer->cell_rows * layer->cell_columns;
  int lane = __builtin_ctz(mask_bits(lanes));
  Ints columns = truncate_to_ints(at->x) >> CELL_BITS, rows = truncate_to_ints(at->y) >> CELL_BITS;
  int column = columns[lane], row = rows[lane];
  Floats away = maximum(absolute(at->x - ((float)column + 0.5F) * CELL),
                        absolute(at->y - ((float)row + 0.5F) * CELL));
  if (any(lanes & greater(away, splat(1.5F * CELL - FILTER_REACH)))) {
    Ints index = choose_ints(lanes, rows, splat_int(0)) * layer->cell_columns +
                 choose_ints(lanes, columns, splat_int(0));
    *low = splat(0), *high = gather(&cells->high, index * 2);
    return;
  }
  DepthRange range = cells[row * layer->cell_columns + column];
  *low = splat(range.low), *high = splat(range.high);
}

INLINE Mask is_above(Floats stored, Floats plane) {
  return greater(stored, maximum(plane, splat(0)));
}

// The texel at or before a place, and how far past its start the place is.
INLINE Ints locate(const Level *level, Floats x, Floats y, Mask lanes, Floats past[2]) {
  Floats column = round_down(x), row = round_down(y);
  past[0] = x - column, past[1] = y - row;
  return truncate_to_ints(choose(lanes, row, splat(0))) * level->stride +
         truncate_to_ints(choose(lanes, column, splat(0)));
}

INLINE Floats nearest_texel(const Level *level, const Receiver *at, Mask lanes) {
  Floats past[2];
  Floats stored = gather(level->planes[NEAR_DEPTH], locate(level, at->x, at->y, lanes, past));
  Floats plane =
      mul_add(0.5F - past[0], at->slope_x, mul_add(0.5F - past[1], at->slope_y, at->depth));
  return choose(is_above(stored, plane), splat(1), splat(0));
}

INLINE void cubic_weights(Floats t, Floats weights[4]) {
  Floats rest = 1.0F - t, squared = t * t;
  weights[0] = rest * rest * rest * (1.0F / 6);
  weights[1] = mul_add(squared, mul_add(t, splat(0.5F), splat(-1)), splat(2.0F / 3));
  weights[3] = squared * t * (1.0F / 6);
  weights[2] = 1.0F - weights[0] - weights[1] - weights[3];
}

// Percentage-closer filtering: sixteen comparisons, weighted by a cubic B-spline.
INLINE Floats filtered_texels(const Level *level, const Receiver *at, Mask lanes) {
  Floats past[2], across[4], down[4], hidden = splat(0);
  _Alignas(64) int32_t indices[LANES];
  store_ints(indices, locate(level, at->x - 1.5F, at->y - 1.5F, lanes, past));
  const float *rows[LANES];
  UNROLL for (int lane = 0; lane < LANES; lane++) {
    rows[lane] = level->planes[NEAR_DEPTH] + indices[lane];
  }
  cubic_weights(past[0], across), cubic_weights(past[1], down);
  Floats first =
      mul_add(-1.0F - past[0], at->slope_x, mul_add(-1.0F - past[1], at->slope_y, at->depth));
  for (int row = 0; row < 4; row++, first += at->slope_y) {
    Floats stored[4], sum = splat(0), plane = first;
    gather_rows(rows, row * level->stride, stored);
    UNROLL for (int k = 0; k < 4; k++, plane += at->slope_x) {
      sum = choose(is_above(stored[k], plane), sum + across[k], sum);
    }
    hidden = mul_add(sum, down[row], hidden);
  }
  return choose(greater(hidden, splat(0.9999F)), splat(1), hidden);
}

// A given bias stands alone, and a silhouette hides all that lies beyond its first caster.
INLINE void drop_plane(const ShadowMap *map, const Layer *layer, Receiver *at) {
  if (map->is_silhouette || !isnan(map->bias)) at->slope_x = at->slope_y = splat(0);
  if (map->is_silhouette)
    at->depth = choose(less(at->depth, splat(layer->highest)), splat(0), splat(1));
}

INLINE Floats sharp_shadow(const ShadowMap *map, const Layer *layer, Floats3 point, Floats3 normal,
                           Mask lanes, bool perspective) {
  Receiver at;
  project(layer, point, perspective, &at);
  lanes &= is_on(layer, &at, 0);
  if (!any(lanes)) return splat(0);
  Floats low, high;
  find_range(layer, &at, lanes, &low, &high);
  if (!any(lanes & greater(high, splat(0)))) return splat(0);
  at = receive(map, layer, point, normal, perspective);
  drop_plane(map, layer, &at);
  lanes &= is_on(layer, &at, 2);
  Floats tilt = (absolute(at.slope_x) + absolute(at.slope_y)) * 2.125F;
  if (!any(lanes & is_above(high, at.depth - tilt))) return splat(0);
  Floats hidden = splat(1);
  if (any(lanes & mask_not(is_above(low, at.depth + tilt))))
    hidden = map->filter == MAP_HARD ? nearest_texel(layer->levels, &at, lanes)
                                     : filtered_texels(layer->levels, &at, lanes);
  return choose(lanes, hidden, splat(0));
}

// A wide filter spans many triangles, so it follows the smooth normal where that is a fair one.
INLINE void start_query(const ShadowMap *map, const Layer *layer, const Fragments *fragments, int i,
                        Mask lanes, Query *query) {
  Floats3 point = column3(fragments, SLOT_POSITION, i), shaded = column3(fragments, SLOT_NORMAL, i);
  Floats3 normal = column3(fragments, SLOT_FACE_NORMAL, i);
  Floats3 smooth = choose3(greater(dot3(shaded, normal), splat(0.9F)), shaded, normal);
  query->at = receive(map, layer, point, smooth, map->perspective);
  Floats headroom = layer->highest - query->at.depth;
  for (int axis = 0; axis < 3 && !map->perspective; axis++)
    headroom =
        minimum(row_at(map->headroom[axis], point) * (layer->texel_depth / layer->texel), headroom);
  query->headroom = headroom;
  // A surface that is turned from the light shows no penumbra.
  Floats3 away = map->perspective ? sub3(point, splat3(map->light)) : splat3(layer->axes[2]);
  query->lanes = lanes & less(minimum(dot3(shaded, away), dot3(normal, away)), splat(0));
}

INLINE Floats end_query(const ShadowMap *map, const Layer *layer, const Fragments *fragments, int i,
                        Mask lanes, const Query *query) {
  lanes &= greater(query->sharp, splat(0));
  if (!any(lanes)) return query->hidden;
  Floats sharp = sharp_shadow(map, layer, column3(fragments, SLOT_POSITION, i),
                              column3(fragments, SLOT_FACE_NORMAL, i), lanes, map->perspective);
  return mix(query->hidden, maximum(sharp, query->hidden), query->sharp);
}

// The face of the cube that each fragment lies on. Returns a bit for each face in use.
static unsigned find_faces(const ShadowMap *map, const Fragments *fragments, int32_t *faces) {
  Ints used = splat_int(0);
  for (int i = 0; i < fragments->count; i += LANES) {
    Floats3 offset = sub3(column3(fragments, SLOT_POSITION, i), splat3(map->light));
    Floats farthest = splat(0);
    Ints face = splat_int(0);
    UNROLL for (int turn = 0; turn < 3; turn++) {
      Floats along = dot3(offset, splat3(map->axes[(turn + 2) % 3]));
      face = choose_ints(greater(absolute(along), farthest), 2 * turn - ((Ints)along >> 31), face);
      farthest = maximum(absolute(along), farthest);
    }
    store_ints(faces + i, face);
    used |= splat_int(1) << face;
  }
  unsigned bits = 0;
  for (int lane = 0; lane < LANES; lane++) bits |= used[lane];
  return bits;
}

// How far a fragment has passed from the cascade that ends at `end` into the next.
INLINE Floats handover(Floats distance, float end) {
  if (end == 0 || isinf(end)) return splat(end == 0);
  const float steepness = (float)(1 / (1 - CASCADE_FADE));
  return clamp(mul_add(distance, splat(steepness / end), splat(1 - steepness)), 0, 1);
}

// How far a vector's shadow comes from this layer.
INLINE Floats share_of(const ShadowMap *map, const Layer *layer, Floats3 point,
                       const int32_t *faces, bool perspective) {
  Floats share = splat(1);
  if (layer->from != 0 || !isinf(layer->to)) {
    Floats distance = row_at(map->distance_row, point);
    share = handover(distance, layer->from) - handover(distance, layer->to);
  }
  if (!perspective || !map->is_cube) return share;
  return choose(equal_ints(load_ints(faces), splat_int(layer->face)), share, splat(0));
}

INLINE void take_away(float *visible, Floats hidden, Floats share) {
  store(visible, maximum(mul_add(hidden, -share, load(visible)), splat(0)));
}

INLINE void darken(const ShadowMap *map, const Layer *layer, const Fragments *fragments,
                   const int32_t *faces, float *visible, bool perspective) {
  for (int i = 0, count = fragments->count; i < count; i += LANES) {
    Floats3 point = column3(fragments, SLOT_POSITION, i);
    Floats share = share_of(map, layer, point, faces + i, perspective);
    Mask lanes = greater(share, splat(0));
    if (!any(lanes)) continue;
    Floats3 normal = column3(fragments, SLOT_FACE_NORMAL, i);
    take_away(visible + i, sharp_shadow(map, layer, point, normal, lanes, perspective), share);
  }
}

static void darken_softly(const ShadowMap *map, const Layer *layer, const Fragments *fragments,
                          const int32_t *faces, float *visible) {
  enum { VECTORS = (BATCH + MAX_LANES) / LANES };
  Query queries[VECTORS];
  Floats shares[VECTORS];
  int starts[VECTORS], count = 0;
  for (int i = 0; i < fragments->count; i += LANES) {
    Floats3 point = column3(fragments, SLOT_POSITION, i);
    Floats share = share_of(map, layer, point, faces + i, map->perspective);
    shares[count] = choose(first_lanes(fragments->count - i), share, splat(0));
    Mask lanes = greater(shares[count], splat(0));
    if (!any(lanes)) continue;
    start_query(map, layer, fragments, i, lanes, &queries[count]);
    starts[count++] = i;
  }
  if (count == 0) return;
  WIDE(soft_shadows)(layer, map->perspective, queries, count);
  for (int k = 0; k < count; k++) {
    Mask lanes = greater(shares[k], splat(0));
    Floats hidden = end_query(map, layer, fragments, starts[k], lanes, &queries[k]);
    take_away(visible + starts[k], hidden, shares[k]);
  }
}

void WIDE(map_visibility)(const Occluder *occluder, const Fragments *fragments, float *visible) {
  const ShadowMap *map = (const ShadowMap *)occluder;
  int32_t faces[BATCH + MAX_LANES];
  unsigned used = map->is_cube ? find_faces(map, fragments, faces) : 1;
  for (int i = 0; i < fragments->count; i += LANES) store(visible + i, splat(1));
  for (const Layer *layer = map->layers; layer < map->layers + map->layer_count; layer++) {
    if (!(used >> layer->face & 1)) continue;
    if (map->filter == MAP_PCSS) {
      darken_softly(map, layer, fragments, faces, visible);
    } else if (map->perspective) {
      darken(map, layer, fragments, faces, visible, true);
    } else {
      darken(map, layer, fragments, faces, visible, false);
    }
  }
}
