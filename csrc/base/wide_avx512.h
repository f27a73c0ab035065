// The primitives of base/wide.h on AVX-512.
#pragma once

#include <immintrin.h>

typedef __mmask16 Mask;

INLINE Floats mul_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE Floats minimum(Floats a, Floats b) { return _mm512_min_ps(a, b); }
INLINE Floats maximum(Floats a, Floats b) { return _mm512_max_ps(a, b); }
INLINE Ints minimum_ints(Ints a, Ints b) { return (Ints)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE Ints maximum_ints(Ints a, Ints b) { return (Ints)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE Floats square_root(Floats a) { return _mm512_sqrt_ps(a); }
INLINE Floats round_down(Floats a) { return _mm512_roundscale_ps(a, _MM_FROUND_FLOOR); }
INLINE Floats round_nearest(Floats a) { return _mm512_roundscale_ps(a, _MM_FROUND_NINT); }
INLINE Ints truncate_to_ints(Floats a) { return (Ints)_mm512_cvttps_epi32(a); }
INLINE Ints round_to_ints(Floats a) { return (Ints)_mm512_cvtps_epi32(a); }

INLINE Mask less(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE Mask less_equal(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE Mask equal(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE Mask less_ints(Ints a, Ints b) { return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b); }
INLINE Mask less_uints(Uints a, Uints b) { return _mm512_cmplt_epu32_mask((__m512i)a, (__m512i)b); }
INLINE Mask equal_ints(Ints a, Ints b) { return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b); }
INLINE Mask mask_not(Mask mask) { return (Mask)~mask; }
INLINE unsigned mask_bits(Mask mask) { return mask; }
INLINE Mask mask_from_bits(unsigned bits) { return (Mask)bits; }
INLINE Floats choose(Mask mask, Floats a, Floats b) { return _mm512_mask_blend_ps(mask, b, a); }

INLINE Floats gather(const float *table, Ints index) {
  return _mm512_i32gather_ps((__m512i)index, table, 4);
}

INLINE Floats lookup8(const float *table, Ints index) {
  return _mm512_permutexvar_ps((__m512i)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
}

INLINE Floats lookup16(const float *table, Ints index) {
  return _mm512_permutexvar_ps((__m512i)index, load(table));
}

INLINE Floats lookup64(const float *table, Ints index) {
  Floats low = _mm512_permutex2var_ps(load(table), (__m512i)index, load(table + 16));
  Floats high = _mm512_permutex2var_ps(load(table + 32), (__m512i)index, load(table + 48));
  return choose(less_ints(index, splat_int(32)), low, high);
}

INLINE __m512 load_four_rows(const float *const *rows, int at) {
  __m512 joined = _mm512_castps128_ps512(_mm_loadu_ps(rows[0] + at));
  joined = _mm512_insertf32x4(joined, _mm_loadu_ps(rows[4] + at), 1);
  joined = _mm512_insertf32x4(joined, _mm_loadu_ps(rows[8] + at), 2);
  return _mm512_insertf32x4(joined, _mm_loadu_ps(rows[12] + at), 3);
}

INLINE void gather_rows(const float *const rows[LANES], int at, Floats out[4]) {
  __m512 a = load_four_rows(rows, at), b = load_four_rows(rows + 1, at);
  __m512 c = load_four_rows(rows + 2, at), d = load_four_rows(rows + 3, at);
  __m512 ab_low = _mm512_unpacklo_ps(a, b), ab_high = _mm512_unpackhi_ps(a, b);
  __m512 cd_low = _mm512_unpacklo_ps(c, d), cd_high = _mm512_unpackhi_ps(c, d);
  out[0] = _mm512_shuffle_ps(ab_low, cd_low, 0x44);
  out[1] = _mm512_shuffle_ps(ab_low, cd_low, 0xEE);
  out[2] = _mm512_shuffle_ps(ab_high, cd_high, 0x44);
  out[3] = _mm512_shuffle_ps(ab_high, cd_high, 0xEE);
}

INLINE Ints load_bytes(const uint8_t *from) {
  return (Ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from));
}

// Merging into `a` avoids the false dependency that the zeroing forms have on AMD processors.
INLINE Floats compress(Mask mask, Floats a) { return _mm512_mask_compress_ps(a, mask, a); }
INLINE Floats expand(Mask mask, Floats a) { return _mm512_mask_expand_ps(a, mask, a); }
INLINE Ints dot_pairs(Ints a, Ints b) { return (Ints)_mm512_madd_epi16((__m512i)a, (__m512i)b); }
INLINE float lowest(Floats a) { return _mm512_reduce_min_ps(a); }
