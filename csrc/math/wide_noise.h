// math/noise.h, a point to a lane. `dimensions` should be a constant, so that the loops unroll.
#pragma once

#include "base/wide.h"

// Large odd numbers, one an axis.
static const uint32_t NOISE_STRIDES[4] = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F};

INLINE Uints scramble(Uints bits) {
  bits = (bits ^ bits >> 16) * 0x7FEB352DU;
  bits = (bits ^ bits >> 15) * 0x846CA68BU;
  return bits ^ bits >> 16;
}

INLINE Floats hash_lanes(const Floats *point, int dimensions) {
  Uints bits = {0};
  // Adding zero turns -0 into 0.
  UNROLL for (int k = 0; k < dimensions; k++) {
    bits = scramble((bits + NOISE_STRIDES[k]) ^ (Uints)(point[k] + 0.0F));
  }
  return to_floats((Ints)(bits >> 8)) * 0x1p-24F;
}

// The height at `offset` of a corner's ramp, whose slopes are the bytes of a hash, times 2^31.
INLINE Floats corner_ramp(Uints corner, const Floats *offset, int dimensions) {
  Uints slopes = scramble(corner);
  Floats height = to_floats((Ints)slopes) * offset[0];
  UNROLL for (int k = 1; k < dimensions; k++) {
    height = mul_add(to_floats((Ints)(slopes << 8 * k)), offset[k], height);
  }
  return height;
}

INLINE Floats noise_lanes(const Floats *point, int dimensions) {
  // These fill the range so well that about one value in a thousand is clipped.
  static const float gains[4] = {2, 1.6F, 1.5F, 1.45F};
  Floats within[4], heights[16];
  Uints cell = (Uints)splat_int(0x2545F491);
  UNROLL for (int k = 0; k < dimensions; k++) {
    Floats whole = round_down(point[k]);
    within[k] = point[k] - whole;
    cell += (Uints)truncate_to_ints(whole) * NOISE_STRIDES[k];
  }
  UNROLL for (int index = 0; index < 1 << dimensions; index++) {
    Floats offset[4];
    uint32_t step = 0;
    UNROLL for (int k = 0; k < dimensions; k++) {
      offset[k] = index >> k & 1 ? within[k] - 1.0F : within[k];
      step += index >> k & 1 ? NOISE_STRIDES[k] : 0;
    }
    heights[index] = corner_ramp(cell + step, offset, dimensions);
  }
  UNROLL for (int k = dimensions - 1; k >= 0; k--) {
    Floats t = within[k];
    Floats eased = t * t * t * mul_add(mul_add(t, splat(6), splat(-15)), t, splat(10));
    UNROLL for (int index = 0; index < 1 << k; index++) {
      heights[index] = mix(heights[index], heights[index + (1 << k)], eased);
    }
  }
  return clamp(heights[0] * (gains[dimensions - 1] * 0x1p-31F), -1, 1);
}

// One copy of the unrolled code, for the callers that have no room for their own.
Floats WIDE(noise_of)(const Floats *point, int dimensions);
