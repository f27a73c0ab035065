// Each side is chained to its lower position; sorting a chain brings an edge's sides together, and
// makes the result independent of the order in which the threads chained them.
#include "mesh/edges.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/sort.h"
#include "mesh/starts.h"

#include <stdatomic.h>

enum { GRAIN = 4096, SHORT_CHAIN = 32, FETCHED_CHAINS = 64, FETCHED_LINKS = 12 };

// Marks an edge's lowest corner in `edge_of` until the edges have their final numbers.
#define FIRST (1U << 31)

// The higher position, then the corner, then a bit for whether the side runs downwards.
typedef uint64_t Side;

static uint32_t side_end(Side side) { return (uint32_t)(side >> 32); }
static uint32_t side_corner(Side side) { return (uint32_t)side >> 1; }

typedef struct Builder {
  const Mesh *mesh;
  EdgeTable *table;
  _Atomic uint32_t *heads; // for each position, the link to its chain's first side
  uint32_t *block_edges;   // for each GRAIN positions, their edge count and then their first edge
  atomic_bool failed;
} Builder;

// A link is the low half of a Side plus one, or 0 at the end of a chain.
// Until a chain is matched, `opposite` holds its links and `edge_of` each side's higher position.
static void chain_sides(void *context, size_t begin, size_t end) {
  Builder *builder = context;
  const Mesh *mesh = builder->mesh;
  EdgeTable table = *builder->table;
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    uint32_t first = face_start(mesh, face), last = face_start(mesh, face + 1) - 1;
    for (uint32_t corner = first; corner <= last; corner++) {
      uint32_t from = mesh->corners[corner], to = mesh->corners[corner < last ? corner + 1 : first];
      _Atomic uint32_t *head = &builder->heads[from < to ? from : to];
      table.opposite[corner] =
          atomic_exchange_explicit(head, (corner << 1 | (from > to)) + 1, memory_order_relaxed);
      table.edge_of[corner] = from < to ? to : from;
      if (table.face_of) table.face_of[corner] = face;
    }
  }
}

// Returns the chain's length, and stores as much of it as fits.
static size_t read_chain(const Builder *builder, uint32_t position, Side *sides, size_t room) {
  const EdgeTable *table = builder->table;
  size_t count = 0;
  uint32_t link = atomic_load_explicit(&builder->heads[position], memory_order_relaxed);
  for (; link; link = table->opposite[side_corner(link - 1)], count++)
    if (count < room) sides[count] = (Side)table->edge_of[side_corner(link - 1)] << 32 | (link - 1);
  return count;
}

// One chain waits for memory at each link, where several that are followed together share the wait.
static void fetch_chains(const Builder *builder, size_t first) {
  const EdgeTable *table = builder->table;
  uint32_t links[FETCHED_CHAINS], count = 0;
  for (size_t i = 0; i < FETCHED_CHAINS; i++) {
    links[count] = atomic_load_explicit(&builder->heads[first + i], memory_order_relaxed);
    count += links[count] != 0;
  }
  for (int step = 0; step < FETCHED_LINKS; step++) {
    uint32_t left = count;
    count = 0;
    for (uint32_t i = 0; i < left; i++) {
      uint32_t corner = side_corner(links[i] - 1), link = table->opposite[corner];
      __builtin_prefetch(&table->edge_of[corner]);
      links[count] = link;
      count += link != 0;
    }
  }
}

// Counting the lesser sides takes no branch that depends on them.
static void sort_short_chain(const Side *sides, size_t count, Side *sorted) {
  for (size_t i = 0; i < count; i++) {
    size_t rank = 0;
    for (size_t j = 0; j < count; j++) rank += sides[j] < sides[i];
    sorted[rank] = sides[i];
  }
}

// Numbers the edges of a sorted chain from `edge` on, and returns the next free number.
static uint32_t match_sides(EdgeTable *table, const Side *sides, size_t count, uint32_t edge) {
  for (size_t first = 0, end = 0; first < count; first = end, edge++) {
    while (end < count && side_end(sides[end]) == side_end(sides[first])) end++;
    bool paired = end - first == 2 && ((sides[first] ^ sides[first + 1]) & 1);
    uint32_t unpaired = end - first == 1 ? BOUNDARY : NON_MANIFOLD;
    for (size_t i = first; i < end; i++) {
      uint32_t corner = side_corner(sides[i]);
      table->opposite[corner] = paired ? side_corner(sides[first + end - 1 - i]) : unpaired;
      table->edge_of[corner] = i == first ? edge | FIRST : edge;
    }
  }
  return edge;
}

static uint32_t match_long_chain(Builder *builder, uint32_t position, size_t count, uint32_t edge) {
  Side *sides = allocate(count, sizeof *sides);
  if (!sides) {
    builder->failed = true;
    return edge;
  }
  read_chain(builder, position, sides, count);
  sort_keys(sides, count);
  edge = match_sides(builder->table, sides, count, edge);
  release(sides);
  return edge;
}

static void match_chains(void *context, size_t begin, size_t end) {
  Builder *builder = context;
  uint32_t edge = 0;
  for (uint32_t position = (uint32_t)begin; position < end; position++) {
    if (position % FETCHED_CHAINS == 0 && end - position >= FETCHED_CHAINS)
      fetch_chains(builder, position);
    Side sides[SHORT_CHAIN], sorted[SHORT_CHAIN];
    size_t count = read_chain(builder, position, sides, SHORT_CHAIN);
    if (count > SHORT_CHAIN) {
      edge = match_long_chain(builder, position, count, edge);
    } else {
      sort_short_chain(sides, count, sorted);
      edge = match_sides(builder->table, sorted, count, edge);
    }
  }
  builder->block_edges[begin / GRAIN] = edge;
}

static void number_edges(void *context, size_t begin, size_t end) {
  const Builder *builder = context;
  const Mesh *mesh = builder->mesh;
  EdgeTable table = *builder->table;
  for (uint32_t face = (uint32_t)begin; face < end; face++) {
    uint32_t first = face_start(mesh, face), last = face_start(mesh, face + 1) - 1;
    for (uint32_t corner = first; corner <= last; corner++) {
      uint32_t from = mesh->corners[corner], to = mesh->corners[corner < last ? corner + 1 : first];
      uint32_t local = table.edge_of[corner], unused = 0;
      uint32_t edge = (local & ~FIRST) + builder->block_edges[(from < to ? from : to) / GRAIN];
      table.edge_of[corner] = edge;
      *(local & FIRST ? &table.first_corner[edge] : &unused) = corner;
      if (from == to) table.opposite[corner] = NON_MANIFOLD;
    }
  }
}

static bool find_edges(Builder *builder, size_t block_count) {
  const Mesh *mesh = builder->mesh;
  EdgeTable *table = builder->table;
  parallel_ranges(chain_sides, builder, mesh->face_count, GRAIN);
  parallel_ranges(match_chains, builder, mesh->position_count, GRAIN);
  if (builder->failed) return false;
  table->edge_count = counts_to_starts(builder->block_edges, block_count);
  table->first_corner = allocate(table->edge_count, sizeof(uint32_t));
  if (!table->first_corner) return false;
  parallel_ranges(number_edges, builder, mesh->face_count, GRAIN);
  return true;
}

bool edge_table_build(const Mesh *mesh, EdgeTable *table, Error *error) {
  size_t block_count = ((size_t)mesh->position_count + GRAIN - 1) / GRAIN;
  Scratch scratch = {0};
  Builder builder = {.mesh = mesh, .table = table};
  builder.heads = scratch_take_zeroed(&scratch, mesh->position_count, sizeof *builder.heads);
  builder.block_edges = scratch_take(&scratch, block_count, sizeof(uint32_t));
  *table = (EdgeTable){.opposite = allocate(mesh->corner_count, sizeof(uint32_t)),
                       .edge_of = allocate(mesh->corner_count, sizeof(uint32_t))};
  if (mesh->face_starts) table->face_of = allocate(mesh->corner_count, sizeof(uint32_t));
  bool built = !scratch.failed && table->opposite && table->edge_of &&
               (table->face_of || !mesh->face_starts) && find_edges(&builder, block_count);
  scratch_release(&scratch);
  if (!built) edge_table_free(table);
  return built || out_of_memory(error);
}

void edge_table_free(EdgeTable *table) {
  release(table->opposite);
  release(table->edge_of);
  release(table->first_corner);
  release(table->face_of);
  *table = (EdgeTable){0};
}
