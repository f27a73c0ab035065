#include "mesh/seams.h"

#include "base/hash_table.h"
#include "base/memory.h"

#include <string.h>

#define NONE UINT32_MAX

typedef struct Splitting {
  const Mesh *mesh;
  const uint32_t *indices[ATTRIBUTE_COUNT]; // of the attributes that have seams
  int index_count;
  uint32_t *sources;  // for each vertex, the first corner that is at it
  uint32_t *vertices; // for each corner
  uint32_t vertex_count;
} Splitting;

static bool corners_agree(const Splitting *splitting, uint32_t a, uint32_t b) {
  bool agree = splitting->mesh->corners[a] == splitting->mesh->corners[b];
  for (int k = 0; k < splitting->index_count; k++)
    agree &= splitting->indices[k][a] == splitting->indices[k][b];
  return agree;
}

static size_t hash_corner(const Splitting *splitting, uint32_t corner) {
  const uint64_t odd = 0x9E3779B97F4A7C15U;
  uint64_t hash = splitting->mesh->corners[corner] * odd;
  for (int k = 0; k < splitting->index_count; k++)
    hash = (hash ^ hash >> 29 ^ splitting->indices[k][corner]) * odd;
  return hash >> 32;
}

// Gives each position to its first corner and those that agree with it. Returns how many are left.
static size_t claim_positions(Splitting *splitting) {
  const Mesh *mesh = splitting->mesh;
  size_t left = 0;
  memset(splitting->sources, 0xFF, mesh->position_count * sizeof(uint32_t));
  for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
    uint32_t position = mesh->corners[corner], *source = &splitting->sources[position];
    if (*source == NONE) *source = corner;
    bool agrees = corners_agree(splitting, *source, corner);
    splitting->vertices[corner] = agrees ? position : NONE;
    left += !agrees;
  }
  splitting->vertex_count = mesh->position_count;
  return left;
}

static bool add_vertices(Splitting *splitting, size_t left, Scratch *scratch) {
  size_t size = table_size_for(left);
  uint32_t *table = scratch_take(scratch, size, sizeof *table);
  if (!table) return false;
  memset(table, 0xFF, size * sizeof *table);
  for (uint32_t corner = 0; corner < splitting->mesh->corner_count; corner++) {
    if (splitting->vertices[corner] != NONE) continue;
    size_t slot = hash_corner(splitting, corner) & (size - 1);
    while (table[slot] != NONE &&
           !corners_agree(splitting, splitting->sources[table[slot]], corner))
      slot = (slot + 1) & (size - 1);
    if (table[slot] == NONE) {
      table[slot] = splitting->vertex_count++;
      splitting->sources[table[slot]] = corner;
    }
    splitting->vertices[corner] = table[slot];
  }
  return true;
}

// Replaces `*values` by one value a vertex. A position that no corner uses has none along a seam.
static bool spread_values(const Splitting *splitting, const uint32_t *indices, size_t width,
                          float **values) {
  float *spread = allocate_zeroed(splitting->vertex_count, width * sizeof *spread);
  if (!spread) return false;
  for (uint32_t vertex = 0; vertex < splitting->vertex_count; vertex++) {
    uint32_t corner = splitting->sources[vertex];
    if (corner == NONE && indices) continue;
    size_t index = corner == NONE ? vertex : (indices ? indices : splitting->mesh->corners)[corner];
    memcpy(spread + width * vertex, *values + width * index, width * sizeof *spread);
  }
  release(*values);
  *values = spread;
  return true;
}

static bool rebuild(const Splitting *splitting, Mesh *mesh) {
  if (!spread_values(splitting, NULL, 3, &mesh->positions)) return false;
  for (int name = 0; name < ATTRIBUTE_COUNT; name++) {
    Attribute *attribute = &mesh->attributes[name];
    if (!attribute->values) continue;
    if (!spread_values(splitting, attribute->indices, attribute_width(name), &attribute->values))
      return false;
    release(attribute->indices);
    *attribute = (Attribute){.values = attribute->values, .count = splitting->vertex_count};
  }
  memcpy(mesh->corners, splitting->vertices, mesh->corner_count * sizeof(uint32_t));
  mesh->position_count = splitting->vertex_count;
  mesh_drop_caches(mesh);
  mesh_changed(mesh);
  return true;
}

bool mesh_split_seams(Mesh *mesh, Error *error) {
  Splitting splitting = {.mesh = mesh};
  for (int name = 0; name < ATTRIBUTE_COUNT; name++)
    if (mesh->attributes[name].indices)
      splitting.indices[splitting.index_count++] = mesh->attributes[name].indices;
  if (splitting.index_count == 0) return true;
  Scratch scratch = {0};
  size_t most = (size_t)mesh->position_count + mesh->corner_count;
  splitting.sources = scratch_take(&scratch, most, sizeof(uint32_t));
  splitting.vertices = scratch_take(&scratch, mesh->corner_count, sizeof(uint32_t));
  bool done = !scratch.failed && add_vertices(&splitting, claim_positions(&splitting), &scratch) &&
              rebuild(&splitting, mesh);
  scratch_release(&scratch);
  return done || out_of_memory(error);
}
