// A PLY file as tables of numbers, whichever of its three encodings it has.
#pragma once

#include "base/memory.h"
#include "formats/model.h"

#include <string.h>

enum { MAX_PLY_ELEMENTS = 32, MAX_PLY_PROPERTIES = 256 };

typedef enum PlyType {
  PLY_INT8,
  PLY_UINT8,
  PLY_INT16,
  PLY_UINT16,
  PLY_INT32,
  PLY_UINT32,
  PLY_INT64,
  PLY_UINT64,
  PLY_FLOAT,
  PLY_DOUBLE
} PlyType;

// How one number is stored. Text is first turned into doubles.
typedef struct PlyNumber {
  PlyType type;
  uint8_t size;
  bool swapped;
} PlyNumber;

typedef struct PlyProperty {
  const char *name; // ends at a space
  PlyType declared;
  bool is_list;
  PlyNumber length, item;
  size_t offset; // in a row, if the rows are alike
} PlyProperty;

typedef struct PlyElement {
  const char *name;
  size_t count;
  PlyProperty *properties;
  int property_count;
  const char *data;
  size_t stride;     // if each list has one length throughout
  const char **rows; // otherwise
} PlyElement;

typedef struct Ply {
  ModelFile *model;
  bool is_text;
  PlyElement elements[MAX_PLY_ELEMENTS];
  int element_count;
  const char *text;       // the body as the file has it
  const char *body, *end; // the body as numbers
  Scratch scratch;        // the caller releases it
} Ply;

// Reads the header, and checks that the body holds just what it says.
bool ply_read_header(Ply *ply, Error *error);
bool ply_read_body(Ply *ply, Error *error);

// Names the line or the byte of `at`, a place in the body. Always false.
bool ply_fault(const Ply *ply, const char *at, const char *cause, Error *error);

static inline double ply_number(const char *at, PlyNumber number) {
  union {
    uint64_t bits;
    double wide;
    float narrow;
  } word;
  memcpy(&word, at, sizeof word);
  if (number.swapped) word.bits = __builtin_bswap64(word.bits) >> (64 - 8 * number.size);
  if (number.type == PLY_FLOAT) return word.narrow;
  if (number.type == PLY_DOUBLE) return word.wide;
  int spare = 64 - 8 * number.size;
  if (number.type % 2 == 0) return (double)((int64_t)(word.bits << spare) >> spare);
  return (double)(int64_t)(word.bits << spare >> spare & INT64_MAX);
}

static inline size_t ply_length(const char *at, const PlyProperty *list) {
  return (size_t)(int64_t)ply_number(at, list->length);
}

static inline const char *ply_item(const char *at, const PlyProperty *list, size_t index) {
  return at + list->length.size + index * list->item.size;
}

// Where a property of a row starts.
static inline const char *ply_cell(const PlyElement *element, size_t row,
                                   const PlyProperty *wanted) {
  if (!element->rows) return element->data + row * element->stride + wanted->offset;
  const char *at = element->rows[row];
  for (const PlyProperty *property = element->properties; property < wanted; property++)
    at = ply_item(at, property, property->is_list ? ply_length(at, property) : 1);
  return at;
}
