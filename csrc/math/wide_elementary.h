// The functions of Lua's math library, over their whole domains, to about the precision of a float.
#pragma once

#include "math/wide_exponential.h"

#include <math.h>

INLINE Floats flip_sign(Floats x, Uints sign_source) {
  return (Floats)((Uints)x ^ (sign_source & 0x80000000U));
}

// What is left of x after the nearest whole number of half turns, whose parity goes to the top bit
// of `odd`. It holds up to 1e7, where floats lie a radian apart.
INLINE Floats within_quarter_turn(Floats x, Uints *odd) {
  const float rounder = 0x1.8p23F; // adding it leaves a whole number in the low bits
  Floats counted = mul_add(x, splat((float)M_1_PI), splat(rounder)), turns = counted - rounder;
  *odd = (Uints)counted << 31;
  return mul_add(turns, splat(8.74227766e-8F), mul_add(turns, splat(-(float)M_PI), x));
}

INLINE Floats sine(Floats x) {
  static const float terms[] = {-0.166666597F, 0.00833301729F, -0.000198066152F, 2.60005479e-6F};
  Uints odd;
  Floats rest = within_quarter_turn(x, &odd), square = rest * rest;
  return (Floats)((Uints)mul_add(polynomial(square, terms, 4), square * rest, rest) ^ odd);
}

INLINE Floats cosine(Floats x) {
  static const float terms[] = {1, -0.499999323F, 0.0416639895F, -0.00138559272F, 2.31943868e-5F};
  Uints odd;
  Floats rest = within_quarter_turn(x, &odd);
  return (Floats)((Uints)polynomial(rest * rest, terms, 5) ^ odd);
}

// The angle of (x, y), as atan2.
INLINE Floats arc_tangent(Floats y, Floats x) {
  static const float terms[] = {-0.33333167F,   0.199941372F,  -0.142142094F,  0.106789413F,
                                -0.0758058028F, 0.0435535652F, -0.0165812001F, 0.00297459448F};
  Floats across = absolute(x), up = absolute(y);
  Mask steep = less(across, up);
  Floats ratio = choose(steep, across, up) / maximum(splat(0x1p-126F), choose(steep, up, across));
  Floats square = ratio * ratio;
  Floats angle = mul_add(polynomial(square, terms, 8), square * ratio, ratio);
  angle = choose(steep, (float)M_PI_2 - angle, angle);
  angle = choose(less_ints((Ints)x, splat_int(0)), (float)M_PI - angle, angle);
  return flip_sign(angle, (Uints)y);
}

// The other leg of a right triangle whose hypotenuse is 1.
INLINE Floats other_leg(Floats x) { return square_root((1.0F - x) * (1.0F + x)); }

INLINE Floats binary_logarithm(Floats x) {
  Floats outside = choose(equal(x, splat(0)), splat(-INFINITY), splat(NAN));
  Floats inside = choose(less(x, splat(INFINITY)), log2_of_positive(x), x);
  return choose(greater(x, splat(0)), inside, outside);
}

INLINE Floats binary_exponential(Floats x) {
  Floats result = choose(less_equal(x, splat(127)), exp2_clamped(x), x * INFINITY);
  return choose(less(x, splat(-125)), splat(0), result);
}

INLINE Floats power(Floats base, Floats exponent) {
  Floats size = binary_exponential(exponent * binary_logarithm(absolute(base)));
  Floats if_negative = choose(equal(exponent, round_down(exponent)),
                              flip_sign(size, (Uints)truncate_to_ints(exponent) << 31), splat(NAN));
  Floats result = choose(less(base, splat(0)), if_negative, size);
  return choose(equal(exponent, splat(0)) | equal(base, splat(1)), splat(1), result);
}

// With the sign of the divisor, as Lua's %. The quotient may have been rounded up to a whole one.
INLINE Floats floored_remainder(Floats x, Floats divisor) {
  Floats rest = mul_add(round_down(x / divisor), -divisor, x);
  return choose(less(flip_sign(rest, (Uints)divisor), splat(0)), rest + divisor, rest);
}
