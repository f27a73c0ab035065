// Finds the rows of each element. A text body is first made into an array of doubles, after which
// it is read just as a binary one is.
#include "base/pool.h"
#include "formats/ply.h"
#include "formats/text.h"

#include <stdatomic.h>

enum { CHUNK_BYTES = 1 << 19, GRAIN = 1 << 15 };

typedef struct Chunk {
  const char *begin, *end, *fault;
  size_t count;
  double *numbers;
} Chunk;

// Each chunk starts at a space, so a word starts wherever something else follows one.
static void count_words(void *chunks, size_t index) {
  Chunk *chunk = (Chunk *)chunks + index;
  const unsigned char *at = (const unsigned char *)chunk->begin;
  size_t count = 0;
  for (; at + 64 < (const unsigned char *)chunk->end; at += 64) {
    uint8_t starts = 0; // in this form the compiler uses vectors
    for (int k = 0; k < 64; k++) starts += (at[k] <= ' ') & (at[k + 1] > ' ');
    count += starts;
  }
  for (; at + 1 < (const unsigned char *)chunk->end; at++) count += (at[0] <= ' ') & (at[1] > ' ');
  chunk->count = count;
}

static const char *next_word(const char *at) {
  while ((unsigned char)*at <= ' ') at++;
  return at;
}

static void parse_words(void *chunks, size_t index) {
  Chunk *chunk = (Chunk *)chunks + index;
  const char *at = chunk->begin;
  for (size_t i = 0; i < chunk->count; i++) {
    const char *word = next_word(at + 1);
    at = scan_number(word, chunk->numbers + i);
    if (!at || !is_space(*at)) {
      chunk->fault = word;
      return;
    }
  }
}

static bool convert_text(Ply *ply, Error *error) {
  Chunk *chunks =
      scratch_take(&ply->scratch, ply->model->bytes.size / CHUNK_BYTES + 1, sizeof *chunks);
  if (!chunks) return out_of_memory(error);
  size_t count = 0, total = 0;
  for (const char *at = ply->text - 1; at < ply->end; count++) {
    const char *begin = at;
    at = ply->end - at > CHUNK_BYTES ? at + CHUNK_BYTES : ply->end;
    while (!is_space(*at)) at++;
    chunks[count] = (Chunk){.begin = begin, .end = at};
  }
  parallel_for(count_words, chunks, count);
  for (size_t i = 0; i < count; i++) total += chunks[i].count;
  double *numbers = scratch_take(&ply->scratch, total, sizeof *numbers);
  if (!numbers) return out_of_memory(error);
  ply->body = (const char *)numbers;
  for (size_t i = 0; i < count; numbers += chunks[i++].count) chunks[i].numbers = numbers;
  ply->end = (const char *)numbers;
  parallel_for(parse_words, chunks, count);
  for (size_t i = 0; i < count; i++)
    if (chunks[i].fault) return fault_expected(ply->model, chunks[i].fault, "a number", error);
  return true;
}

bool ply_fault(const Ply *ply, const char *at, const char *cause, Error *error) {
  const ModelFile *model = ply->model;
  if (!ply->is_text)
    return FAIL(error, "%s: byte %zu: %s", model->name, (size_t)(at - model->bytes.data), cause);
  const char *word = ply->text;
  for (const char *number = ply->body; number <= at && number < ply->end; number += sizeof(double))
    for (word = next_word(word); (unsigned char)*word > ' ';) word++;
  return FAULT(model, word, error, "%s", cause);
}

// The size of the row at `row`, noting its properties' offsets; 0 if it does not fit.
static size_t walk_row(const PlyElement *element, const char *row, const char *end) {
  const char *at = row;
  for (int i = 0; i < element->property_count; i++) {
    PlyProperty *property = &element->properties[i];
    if (end - at < property->length.size) return 0;
    double length = property->is_list ? ply_number(at, property->length) : 1;
    double room = (double)(end - at - property->length.size);
    if (!(length >= 0 && length * property->item.size <= room) || length != (double)(int64_t)length)
      return 0;
    property->offset = (size_t)(at - row);
    at = ply_item(at, property, (size_t)length);
  }
  return (size_t)(at - row);
}

typedef struct Comparing {
  const PlyElement *element;
  atomic_bool differ;
} Comparing;

static void compare_lengths(void *context, size_t begin, size_t end) {
  Comparing *comparing = context;
  const PlyElement element = *comparing->element;
  for (int i = 0; i < element.property_count && !comparing->differ; i++) {
    const PlyProperty list = element.properties[i];
    if (!list.is_list) continue;
    const char *cells = element.data + list.offset;
    uint64_t first = 0, other = 0, changes = 0;
    memcpy(&first, cells, sizeof first);
    for (size_t row = begin; row < end; row++) {
      memcpy(&other, cells + row * element.stride, sizeof other);
      changes |= other ^ first;
    }
    if (changes << (64 - 8 * list.length.size)) comparing->differ = true;
  }
}

static bool rows_are_alike(PlyElement *element, const char *end) {
  element->stride = walk_row(element, element->data, end);
  if (element->stride == 0) return false;
  if (element->stride > (size_t)(end - element->data) / element->count) return false;
  Comparing comparing = {.element = element};
  parallel_ranges(compare_lengths, &comparing, element->count, GRAIN);
  return !comparing.differ;
}

static bool find_rows(Ply *ply, PlyElement *element, const char **at, Error *error) {
  static const char cause[] = "too short: it holds less than its header says";
  element->data = *at;
  if (element->count == 0 || element->property_count == 0) return true;
  if (rows_are_alike(element, ply->end)) {
    *at += element->count * element->stride;
    return true;
  }
  if (element->count > (size_t)(ply->end - *at)) return ply_fault(ply, ply->end, cause, error);
  element->rows = (const char **)scratch_take(&ply->scratch, element->count, sizeof(char *));
  if (!element->rows) return out_of_memory(error);
  for (size_t row = 0; row < element->count; row++) {
    element->rows[row] = *at;
    size_t size = walk_row(element, *at, ply->end);
    if (size == 0) return ply_fault(ply, *at, cause, error);
    *at += size;
  }
  return true;
}

bool ply_read_body(Ply *ply, Error *error) {
  if (ply->is_text && !convert_text(ply, error)) return false;
  const char *at = ply->body;
  for (int i = 0; i < ply->element_count; i++)
    if (!may_continue(error) || !find_rows(ply, &ply->elements[i], &at, error)) return false;
  while (!ply->is_text && at < ply->end && is_space(*at)) at++;
  return at == ply->end || ply_fault(ply, at, "it holds more than its header says", error);
}
