// Exposure, and the curves that fit bright light into the range of a screen.
#include "shading/wide_shading.h"

// Khronos PBR Neutral: colours pass almost unchanged up to a knee, then compress and whiten.
INLINE Floats3 neutral(Floats3 c) {
  const float knee = 0.76F, headroom = 1 - knee;
  Floats least = minimum(c.x, minimum(c.y, c.z));
  Floats toe = choose(less(least, splat(0.08F)), least - 6.25F * least * least, splat(0.04F));
  c = sub3(c, (Floats3){toe, toe, toe});
  Floats peak = maximum(c.x, maximum(c.y, c.z));
  Floats fitted = 1.0F - headroom * headroom / (peak + (headroom - knee));
  Floats kept = 1.0F / mul_add(peak - fitted, splat(0.15F), splat(1));
  Floats white = fitted * (1.0F - kept);
  Floats3 compressed = scale_add3(c, kept * fitted / peak, (Floats3){white, white, white});
  return choose3(less(peak, splat(knee)), c, compressed);
}

// Narkowicz's fit to the ACES film curve.
INLINE Floats aces(Floats x) {
  x *= 0.6F;
  return clamp(x * mul_add(x, splat(2.51F), splat(0.03F)) /
                   mul_add(x, mul_add(x, splat(2.43F), splat(0.59F)), splat(0.14F)),
               0, 1);
}

void WIDE(tonemap)(const Illumination *illumination, const Operand from[3], int count,
                   Column to[3]) {
  for (int i = 0; i < count; i += LANES) {
    Floats3 c = scale3(fetch3(from, i), splat(illumination->exposure));
    if (illumination->tonemap != TONEMAP_NONE)
      c = (Floats3){clamp(c.x, 0, 1e9F), clamp(c.y, 0, 1e9F), clamp(c.z, 0, 1e9F)};
    if (illumination->tonemap == TONEMAP_NEUTRAL) c = neutral(c);
    if (illumination->tonemap == TONEMAP_ACES) c = (Floats3){aces(c.x), aces(c.y), aces(c.z)};
    store3(to, i, c);
  }
}
