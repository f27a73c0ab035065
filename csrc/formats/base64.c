#include "formats/base64.h"

#include <string.h>

enum { NOT_A_DIGIT = 0x80 };

bool base64_decode(const char *text, size_t length, uint8_t *out, size_t *size) {
  static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint8_t values[256], seen = 0;
  memset(values, NOT_A_DIGIT, sizeof values);
  for (uint8_t value = 0; value < 64; value++) values[(uint8_t)alphabet[value]] = value;
  while (length > 0 && text[length - 1] == '=') length--;
  for (size_t start = 0; start < length; start += 4) {
    uint32_t bits = 0;
    for (size_t i = start; i < start + 4; i++) {
      uint8_t value = i < length ? values[(uint8_t)text[i]] : 0;
      seen |= value;
      bits = bits << 6 | value;
    }
    *out++ = (uint8_t)(bits >> 16);
    *out++ = (uint8_t)(bits >> 8);
    *out++ = (uint8_t)bits;
  }
  *size = length * 3 / 4;
  return !(seen & NOT_A_DIGIT) && length % 4 != 1;
}
