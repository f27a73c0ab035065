#include "mesh/fans.h"

#include "base/pool.h"
#include "base/sort.h"

#include <string.h>

enum { SMALL_FAN = 24, GRAIN = 4096 };

bool fans_build(const Mesh *mesh, const uint8_t *wanted, Scratch *scratch, Fans *fans) {
  // Counting two places ahead leaves each start right once its slots have been filled.
  uint32_t *starts = scratch_take_zeroed(scratch, (size_t)mesh->position_count + 2, sizeof *starts);
  if (!starts) return false;
  const uint32_t *corners = mesh->corners;
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
    if (!wanted || wanted[corners[corner]]) starts[corners[corner] + 2]++;
  for (uint32_t p = 0; p < mesh->position_count; p++) starts[p + 2] += starts[p + 1];
  uint32_t slot_count = starts[mesh->position_count + 1];
  FanCorner *slots = scratch_take(scratch, slot_count, sizeof *slots);
  if (!slots) return false;
  for (uint32_t face = 0, corner = 0; face < mesh->face_count; face++)
    for (uint32_t end = face_start(mesh, face + 1); corner < end; corner++)
      if (!wanted || wanted[corners[corner]])
        slots[starts[corners[corner] + 1]++] = (FanCorner){corner, face};
  *fans = (Fans){starts, slots, slot_count};
  return true;
}

void find_equal_values(const float *values, int width, uint32_t count, uint64_t *keys,
                       uint32_t *leaders) {
  if (count <= SMALL_FAN) {
    for (size_t i = 0; i < count; i++) {
      size_t first = 0;
      while (first < i && !floats_equal(values + first * width, values + i * width, width)) first++;
      leaders[i] = (uint32_t)first;
    }
    return;
  }
  for (size_t i = 0; i < count; i++)
    keys[i] = (uint64_t)hash_floats(values + i * width, width) << 32 | i;
  sort_keys(keys, count);
  for (size_t i = 0, run = 0; i < count; i++) {
    if (keys[i] >> 32 != keys[run] >> 32) run = i;
    size_t own = (uint32_t)keys[i], first = (uint32_t)keys[run];
    bool equal = floats_equal(values + first * width, values + own * width, width);
    leaders[own] = (uint32_t)(equal ? first : own);
  }
}

typedef struct Storing {
  const Fans *fans;
  const float *values;
  int width;
  uint64_t *keys;
  uint32_t *leaders;
  uint32_t *extras; // for each range of positions: its values beyond one a position, then the first
  Attribute *attribute;
} Storing;

static void count_extras(void *context, size_t begin, size_t end) {
  const Storing *storing = context;
  const uint32_t *starts = storing->fans->starts;
  uint32_t extras = 0;
  for (size_t p = begin; p < end; p++) {
    size_t start = starts[p];
    uint32_t count = starts[p + 1] - starts[p], *leaders = storing->leaders + start;
    find_equal_values(storing->values + start * storing->width, storing->width, count,
                      storing->keys + start, leaders);
    for (uint32_t i = 1; i < count; i++) extras += leaders[i] == i;
  }
  storing->extras[begin / GRAIN] = extras;
}

static void store_range(void *context, size_t begin, size_t end) {
  const Storing *storing = context;
  const uint32_t *starts = storing->fans->starts;
  uint32_t *indices = storing->attribute->indices, next = storing->extras[begin / GRAIN];
  size_t width = storing->width;
  for (size_t p = begin; p < end; p++) {
    const FanCorner *fan = storing->fans->slots + starts[p];
    for (uint32_t i = 0; i < starts[p + 1] - starts[p]; i++) {
      uint32_t slot = starts[p] + i, leader = storing->leaders[slot];
      if (leader != i) {
        if (indices) indices[fan[i].corner] = indices[fan[leader].corner];
        continue;
      }
      uint32_t index = i == 0 ? (uint32_t)p : next++;
      if (indices) indices[fan[i].corner] = index;
      for (size_t k = 0; k < width; k++)
        storing->attribute->values[index * width + k] = storing->values[slot * width + k];
    }
  }
}

static bool make_room_for_seams(const Mesh *mesh, int width, uint32_t count, Attribute *attribute) {
  float *values = allocate(count, width * sizeof(float));
  if (!values) return false;
  memcpy(values, attribute->values, (size_t)attribute->count * width * sizeof(float));
  release(attribute->values);
  attribute->values = values;
  attribute->count = count;
  attribute->indices = allocate_copy(mesh->corners, mesh->corner_count, sizeof(uint32_t));
  return attribute->indices != NULL;
}

bool fans_store(const Mesh *mesh, const Fans *fans, const float *values, int width,
                Attribute *attribute) {
  Scratch scratch = {0};
  size_t ranges = ((size_t)mesh->position_count + GRAIN - 1) / GRAIN;
  Storing storing = {.fans = fans, .values = values, .width = width, .attribute = attribute};
  storing.keys = scratch_take(&scratch, fans->slot_count, sizeof(uint64_t));
  storing.leaders = scratch_take(&scratch, fans->slot_count, sizeof(uint32_t));
  storing.extras = scratch_take(&scratch, ranges, sizeof(uint32_t));
  bool done = !scratch.failed;
  if (done) {
    parallel_ranges(count_extras, &storing, mesh->position_count, GRAIN);
    uint32_t count = mesh->position_count;
    for (size_t range = 0; range < ranges; range++) {
      count += storing.extras[range];
      storing.extras[range] = count - storing.extras[range];
    }
    done = count == mesh->position_count || make_room_for_seams(mesh, width, count, attribute);
  }
  if (done) parallel_ranges(store_range, &storing, mesh->position_count, GRAIN);
  scratch_release(&scratch);
  return done;
}

// Gives each position the value of its first corner, and marks those whose other corners differ.
static void take_first_values(const Mesh *mesh, const float *values, const uint32_t *indices,
                              int width, float *firsts, uint8_t *seen, uint8_t *on_seam) {
  const uint32_t *corners = mesh->corners;
  for (size_t corner = 0, count = mesh->corner_count; corner < count; corner++) {
    size_t p = corners[corner];
    const float *value = values + (indices ? indices[corner] : corner) * width;
    if (!seen[p]) {
      for (int k = 0; k < width; k++) firsts[p * width + k] = value[k];
      seen[p] = 1;
    } else if (!floats_equal(firsts + p * width, value, width)) {
      on_seam[p] = 1;
    }
  }
}

static bool store_seams(const Mesh *mesh, const float *values, const uint32_t *indices, int width,
                        const uint8_t *on_seam, Scratch *scratch, Attribute *attribute) {
  Fans fans;
  if (!fans_build(mesh, on_seam, scratch, &fans)) return false;
  float *by_slot = scratch_take(scratch, fans.slot_count, width * sizeof(float));
  for (size_t slot = 0; by_slot && slot < fans.slot_count; slot++) {
    size_t corner = fans.slots[slot].corner, index = indices ? indices[corner] : corner;
    for (int k = 0; k < width; k++) by_slot[slot * width + k] = values[index * width + k];
  }
  return by_slot && fans_store(mesh, &fans, by_slot, width, attribute);
}

bool attribute_from_corners(const Mesh *mesh, const float *values, const uint32_t *indices,
                            int width, Attribute *attribute, Error *error) {
  Scratch scratch = {0};
  uint8_t *seen = scratch_take_zeroed(&scratch, mesh->position_count, 1);
  uint8_t *on_seam = scratch_take_zeroed(&scratch, mesh->position_count, 1);
  *attribute = (Attribute){.values = allocate_zeroed(mesh->position_count, width * sizeof(float)),
                           .count = mesh->position_count};
  bool done = seen && on_seam && attribute->values;
  if (done) take_first_values(mesh, values, indices, width, attribute->values, seen, on_seam);
  if (done && memchr(on_seam, 1, mesh->position_count))
    done = store_seams(mesh, values, indices, width, on_seam, &scratch, attribute);
  scratch_release(&scratch);
  if (!done) attribute_free(attribute);
  return done || out_of_memory(error);
}

// Finds for each position the index of its value plus one, unless some position has two values.
static bool find_sole_values(const Mesh *mesh, AttributeName name, uint32_t *sole) {
  const Attribute *attribute = &mesh->attributes[name];
  size_t width = attribute_width(name);
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
    uint32_t *seen = sole + mesh->corners[corner], index = attribute->indices[corner];
    if (*seen && *seen != index + 1 &&
        !floats_equal(attribute->values + (*seen - 1) * width, attribute->values + index * width,
                      (int)width))
      return false;
    *seen = index + 1;
  }
  return true;
}

bool drop_needless_indices(Mesh *mesh, AttributeName name) {
  Attribute *attribute = &mesh->attributes[name];
  if (!attribute->indices) return true;
  if (attribute->count == mesh->position_count &&
      !memcmp(attribute->indices, mesh->corners, mesh->corner_count * sizeof(uint32_t))) {
    release(attribute->indices);
    attribute->indices = NULL;
    return true;
  }
  size_t width = attribute_width(name);
  uint32_t *sole = allocate_zeroed(mesh->position_count, sizeof *sole);
  bool has_seams = sole && !find_sole_values(mesh, name, sole);
  float *values = sole && !has_seams ? allocate(mesh->position_count, width * sizeof(float)) : NULL;
  if (values) {
    for (size_t p = 0; p < mesh->position_count; p++)
      for (size_t k = 0; k < width; k++)
        values[p * width + k] = sole[p] ? attribute->values[(sole[p] - 1) * width + k] : 0;
    attribute_free(attribute);
    *attribute = (Attribute){.values = values, .count = mesh->position_count};
  }
  release(sole);
  return has_seams || values;
}
