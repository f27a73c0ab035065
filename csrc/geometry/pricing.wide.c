// Nothing here is fused, so the baseline picks the same collapses as every other instruction set.
#include "geometry/pricing.h"

#include "math/wide_vector.h"

#include <math.h>

// How firmly the new vertex is drawn to the edge's middle, which settles it where the planes do
// not.
#define STEADYING 1e-4F

// Among edges that cost nothing, as on a flat, the short ones go first.
#define LENGTH_COST 1e-6F

typedef struct Quadrics {
  Floats xx, yy, zz, xy, yz, zx, c, area;
  Floats3 g;
} Quadrics;

INLINE Floats inner(Floats3 a, Floats3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

INLINE void point_at_rows(const float *table, size_t width, const uint32_t *indices,
                          const float *rows[LANES]) {
  UNROLL for (int lane = 0; lane < LANES; lane++) rows[lane] = table + width * indices[lane];
}

INLINE Floats3 load_positions(const PriceTables *tables, const uint32_t *vertices) {
  const float *rows[LANES];
  Floats row[4];
  point_at_rows(tables->positions, 4, vertices, rows);
  gather_rows(rows, 0, row);
  return (Floats3){row[0], row[1], row[2]};
}

INLINE Quadrics load_quadrics(const PriceTables *tables, const uint32_t *vertices) {
  const float *rows[LANES];
  Floats a[4], b[4], g[4];
  point_at_rows(&tables->quadrics->xx, sizeof(Quadric) / sizeof(float), vertices, rows);
  gather_rows(rows, 0, a);
  gather_rows(rows, 4, b);
  gather_rows(rows, 8, g);
  return (Quadrics){a[0], a[1], a[2], b[0], b[1], b[2], b[3], a[3], {g[0], g[1], g[2]}};
}

// Ad + g, which is half the gradient at d.
INLINE Floats3 slope_at(const Quadrics *q, Floats3 d) {
  return add3(q->g, (Floats3){inner((Floats3){q->xx, q->xy, q->zx}, d),
                              inner((Floats3){q->xy, q->yy, q->yz}, d),
                              inner((Floats3){q->zx, q->yz, q->zz}, d)});
}

INLINE Floats value_at(const Quadrics *q, Floats3 d) {
  return q->c + inner(d, add3(q->g, slope_at(q, d)));
}

// The sum, measured from the start of the edge.
INLINE Quadrics add_ends(Quadrics a, Quadrics b, Floats3 edge) {
  Floats3 back = {-edge.x, -edge.y, -edge.z};
  return (Quadrics){a.xx + b.xx,
                    a.yy + b.yy,
                    a.zz + b.zz,
                    a.xy + b.xy,
                    a.yz + b.yz,
                    a.zx + b.zx,
                    a.c + value_at(&b, back),
                    a.area + b.area,
                    add3(a.g, slope_at(&b, back))};
}

// Adds weight × (normal·d + offset)².
INLINE void add_plane(Quadrics *q, Floats3 normal, Floats offset, Floats weight) {
  Floats3 scaled = scale3(normal, weight);
  q->xx += scaled.x * normal.x;
  q->yy += scaled.y * normal.y;
  q->zz += scaled.z * normal.z;
  q->xy += scaled.x * normal.y;
  q->yz += scaled.y * normal.z;
  q->zx += scaled.z * normal.x;
  q->g = add3(q->g, scale3(scaled, offset));
  q->c += weight * offset * offset;
}

// The two wedges must come to agree on each channel; see merge_wedges.
INLINE void add_channels(Quadrics *q, const PriceTables *tables, const uint32_t *start_wedges,
                         const uint32_t *end_wedges, Floats3 edge) {
  const float *start_rows[LANES], *end_rows[LANES];
  Floats a[4], b[4];
  point_at_rows(tables->wedges, 4 * (size_t)(tables->channel_count + 1), start_wedges, start_rows);
  point_at_rows(tables->wedges, 4 * (size_t)(tables->channel_count + 1), end_wedges, end_rows);
  gather_rows(start_rows, 0, a);
  gather_rows(end_rows, 0, b);
  Floats shared_area = a[0] * b[0] / (a[0] + b[0]);
  for (int channel = 0; channel < tables->channel_count; channel++) {
    if (tables->channel_weights[channel] == 0) continue;
    gather_rows(start_rows, 4 * (channel + 1), a);
    gather_rows(end_rows, 4 * (channel + 1), b);
    Floats3 end_gradient = {b[0], b[1], b[2]};
    add_plane(q, sub3((Floats3){a[0], a[1], a[2]}, end_gradient),
              a[3] - b[3] + inner(end_gradient, edge),
              shared_area * tables->channel_weights[channel]);
  }
}

// Solves (A + λI) step = -slope by elimination, which is stable as A has no negative eigenvalue.
INLINE Floats3 minimum_near(const Quadrics *q, Floats3 middle) {
  Floats steady = (q->xx + q->yy + q->zz) * STEADYING + 1e-30F;
  Floats3 slope = slope_at(q, middle);
  Floats over_x = 1.0F / (q->xx + steady), yx = q->xy * over_x, zx = q->zx * over_x;
  Floats over_y = 1.0F / (q->yy + steady - yx * q->xy), yz = q->yz - yx * q->zx, zy = yz * over_y;
  Floats rest_y = slope.y - yx * slope.x, rest_z = slope.z - zx * slope.x - zy * rest_y;
  Floats z = rest_z / (q->zz + steady - zx * q->zx - zy * yz), y = rest_y * over_y - zy * z;
  return sub3(middle, (Floats3){slope.x * over_x - yx * y - zx * z, y, z});
}

INLINE Floats only_if(Ints allowed, Floats cost) {
  return choose(equal_ints(allowed, splat_int(0)), splat(INFINITY), cost);
}

void WIDE(price_edges)(const PriceTables *tables, PriceBatch *batch) {
  for (int i = 0; i < batch->count; i += LANES) {
    Floats3 start = load_positions(tables, batch->start + i),
            end = load_positions(tables, batch->end + i);
    Floats3 edge = sub3(end, start);
    Quadrics q = add_ends(load_quadrics(tables, batch->start + i),
                          load_quadrics(tables, batch->end + i), edge);
    if (tables->channel_count)
      add_channels(&q, tables, batch->start_wedge + i, batch->end_wedge + i, edge);

    Floats3 offset = minimum_near(&q, scale3(edge, splat(0.5F)));
    Ints places = load_ints(batch->places + i);
    Floats at_start = only_if(places & MEET_AT_START, q.c);
    Floats at_end = only_if(places & MEET_AT_END, value_at(&q, edge));
    Floats between = only_if(places & MEET_ANYWHERE, value_at(&q, offset));
    Mask keep_start = less(at_start, at_end);
    Floats at_an_end = choose(keep_start, at_start, at_end);
    Mask moves = less(between, at_an_end);
    Floats3 position = choose3(moves, add3(start, offset), choose3(keep_start, start, end));

    Floats sum = absolute(choose(moves, between, at_an_end)), error = sum / q.area;
    Floats cost = (sum + LENGTH_COST * q.area * inner(edge, edge)) / square_root(q.area);
    store(batch->cost + i,
          choose(less_equal(error, splat(tables->error_limit)), cost, splat(INFINITY)));
    store(batch->error + i, error);
    store(batch->x + i, position.x);
    store(batch->y + i, position.y);
    store(batch->z + i, position.z);
    store_ints(batch->keep_start + i, choose_ints(keep_start, splat_int(1), splat_int(0)));
  }
}
