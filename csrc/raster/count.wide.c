// Counting the faces of shadow volumes in one tile.
//
// Most are long and thin, with a few blocks in each of many rows, and a loop over each row would
// spend its time on mispredicted branches. Instead the ends of a vector of rows are solved for at
// once, and the blocks between them go into one flat list, which is then counted without a branch.
#include "raster/wide_large.h"

// A face within the tile. Its first edges are those that cross the tile; the others pass all.
typedef struct Crossing {
  Edge edges[4];
  int edge_count, step;
  DepthPlane plane;
} Crossing;

// The blocks that a face may cover.
typedef struct Stamps {
  _Alignas(CACHE_LINE) int32_t blocks[TILE_BLOCKS + BLOCK_COLUMNS + LANES];
  int32_t edge_offsets[4][TILE_BLOCKS]; // minus each edge function, at the block's first pixel
  float x[TILE_BLOCKS], y[TILE_BLOCKS];
} Stamps;

// Of the surfaces in the tile.
typedef struct DepthRange {
  float farthest, nearest;
} DepthRange;

static DepthRange find_depth_range(const Tile *tile) {
  Floats farthest = splat(INFINITY), nearest = splat(0);
  for (int i = 0; i < tile->block_count * tile->samples; i++) {
    Floats depth = tile->depths[i];
    farthest = minimum(choose(greater(depth, splat(0)), depth, splat(INFINITY)), farthest);
    nearest = maximum(depth, nearest);
  }
  return (DepthRange){lowest(farthest), highest(nearest)};
}

// Sums as count_stamps does, so that it bounds the very values that are compared there.
INLINE bool counts_nowhere(const DepthPlane *plane, DepthRange range, bool behind, int samples) {
  float across = (plane->dx > 0) != behind ? (TILE_WIDTH - 1) * plane->dx : 0;
  float down = (plane->dy > 0) != behind ? (TILE_HEIGHT - 1) * plane->dy : 0;
  bool nowhere = true;
  for (int s = 0; s < samples; s++) {
    float depth = across + down + plane->at_samples[s];
    nowhere &= behind ? depth > range.nearest : depth <= range.farthest;
  }
  return nowhere;
}

INLINE bool set_up_edges(const Tile *tile, const LargeTriangle *face, int samples,
                         Crossing *crossing) {
  int corners = face->x[2] == face->x[3] && face->y[2] == face->y[3] ? 3 : 4, count = 0;
  bool outside = false;
  for (int k = 0; k < corners; k++) {
    Side side =
        set_up_edge(tile, face, k, k + 1 < corners ? k + 1 : 0, samples, &crossing->edges[count]);
    outside |= side == OUTSIDE;
    count += side == CROSSING;
  }
  for (int k = count; k < 4; k++) {
    Edge *edge = &crossing->edges[k];
    edge->a = edge->b = 0, edge->block_limit = -1;
    for (int s = 0; s < samples; s++) edge->limits[s] = -1;
  }
  crossing->edge_count = count;
  return !outside;
}

// A block may be covered if a·x > block_limit - b·y for every edge. The quotient errs outwards.
INLINE void find_row_ends(const Crossing *crossing, int edges, Ints rows, Ints *first, Ints *end) {
  Floats left = splat(0), right = splat(BLOCK_COLUMNS);
  UNROLL for (int k = 0; k < edges; k++) {
    const Edge *edge = &crossing->edges[k];
    Floats room = to_floats(edge->block_limit - rows * (BLOCK_HEIGHT * edge->b)) + 0.5F;
    Floats column = room * (1 / ((float)(edge->a * BLOCK_WIDTH) + 1e-20F));
    Mask opens = less_ints(splat_int(-1), splat_int(edge->a));
    left = choose(opens, maximum(column + 0.999F, left), left);
    right = choose(opens, right, minimum(column + 1.001F, right));
  }
  *first = truncate_to_ints(minimum(left, splat(BLOCK_COLUMNS)));
  *end = maximum_ints(truncate_to_ints(maximum(right, splat(0))), *first);
}

INLINE int list_stamps(const Tile *tile, const Crossing *crossing, int edges, Stamps *stamps) {
  int count = 0;
  for (int top = 0; top < BLOCK_ROWS; top += LANES) {
    Ints rows = lane_numbers() + top, first, end;
    find_row_ends(crossing, edges, rows, &first, &end);
    Ints starts = rows * BLOCK_COLUMNS + first, lengths = end - first;
    lengths = choose_ints(less_ints(starts, splat_int(tile->block_count)), lengths, splat_int(0));
    if (!any(less_ints(splat_int(0), lengths))) continue;
    UNROLL for (int row = 0; row < LANES; row++) {
      UNROLL for (int column = 0; column < BLOCK_COLUMNS; column += LANES) {
        store_ints(stamps->blocks + count + column, lane_numbers() + column + starts[row]);
      }
      count += lengths[row];
    }
  }
  store_ints(stamps->blocks + count, splat_int(0));
  for (int i = 0; i < count; i += LANES) {
    Uints blocks = (Uints)load_ints(stamps->blocks + i);
    Ints x = (Ints)(blocks % BLOCK_COLUMNS * BLOCK_WIDTH),
         y = (Ints)(blocks / BLOCK_COLUMNS * BLOCK_HEIGHT);
    store(stamps->x + i, to_floats(x)), store(stamps->y + i, to_floats(y));
    UNROLL for (int k = 0; k < edges; k++) {
      store_ints(stamps->edge_offsets[k] + i, x * -crossing->edges[k].a - y * crossing->edges[k].b);
    }
  }
  return count;
}

INLINE void count_stamps(const Tile *tile, const Crossing *crossing, int edges, bool behind,
                         int samples) {
  Stamps stamps;
  int count = list_stamps(tile, crossing, edges, &stamps);
  Ints values[4][MAX_SAMPLES];
  UNROLL for (int k = 0; k < edges; k++) {
    const Edge *edge = &crossing->edges[k];
    for (int s = 0; s < samples; s++)
      values[k][s] = lane_columns() * edge->a + lane_rows() * edge->b - edge->limits[s];
  }
  const DepthPlane plane = crossing->plane;
  const Floats *depths = tile->depths, columns = to_floats(lane_columns()),
               rows = to_floats(lane_rows());
  Ints *counts = tile->counts, step = splat_int(crossing->step);
  for (int i = 0; i < count; i++) {
    Floats slope = (columns + stamps.x[i]) * plane.dx + (rows + stamps.y[i]) * plane.dy;
    UNROLL for (int s = 0; s < samples; s++) {
      int at = stamps.blocks[i] * samples + s;
      Floats depth = slope + plane.at_samples[s];
      Mask counted = behind ? less_equal(depth, depths[at]) : greater(depth, depths[at]);
      UNROLL for (int k = 0; k < edges; k++) {
        counted &= less_ints(splat_int(stamps.edge_offsets[k][i]), values[k][s]);
      }
      counts[at] += choose_ints(counted, step, splat_int(0));
    }
  }
}

INLINE void count_faces(const Tile *tile, const Bins *bins, bool behind, int samples) {
  DepthRange range = find_depth_range(tile);
  for (const BinChunk *chunk = bins->chunks; chunk < bins->chunks + bins->chunk_count; chunk++) {
    for (uint32_t i = chunk->starts[tile->index]; i < chunk->starts[tile->index + 1]; i++) {
      const LargeTriangle *face = &chunk->triangles[chunk->entries[i] & ~LARGE_ENTRY];
      Crossing crossing;
      crossing.plane = set_up_depth(tile, face, samples);
      crossing.step = face->front != behind ? (int)face->id : -(int)face->id;
      if (counts_nowhere(&crossing.plane, range, behind, samples) ||
          !set_up_edges(tile, face, samples, &crossing))
        continue;
      if (crossing.edge_count <= 2) {
        count_stamps(tile, &crossing, 2, behind, samples);
      } else {
        count_stamps(tile, &crossing, 4, behind, samples);
      }
    }
  }
}

void WIDE(tile_count)(Tile *tile, const Bins *bins, bool behind) {
  if (!bins_touch(bins, tile->index)) return;
  if (tile->samples == 1 && !behind) {
    count_faces(tile, bins, false, 1);
  } else if (tile->samples == 4 && !behind) {
    count_faces(tile, bins, false, 4);
  } else {
    count_faces(tile, bins, behind, tile->samples);
  }
}
