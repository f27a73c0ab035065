// A vector of rays, or of the cones around them, against a box or a triangle.
#pragma once

#include "math/wide_vector.h"
#include "shadow/shell.h"

// From origin + t·direction, for t from 0 to `length`.
typedef struct Ray {
  Floats3 origin, direction;
  Floats length;
} Ray;

// Keeps the sign, and never gives infinity, which could meet a zero.
INLINE Floats safe_inverse(Floats a) {
  Floats size = maximum(absolute(a), splat(1e-25F));
  return 1.0F / (Floats)((Ints)size | ((Ints)a & INT32_MIN));
}

// Rays, ready for boxes.
typedef struct Slabs {
  Floats origin[3], inverse[3], length;
} Slabs;

INLINE Slabs slabs_of(const Ray *ray) {
  Floats3 o = ray->origin, d = ray->direction;
  return (Slabs){
      {o.x, o.y, o.z}, {safe_inverse(d.x), safe_inverse(d.y), safe_inverse(d.z)}, ray->length};
}

// Rounding only ever errs towards a hit, and a ray that meets a box meets any box around it.
INLINE Mask ray_meets_box(const Slabs *ray, const FloatBox *box) {
  Floats enter = splat(0), leave = ray->length;
  UNROLL for (int k = 0; k < 3; k++) {
    Floats a = (box->low[k] - ray->origin[k]) * ray->inverse[k];
    Floats b = (box->high[k] - ray->origin[k]) * ray->inverse[k];
    enter = maximum(minimum(a, b), enter), leave = minimum(maximum(a, b), leave);
  }
  return less_equal(enter, leave * 1.000001F);
}

// All the rays whose directions lie between a least and a most in each coordinate.
typedef struct Beam {
  Floats origin[3], inverse_least[3], inverse_most[3], length;
} Beam;

INLINE Beam beam_around(const Ray *ray, Floats spread, const float stretch[3]) {
  const Floats direction[3] = {ray->direction.x, ray->direction.y, ray->direction.z};
  Beam beam = {{ray->origin.x, ray->origin.y, ray->origin.z}, .length = ray->length};
  UNROLL for (int k = 0; k < 3; k++) {
    beam.inverse_least[k] = safe_inverse(direction[k] - spread * stretch[k]);
    beam.inverse_most[k] = safe_inverse(direction[k] + spread * stretch[k]);
  }
  return beam;
}

// On each axis the beam's upper side must have passed the box's low end, and its lower side not
// yet the high end. Each bounds t from below or from above, by the way that side runs.
INLINE Mask beam_meets_box(const Beam *beam, const FloatBox *box) {
  Floats enter = splat(0), leave = beam->length;
  UNROLL for (int k = 0; k < 3; k++) {
    Floats a = (box->low[k] - beam->origin[k]) * beam->inverse_most[k];
    Floats b = (box->high[k] - beam->origin[k]) * beam->inverse_least[k];
    Mask a_enters = greater(beam->inverse_most[k], splat(0));
    Mask b_enters = less(beam->inverse_least[k], splat(0));
    enter = choose(a_enters, maximum(a, enter), enter);
    leave = choose(a_enters, leave, minimum(a, leave));
    enter = choose(b_enters, maximum(b, enter), enter);
    leave = choose(b_enters, leave, minimum(b, leave));
  }
  return less_equal(enter, leave * 1.00001F);
}

// Rays, ready for triangles: coordinates in which each starts at zero and runs along the third.
typedef struct RayFrame {
  Floats3 origin, across, up, along;
  Floats length;
} RayFrame;

INLINE RayFrame frame_of(const Ray *ray) {
  Floats inverse = inverse_length3(ray->direction), zero = splat(0);
  Floats3 d = scale3(ray->direction, inverse);
  Floats3 across = choose3(greater(absolute(d.x), absolute(d.z)), (Floats3){-d.y, d.x, zero},
                           (Floats3){zero, -d.z, d.y});
  return (RayFrame){ray->origin, across, cross3(d, across), scale3(d, inverse), ray->length};
}

// After Woop, Benthin and Wald. The edge functions are not fused, so two triangles give their
// common edge exactly opposite values, and no ray slips between them.
INLINE Mask ray_meets_triangle(const RayFrame *ray, const Shell *shell, uint32_t triangle) {
  Floats x[3], y[3], t[3], weights[3];
  UNROLL for (int k = 0; k < 3; k++) {
    const float *corner = shell_position(shell, shell_corners(shell, triangle)[k]);
    Floats3 offset = sub3(splat3(corner), ray->origin);
    x[k] = dot3(offset, ray->across), y[k] = dot3(offset, ray->up), t[k] = dot3(offset, ray->along);
  }
  UNROLL for (int k = 0; k < 3; k++) {
    weights[k] = x[(k + 1) % 3] * y[(k + 2) % 3] - x[(k + 2) % 3] * y[(k + 1) % 3];
  }
  Floats least = minimum(weights[0], minimum(weights[1], weights[2]));
  Floats most = maximum(weights[0], maximum(weights[1], weights[2]));
  Floats distance = mul_add(weights[0], t[0], mul_add(weights[1], t[1], weights[2] * t[2])) /
                    (weights[0] + weights[1] + weights[2]);
  return (greater_equal(least, splat(0)) | less_equal(most, splat(0))) &
         greater(distance, splat(0)) & less(distance, ray->length);
}
