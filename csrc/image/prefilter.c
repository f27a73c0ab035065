// Each texel is the surroundings weighted by a GGX lobe around its direction, seen head on (Karis,
// "Real Shading in Unreal Engine 4"). Random samples would scatter a small sun into spots, so the
// sum is taken whole over a quadtree, in patches that grow with their distance from the lobe.
#include "image/prefilter.h"

#include "base/memory.h"
#include "base/pool.h"
#include "image/cube.h"

#include <string.h>

enum { LEAF_DEPTH = 7, BLOCK = 4, MAX_PENDING = 256 };

// A patch may be this wide for its distance from a receiver, or for the lobe's own width.
static const float OPENING = 0.3F, WIDEST_LOBE = 0.5F;

typedef struct Prefilter {
  const Texture *texture;
  Patch *tree[LEAF_DEPTH + 1]; // at depth d, six faces of 2^d x 2^d
  Atlas *atlas;
  int layer;
} Prefilter;

// The walk of the tree for one block.
typedef struct Walk {
  const Prefilter *job;
  Receivers receivers;
  float centre[3], alpha;
  float opens_above[LEAF_DEPTH + 1], hidden_below[LEAF_DEPTH + 1]; // cosines from the centre
  const Patch *pending[MAX_PENDING];
  int pending_count;
} Walk;

static size_t patch_count(int depth) { return (size_t)CUBE_FACES << 2 * depth; }

static void make_leaves(void *context, size_t begin, size_t end) {
  const Prefilter *job = context;
  const int side = 1 << LEAF_DEPTH;
  Color colors[BATCH];
  view_cube_texels(job->texture, side, begin, (int)(end - begin), colors);
  for (size_t i = begin; i < end; i++) {
    Vec3 towards = cube_direction(cube_texel_at(i, side));
    double length = vec3_length(towards);
    float angle = (float)(4.0 / (side * side) / (length * length * length));
    Color c = colors[i - begin];
    Patch *leaf = &job->tree[LEAF_DEPTH][i];
    *leaf = (Patch){.solid_angle = angle,
                    .light = {c.r * angle, c.g * angle, c.b * angle},
                    .brightness = (fabsf(c.r) + fabsf(c.g) + fabsf(c.b) + 1e-9F) * angle};
    vec3_to_floats(vec3_scale(towards, 1 / length), leaf->direction);
  }
}

// The faces lie one below the other, so a row number spans them all.
static size_t child_of(size_t index, int depth, int child) {
  size_t row = index >> depth, column = index - (row << depth);
  return ((2 * row + (size_t)(child >> 1)) << (depth + 1)) + 2 * column + (size_t)(child & 1);
}

static void merge_children(const Prefilter *job, int depth) {
  for (size_t i = 0; i < patch_count(depth); i++) {
    Patch sum = {0};
    Vec3 centre = {0};
    for (int k = 0; k < 4; k++) {
      const Patch *child = &job->tree[depth + 1][child_of(i, depth, k)];
      centre = vec3_add(centre, vec3_scale(vec3_from_floats(child->direction), child->brightness));
      for (int c = 0; c < 3; c++) sum.light[c] += child->light[c];
      sum.solid_angle += child->solid_angle;
      sum.brightness += child->brightness;
    }
    vec3_to_floats(vec3_normalize(centre), sum.direction);
    job->tree[depth][i] = sum;
  }
}

static void receive_pending(Walk *walk) {
  WIDE_PICK(receive_patches)(&walk->receivers, walk->alpha, walk->pending, walk->pending_count);
  walk->pending_count = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than LEAF_DEPTH
static void visit_children(Walk *walk, int depth, size_t index) {
  for (int k = 0, below = depth + 1; k < 4; k++) {
    size_t child = child_of(index, depth, k);
    const Patch *patch = &walk->job->tree[below][child];
    const float *a = patch->direction, *b = walk->centre;
    float cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    if (cosine < walk->hidden_below[below]) continue;
    if (cosine > walk->opens_above[below]) {
      visit_children(walk, below, child);
      continue;
    }
    walk->pending[walk->pending_count++] = patch;
    if (walk->pending_count == MAX_PENDING) receive_pending(walk);
  }
}

// Distances are chords, whose cosine is 1 - chord^2 / 2.
static void set_thresholds(Walk *walk, int side) {
  float block_radius = 1.1F * BLOCK / (float)side, lobe = fminf(2 * walk->alpha, WIDEST_LOBE);
  for (int depth = 0; depth <= LEAF_DEPTH; depth++) {
    float width = 2 / (float)(1 << depth), chord = width / OPENING + block_radius;
    bool fine_enough = depth == LEAF_DEPTH || width < OPENING * lobe;
    walk->opens_above[depth] = fine_enough ? 2 : 1 - chord * chord / 2;
    walk->hidden_below[depth] = -(1.5F * width + block_radius);
  }
}

static void aim_receivers(Walk *walk, int face, int left, int top, int side) {
  Vec3 centre = {0};
  for (int i = 0; i < BLOCK * BLOCK; i++) {
    CubePoint point = cube_texel(face, left + i % BLOCK, top + i / BLOCK, side);
    Vec3 direction = vec3_normalize(cube_direction(point));
    walk->receivers.direction[0][i] = (float)direction.x;
    walk->receivers.direction[1][i] = (float)direction.y;
    walk->receivers.direction[2][i] = (float)direction.z;
    centre = vec3_add(centre, direction);
  }
  vec3_to_floats(vec3_normalize(centre), walk->centre);
}

static void filter_block(void *context, size_t block) {
  const Prefilter *job = context;
  Atlas *atlas = job->atlas;
  Region region = atlas_region(atlas, job->layer, job->layer);
  int side = region.width, left = (int)block * BLOCK % side;
  int row = (int)block * BLOCK / side * BLOCK, face = row / side, top = row % side;
  float roughness = (float)(job->layer + 1) / LAYERS;
  Walk walk = {.job = job, .alpha = roughness * roughness};
  aim_receivers(&walk, face, left, top, side);
  set_thresholds(&walk, side);
  for (size_t root = 0; root < CUBE_FACES; root++) visit_children(&walk, 0, root);
  receive_pending(&walk);
  int corner = region.origin + face * atlas->face_stride + top * atlas->stride + left;
  for (int i = 0; i < BLOCK * BLOCK; i++) {
    float *texel = texel_address(atlas, corner + i / BLOCK * atlas->stride + i % BLOCK);
    for (int c = 0; c < 3; c++) texel[c] = walk.receivers.light[c][i] / walk.receivers.weight[i];
    texel[3] = 1;
  }
}

static void fill_layers(Prefilter *job) {
  parallel_ranges(make_leaves, job, patch_count(LEAF_DEPTH), BATCH);
  for (int depth = LEAF_DEPTH - 1; depth > 0; depth--) merge_children(job, depth);
  for (job->layer = 0; job->layer < LAYERS; job->layer++) {
    Region region = atlas_region(job->atlas, job->layer, job->layer);
    size_t blocks = (size_t)(region.width / BLOCK);
    parallel_for(filter_block, job, CUBE_FACES * blocks * blocks);
    atlas_fill_borders(job->atlas, region);
  }
}

Atlas *prefilter_surroundings(const Texture *texture, Error *error) {
  Prefilter job = {.texture = texture};
  Scratch scratch = {0};
  for (int depth = 1; depth <= LEAF_DEPTH; depth++)
    job.tree[depth] = scratch_take(&scratch, patch_count(depth), sizeof(Patch));
  Atlas design = {.last_level = LAYERS - 1,
                  .widths = {128, 64, 32, 32, 16, 16, 32},
                  .faces = CUBE_FACES,
                  .format = TEXELS_FLOATS};
  memcpy(design.heights, design.widths, sizeof design.heights);
  if (!scratch.failed || out_of_memory(error)) job.atlas = atlas_create(&design, error);
  if (job.atlas) fill_layers(&job);
  scratch_release(&scratch);
  return job.atlas;
}
