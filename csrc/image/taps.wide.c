#include "image/wide_taps.h"

#include "image/lines.h"

// The four words at each lane's texel, in the row that `words` starts.
INLINE void load_words(const float *words, const Quad *quad, TexelFormat format, Floats out[4]) {
  const uint32_t *indices = (const uint32_t *)&quad->index;
  // Hides both pointers from the compiler, which would otherwise keep a row's sixteen indices for
  // the next row and spill them. Loading each again where it is used is cheaper.
  __asm__ volatile("" : "+r"(indices), "+r"(words));
  const float *rows[LANES];
  UNROLL for (int lane = 0; lane < LANES; lane++) {
    rows[lane] = words + (size_t)indices[lane] * (size_t)words_per_texel(format);
  }
  gather_rows(rows, 0, out);
}

INLINE Floats squared(Ints root) { return to_floats(root) * to_floats(root); }

// Green stays shifted; full_values allows for it.
INLINE void unpack_roots(Floats word, Floats texel[4]) {
  texel[0] = squared((Ints)word & FULL_ROOT);
  texel[1] = squared((Ints)word & FULL_ROOT << 11);
  texel[2] = squared((Ints)((Uints)word >> 22));
  texel[3] = splat(1);
}

INLINE void unpack_shorts(const Floats words[2], Floats texel[4]) {
  UNROLL for (int k = 0; k < 4; k++) {
    texel[k] =
        to_floats((Ints)(k % 2 ? (Uints)words[k / 2] >> 16 : (Uints)words[k / 2] & UINT16_MAX));
  }
}

// What stands for 1 in each channel of the sums.
static const float *full_values(TexelFormat format) {
  static const float full[][4] = {[TEXELS_ROOTS] = {FULL_ROOT * FULL_ROOT,
                                                    FULL_ROOT * FULL_ROOT * 0x1p22F,
                                                    FULL_BLUE_ROOT * FULL_BLUE_ROOT, 1},
                                  [TEXELS_SHORTS] = {UINT16_MAX, UINT16_MAX, UINT16_MAX, 1},
                                  [TEXELS_FLOATS] = {1, 1, 1, 1}};
  return full[format];
}

INLINE void add_texel(Sums *sums, const Floats texel[4], Floats weight, TexelFormat format,
                      AlphaRole role) {
  sums->weight += weight;
  if (role != ALPHA_IS_ONE) {
    Floats alpha = format == TEXELS_SHORTS ? texel[3] * (1.0F / UINT16_MAX) : texel[3];
    Floats cover = weight * maximum(alpha, splat(FAINTEST_ALPHA));
    sums->rgba[3] += cover;
    if (role == ALPHA_IS_WEIGHT) weight = cover;
  }
  UNROLL for (int k = 0; k < 3; k++) sums->rgba[k] = mul_add(texel[k], weight, sums->rgba[k]);
}

INLINE void add_pair(Sums *sums, const float *words, const Quad *quad, const Floats weights[2],
                     TexelFormat format, AlphaRole role) {
  Floats loaded[4], texel[4];
  if (format != TEXELS_FLOATS) load_words(words, quad, format, loaded);
  UNROLL for (ptrdiff_t side = 0; side < 2; side++) {
    if (format == TEXELS_ROOTS) unpack_roots(loaded[side], texel);
    if (format == TEXELS_SHORTS) unpack_shorts(loaded + 2 * side, texel);
    if (format == TEXELS_FLOATS) load_words(words + 4 * side, quad, format, texel);
    add_texel(sums, texel, weights[side], format, role);
  }
}

// Neighbouring lanes share cache lines, so a few of them stand for all.
INLINE void prefetch_quad(const Atlas *atlas, const Quad *quad) {
  const uint32_t *indices = (const uint32_t *)&quad->index;
  size_t words = (size_t)words_per_texel(atlas->format);
  const float *top = atlas->words, *bottom = top + (size_t)atlas->stride * words;
  UNROLL for (int lane = 0; lane < LANES; lane += 5) {
    __builtin_prefetch(top + indices[lane] * words);
    __builtin_prefetch(bottom + indices[lane] * words);
  }
}

// While one atlas is added, the next is fetched into the cache.
INLINE void add_queued(Taps *taps, size_t which, TexelFormat format, AlphaRole role) {
  const float *top = taps->atlases[which]->words;
  const float *bottom = top + (ptrdiff_t)taps->atlas->stride * words_per_texel(format);
  const Atlas *next = which + 1 < taps->atlas_count ? taps->atlases[which + 1] : NULL;
  for (size_t i = 0; i < taps->queued; i++) {
    const Quad *quad = &taps->quads[i];
    if (next) prefetch_quad(next, quad);
    Sums sums = {0}, *target = &taps->sums[which][taps->targets[i]];
    add_pair(&sums, top, quad, quad->weights, format, role);
    add_pair(&sums, bottom, quad, quad->weights + 2, format, role);
    UNROLL for (int k = 0; k < 3; k++) target->rgba[k] += sums.rgba[k];
    if (role != ALPHA_IS_ONE) target->rgba[3] += sums.rgba[3];
    target->weight += sums.weight;
  }
}

INLINE void add_queued_in(Taps *taps, size_t which, TexelFormat format) {
  switch (taps->atlases[which]->alpha) {
  case ALPHA_IS_ONE: add_queued(taps, which, format, ALPHA_IS_ONE); break;
  case ALPHA_IS_DATA: add_queued(taps, which, format, ALPHA_IS_DATA); break;
  case ALPHA_IS_WEIGHT: add_queued(taps, which, format, ALPHA_IS_WEIGHT); break;
  }
}

void WIDE(taps_flush)(Taps *taps) {
  for (size_t i = 0; i < taps->queued; i++) prefetch_quad(taps->atlases[0], &taps->quads[i]);
  for (size_t i = 0; i < taps->atlas_count; i++) {
    switch (taps->atlases[i]->format) {
    case TEXELS_ROOTS: add_queued(taps, i, TEXELS_ROOTS, ALPHA_IS_ONE); break;
    case TEXELS_SHORTS: add_queued_in(taps, i, TEXELS_SHORTS); break;
    case TEXELS_FLOATS: add_queued_in(taps, i, TEXELS_FLOATS); break;
    }
  }
  taps->queued = 0;
}

INLINE Floats mean_alpha(const Sums *sums) {
  Floats alpha = minimum(sums->rgba[3] / sums->weight, splat(1));
  return choose(greater(alpha, splat(2 * FAINTEST_ALPHA)), alpha, splat(0));
}

// A bicubic's negative lobes can overshoot, and can cancel the weight that alpha gives.
static void store_means(const Atlas *atlas, const Sums *sums, int count, float *const rgba[4]) {
  AlphaRole role = atlas->alpha;
  const float *full = full_values(atlas->format);
  const float scales[3] = {1 / full[0], 1 / full[1], 1 / full[2]};
  float high = atlas->format == TEXELS_FLOATS ? 1e36F : 1, low = high > 1 ? -high : 0;
  for (int first = 0; first < count; first += LANES, sums++) {
    Floats divisor = role == ALPHA_IS_WEIGHT ? sums->rgba[3] : sums->weight;
    Floats inverse = choose(greater(divisor, splat(0)), 1.0F / divisor, splat(0));
    UNROLL for (int k = 0; k < 3; k++) {
      store(rgba[k] + first, clamp(sums->rgba[k] * scales[k] * inverse, low, high));
    }
    if (rgba[3]) store(rgba[3] + first, role == ALPHA_IS_ONE ? splat(1) : mean_alpha(sums));
  }
}

void WIDE(taps_finish)(Taps *taps, int count, float *const *rgba) {
  WIDE(taps_flush)(taps);
  for (size_t i = 0; i < taps->atlas_count; i++)
    store_means(taps->atlases[i], taps->sums[i], count, rgba + 4 * i);
}
