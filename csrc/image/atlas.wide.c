// Writing an atlas's texels: the first level from colours, and each further one from the last.
#include "image/wide_taps.h"
#include "math/wide_exponential.h"

// Leaves room to sum many texels without overflow.
static const float BRIGHTEST = 1e30F;

INLINE Uints quantize(Floats value, float full) { return (Uints)round_to_ints(value * full); }

INLINE Floats pack_roots(const Floats rgba[4]) {
  return (Floats)(quantize(square_root(rgba[0]), FULL_ROOT) |
                  quantize(square_root(rgba[1]), FULL_ROOT) << 11 |
                  quantize(square_root(rgba[2]), FULL_BLUE_ROOT) << 22);
}

INLINE Floats pack_shorts(Floats low, Floats high) {
  return (Floats)(quantize(low, UINT16_MAX) | quantize(high, UINT16_MAX) << 16);
}

INLINE void interleave(float *to, const Floats *words, int width, int count) {
  for (int lane = 0; lane < count; lane++) {
    UNROLL for (int k = 0; k < width; k++) {
      memcpy(to++, (const float *)&words[k] + lane, sizeof(float));
    }
  }
}

// Writes at most LANES of the `count` texels that remain.
INLINE void store_texels(Atlas *atlas, int index, const Floats rgba[4], int count) {
  float *to = texel_address(atlas, index);
  count = count < LANES ? count : LANES;
  if (atlas->format == TEXELS_FLOATS) {
    interleave(to, rgba, 4, count);
  } else if (atlas->format == TEXELS_SHORTS) {
    interleave(to, (Floats[]){pack_shorts(rgba[0], rgba[1]), pack_shorts(rgba[2], rgba[3])}, 2,
               count);
  } else if (count < LANES) {
    interleave(to, (Floats[]){pack_roots(rgba)}, 1, count);
  } else {
    store(to, pack_roots(rgba));
  }
}

INLINE Floats finite_part(Floats value) {
  return choose(equal(value, value), clamp(value, -BRIGHTEST, BRIGHTEST), splat(0));
}

INLINE Floats srgb_curve(Floats linear) {
  Floats power = exp2_clamped(log2_of_positive(absolute(linear)) * (1 / 2.4F));
  return choose(less(linear, splat(0.0031308F)), linear * 12.92F, power * 1.055F - 0.055F);
}

void WIDE(atlas_store)(Atlas *atlas, int index, const Color *colors, int count, bool recurve) {
  for (int first = 0; first < count; first += LANES) {
    const float *pixels[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) pixels[lane] = &colors[first + lane].r;
    Floats rgba[4];
    gather_rows(pixels, 0, rgba);
    if (atlas->format == TEXELS_FLOATS) {
      UNROLL for (int k = 0; k < 3; k++) {
        rgba[k] = recurve ? srgb_curve(finite_part(rgba[k])) : finite_part(rgba[k]);
      }
      rgba[3] = clamp(rgba[3], 0, 1);
    }
    store_texels(atlas, index + first, rgba, count - first);
  }
}

// The texels along one axis that a smaller level's texel covers, each weighted by its overlap.
typedef struct Coverage {
  Ints first;
  Floats weights[4];
  int pairs;
} Coverage;

INLINE Coverage coverage(Ints at, int from, int to) {
  if (from == to) return (Coverage){at, {splat(1)}, 1};
  if (from % 2 == 0) return (Coverage){2 * at, {splat(0.5F), splat(0.5F)}, 1};
  float size = (float)from;
  Floats before = to_floats(to - at) / size, after = to_floats(at + 1) / size;
  return (Coverage){2 * at, {before, splat((float)to / size), after}, 2};
}

void WIDE(atlas_reduce)(Atlas *atlas, Region from, Region to, int x, int y, int count) {
  Taps taps;
  taps_begin(&taps, atlas);
  Coverage rows = coverage(splat_int(y), from.height, to.height);
  for (int first = 0; first < count; first += LANES) {
    Ints at = minimum_ints(lane_numbers() + (x + first), splat_int(to.width - 1));
    Coverage columns = coverage(at, from.width, to.width);
    taps_turn_to(&taps, first);
    for (int j = 0; j < 2 * rows.pairs; j += 2)
      for (int i = 0; i < 2 * columns.pairs; i += 2)
        add_separable(&taps, from.origin + (rows.first + j) * atlas->stride + columns.first + i,
                      columns.weights[i], columns.weights[i + 1], rows.weights[j],
                      rows.weights[j + 1]);
  }
  float means[4][BATCH];
  WIDE(taps_finish)(&taps, count, (float *[]){means[0], means[1], means[2], means[3]});
  for (int first = 0; first < count; first += LANES) {
    Floats rgba[4];
    UNROLL for (int k = 0; k < 4; k++) rgba[k] = load(means[k] + first);
    store_texels(atlas, to.origin + y * atlas->stride + x + first, rgba, count - first);
  }
}
