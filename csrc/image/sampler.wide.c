// The seven filters, each as the quads of texels that it weighs.
#include "image/wide_taps.h"

// How far apart, in texels, the anisotropic filter's probes may lie.
static const float PROBE_SPACING = 1.5F;

// EWA's ellipse has this squared radius in pixels, plus this one in texels for reconstruction.
static const float EWA_PIXELS = 0.5F, EWA_TEXELS = 0.75F;

// The change of the coordinates from pixel to pixel, in texels of the first level.
typedef struct Steps {
  Floats u_x, v_x, u_y, v_y;
} Steps;

// A pixel's footprint: a circle of squared diameter `minor2`, drawn out along (u, v).
typedef struct Ellipse {
  Floats minor2, u, v;
} Ellipse;

INLINE Floats squared_length(Floats a, Floats b) { return mul_add(a, a, b * b); }
INLINE Floats round_up(Floats a) { return -round_down(-a); }

// The level at which a texel is as wide as a footprint of that squared size. A float's bits are
// its logarithm, drawn straight between powers of two: within 0.05 of a level, and far quicker.
INLINE Floats detail_of(Floats size2) {
  return mul_add(to_floats((Ints)size2), splat(0x1p-24F), splat(-63.5F));
}

// From 0 to 1, whatever the coordinate.
INLINE Floats wrapped(Floats t, Wrap wrap) {
  if (wrap == WRAP_REPEAT) return maximum(t - round_down(t), splat(0));
  if (wrap == WRAP_MIRROR) t = absolute(mul_add(round_nearest(t * 0.5F), splat(-2), t));
  return clamp(t, 0, 1);
}

INLINE Steps steps_at(const Atlas *atlas, const Footprints *at, int first) {
  float width = (float)atlas->width, height = (float)atlas->height;
  return (Steps){load(at->du_dx + first) * width, load(at->dv_dx + first) * height,
                 load(at->du_dy + first) * width, load(at->dv_dy + first) * height};
}

INLINE void add_nearest(Taps *taps, Level level, Floats u, Floats v) {
  Floats x = minimum(round_down(u * level.width), level.width - 1.0F);
  Floats y = maximum(level.height - 1.0F - round_down(v * level.height), splat(0));
  add_quad(taps, texel_index(taps, level, x, y), splat(1), splat(0), splat(0), splat(0));
}

// Returns the first of the four texels that `weights` belong to.
INLINE Floats catmull_rom(Floats position, Floats size, Wrap wrap, Floats weights[4]) {
  if (wrap == WRAP_CLAMP) position = minimum(maximum(position, splat(0)), size - 1.0F);
  Floats whole = round_down(position), t = position - whole, s = 1.0F - t;
  weights[0] = -0.5F * t * s * s;
  weights[1] = mul_add(t * t, mul_add(t, splat(1.5F), splat(-2.5F)), splat(1));
  weights[2] = mul_add(s * s, mul_add(s, splat(1.5F), splat(-2.5F)), splat(1));
  weights[3] = -0.5F * s * t * t;
  return whole - 1.0F;
}

INLINE void add_bicubic(Taps *taps, Level level, Floats u, Floats v, Floats weight) {
  const Atlas *atlas = taps->atlas;
  Floats across[4], down[4];
  Floats x = catmull_rom(position_x(level, u), level.width, atlas->wrap[0], across);
  Floats y = catmull_rom(position_y(level, v), level.height, atlas->wrap[1], down);
  Ints index = texel_index(taps, level, x, y);
  UNROLL for (int j = 0; j < 4; j += 2) {
    UNROLL for (int i = 0; i < 4; i += 2) {
      add_separable(taps, index + (j * atlas->stride + i), across[i], across[i + 1],
                    down[j] * weight, down[j + 1] * weight);
    }
  }
}

INLINE void add_level(Taps *taps, Ints face, Ints number, Floats u, Floats v, Floats weight) {
  const Atlas *atlas = taps->atlas;
  Level level = mipmap_level(atlas, number);
  level.origin += face * atlas->face_stride;
  if (atlas->filter == FILTER_NEAREST) {
    add_nearest(taps, level, u, v);
  } else if (atlas->filter == FILTER_BICUBIC) {
    add_bicubic(taps, level, u, v, weight);
  } else {
    add_bilinear(taps, level, u, v, weight);
  }
}

// For a level that the caller chose, with no footprint to follow.
INLINE void add_chosen_level(Taps *taps, Ints face, Floats u, Floats v, Floats detail) {
  if (taps->atlas->filter == FILTER_NEAREST) detail = round_down(detail + 0.5F);
  Blend blend = blend_levels(detail, taps->atlas->last_level);
  add_level(taps, face, blend.fine, u, v, 1.0F - blend.share);
  if (any_weight(blend.share)) add_level(taps, face, blend.coarse, u, v, blend.share);
}

// Williams, "Pyramidal Parametrics": the level follows the longer of the two steps.
INLINE Floats trilinear_detail(Steps s) {
  return detail_of(maximum(squared_length(s.u_x, s.v_x), squared_length(s.u_y, s.v_y)));
}

INLINE void add_trilinear(Taps *taps, Floats u, Floats v, Blend blend) {
  add_bilinear(taps, mipmap_level(taps->atlas, blend.fine), u, v, 1.0F - blend.share);
  if (any_weight(blend.share))
    add_bilinear(taps, mipmap_level(taps->atlas, blend.coarse), u, v, blend.share);
}

// Each axis has a level of its own.
INLINE void add_ripmap(Taps *taps, Floats u, Floats v, Steps s) {
  const Atlas *atlas = taps->atlas;
  Blend x = blend_levels(detail_of(squared_length(s.u_x, s.u_y)), atlas->last_level);
  Blend y = blend_levels(detail_of(squared_length(s.v_x, s.v_y)), atlas->last_level);
  UNROLL for (int corner = 0; corner < 4; corner++) {
    bool coarse_x = corner & 1, coarse_y = corner & 2;
    Floats weight = (coarse_x ? x.share : 1.0F - x.share) * (coarse_y ? y.share : 1.0F - y.share);
    if (!any_weight(weight)) continue;
    Level level = ripmap_level(atlas, coarse_x ? x.coarse : x.fine, coarse_y ? y.coarse : y.fine);
    add_bilinear(taps, level, u, v, weight);
  }
}

// The squared axes are the eigenvalues of [uu uv; uv vv]. The minor one is widened to a texel,
// and to what the anisotropy allows. Past the last level, and in surplus lanes, it is a circle.
INLINE Ellipse ellipse_of(const Atlas *atlas, Steps s, Mask wanted) {
  const float huge = 1e15F;
  Floats uu = minimum(squared_length(s.u_x, s.u_y), splat(huge));
  Floats vv = minimum(squared_length(s.v_x, s.v_y), splat(huge));
  Floats uv = clamp(mul_add(s.u_x, s.v_x, s.u_y * s.v_y), -huge, huge);
  Floats lean = 0.5F * (uu - vv), mean = 0.5F * (uu + vv);
  Floats gap = square_root(squared_length(lean, uv)), major2 = mean + gap;
  Floats thinnest = major2 * (1.0F / (float)(atlas->anisotropy * atlas->anisotropy));
  Floats minor2 = maximum(maximum(mean - gap, thinnest), splat(1));
  Floats widest = splat((float)(1 << 2 * atlas->last_level));
  Floats stretch2 =
      choose(wanted & less(minor2, widest), maximum(major2 - minor2, splat(0)), splat(0));
  Floats share = stretch2 / maximum(gap + gap, splat(1e-9F));
  Floats u = square_root(maximum(gap + lean, splat(0)) * share);
  Floats v = square_root(maximum(gap - lean, splat(0)) * share);
  return (Ellipse){minimum(minor2, widest), u, choose(less(uv, splat(0)), -v, v)};
}

// 2 to the power of minus `level`.
INLINE Floats level_scale(Ints level) { return (Floats)((127 - level) << 23); }

// Evenly spaced bilinear lookups along an ellipse's length, on one level.
typedef struct Probes {
  Ints level;
  Floats count;  // 0 if the level has no weight
  Floats weight; // of each
  Floats step_u, step_v;
} Probes;

INLINE Probes probes_on(Ints level, Floats weight, Floats length, Floats along_u, Floats along_v) {
  Floats count = clamp(round_up(length * level_scale(level)), 1, 2 * MAX_ANISOTROPY);
  Floats share = 1.0F / count;
  return (Probes){level, choose(greater(weight, splat(0)), count, splat(0)), weight * share,
                  along_u * share, along_v * share};
}

// The coarser level needs half as many probes.
INLINE void plan_probes(const Atlas *atlas, Ellipse e, Probes probes[2]) {
  Blend blend = blend_levels(detail_of(e.minor2), atlas->last_level);
  Floats length = square_root(squared_length(e.u, e.v)) * (1 / PROBE_SPACING);
  Floats along_u = e.u * (1 / (float)atlas->width), along_v = e.v * (1 / (float)atlas->height);
  probes[0] = probes_on(blend.fine, 1.0F - blend.share, length, along_u, along_v);
  probes[1] = probes_on(blend.coarse, blend.share, length, along_u, along_v);
}

INLINE void add_probes(Taps *taps, Floats u, Floats v, const Probes *probes) {
  const Wrap wrap_u = taps->atlas->wrap[0], wrap_v = taps->atlas->wrap[1];
  Level level = mipmap_level(taps->atlas, probes->level);
  Floats offset = 0.5F - 0.5F * probes->count;
  for (Floats left = probes->count; any_weight(left); left -= 1.0F, offset += 1.0F)
    add_bilinear(taps, level, wrapped(mul_add(offset, probes->step_u, u), wrap_u),
                 wrapped(mul_add(offset, probes->step_v, v), wrap_v),
                 choose(greater(left, splat(0)), probes->weight, splat(0)));
}

// Moves the two texels from `*first` on into the level and its border, and gives the positions,
// measured from `centre`, that they then stand for: a mirror swaps them.
INLINE void wrap_pair(Floats *first, Floats centre, Floats size, Wrap wrap, Floats offsets[2]) {
  Floats at = *first, swap = splat(0);
  if (wrap != WRAP_CLAMP) {
    Floats period = wrap == WRAP_MIRROR ? size + size : size;
    at = mul_add(-round_down(at / period), period, at);
    Mask mirrored = greater_equal(at, size);
    swap = choose(mirrored, splat(1), swap);
    at = choose(mirrored, period - 2.0F - at, at);
  }
  offsets[0] = *first - centre + swap;
  offsets[1] = *first - centre + (1.0F - swap);
  *first = minimum(maximum(at, splat(-BORDER)), size);
}

// An ellipse on a level's grid. At (dx, dy) from its centre the squared radius, 1 on the rim, is
// ((dx - slope * dy) / half_width)^2 + (dy / half_height)^2.
typedef struct Gaussian {
  Floats x, y, slope, half_width, half_height;
} Gaussian;

INLINE Gaussian gaussian_on(const Atlas *atlas, Level level, Floats u, Floats v, Ellipse e) {
  Floats scale_x = level.width / (float)atlas->width, scale_y = level.height / (float)atlas->height;
  Floats scale = minimum(scale_x, scale_y); // a side that is down to one texel stops shrinking
  Floats x = e.u * scale, y = -e.v * scale;
  Floats round = mul_add(e.minor2 * scale * scale, splat(EWA_PIXELS), splat(EWA_TEXELS));
  Floats xx = mul_add(x * EWA_PIXELS, x, round), yy = mul_add(y * EWA_PIXELS, y, round);
  Floats xy = x * EWA_PIXELS * y, slope = xy / yy;
  return (Gaussian){position_x(level, u), position_y(level, v), slope,
                    square_root(maximum(xx - xy * slope, round)), square_root(yy)};
}

// Close to exp(-2 r^2) less its value on the rim.
INLINE Floats gaussian_weight(Floats radius2) {
  Floats inside = maximum(1.0F - radius2, splat(0));
  return inside * mul_add(inside * inside, splat(0.6F), splat(0.4F));
}

INLINE void add_gaussian_rows(Taps *taps, Level level, const Gaussian *g, Floats y, Floats weight) {
  const Wrap *wrap = taps->atlas->wrap;
  Floats middle = mul_add(g->slope, y + 0.5F - g->y, g->x), dy[2], dx[2], weights[4];
  Floats reach = mul_add(absolute(g->slope), splat(0.5F), g->half_width);
  Floats narrow = 1.0F / g->half_width, flat = 1.0F / g->half_height;
  wrap_pair(&y, g->y, level.height, wrap[1], dy);
  for (Floats x = round_up(middle - reach);; x += 2.0F) {
    weight = choose(less(x, middle + reach), weight, splat(0));
    if (!any_weight(weight)) return;
    Floats left = x;
    wrap_pair(&left, g->x, level.width, wrap[0], dx);
    UNROLL for (int k = 0; k < 4; k++) {
      Floats across = mul_add(-g->slope, dy[k / 2], dx[k % 2]) * narrow;
      weights[k] = weight * gaussian_weight(squared_length(across, dy[k / 2] * flat));
    }
    add_quad(taps, texel_index(taps, level, left, y), weights[0], weights[1], weights[2],
             weights[3]);
  }
}

static void add_gaussian(Taps *taps, Ints number, Floats u, Floats v, Ellipse e, Floats weight) {
  Level level = mipmap_level(taps->atlas, number);
  Gaussian g = gaussian_on(taps->atlas, level, u, v, e);
  weight /= g.half_width * g.half_height;
  for (Floats y = round_up(g.y - g.half_height);; y += 2.0F) {
    weight = choose(less(y, g.y + g.half_height), weight, splat(0));
    if (!any_weight(weight)) return;
    add_gaussian_rows(taps, level, &g, y, weight);
  }
}

// Greene and Heckbert's elliptical weighted average: every texel under the footprint counts.
INLINE void add_ewa(Taps *taps, Floats u, Floats v, Ellipse ellipse) {
  Blend blend = blend_levels(detail_of(ellipse.minor2), taps->atlas->last_level);
  add_gaussian(taps, blend.fine, u, v, ellipse, 1.0F - blend.share);
  if (any_weight(blend.share)) add_gaussian(taps, blend.coarse, u, v, ellipse, blend.share);
}

// The centre of a long footprint: near the texture, but neither mirrored nor held at an edge.
INLINE Floats unfolded(Floats t, Wrap wrap) {
  if (wrap != WRAP_CLAMP) t = mul_add(round_nearest(t * 0.5F), splat(-2), t);
  return clamp(t, -2, 3);
}

// Each filter below takes its stages in separate loops over the batch. One long chain of dependent
// steps for each vector would leave the processor waiting.
enum { VECTORS = BATCH / LANES };

INLINE Floats wrapped_u(const Taps *taps, const Footprints *at, int first) {
  return wrapped(load(at->u + first), taps->atlas->wrap[0]);
}

INLINE Floats wrapped_v(const Taps *taps, const Footprints *at, int first) {
  return wrapped(load(at->v + first), taps->atlas->wrap[1]);
}

static void sample_chosen_levels(Taps *taps, const Footprints *at, const int32_t *faces,
                                 int count) {
  for (int first = 0; first < count; first += LANES) {
    taps_turn_to(taps, first);
    Ints face = faces ? load_ints(faces + first) : splat_int(0);
    Floats u = wrapped_u(taps, at, first), v = wrapped_v(taps, at, first);
    if (at->level) {
      add_chosen_level(taps, face, u, v, load(at->level + first));
    } else {
      add_level(taps, face, splat_int(0), u, v, splat(1));
    }
  }
}

static void sample_trilinear(Taps *taps, const Footprints *at, int count) {
  const Atlas *atlas = taps->atlas;
  Blend blends[VECTORS];
  for (int first = 0, i = 0; first < count; first += LANES, i++)
    blends[i] = blend_levels(trilinear_detail(steps_at(atlas, at, first)), atlas->last_level);
  for (int first = 0, i = 0; first < count; first += LANES, i++) {
    taps_turn_to(taps, first);
    add_trilinear(taps, wrapped_u(taps, at, first), wrapped_v(taps, at, first), blends[i]);
  }
}

static void sample_ripmap(Taps *taps, const Footprints *at, int count) {
  for (int first = 0; first < count; first += LANES) {
    taps_turn_to(taps, first);
    add_ripmap(taps, wrapped_u(taps, at, first), wrapped_v(taps, at, first),
               steps_at(taps->atlas, at, first));
  }
}

static void measure_ellipses(const Atlas *atlas, const Footprints *at, int count,
                             Ellipse *ellipses) {
  for (int first = 0; first < count; first += LANES)
    *ellipses++ = ellipse_of(atlas, steps_at(atlas, at, first), first_lanes(count - first));
}

static void sample_anisotropic(Taps *taps, const Footprints *at, int count) {
  Ellipse ellipses[VECTORS];
  Probes probes[VECTORS][2];
  measure_ellipses(taps->atlas, at, count, ellipses);
  for (int first = 0, i = 0; first < count; first += LANES, i++)
    plan_probes(taps->atlas, ellipses[i], probes[i]);
  for (int first = 0, i = 0; first < count; first += LANES, i++) {
    taps_turn_to(taps, first);
    UNROLL for (int k = 0; k < 2; k++) {
      add_probes(taps, load(at->u + first), load(at->v + first), &probes[i][k]);
    }
  }
}

static void sample_ewa(Taps *taps, const Footprints *at, int count) {
  const Atlas *atlas = taps->atlas;
  Ellipse ellipses[VECTORS];
  measure_ellipses(atlas, at, count, ellipses);
  for (int first = 0, i = 0; first < count; first += LANES, i++) {
    taps_turn_to(taps, first);
    add_ewa(taps, unfolded(load(at->u + first), atlas->wrap[0]),
            unfolded(load(at->v + first), atlas->wrap[1]), ellipses[i]);
  }
}

// Whether no pixel covers more than a texel, which leaves the anisotropic filter one probe each.
static bool is_magnified(const Atlas *atlas, const Footprints *at, int count) {
  for (int first = 0; first < count; first += LANES) {
    Steps s = steps_at(atlas, at, first);
    Floats longer = maximum(squared_length(s.u_x, s.u_y), squared_length(s.v_x, s.v_y));
    Floats major2_bound = longer + absolute(mul_add(s.u_x, s.v_x, s.u_y * s.v_y));
    if (any(mask_not(less(major2_bound, splat(0.99F))) & first_lanes(count - first))) return false;
  }
  return true;
}

static void sample(Taps *taps, const Footprints *at, const int32_t *faces, int count) {
  TextureFilter filter = at->du_dx && !at->level ? taps->atlas->filter : FILTER_BILINEAR;
  if (filter == FILTER_ANISOTROPIC && is_magnified(taps->atlas, at, count))
    filter = FILTER_BILINEAR;
  switch (filter) {
  case FILTER_TRILINEAR: sample_trilinear(taps, at, count); break;
  case FILTER_RIPMAP: sample_ripmap(taps, at, count); break;
  case FILTER_ANISOTROPIC: sample_anisotropic(taps, at, count); break;
  case FILTER_EWA: sample_ewa(taps, at, count); break;
  default: sample_chosen_levels(taps, at, faces, count);
  }
}

void WIDE(atlas_sample)(const Atlas *atlas, const Footprints *footprints, const int32_t *faces,
                        int count, float *const rgba[4]) {
  Taps taps;
  taps_begin(&taps, atlas);
  sample(&taps, footprints, faces, count);
  WIDE(taps_finish)(&taps, count, rgba);
}

void WIDE(texture_sample)(const Texture *texture, TextureUse use, const Footprints *footprints,
                          int count, float *const rgba[4]) {
  WIDE(atlas_sample)(texture_atlas(texture, use), footprints, NULL, count, rgba);
}

void WIDE(sample_alike)(const Atlas *const *atlases, int atlas_count, const Footprints *footprints,
                        int count, float *const *rgba) {
  Taps taps;
  taps_begin(&taps, atlases[0]);
  for (int i = 1; i < atlas_count; i++) taps.atlases[taps.atlas_count++] = atlases[i];
  sample(&taps, footprints, NULL, count);
  WIDE(taps_finish)(&taps, count, rgba);
}
