#include "movie/nv12.h"

#include "base/wide.h"

typedef uint64_t LanePairs __attribute__((vector_size(4 * LANES)));
typedef uint8_t LaneBytes __attribute__((vector_size(LANES)));

enum { FRACTION_BITS = 15 };

#define RED 0.2126
#define BLUE 0.0722
#define GREEN (1 - RED - BLUE)

// Pixels, or weights for them, with each channel in 16 bits.
typedef struct Channels {
  Ints red_blue, green;
} Channels;

INLINE Channels channels_of(Ints pixels) {
  return (Channels){pixels & 0x00FF00FF, pixels >> 8 & 0xFF};
}

INLINE Channels weights_of(double red, double green, double blue, double range) {
  double scale = range / 255 * (1 << FRACTION_BITS);
  int32_t low = (uint16_t)(int)(red * scale), high = (int)(blue * scale);
  return (Channels){splat_int(high * 65536 + low), splat_int((int)(green * scale))};
}

INLINE Ints weigh(Channels pixels, Channels weights, int zero, int shift) {
  Ints sum = dot_pairs(pixels.red_blue, weights.red_blue) + dot_pairs(pixels.green, weights.green);
  return (sum + (zero << shift) + (1 << (shift - 1))) >> shift;
}

INLINE void store_codes(uint8_t *to, int room, Ints codes) {
  LaneBytes bytes = __builtin_convertvector(codes, LaneBytes);
  if (room >= LANES) {
    memcpy(to, &bytes, LANES);
  } else {
    memcpy(to, &bytes, (size_t)room);
  }
}

// Both lanes of a pair get the sum of their square.
INLINE Ints sum_squares(Ints top, Ints bottom) {
  LanePairs columns = (LanePairs)(top + bottom);
  return (Ints)columns + (Ints)(columns << 32 | columns >> 32);
}

void WIDE(convert_to_nv12)(const uint32_t *rows, int width, uint8_t *luma, uint8_t *chroma) {
  Channels brightness = weights_of(RED, GREEN, BLUE, 219);
  Channels blue = weights_of(-RED, -GREEN, 1 - BLUE, 112 / (1 - BLUE));
  Channels red = weights_of(1 - RED, -GREEN, -BLUE, 112 / (1 - RED));
  Mask even = equal_ints(lane_numbers() & 1, splat_int(0));
  Channels differences = {choose_ints(even, blue.red_blue, red.red_blue),
                          choose_ints(even, blue.green, red.green)};
  for (int x = 0; x < width; x += LANES) {
    Channels top = channels_of(load_ints(rows + x));
    Channels bottom = channels_of(load_ints(rows + width + x));
    Channels squares = {sum_squares(top.red_blue, bottom.red_blue),
                        sum_squares(top.green, bottom.green)};
    store_codes(luma + x, width - x, weigh(top, brightness, 16, FRACTION_BITS));
    store_codes(luma + width + x, width - x, weigh(bottom, brightness, 16, FRACTION_BITS));
    store_codes(chroma + x, width - x, weigh(squares, differences, 128, FRACTION_BITS + 2));
  }
}
