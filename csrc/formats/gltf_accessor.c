#include "formats/gltf_accessor.h"

#include <string.h>

// 0 for a type that glTF lacks.
static size_t component_size(ComponentType type) {
  switch (type) {
  case COMPONENT_INT8:
  case COMPONENT_UINT8: return 1;
  case COMPONENT_INT16:
  case COMPONENT_UINT16: return 2;
  case COMPONENT_UINT32:
  case COMPONENT_FLOAT: return 4;
  }
  return 0;
}

static size_t element_size(const Elements *elements) {
  return component_size(elements->type) * (size_t)elements->width;
}

static size_t stride_of(const Elements *elements) {
  return elements->stride ? elements->stride : element_size(elements);
}

// Files break the format's alignment rules often enough that every read is unaligned.
static inline uint32_t unsigned_at(const uint8_t *at, size_t size) {
  uint32_t value = 0;
  if (size == 1) return *at;
  if (size == 2) return at[0] | (uint32_t)at[1] << 8;
  memcpy(&value, at, sizeof value);
  return value;
}

static uint32_t index_at(const Elements *elements, size_t index) {
  return unsigned_at(elements->bytes + index * stride_of(elements), component_size(elements->type));
}

static inline float scaled(int value, bool normalized, int full) {
  return normalized ? (float)(value < -full ? -full : value) / (float)full : (float)value;
}

static inline void decode_element(const Elements *elements, const uint8_t *at, float *out) {
  bool normalized = elements->normalized;
  for (size_t k = 0; k < (size_t)elements->width; k++) {
    switch (elements->type) {
    case COMPONENT_INT8: out[k] = scaled((int8_t)at[k], normalized, INT8_MAX); break;
    case COMPONENT_UINT8: out[k] = scaled(at[k], normalized, UINT8_MAX); break;
    case COMPONENT_INT16:
      out[k] = scaled((int16_t)unsigned_at(at + 2 * k, 2), normalized, INT16_MAX);
      break;
    case COMPONENT_UINT16:
      out[k] = scaled((int)unsigned_at(at + 2 * k, 2), normalized, UINT16_MAX);
      break;
    case COMPONENT_UINT32: out[k] = (float)unsigned_at(at + 4 * k, 4); break;
    case COMPONENT_FLOAT: memcpy(out + k, at + 4 * k, sizeof *out); break;
    }
  }
}

static bool check_elements(const Elements *elements, const char *name, Error *error) {
  size_t size = element_size(elements), stride = stride_of(elements);
  if (size == 0) return FAIL(error, "%s: unknown componentType %d", name, (int)elements->type);
  if (stride < size)
    return FAIL(error, "%s: a byteStride of %zu is less than its %zu bytes", name, stride, size);
  if (!elements->bytes || elements->count == 0) return true;
  if (size <= elements->size && elements->count - 1 <= (elements->size - size) / stride)
    return true;
  return FAIL(error, "%s: %u elements do not fit in their buffer view", name, elements->count);
}

bool accessor_check(const Accessor *accessor, Error *error) {
  const Elements *indices = &accessor->sparse_indices;
  if (!check_elements(&accessor->dense, accessor->name, error)) return false;
  if (indices->count == 0) return true;
  if (!check_elements(indices, accessor->name, error) ||
      !check_elements(&accessor->sparse_values, accessor->name, error))
    return false;
  for (size_t i = 0; i < indices->count; i++)
    if (index_at(indices, i) >= accessor->dense.count)
      return FAIL(error, "%s: sparse index %u is past its %u elements", accessor->name,
                  index_at(indices, i), accessor->dense.count);
  return true;
}

static void read_dense(const Elements *elements, Selection selection, float *out, size_t pitch) {
  size_t stride = stride_of(elements), row_bytes = pitch * sizeof *out;
  if (!elements->bytes) {
    memset(out, 0, selection.count * row_bytes);
  } else if (elements->type == COMPONENT_FLOAT && stride == row_bytes && !selection.indices) {
    size_t padding = row_bytes - element_size(elements); // the last element may lack it
    memcpy(out, elements->bytes, selection.count ? selection.count * row_bytes - padding : 0);
  } else {
    for (size_t i = 0; i < selection.count; i++) {
      size_t index = selection.indices ? selection.indices[i] : i;
      decode_element(elements, elements->bytes + index * stride, out + i * pitch);
    }
  }
}

// Where `index` is in the selection; the selection's count or more if it is not there.
static uint32_t find_selected(Selection selection, uint32_t index) {
  if (!selection.indices) return index;
  uint32_t low = 0, high = selection.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (selection.indices[middle] == index) return middle;
    if (selection.indices[middle] < index) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return selection.count;
}

void accessor_read_floats(const Accessor *accessor, Selection selection, float *out, int pitch) {
  const Elements *values = &accessor->sparse_values;
  read_dense(&accessor->dense, selection, out, (size_t)pitch);
  for (size_t i = 0; i < accessor->sparse_indices.count; i++) {
    size_t place = find_selected(selection, index_at(&accessor->sparse_indices, i));
    if (place < selection.count)
      decode_element(values, values->bytes + i * stride_of(values), out + place * (size_t)pitch);
  }
}

void accessor_read_indices(const Accessor *accessor, uint32_t *out) {
  const Elements dense = accessor->dense;
  size_t size = component_size(dense.type), stride = stride_of(&dense);
  if (!dense.bytes) {
    memset(out, 0, dense.count * sizeof *out);
  } else if (size == sizeof *out && stride == size) {
    memcpy(out, dense.bytes, dense.count * sizeof *out);
  } else {
    for (size_t i = 0; i < dense.count; i++) out[i] = unsigned_at(dense.bytes + i * stride, size);
  }
  for (size_t i = 0; i < accessor->sparse_indices.count; i++)
    out[index_at(&accessor->sparse_indices, i)] = index_at(&accessor->sparse_values, i);
}
