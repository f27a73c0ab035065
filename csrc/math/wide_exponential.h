// Powers of two and their inverse by polynomials, to about one part in ten million. The C
// library's versions are scalar, and differ from one machine to the next.
#pragma once

#include "base/wide.h"

// coefficients[0] + coefficients[1] * x + ...
INLINE Floats polynomial(Floats x, const float *coefficients, int count) {
  Floats sum = splat(coefficients[count - 1]);
  UNROLL for (int k = count - 2; k >= 0; k--) sum = mul_add(sum, x, splat(coefficients[k]));
  return sum;
}

// For positive, finite, normal x. Zero gives -127.
INLINE Floats log2_of_positive(Floats x) {
  static const float terms[] = {1.44269500F,   -0.721347468F, 0.480910753F,
                                -0.360693268F, 0.287903261F,  -0.239169881F,
                                0.216078226F,  -0.205861880F, 0.123109685F};
  const uint32_t root_half = 0x3F3504F3; // splitting here centres the mantissa on 1
  Ints exponent = (Ints)((Uints)x - root_half) >> 23;
  Floats offset = (Floats)((Uints)x - ((Uints)exponent << 23)) - 1.0F;
  return mul_add(polynomial(offset, terms, 9), offset, to_floats(exponent));
}

// x is held to the range of normal results, -125 to 127.
INLINE Floats exp2_clamped(Floats x) {
  static const float terms[] = {1.0F,           0.693147188F,   0.240226508F,   0.0555035709F,
                                0.00961808139F, 0.00133908753F, 0.000154536320F};
  x = clamp(x, -125, 127);
  Floats whole = round_nearest(x);
  Uints scale = (Uints)truncate_to_ints(whole) << 23;
  return (Floats)((Uints)polynomial(x - whole, terms, 7) + scale);
}
