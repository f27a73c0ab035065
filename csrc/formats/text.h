// Scanning the text of a model file. The text ends in a zero, with readable memory after it, and
// nothing here depends on the locale.
#pragma once

#include "base/file.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// Leaves UTF-8 with no byte-order mark. Only a UTF-16 mark makes it convert anything.
bool decode_text(Bytes *bytes, const char *name, Error *error);
bool has_utf16_mark(const Bytes *bytes);

size_t line_number(const char *text, const char *at);

static inline bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }
static inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }
static inline bool is_line_end(char c) { return c == '\n' || c == '\r' || c == 0; }
static inline bool is_space(char c) { return is_blank(c) || is_line_end(c); }
static inline bool is_letter(char c) { return (unsigned char)((c | 32) - 'a') < 26; }

static inline const char *skip_blanks(const char *at) {
  while (is_blank(*at)) at++;
  return at;
}

static inline const char *skip_spaces(const char *at) {
  while (*at && is_space(*at)) at++;
  return at;
}

static inline const char *end_of_line(const char *at) {
  while (!is_line_end(*at)) at++;
  return at;
}

static inline size_t trimmed_length(const char *begin, const char *end) {
  while (end > begin && is_blank(end[-1])) end--;
  return (size_t)(end - begin);
}

// Where `prefix`, given in lower case, ends if the text starts with it in any case; else NULL.
static inline const char *after_prefix(const char *at, const char *prefix) {
  for (; *prefix; at++, prefix++)
    if (*at != *prefix && !(is_letter(*at) && (*at | 32) == *prefix)) return NULL;
  return at;
}

// The same for a whole word.
static inline const char *after_word(const char *at, const char *word) {
  at = after_prefix(at, word);
  return at && is_space(*at) ? at : NULL;
}

enum { MAX_POWER = 22 }; // the greatest that a double holds exactly
extern const double POWERS_OF_TEN[MAX_POWER + 1];
double times_any_power_of_ten(double value, int64_t exponent);

static inline double times_power_of_ten(double value, int64_t exponent) {
  if (exponent < -MAX_POWER || exponent > MAX_POWER) return times_any_power_of_ten(value, exponent);
  return exponent < 0 ? value / POWERS_OF_TEN[-exponent] : value * POWERS_OF_TEN[exponent];
}

// Reads up to eight digits without a branch on how many there are, which it returns.
static inline int scan_digits(const char *at, uint64_t *value) {
  uint64_t word = 0;
  memcpy(&word, at, sizeof word);
  word ^= 0x3030303030303030U;
  uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
  int count = others ? __builtin_ctzll(others) / 8 : 8;
  word = word << (32 - 4 * count) << (32 - 4 * count);
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
  *value = (word * 10000 + (word >> 32)) & 0xFFFFFFFFU;
  return count;
}

// Every form that exporters write: signs, exponents, a decimal comma, "nan", "-1.#IND". Returns
// where the number ends, or NULL unless it is followed by space or a comment.
const char *scan_any_number(const char *at, double *value);

// The same, and several times as fast as strtod on the usual short decimal.
static inline const char *scan_number(const char *start, double *value) {
  static const uint32_t shifts[9] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  bool negative = *start == '-';
  uint64_t whole = 0, fraction = 0;
  int places = 0, count = scan_digits(start + negative, &whole);
  const char *at = start + negative + count;
  if (*at == '.') {
    places = scan_digits(at + 1, &fraction);
    at += 1 + places;
  }
  uint64_t digits = whole * shifts[places] + fraction;
  if (places == 8 && count <= 1 && is_digit(*at)) { // a small float, or a double, in full
    int more = scan_digits(at, &fraction);
    digits = digits * shifts[more] + fraction;
    places += more, at += more;
  }
  if (count == 0 || (*at != ' ' && *at != '\n' && *at != '\r'))
    return scan_any_number(start, value);
  *value = (double)(negative ? -(int64_t)digits : (int64_t)digits) / POWERS_OF_TEN[places];
  return at;
}
