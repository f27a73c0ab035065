// Drawing a cluster whose primitives are small on the screen.
//
// They cover a few pixels each, so a loop over each one's pixels would spend its time on
// set-up and mispredicted branches. Instead they are culled and set up a vector at a time, and the
// blocks that they touch go into one flat list of stamps, which is then drawn without a branch.
#include "raster/wide_cluster.h"
#include "raster/wide_effect.h"

enum { PADDED = CLUSTER_PRIMITIVES + LANES, STAMP_CAPACITY = 1024 };

// A small primitive reaches at most this far outside a tile that it touches, so that its vertices,
// moved by this much, fit in 16 bits. Those of the others are held at that distance.
enum { BIAS = SMALL_PRIMITIVE * SUBPIXELS };
_Static_assert(2 * SMALL_PRIMITIVE + TILE_WIDTH <= 256 && TILE_HEIGHT <= TILE_WIDTH, "16 bits");

typedef struct Vertices {
  _Alignas(CACHE_LINE) float places[CLUSTER_VERTICES]; // the bits of x | y << 16, from the tile
  float depths[CLUSTER_VERTICES];
} Vertices;

// One entry for each primitive that survived culling.
typedef struct Setup {
  // A sample of the pixel at x | y << 16 is inside an edge if dot_pairs(that, normal) > limit.
  _Alignas(CACHE_LINE) int32_t normals[4][PADDED];
  float depths_dx[PADDED], depths_dy[PADDED]; // by subpixel
  uint32_t ids[PADDED];
  int32_t fronts[PADDED];
  // Its rectangle of blocks.
  int32_t first_stamps[PADDED], stamp_counts[PADDED], row_skips[PADDED], row_factors[PADDED];
  struct {
    int32_t limits[4][PADDED];
    float depths[PADDED]; // in the tile's first pixel
  } samples[MAX_SAMPLES];
} Setup;

typedef struct Drawing {
  Tile *tile;
  const Item *item;
  MeshKind kind;
  Vertices vertices;
  Setup setup;
} Drawing;

INLINE Ints pair(Ints low, Ints high) { return (low & 0xFFFF) | (Ints)((Uints)high << 16); }

static void project_vertices(Drawing *drawing, const ClusterPoints *points, int count) {
  int shift_x = BIAS - drawing->tile->x * SUBPIXELS, shift_y = BIAS - drawing->tile->y * SUBPIXELS;
  for (int i = 0; i < count; i += LANES) {
    Projected p = project(drawing->item, points, i);
    store(drawing->vertices.places + i,
          (Floats)pair(clamp_ints(round_to_ints(p.x) + shift_x, 0, 0xFFFF),
                       clamp_ints(round_to_ints(p.y) + shift_y, 0, 0xFFFF)));
    store(drawing->vertices.depths + i, p.depth);
  }
}

INLINE Shapes fetch_shapes(const Drawing *drawing, Ints primitives, int corners) {
  Shapes shapes;
  int vertices = corners == 3 ? 3 : 2;
  UNROLL for (int k = 0; k < vertices; k++) {
    Uints place = (Uints)lookup64(drawing->vertices.places, vertex_of(primitives, k));
    shapes.x[k] = (Ints)(place & 0xFFFF) - BIAS;
    shapes.y[k] = (Ints)(place >> 16) - BIAS;
  }
  if (corners == 4) widen(&shapes, drawing->kind, drawing->item->width);
  return shapes;
}

INLINE Reach reach_in_tile(const Tile *tile, const Shapes *shapes, int corners) {
  return reach_of(shapes, corners, tile->samples, tile->width, tile->height);
}

// Lists the primitives that may cover a sample, with their place in the cluster in the top byte.
INLINE int cull(const Drawing *drawing, const uint32_t *primitives, int count, int corners,
                int32_t survivors[PADDED]) {
  Windings windings = corners == 3 ? windings_of(drawing->item) : (Windings){true, true};
  Ints above = splat_int(windings.clockwise ? 0 : INT32_MAX);
  Ints below = splat_int(windings.counterclockwise ? 0 : INT32_MIN);
  int kept = 0;
  for (int i = 0; i < count; i += LANES) {
    Mask present = first_lanes(count - i);
    Ints packed = choose_ints(present, load_ints(primitives + i) & 0xFFFFFF, splat_int(0));
    Shapes shapes = fetch_shapes(drawing, packed, corners);
    Ints area = signed_area(&shapes);
    Reach reach = reach_in_tile(drawing->tile, &shapes, corners);
    Mask keep = present & (less_ints(above, area) | less_ints(area, below)) &
                mask_not(reaches_nothing(&reach));
    store_ints(survivors + kept, compress_ints(keep, packed | (lane_numbers() + i) << 24));
    kept += count_true(keep);
  }
  store_ints(survivors + kept, splat_int(0));
  return kept;
}

INLINE void set_up_edges(Setup *setup, int at, const Shapes *s, Mask reversed, int corners,
                         int samples) {
  UNROLL for (int k = 0; k < corners; k++) {
    int next = (k + 1) % corners;
    Ints a = s->y[k] - s->y[next], b = s->x[next] - s->x[k];
    a = choose_ints(reversed, -a, a), b = choose_ints(reversed, -b, b);
    // The top-left rule: a sample exactly on an edge belongs to the shape right of it or below it.
    Ints limit = a * s->x[k] + b * s->y[k];
    Mask owns_ties = less_ints(splat_int(0), a * 65536 + b);
    store_ints(setup->normals[k] + at, pair(a, b));
    limit = choose_ints(owns_ties, limit - 1, limit);
    for (int n = 0; n < samples; n++) {
      SampleOffset offset = sample_offsets(samples)[n];
      store_ints(setup->samples[n].limits[k] + at,
                 limit - dot_pairs(pair(a, b), splat_int(offset.x | offset.y << 16)));
    }
  }
}

INLINE void set_up_depth(Drawing *drawing, int at, Ints primitives, const Shapes *s, Ints area,
                         int samples) {
  const float *depths = drawing->vertices.depths;
  Floats depth = lookup64(depths, vertex_of(primitives, 0)), inverse = 1.0F / to_floats(area);
  Floats to_b = (lookup64(depths, vertex_of(primitives, 1)) - depth) * inverse;
  Floats to_c = (lookup64(depths, vertex_of(primitives, 2)) - depth) * inverse;
  Floats dx = to_b * to_floats(s->y[2] - s->y[0]) - to_c * to_floats(s->y[1] - s->y[0]);
  Floats dy = to_c * to_floats(s->x[1] - s->x[0]) - to_b * to_floats(s->x[2] - s->x[0]);
  for (int n = 0; n < samples; n++) {
    SampleOffset offset = sample_offsets(samples)[n];
    store(drawing->setup.samples[n].depths + at,
          depth - (dx * to_floats(s->x[0] - offset.x) + dy * to_floats(s->y[0] - offset.y)));
  }
  store(drawing->setup.depths_dx + at, dx);
  store(drawing->setup.depths_dy + at, dy);
}

// A stamp is its primitive's entry << 16 | its block.
INLINE void set_up_blocks(Setup *setup, int at, const Reach *reach) {
  int row_shift = __builtin_ctz(BLOCK_HEIGHT);
  Ints left = reach->left >> 2, top = reach->top >> row_shift;
  Ints columns = (reach->right >> 2) - left + 1, rows = (reach->bottom >> row_shift) - top + 1;
  store_ints(setup->first_stamps + at, (lane_numbers() + at) * 65536 + top * BLOCK_COLUMNS + left);
  store_ints(setup->stamp_counts + at, columns * rows);
  store_ints(setup->row_skips + at, BLOCK_COLUMNS - columns);
  store_ints(setup->row_factors + at, truncate_to_ints(16384.0F / to_floats(columns) + 0.99F));
}

INLINE void set_up(Drawing *drawing, const int32_t *survivors, int count, uint32_t first_id,
                   int corners, int samples) {
  for (int at = 0; at < count; at += LANES) {
    Ints primitives = load_ints(survivors + at);
    Shapes shapes = fetch_shapes(drawing, primitives, corners);
    Ints area = signed_area(&shapes);
    Mask reversed = less_ints(area, splat_int(0));
    Reach reach = reach_in_tile(drawing->tile, &shapes, corners);
    set_up_edges(&drawing->setup, at, &shapes, reversed, corners, samples);
    set_up_depth(drawing, at, primitives, &shapes, area, samples);
    set_up_blocks(&drawing->setup, at, &reach);
    store_ints(drawing->setup.ids + at, (Ints)(((Uints)primitives >> 24) + first_id));
    bool clockwise_is_front = corners == 4 || drawing->item->mirrored;
    store_ints(drawing->setup.fronts + at, clockwise_is_front ? ~area >> 31 : area >> 31);
  }
}

// Lists the blocks of primitives from `*next` on, until the list is full.
static int list_stamps(const Setup *setup, int *next, int count, int32_t *stamps) {
  int listed = 0, entry = *next;
  for (; entry < count && listed < STAMP_CAPACITY; entry++) {
    int blocks = setup->stamp_counts[entry], i = 0;
    do {
      // Multiplying by the row factor divides by the number of columns.
      Ints number = lane_numbers() + i;
      Ints row = dot_pairs(number, splat_int(setup->row_factors[entry])) >> 14;
      store_ints(stamps + listed + i, number + dot_pairs(row, splat_int(setup->row_skips[entry])) +
                                          setup->first_stamps[entry]);
    } while ((i += LANES) < blocks);
    listed += blocks;
  }
  *next = entry;
  return listed;
}

INLINE void draw_stamps(Tile *tile, const Setup *setup, const int32_t *stamps, int count,
                        int corners, Effect effect, int samples) {
  Buffers buffers = buffers_of(tile);
  Ints in_block = pair(lane_columns() * SUBPIXELS, lane_rows() * SUBPIXELS);
  for (int i = 0; i < count; i++) {
    unsigned entry = (unsigned)stamps[i] >> 16, block = stamps[i] & 0xFFFF;
    Ints place = in_block + (block_x(block) + block_y(block) * 65536) * SUBPIXELS, edges[4];
    UNROLL for (int k = 0; k < corners; k++) {
      edges[k] = dot_pairs(place, splat_int(setup->normals[k][entry]));
    }
    Floats slope = to_floats(place & 0xFFFF) * setup->depths_dx[entry] +
                   to_floats(place >> 16) * setup->depths_dy[entry];
    uint32_t id = setup->ids[entry];
    unsigned reported = 0;
    UNROLL for (int s = 0; s < samples; s++) {
      Mask inside = mask_from_bits(ALL_LANES);
      UNROLL for (int k = 0; k < corners; k++) {
        inside &= less_ints(splat_int(setup->samples[s].limits[k][entry]), edges[k]);
      }
      Floats depth = slope + setup->samples[s].depths[entry];
      if (effect == REPORT) {
        reported |= report_sample(tile, samples, block, s, inside, depth);
      } else {
        affect(buffers, effect, block * samples + s, inside, depth, id);
      }
    }
    if (effect == REPORT) end_report(tile, samples, reported, block, id, setup->fronts[entry]);
  }
}

INLINE void draw_primitives(Drawing *drawing, const uint32_t *primitives, int count,
                            uint32_t first_id, Effect effect, int corners) {
  int32_t survivors[PADDED], stamps[STAMP_CAPACITY + TILE_BLOCKS + LANES];
  count = cull(drawing, primitives, count, corners, survivors);
  Tile *tile = drawing->tile;
  if (tile->samples == 1) {
    set_up(drawing, survivors, count, first_id, corners, 1);
  } else {
    set_up(drawing, survivors, count, first_id, corners, tile->samples);
  }
  for (int next = 0; next < count;) {
    int listed = list_stamps(&drawing->setup, &next, count, stamps);
    SPECIALIZED(draw_stamps, effect, tile->samples, tile, &drawing->setup, stamps, listed, corners);
  }
}

void WIDE(draw_small_cluster)(Tile *tile, const Item *item, const ClusterSlot *cluster,
                              uint32_t first_id, Effect effect) {
  Drawing drawing; // too large to clear for each cluster
  drawing.tile = tile;
  drawing.item = item;
  drawing.kind = item->geometry->clusters->kind;
  project_vertices(&drawing, cluster->points, cluster->vertex_count);
  if (drawing.kind == MESH_POLYGONS) {
    draw_primitives(&drawing, cluster->primitives, cluster->primitive_count, first_id, effect, 3);
  } else {
    draw_primitives(&drawing, cluster->primitives, cluster->primitive_count, first_id, effect, 4);
  }
}
