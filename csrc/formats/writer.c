#include "formats/writer.h"

#include "base/memory.h"
#include "base/pool.h"
#include "formats/text.h"
#include "mesh/normals.h"
#include "mesh/seams.h"

enum { BLOCK_ROWS = 2048, BLOCKS = 32, MAX_DIGITS = 17 };

typedef struct Formatting {
  RowWriter *writer;
  const void *context;
  size_t first;
  char *buffer;
  size_t sizes[BLOCKS];
} Formatting;

static void format_block(void *context, size_t begin, size_t end) {
  Formatting *formatting = context;
  char *start = formatting->buffer + begin * MAX_ROW_BYTES, *out = start;
  for (size_t row = begin; row < end; row++)
    out = formatting->writer(formatting->context, formatting->first + row, out);
  formatting->sizes[begin / BLOCK_ROWS] = (size_t)(out - start);
}

bool write_rows(Output *output, RowWriter *writer, const void *context, size_t count,
                Error *error) {
  size_t most = (size_t)BLOCKS * BLOCK_ROWS;
  Formatting formatting = {writer, context,
                           .buffer = allocate(count < most ? count : most, MAX_ROW_BYTES)};
  if (!formatting.buffer) return out_of_memory(error);
  for (; formatting.first < count && may_continue(error); formatting.first += most) {
    size_t rows = count - formatting.first < most ? count - formatting.first : most;
    parallel_ranges(format_block, &formatting, rows, BLOCK_ROWS);
    for (size_t row = 0; row < rows; row += BLOCK_ROWS)
      output_write(output, formatting.buffer + row * MAX_ROW_BYTES,
                   formatting.sizes[row / BLOCK_ROWS]);
  }
  release(formatting.buffer);
  return formatting.first >= count;
}

bool finish_output(Output *output, bool written, Error *error) {
  if (written) return output_commit(output, error);
  output_abandon(output);
  return false;
}

// With a point before the last `places` digits.
static char *put_digits(char *out, uint64_t value, int places) {
  char digits[48], *first = digits + 24;
  for (int place = 0; value > 0 || place <= places; place++, value /= 10) {
    if (place == places && place > 0) *--first = '.';
    *--first = (char)('0' + value % 10);
  }
  memcpy(out, first, 24); // a fixed size is quicker, and a row has room to spare
  return out + (digits + 24 - first);
}

char *put_integer(char *out, uint64_t value) { return put_digits(out, value, 0); }

static char *put_decimal(char *out, uint64_t digits, int exponent) {
  for (; digits % 10 == 0 && exponent < 0; digits /= 10) exponent++;
  if (exponent <= 0 && exponent >= -MAX_DIGITS) return put_digits(out, digits, -exponent);
  out = put_text(put_integer(out, digits), exponent < 0 ? "e-" : "e");
  return put_integer(out, exponent < 0 ? -exponent : exponent);
}

// The fewest digits from which a reader that subtracts `origin` gets `offset` again.
static char *put_number(char *out, double origin, float offset) {
  double value = origin + offset, size = fabs(value), digits = 0;
  out = put_text(out, value < 0 ? " -" : " ");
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

uint32_t face_of_corner(const Mesh *mesh, uint32_t corner) {
  if (!mesh->face_starts) return corner / mesh->face_size;
  uint32_t low = 0;
  for (uint32_t count = mesh->face_count; count > 1; count -= count / 2)
    if (mesh->face_starts[low + count / 2] <= corner) low += count / 2;
  return low;
}
