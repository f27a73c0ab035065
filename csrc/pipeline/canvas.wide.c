// Blending shaded fragments into the tile's colours.
#include "image/wide_encode.h"
#include "pipeline/wide_desk.h"

// `source` has premultiplied alpha.
INLINE void blend_into(Floats target[4], const Floats source[4], unsigned lanes, Blend blend) {
  Mask mask = mask_from_bits(lanes);
  Floats rest = 1.0F - source[3];
  UNROLL for (int k = 0; k < 4; k++) {
    Floats blended = source[k];
    if (blend == BLEND_ALPHA || (blend == BLEND_ADD && k == 3))
      blended = mul_add(target[k], rest, source[k]);
    if (blend == BLEND_ADD && k < 3) blended = target[k] + source[k];
    if (blend == BLEND_MULTIPLY) blended = k < 3 ? target[k] * (source[k] + rest) : target[k];
    target[k] = choose(mask, blended, target[k]);
  }
}

INLINE void copy_color(Floats to[4], const Floats from[4]) {
  UNROLL for (int k = 0; k < 4; k++) to[k] = from[k];
}

INLINE void paint_span(Canvas *canvas, const Span *span, const Floats source[4],
                       const Floats backdrop[4], Blend blend, int samples) {
  int block = span->block;
  Floats *first = canvas->colors[0][block];
  BlockState state = canvas->states[block];
  canvas->painted[block] |= span->lanes;
  if (state == BLOCK_BLANK) copy_color(first, backdrop);
  if (samples == 1 || (span->whole && state != BLOCK_SPLIT)) {
    blend_into(first, source, span->lanes, blend);
    canvas->states[block] = BLOCK_WHOLE;
    return;
  }
  for (int s = 1; s < samples && state != BLOCK_SPLIT; s++)
    copy_color(canvas->colors[s][block], first);
  for (int s = 0; s < samples; s++)
    blend_into(canvas->colors[s][block], source, lanes_at_sample(span, s), blend);
  canvas->states[block] = BLOCK_SPLIT;
}

INLINE void paint_spans(Desk *desk, const Operand given[4], Blend blend, bool opaque, int samples) {
  const Operand rgba[4] = {given[0], given[1], given[2], given[3]};
  Color c = desk->job->background.color;
  const Floats backdrop[4] = {splat(c.r * c.a), splat(c.g * c.a), splat(c.b * c.a), splat(c.a)};
  bool clamped = desk->job->target.clamped;
  const Span *span = desk->queue.spans, *end = span + desk->queue.span_count;
  for (int first = 0; span < end; first += __builtin_popcount(span++->lanes)) {
    Floats source[4];
    source[3] = opaque ? splat(1) : unpack(span, rgba[3], first);
    UNROLL for (int k = 0; k < 3; k++) {
      source[k] = unpack(span, rgba[k], first);
      if (clamped) source[k] = clamp(source[k], 0, 1);
      if (!opaque) source[k] *= source[3];
    }
    if (blend == BLEND_NONE && span->whole && span->lanes == ALL_LANES) {
      copy_color(desk->canvas.colors[0][span->block], source);
      desk->canvas.states[span->block] = BLOCK_WHOLE;
      desk->canvas.painted[span->block] = ALL_LANES;
    } else {
      paint_span(&desk->canvas, span, source, backdrop, blend, samples);
    }
  }
}

// As a multiple of 2^-20, so that a pixel's sum is exact in whatever order its fragments come.
INLINE Floats coarsened(Floats color) { return (clamp(color, 0, 1) + 8.0F) - 8.0F; }

INLINE void mix_span(Canvas *canvas, const Span *span, const Floats rgb[3], int samples) {
  Floats share = splat(0), *sums = canvas->colors[0][span->block];
  UNROLL for (int s = 0; s < samples; s++) {
    share = choose(mask_from_bits(span->samples[s]), share + 1.0F / (float)samples, share);
  }
  Mask begun = mask_from_bits(canvas->painted[span->block]);
  UNROLL for (int k = 0; k < 3; k++) {
    sums[k] = mul_add(expand(mask_from_bits(span->lanes), rgb[k]), share,
                      choose(begun, sums[k], splat(0)));
  }
  sums[3] = share + choose(begun, sums[3], splat(0));
}

// With several samples, an opaque span is only whole if it fills its block.
INLINE void mix_spans(Desk *desk, const Operand given[3], bool srgb, int samples) {
  const Operand rgb[3] = {given[0], given[1], given[2]};
  Canvas *canvas = &desk->canvas;
  const Span *span = desk->queue.spans, *end = span + desk->queue.span_count;
  for (int first = 0; span < end; first += __builtin_popcount(span++->lanes)) {
    Floats color[4] = {[3] = splat(1)};
    UNROLL for (int k = 0; k < 3; k++) color[k] = coarsened(fetch(rgb[k], first));
    if (span->whole) {
      canvas->pixels[span->block] = encode_rgba8(color, srgb);
    } else {
      mix_span(canvas, span, color, samples);
      canvas->painted[span->block] |= span->lanes;
    }
  }
}

INLINE void encode_spans(Desk *desk, const Operand given[3], bool srgb) {
  const Operand rgb[3] = {given[0], given[1], given[2]};
  float *encoded = desk->shading.color[3].at;
  for (int i = 0, count = desk->queue.count; i < count; i += LANES) {
    Floats rgba[4] = {fetch(rgb[0], i), fetch(rgb[1], i), fetch(rgb[2], i), splat(1)};
    store_ints(encoded + i, encode_rgba8(rgba, srgb));
  }
  const Span *span = desk->queue.spans, *end = span + desk->queue.span_count;
  for (int first = 0; span < end; first += __builtin_popcount(span++->lanes)) {
    Ints *pixels = &desk->canvas.pixels[span->block];
    *pixels = choose_ints(mask_from_bits(span->lanes), (Ints)unpack(span, varying(encoded), first),
                          *pixels);
  }
}

static void paint_layer(Desk *desk, const Operand rgba[4]) {
  bool opaque = !rgba[3].index_mask && rgba[3].at[0] == 1;
  int samples = desk->tile.samples;
  if (desk->blend == BLEND_NONE && opaque) {
    paint_spans(desk, rgba, BLEND_NONE, true, samples);
  } else if (desk->blend == BLEND_ALPHA && samples == 1) {
    paint_spans(desk, rgba, BLEND_ALPHA, false, 1);
  } else if (desk->blend == BLEND_ALPHA) {
    paint_spans(desk, rgba, BLEND_ALPHA, false, samples);
  } else {
    paint_spans(desk, rgba, desk->blend, false, samples);
  }
}

void WIDE(canvas_paint)(Desk *desk, const Operand rgba[4]) {
  CanvasMode mode = desk->canvas.mode;
  bool srgb = desk->job->target.srgb;
  if (mode == CANVAS_LAYERED) paint_layer(desk, rgba);
  if (mode == CANVAS_MIXED && desk->tile.samples == 4) mix_spans(desk, rgba, srgb, 4);
  if (mode == CANVAS_MIXED && desk->tile.samples == 8) mix_spans(desk, rgba, srgb, 8);
  if (mode == CANVAS_ENCODED && srgb) encode_spans(desk, rgba, true);
  if (mode == CANVAS_ENCODED && !srgb) encode_spans(desk, rgba, false);
}
