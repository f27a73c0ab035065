// glTF's accessors: typed arrays that may be strided, quantized or sparse.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum ComponentType {
  COMPONENT_INT8 = 5120,
  COMPONENT_UINT8 = 5121,
  COMPONENT_INT16 = 5122,
  COMPONENT_UINT16 = 5123,
  COMPONENT_UINT32 = 5125,
  COMPONENT_FLOAT = 5126
} ComponentType;

typedef struct Elements {
  const uint8_t *bytes; // NULL stands for zeros
  size_t size;          // from `bytes` to the end of the buffer view
  size_t stride;        // 0 if tightly packed
  uint32_t count;
  int width; // components in an element
  ComponentType type;
  bool normalized;
} Elements;

// A zeroed Accessor is an absent one.
typedef struct Accessor {
  const char *name; // for messages
  Elements dense, sparse_indices, sparse_values;
} Accessor;

// Some of an accessor's elements, in ascending order; without `indices`, the first `count`.
typedef struct Selection {
  uint32_t *indices;
  uint32_t count;
} Selection;

// The functions below may be given only an accessor that has passed this.
bool accessor_check(const Accessor *accessor, Error *error);

// Writes each selected element to the start of its own `pitch` floats.
void accessor_read_floats(const Accessor *accessor, Selection selection, float *out, int pitch);

// For a scalar accessor of unsigned integers.
void accessor_read_indices(const Accessor *accessor, uint32_t *out);
