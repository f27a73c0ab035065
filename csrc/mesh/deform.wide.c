#include "mesh/deform.h"

#include "math/wide_vector.h"

// One affine matrix a lane, as its columns.
typedef struct Affine {
  Floats3 x, y, z, translation;
} Affine;

INLINE Floats kept_finite(Floats values) { return clamp(values, -MAX_DEFORMED, MAX_DEFORMED); }

void WIDE(add_offsets)(const float *base, const float *offsets, float weight, size_t count,
                       float *out) {
  for (size_t i = 0; i < count; i += LANES) {
    Floats sum = kept_finite(mul_add(load(offsets + i), splat(weight), load(base + i)));
    if (i + LANES <= count) {
      store(out + i, sum);
    } else {
      memcpy(out + i, &sum, (count - i) * sizeof *out);
    }
  }
}

// Here the lanes hold the elements of one vertex's matrix, which takes no gathers.
INLINE void blend_joints(const JointMatrix *matrices, const int32_t *joints, const float *weights,
                         JointMatrix *blend) {
  UNROLL for (int at = 0; at < 12; at += LANES) {
    Floats sum = load(matrices[joints[0]].at + at) * weights[0];
    UNROLL for (int k = 1; k < 4; k++) {
      sum = mul_add(load(matrices[joints[k]].at + at), splat(weights[k]), sum);
    }
    store(blend->at + at, sum);
  }
}

INLINE Affine blend_matrices(const Skinning *skinning, size_t first, size_t count) {
  int32_t joints[4 * LANES] = {0};
  for (size_t i = 0; i < 4 * count; i += LANES) {
    Ints numbers = truncate_to_ints(load(skinning->joints + 4 * first + i));
    store_ints(joints + i, clamp_ints(numbers, 0, (int32_t)skinning->matrix_count - 1));
  }
  JointMatrix blends[LANES];
  const float *rows[LANES];
  UNROLL for (size_t lane = 0; lane < LANES; lane++) {
    size_t i = lane < count ? lane : 0;
    blend_joints(skinning->matrices, joints + 4 * i, skinning->weights + 4 * (first + i),
                 &blends[lane]);
    rows[lane] = blends[lane].at;
  }
  Floats x[4], y[4], z[4];
  gather_rows(rows, 0, x);
  gather_rows(rows, 4, y);
  gather_rows(rows, 8, z);
  return (Affine){{x[0], y[0], z[0]}, {x[1], y[1], z[1]}, {x[2], y[2], z[2]}, {x[3], y[3], z[3]}};
}

INLINE Floats3 load_vectors(const float *from, size_t pitch, size_t count, Floats *fourth) {
  const float *rows[LANES];
  UNROLL for (size_t lane = 0; lane < LANES; lane++) {
    rows[lane] = from + pitch * (lane < count ? lane : 0);
  }
  Floats columns[4];
  gather_rows(rows, 0, columns);
  *fourth = columns[3];
  return (Floats3){columns[0], columns[1], columns[2]};
}

INLINE void store_vectors(float *to, size_t pitch, size_t count, Floats3 vectors, Floats fourth) {
  float columns[4][LANES];
  store(columns[0], kept_finite(vectors.x));
  store(columns[1], kept_finite(vectors.y));
  store(columns[2], kept_finite(vectors.z));
  store(columns[3], fourth);
  for (size_t lane = 0; lane < count; lane++) {
    UNROLL for (size_t k = 0; k < pitch; k++) to[pitch * lane + k] = columns[k][lane];
  }
}

INLINE Floats3 combine(Floats3 x, Floats3 y, Floats3 z, Floats3 amounts) {
  return scale_add3(z, amounts.z, scale_add3(y, amounts.y, scale3(x, amounts.x)));
}

INLINE void skin_lanes(const Skinning *skinning, size_t first, size_t count) {
  Affine m = blend_matrices(skinning, first, count);
  Floats w;
  Floats3 position = load_vectors(skinning->positions.from + 3 * first, 3, count, &w);
  position = add3(combine(m.x, m.y, m.z, position), m.translation);
  store_vectors(skinning->positions.to + 3 * first, 3, count, position, w);
  if (!skinning->normals.to) return;

  // The cofactors are the inverse transpose times the determinant, of which only the sign matters.
  Floats3 across_x = cross3(m.y, m.z);
  Floats sign = choose(less(dot3(m.x, across_x), splat(0)), splat(-1), splat(1));
  Floats3 normal = load_vectors(skinning->normals.from + 3 * first, 3, count, &w);
  normal = combine(across_x, cross3(m.z, m.x), cross3(m.x, m.y), normal);
  normal = scale3(normal, sign * inverse_length3(normal));
  store_vectors(skinning->normals.to + 3 * first, 3, count, normal, w);
  if (!skinning->tangents.to) return;

  Floats3 tangent = load_vectors(skinning->tangents.from + 4 * first, 4, count, &w);
  tangent = normalize3(combine(m.x, m.y, m.z, tangent));
  store_vectors(skinning->tangents.to + 4 * first, 4, count, tangent, w * sign);
}

void WIDE(skin_vertices)(const Skinning *skinning, size_t begin, size_t end) {
  size_t first = begin;
  for (; first + LANES <= end; first += LANES) skin_lanes(skinning, first, LANES);
  if (first < end) skin_lanes(skinning, first, end - first);
}
