// From linear light to 8-bit pixels, and back.
#pragma once

#include "base/wide.h"

// 0 to 255, within 0.03 of the true curve before rounding: one cubic for each of the eight
// octaves below 1, picked by the low bits of the exponent.
INLINE Ints encode_srgb(Floats linear) {
  static const float cubics[4][8] = {{2.40238139F, 7.90292338F, 15.2452661F, 25.0461177F,
                                      38.1286850F, 55.5918173F, 78.9023022F, -2.26417792F},
                                     {3140.26387F, 2095.87468F, 1398.82853F, 933.606035F,
                                      623.107272F, 415.874210F, 277.562735F, 4989.82588F},
                                     {-101165.912F, -33760.0729F, -11266.0727F, -3759.60070F,
                                      -1254.61621F, -418.677931F, -139.716997F, -351306.042F},
                                     {1773240.55F, 295874.020F, 49368.0542F, 8237.30578F,
                                      1374.43551F, 229.331411F, 38.2650884F, 13276326.0F}};
  Floats x = clamp(linear, 0, 0.99999F);
  Ints octave = (Ints)maximum(x, splat(0x1p-8F)) >> 23;
  Floats curve = lookup8(cubics[3], octave);
  UNROLL for (int k = 2; k >= 0; k--) curve = mul_add(curve, x, lookup8(cubics[k], octave));
  return round_to_ints(choose(less(x, splat(0.0031308F)), x * (12.92F * 255), curve));
}

INLINE Ints encode_linear(Floats value) { return round_to_ints(clamp(value, 0, 1) * 255.0F); }

// Red in the lowest byte. Alpha is never curved.
INLINE Ints encode_rgba8(const Floats rgba[4], bool srgb) {
  Uints pixel = (Uints)encode_linear(rgba[3]) << 24;
  UNROLL for (int k = 0; k < 3; k++) {
    pixel |= (Uints)(srgb ? encode_srgb(rgba[k]) : encode_linear(rgba[k])) << 8 * k;
  }
  return (Ints)pixel;
}

// `values` is the table of byte_values().
INLINE void decode_rgba8(Ints pixels, const float *values, Floats rgba[4]) {
  UNROLL for (int k = 0; k < 3; k++) rgba[k] = gather(values, pixels >> 8 * k & 255);
  rgba[3] = to_floats((Ints)((Uints)pixels >> 24)) / 255.0F;
}
