// The primitives of base/wide.h on four lanes: NEON, and a baseline that any compiler target has.
#pragma once

#include "base/lane_orders.h"

typedef Ints Mask;

INLINE Mask less(Floats a, Floats b) { return a < b; }
INLINE Mask less_equal(Floats a, Floats b) { return a <= b; }
INLINE Mask equal(Floats a, Floats b) { return a == b; }
INLINE Mask less_ints(Ints a, Ints b) { return a < b; }
INLINE Mask less_uints(Uints a, Uints b) { return a < b; }
INLINE Mask equal_ints(Ints a, Ints b) { return a == b; }
INLINE Mask mask_not(Mask mask) { return ~mask; }
INLINE Mask mask_from_bits(unsigned bits) { return ((Ints){1, 2, 4, 8} & (int32_t)bits) != 0; }

INLINE Floats choose(Mask mask, Floats a, Floats b) {
  return (Floats)((mask & (Ints)a) | (~mask & (Ints)b));
}

INLINE Floats minimum(Floats a, Floats b) { return choose(a < b, a, b); }
INLINE Floats maximum(Floats a, Floats b) { return choose(a > b, a, b); }
INLINE Ints minimum_ints(Ints a, Ints b) { return (Ints)choose(a < b, (Floats)a, (Floats)b); }
INLINE Ints maximum_ints(Ints a, Ints b) { return (Ints)choose(a > b, (Floats)a, (Floats)b); }

#ifdef WIDE_NEON
#include <arm_neon.h>

INLINE Floats mul_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
INLINE Floats square_root(Floats a) { return vsqrtq_f32(a); }
INLINE Floats round_down(Floats a) { return vrndmq_f32(a); }
INLINE Floats round_nearest(Floats a) { return vrndnq_f32(a); }
INLINE unsigned mask_bits(Mask mask) { return (unsigned)vaddvq_s32(mask & (Ints){1, 2, 4, 8}); }
#else
INLINE Floats mul_add(Floats a, Floats b, Floats c) { return a * b + c; }

INLINE Floats square_root(Floats a) {
  UNROLL for (int lane = 0; lane < LANES; lane++) a[lane] = __builtin_sqrtf(a[lane]);
  return a;
}

// Adding 2^23 leaves no bits for a fraction.
INLINE Floats round_nearest(Floats a) {
  Floats size = (Floats)((Ints)a & INT32_MAX);
  Floats rounded = choose(size < 0x1p23F, size + 0x1p23F - 0x1p23F, size);
  return (Floats)((Ints)rounded | ((Ints)a & INT32_MIN));
}

INLINE Floats round_down(Floats a) {
  Floats nearest = round_nearest(a);
  return choose(nearest > a, nearest - 1.0F, nearest);
}

INLINE unsigned mask_bits(Mask mask) {
#ifdef __SSE__
  return (unsigned)__builtin_ia32_movmskps((Floats)mask);
#else
  return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}
#endif

INLINE Ints truncate_to_ints(Floats a) {
  Mask fits = (Floats)((Ints)a & INT32_MAX) < 0x1p31F;
  return __builtin_convertvector(choose(fits, a, splat(-0x1p31F)), Ints);
}

INLINE Ints round_to_ints(Floats a) { return truncate_to_ints(round_nearest(a)); }

INLINE Floats gather(const float *table, Ints index) {
  typedef float AnyFloat __attribute__((may_alias)); // tables of integers come here too
  const AnyFloat *items = table;
  return (Floats){items[index[0]], items[index[1]], items[index[2]], items[index[3]]};
}

INLINE Floats lookup8(const float *table, Ints index) { return gather(table, index & 7); }
INLINE Floats lookup16(const float *table, Ints index) { return gather(table, index & 15); }
INLINE Floats lookup64(const float *table, Ints index) { return gather(table, index & 63); }

INLINE void gather_rows(const float *const rows[LANES], int at, Floats out[4]) {
  Floats a = load(rows[0] + at), b = load(rows[1] + at);
  Floats c = load(rows[2] + at), d = load(rows[3] + at);
  UNROLL for (int k = 0; k < 4; k++) out[k] = (Floats){a[k], b[k], c[k], d[k]};
}

INLINE Ints load_bytes(const uint8_t *from) { return (Ints){from[0], from[1], from[2], from[3]}; }

INLINE Floats reorder(Floats a, const uint8_t *order) {
  return (Floats){a[order[0]], a[order[1]], a[order[2]], a[order[3]]};
}

INLINE Floats compress(Mask mask, Floats a) { return reorder(a, compress_orders[mask_bits(mask)]); }
INLINE Floats expand(Mask mask, Floats a) { return reorder(a, expand_orders[mask_bits(mask)]); }

INLINE Ints dot_pairs(Ints a, Ints b) {
  Ints a_low = (Ints)((Uints)a << 16) >> 16, b_low = (Ints)((Uints)b << 16) >> 16;
  return a_low * b_low + (a >> 16) * (b >> 16);
}

INLINE float lowest(Floats a) {
  a = minimum(a, (Floats){a[2], a[3], a[0], a[1]});
  return a[0] < a[1] ? a[0] : a[1];
}
