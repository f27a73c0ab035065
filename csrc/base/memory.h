// All of the core's memory. A block starts on a cache line and is followed by one more, so a
// kernel may read a whole vector at an array's last element. Every function is thread-safe.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACHE_LINE 64
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// NULL when memory runs out or count * size overflows; never NULL for a count of 0.
void *allocate(size_t count, size_t size);
void *allocate_zeroed(size_t count, size_t size);
void *allocate_copy(const void *source, size_t count, size_t size);
void release(void *block);

// Makes room for `count` items in the block at `*address` (NULL at first), keeping its contents.
// Growth is geometric, so appending is linear. On failure the block is left as it was.
bool reserve(void *address, size_t count, size_t size);
#define RESERVE(pointer, count) reserve((void *)&(pointer), count, sizeof *(pointer))

// Temporary blocks that are released together. Start from {0}, take all that a step needs, then
// test `failed` once. One thread at a time may use a Scratch.
typedef struct Scratch {
  void *newest;
  bool failed;
} Scratch;

void *scratch_take(Scratch *scratch, size_t count, size_t size);
void *scratch_take_zeroed(Scratch *scratch, size_t count, size_t size);
void scratch_release(Scratch *scratch);

size_t memory_in_use(void);
uint64_t allocations_made(void);

// For specs: lets `count` more allocations succeed and fails the next. Negative turns it off.
// Returns what was left of the last count, which is negative once that failure has come.
int64_t fail_allocation_after(int64_t count);
