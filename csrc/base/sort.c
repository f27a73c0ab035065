#include "base/sort.h"

#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

enum {
  DIGIT_BITS = 8,
  DIGITS = 1 << DIGIT_BITS,
  MAX_PARTS = 16,
  MIN_GRAIN = 1 << 14,
  FEW_KEYS = 24
};

typedef struct Round {
  const uint64_t *from;
  uint64_t *to;
  size_t grain;
  int shift;
  uint32_t places[MAX_PARTS][DIGITS];
} Round;

static void count_digits(void *context, size_t begin, size_t end) {
  Round *round = context;
  uint32_t counts[DIGITS] = {0};
  for (size_t i = begin; i < end; i++) counts[round->from[i] >> round->shift & (DIGITS - 1)]++;
  memcpy(round->places[begin / round->grain], counts, sizeof counts);
}

static void counts_to_places(Round *round, size_t parts) {
  uint32_t total = 0;
  for (int digit = 0; digit < DIGITS; digit++) {
    for (size_t part = 0; part < parts; part++) {
      uint32_t count = round->places[part][digit];
      round->places[part][digit] = total;
      total += count;
    }
  }
}

static void move_items(void *context, size_t begin, size_t end) {
  const Round *round = context;
  uint32_t places[DIGITS];
  memcpy(places, round->places[begin / round->grain], sizeof places);
  const uint64_t *from = round->from;
  uint64_t *to = round->to;
  int shift = round->shift;
  for (size_t i = begin; i < end; i++) to[places[from[i] >> shift & (DIGITS - 1)]++] = from[i];
}

uint64_t *sort_keyed(uint64_t *items, uint64_t *spare, size_t count, int key_bits) {
  Round round = {.grain = count / MAX_PARTS + MIN_GRAIN};
  for (round.shift = 32; round.shift < 32 + key_bits && count > 1; round.shift += DIGIT_BITS) {
    round.from = items;
    round.to = spare;
    parallel_ranges(count_digits, &round, count, round.grain);
    counts_to_places(&round, (count + round.grain - 1) / round.grain);
    parallel_ranges(move_items, &round, count, round.grain);
    spare = items;
    items = round.to;
  }
  return items;
}

static int compare_keys(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

void sort_keys(uint64_t *keys, size_t count) {
  if (count > FEW_KEYS) {
    qsort(keys, count, sizeof *keys, compare_keys);
    return;
  }
  for (size_t i = 1; i < count; i++) {
    uint64_t key = keys[i];
    size_t at = i;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}
