// The primitives of base/wide.h on AVX2.
#pragma once

#include "base/lane_orders.h"

#include <immintrin.h>

typedef Ints Mask;

INLINE Floats mul_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE Floats minimum(Floats a, Floats b) { return _mm256_min_ps(a, b); }
INLINE Floats maximum(Floats a, Floats b) { return _mm256_max_ps(a, b); }
INLINE Ints minimum_ints(Ints a, Ints b) { return (Ints)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE Ints maximum_ints(Ints a, Ints b) { return (Ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE Floats square_root(Floats a) { return _mm256_sqrt_ps(a); }
INLINE Floats round_down(Floats a) { return _mm256_round_ps(a, _MM_FROUND_FLOOR); }
INLINE Floats round_nearest(Floats a) { return _mm256_round_ps(a, _MM_FROUND_NINT); }
INLINE Ints truncate_to_ints(Floats a) { return (Ints)_mm256_cvttps_epi32(a); }
INLINE Ints round_to_ints(Floats a) { return (Ints)_mm256_cvtps_epi32(a); }

INLINE Mask less(Floats a, Floats b) { return a < b; }
INLINE Mask less_equal(Floats a, Floats b) { return a <= b; }
INLINE Mask equal(Floats a, Floats b) { return a == b; }
INLINE Mask less_ints(Ints a, Ints b) { return a < b; }
INLINE Mask less_uints(Uints a, Uints b) { return a < b; }
INLINE Mask equal_ints(Ints a, Ints b) { return a == b; }
INLINE Mask mask_not(Mask mask) { return ~mask; }
INLINE unsigned mask_bits(Mask mask) { return (unsigned)_mm256_movemask_ps((__m256)mask); }

INLINE Mask mask_from_bits(unsigned bits) {
  Ints lane_bits = {1, 2, 4, 8, 16, 32, 64, 128};
  return (lane_bits & (int32_t)bits) == lane_bits;
}

INLINE Floats choose(Mask mask, Floats a, Floats b) { return _mm256_blendv_ps(b, a, (__m256)mask); }

INLINE Floats gather(const float *table, Ints index) {
  return _mm256_i32gather_ps(table, (__m256i)index, 4);
}

INLINE Floats lookup8(const float *table, Ints index) {
  return _mm256_permutevar8x32_ps(load(table), (__m256i)index);
}

// A blend reads only the sign bit, so shifting a bit of the index there selects by it.
INLINE Floats lookup16(const float *table, Ints index) {
  return choose(index << 28, lookup8(table + 8, index), lookup8(table, index));
}

INLINE Floats lookup64(const float *table, Ints index) {
  Floats low = choose(index << 27, lookup16(table + 16, index), lookup16(table, index));
  Floats high = choose(index << 27, lookup16(table + 48, index), lookup16(table + 32, index));
  return choose(index << 26, high, low);
}

INLINE __m256 load_two_rows(const float *const *rows, int at) {
  return _mm256_loadu2_m128(rows[4] + at, rows[0] + at);
}

INLINE void gather_rows(const float *const rows[LANES], int at, Floats out[4]) {
  __m256 a = load_two_rows(rows, at), b = load_two_rows(rows + 1, at);
  __m256 c = load_two_rows(rows + 2, at), d = load_two_rows(rows + 3, at);
  __m256 ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
  __m256 cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
  out[0] = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
  out[1] = _mm256_shuffle_ps(ab_low, cd_low, 0xEE);
  out[2] = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
  out[3] = _mm256_shuffle_ps(ab_high, cd_high, 0xEE);
}

INLINE Ints load_bytes(const uint8_t *from) {
  return (Ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

INLINE Floats compress(Mask mask, Floats a) {
  return _mm256_permutevar8x32_ps(a, (__m256i)load_bytes(compress_orders[mask_bits(mask)]));
}

INLINE Floats expand(Mask mask, Floats a) {
  return _mm256_permutevar8x32_ps(a, (__m256i)load_bytes(expand_orders[mask_bits(mask)]));
}

INLINE Ints dot_pairs(Ints a, Ints b) { return (Ints)_mm256_madd_epi16((__m256i)a, (__m256i)b); }

INLINE float lowest(Floats a) {
  __m128 half = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
  half = _mm_min_ps(half, _mm_movehl_ps(half, half));
  return _mm_cvtss_f32(_mm_min_ps(half, _mm_movehdup_ps(half)));
}
