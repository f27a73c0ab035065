#include "formats/text.h"

#include "base/memory.h"

#include <iconv.h>

enum { MAX_EXPONENT = 9999 };

const double POWERS_OF_TEN[MAX_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                             1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                             1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool convert_utf16(Bytes *bytes, const char *name, Error *error) {
  size_t left = bytes->size, room = left / 2 * 3;
  char *in = bytes->data, *text = allocate(room + 1, 1), *out = text;
  if (!text) return out_of_memory(error);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  bool opened = (intptr_t)converter != -1;
  bool done = opened && iconv(converter, &in, &left, &out, &room) != (size_t)-1;
  if (opened) iconv_close(converter);
  if (!done) {
    release(text);
    return FAIL(error, "%s: cannot decode its UTF-16 at byte %zu", name, bytes->size - left);
  }
  *out = 0;
  release(bytes->data);
  *bytes = (Bytes){text, (size_t)(out - text)};
  return true;
}

bool has_utf16_mark(const Bytes *bytes) {
  return !strncmp(bytes->data, "\xFF\xFE", 2) || !strncmp(bytes->data, "\xFE\xFF", 2);
}

bool decode_text(Bytes *bytes, const char *name, Error *error) {
  if (has_utf16_mark(bytes)) return convert_utf16(bytes, name, error);
  if (!strncmp(bytes->data, "\xEF\xBB\xBF", 3)) memset(bytes->data, ' ', 3);
  return true;
}

size_t line_number(const char *text, const char *at) {
  size_t line = 1;
  for (; text < at; text++) line += *text == '\n' || (*text == '\r' && text[1] != '\n');
  return line;
}

double times_any_power_of_ten(double value, int64_t exponent) {
  for (; exponent > MAX_POWER && isfinite(value) && value != 0; exponent -= MAX_POWER)
    value *= POWERS_OF_TEN[MAX_POWER];
  for (; exponent < -MAX_POWER && value != 0; exponent += MAX_POWER)
    value /= POWERS_OF_TEN[MAX_POWER];
  if (value == 0 || !isfinite(value)) return value;
  return exponent < 0 ? value / POWERS_OF_TEN[-exponent] : value * POWERS_OF_TEN[exponent];
}

// Digits that no longer fit are dropped, and counted in `dropped`.
static const char *scan_run(const char *at, int64_t *digits, int64_t *dropped) {
  for (; is_digit(*at); at++) {
    if (*digits < INT64_MAX / 100) {
      *digits = *digits * 10 + (*at - '0');
    } else {
      ++*dropped;
    }
  }
  return at;
}

// Fortran writes D for E.
static const char *scan_exponent(const char *at, int64_t *exponent) {
  if ((*at | 32) != 'e' && (*at | 32) != 'd') return at;
  const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
  int64_t size = 0, dropped = 0;
  const char *end = scan_run(first, &size, &dropped);
  if (size > MAX_EXPONENT) size = MAX_EXPONENT;
  *exponent += at[1] == '-' ? -size : size;
  return end > first ? end : at;
}

static const char *scan_not_a_number(const char *at, double *value) {
  if (!after_prefix(at, "nan") && !after_prefix(at, "inf") && !after_prefix(at, "1.#")) return NULL;
  while ((unsigned char)*at > ' ') at++;
  *value = NAN;
  return is_space(*at) ? at : NULL;
}

const char *scan_any_number(const char *at, double *value) {
  bool negative = *at == '-';
  const char *first = at + (*at == '-' || *at == '+');
  int64_t digits = 0, exponent = 0;
  at = scan_run(first, &digits, &exponent);
  bool any = at > first;
  if ((*at == '.' && at[1] != '#') || (*at == ',' && is_digit(at[1]))) {
    const char *point = at;
    at = scan_run(point + 1, &digits, &exponent);
    exponent -= at - point - 1;
    any |= at > point + 1;
  }
  at = scan_exponent(at, &exponent);
  if (!any || !(is_space(*at) || *at == '#' || *at == '\\')) return scan_not_a_number(first, value);
  *value = times_power_of_ten((double)(negative ? -digits : digits), exponent);
  return at;
}
