#include "formats/writer.h"

#include "base/memory.h"
#include "base/pool.h"
#include "formats/text.h"
#include "mesh/normals.h"
#include "mesh/seams.h"

#include <stdatomic.h>

enum { BLOCK_ROWS = 4096, BLOCKS = 32, MAX_DIGITS = 17, GROUP = 8, GROUP_LIMIT = 100000000 };

typedef struct Block {
  char *text;
  size_t size, capacity;
} Block;

// Each round formats one set of blocks while it writes the set from the round before.
typedef struct Formatting {
  Output *output;
  RowWriter *writer;
  const void *context;
  size_t count, round;
  Block sets[2][BLOCKS];
  atomic_bool failed;
} Formatting;

static void format_block(Formatting *formatting, size_t index) {
  Block *home = &formatting->sets[formatting->round % 2][index], block = *home;
  size_t begin = (formatting->round * BLOCKS + index) * BLOCK_ROWS;
  size_t end = begin + BLOCK_ROWS < formatting->count ? begin + BLOCK_ROWS : formatting->count;
  for (size_t row = begin; row < end; row++) {
    if (block.size + MAX_ROW_BYTES > block.capacity) {
      block.capacity = 2 * block.capacity + MAX_ROW_BYTES;
      if (!RESERVE(block.text, block.capacity)) {
        formatting->failed = true;
        break;
      }
    }
    char *out = formatting->writer(formatting->context, row, block.text + block.size);
    block.size = (size_t)(out - block.text);
  }
  *home = block;
}

static void write_or_format(void *context, size_t task) {
  Formatting *formatting = context;
  if (task > 0) {
    format_block(formatting, task - 1);
    return;
  }
  Block *earlier = formatting->sets[(formatting->round + 1) % 2];
  for (Block *block = earlier; block < earlier + BLOCKS; block++) {
    output_write(formatting->output, block->text, block->size);
    block->size = 0;
  }
}

bool write_rows(Output *output, RowWriter *writer, const void *context, size_t count,
                Error *error) {
  Formatting formatting = {output, writer, context, .count = count};
  size_t left = (count + BLOCK_ROWS - 1) / BLOCK_ROWS;
  bool going = true;
  for (size_t blocks = BLOCKS; going && blocks > 0; formatting.round++, left -= blocks) {
    blocks = left < BLOCKS ? left : BLOCKS;
    parallel_for(write_or_format, &formatting, 1 + blocks);
    going = formatting.failed ? out_of_memory(error) : may_continue(error);
  }
  for (int k = 0; k < 2 * BLOCKS; k++) release(formatting.sets[k / BLOCKS][k % BLOCKS].text);
  return going;
}

bool finish_output(Output *output, bool written, Error *error) {
  if (written) return output_commit(output, error);
  output_abandon(output);
  return false;
}

// Eight digits, one in each byte, with the first in the lowest. Each step halves every field.
static inline uint64_t spread_digits(uint64_t value) {
  uint64_t word = value / 10000 | value % 10000 << 32;
  uint64_t high = word * 10486 >> 20 & 0x0000007F0000007FU;
  word = high | (word - 100 * high) << 16;
  high = word * 103 >> 10 & 0x000F000F000F000FU;
  return high | (word - 10 * high) << 8;
}

// The last `count` of them. A store of fixed size is quicker, and a row has room to spare.
static inline char *put_group(char *out, uint64_t digits, int count) {
  uint64_t text = (digits | 0x3030303030303030U) >> 8 * (GROUP - count);
  memcpy(out, &text, sizeof text);
  return out + count;
}

// Exactly `count` digits, with zeros in front if need be.
static char *put_padded(char *out, uint64_t value, int count) {
  for (int rest = (count - 1) / GROUP * GROUP; rest > 0; count = rest, rest -= GROUP) {
    uint64_t unit = (uint64_t)POWERS_OF_TEN[rest];
    out = put_group(out, spread_digits(value / unit), count - rest);
    value %= unit;
  }
  return put_group(out, spread_digits(value), count);
}

char *put_integer(char *out, uint64_t value) {
  if (value >= GROUP_LIMIT) {
    int count = 0;
    for (uint64_t rest = value; rest > 0; rest /= 10) count++;
    return put_padded(out, value, count);
  }
  uint64_t digits = spread_digits(value);
  return put_group(out, digits, GROUP - __builtin_ctzll(digits | 1ULL << 56) / 8);
}

// With a point before the last `places` digits.
static char *put_digits(char *out, uint64_t value, int places) {
  uint64_t unit = (uint64_t)POWERS_OF_TEN[places];
  out = put_integer(out, value / unit);
  return places ? put_padded(put_text(out, "."), value % unit, places) : out;
}

static char *put_decimal(char *out, uint64_t digits, int exponent) {
  for (; digits % 10 == 0 && exponent < 0; digits /= 10) exponent++;
  if (exponent <= 0 && exponent >= -MAX_DIGITS) return put_digits(out, digits, -exponent);
  out = put_text(put_integer(out, digits), exponent < 0 ? "e-" : "e");
  return put_integer(out, exponent < 0 ? -exponent : exponent);
}

// The fewest digits from which a reader that subtracts `origin` gets `offset` again.
static char *put_number(char *out, double origin, float offset) {
  double value = origin + offset, size = fabs(value), digits = 0;
  out = put_text(out, " -") - (value >= 0);
  if (size == 0) return put_text(out, "0");
  int magnitude = (int)floor(ilogb(size) * 0.30103), exponent = 0;
  for (int count = 6; count < MAX_DIGITS; count++) {
    exponent = magnitude + 1 - count;
    digits = (double)(int64_t)(times_power_of_ten(size, -exponent) + 0.5);
    if ((float)(copysign(times_power_of_ten(digits, exponent), value) - origin) == offset) break;
  }
  for (; exponent > 0 && digits < 1e15; exponent--) digits *= 10;
  return put_decimal(out, (uint64_t)digits, exponent);
}

char *put_floats(char *out, const float *values, int count) {
  for (int k = 0; k < count; k++) out = put_number(out, 0, isfinite(values[k]) ? values[k] : 0);
  return out;
}

char *put_position(char *out, const Mesh *mesh, uint32_t index) {
  const float *offset = mesh->positions + 3 * (size_t)index;
  out = put_number(out, mesh->origin.x, offset[0]);
  out = put_number(out, mesh->origin.y, offset[1]);
  return put_number(out, mesh->origin.z, offset[2]);
}

bool copy_without_seams(const Mesh *mesh, Mesh *copy, Error *error) {
  if (!mesh_copy(mesh, copy, error)) return false;
  mesh_drop_computed(copy);
  // Normals that a reader computed would break at every seam, so they are written.
  if (!mesh_ensure_normals(copy, error)) return false;
  copy->computed_normals = false;
  return mesh_split_seams(copy, error);
}

uint32_t find_face(const Mesh *mesh, uint32_t corner) {
  if (!mesh->face_starts) return corner / mesh->face_size;
  uint32_t low = 0;
  for (uint32_t count = mesh->face_count; count > 1; count -= count / 2)
    if (mesh->face_starts[low + count / 2] <= corner) low += count / 2;
  return low;
}
