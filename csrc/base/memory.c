#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Sits right before each block.
typedef struct Header {
  void *start; // what the C library returned
  void *older; // the block before this one in a Scratch
  size_t bytes;
} Header;

enum { OVERHEAD = 3 * CACHE_LINE, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static atomic_size_t bytes_in_use;
static _Atomic uint64_t allocation_count;
static _Atomic int64_t allocations_until_failure = -1;

static Header *header_of(void *block) { return (Header *)block - 1; }

static char *align_up(char *address, size_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

static bool failure_is_due(void) {
  return allocations_until_failure >= 0 && atomic_fetch_sub(&allocations_until_failure, 1) == 0;
}

// Page faults dominate the first touch of a large array; huge pages make 512 times fewer.
static void prefer_huge_pages(char *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes >= (size_t)2 * HUGE_PAGE) madvise(align_up(block, PAGE), bytes - PAGE, MADV_HUGEPAGE);
#endif
}

static void *acquire(size_t count, size_t size, bool zeroed) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) return NULL;
  if (failure_is_due()) return NULL;
  char *start = zeroed ? calloc(1, bytes + OVERHEAD) : malloc(bytes + OVERHEAD);
  if (!start) return NULL;
  char *block = align_up(start + sizeof(Header), CACHE_LINE);
  prefer_huge_pages(block, bytes);
  *header_of(block) = (Header){.start = start, .bytes = bytes};
  bytes_in_use += bytes;
  allocation_count++;
  return block;
}

void *allocate(size_t count, size_t size) { return acquire(count, size, false); }
void *allocate_zeroed(size_t count, size_t size) { return acquire(count, size, true); }

void *allocate_copy(const void *source, size_t count, size_t size) {
  void *block = allocate(count, size);
  if (block && count > 0) memcpy(block, source, count * size);
  return block;
}

void release(void *block) {
  if (!block) return;
  bytes_in_use -= header_of(block)->bytes;
  free(header_of(block)->start);
}

bool reserve(void *address, size_t count, size_t size) {
  void *old = NULL;
  memcpy(&old, address, sizeof old);
  size_t capacity = old ? header_of(old)->bytes / size : 0;
  if (old && count <= capacity) return true;
  void *grown = allocate(count > 2 * capacity ? count : 2 * capacity, size);
  if (!grown) return false;
  if (old) memcpy(grown, old, capacity * size);
  release(old);
  memcpy(address, &grown, sizeof grown);
  return true;
}

static void *adopt(Scratch *scratch, void *block) {
  if (!block) {
    scratch->failed = true;
    return NULL;
  }
  header_of(block)->older = scratch->newest;
  scratch->newest = block;
  return block;
}

void *scratch_take(Scratch *scratch, size_t count, size_t size) {
  return adopt(scratch, allocate(count, size));
}

void *scratch_take_zeroed(Scratch *scratch, size_t count, size_t size) {
  return adopt(scratch, allocate_zeroed(count, size));
}

void scratch_release(Scratch *scratch) {
  while (scratch->newest) {
    void *block = scratch->newest;
    scratch->newest = header_of(block)->older;
    release(block);
  }
  scratch->failed = false;
}

size_t memory_in_use(void) { return bytes_in_use; }
uint64_t allocations_made(void) { return allocation_count; }

int64_t fail_allocation_after(int64_t count) {
  return atomic_exchange(&allocations_until_failure, count);
}
