#include "image/atlas.h"

#include "base/memory.h"
#include "base/pool.h"
#include "image/cube.h"

#include <string.h>

// Up to this size a texture stays in cache, and packing it would only lose precision.
enum { SMALL_TEXTURE = 256 * 256, TEXELS_A_TASK = 1 << 14, TEXELS_A_LINE = 16 };

Region atlas_region(const Atlas *atlas, int level_x, int level_y) {
  return (Region){atlas->column_offsets[level_x] + atlas->row_offsets[level_y],
                  (int)atlas->widths[level_x], (int)atlas->heights[level_y]};
}

// Fills the offsets, in texels along each axis, and returns the sheet's size.
static Region place_levels(Atlas *atlas) {
  bool ripmap = atlas->filter == FILTER_RIPMAP;
  int x = 0, y = 0, right = 0, bottom = 0;
  for (int level = 0; level <= atlas->last_level; level++) {
    atlas->column_offsets[level] = x + BORDER;
    atlas->row_offsets[level] = y + BORDER;
    x += (int)atlas->widths[level] + 2 * BORDER;
    int below = y + (int)atlas->heights[level] + 2 * BORDER;
    right = x > right ? x : right;
    bottom = below > bottom ? below : bottom;
    if (ripmap || level == 0) y = below;
    if (!ripmap && level == 0) x = 0;
  }
  return (Region){.width = right, .height = bottom};
}

Atlas *atlas_create(const Atlas *design, Error *error) {
  Atlas plan = *design;
  Region sheet = place_levels(&plan);
  // An odd number of cache lines, so that a column of texels spreads over all the cache's sets.
  plan.stride = (((sheet.width + TEXELS_A_LINE - 1) / TEXELS_A_LINE) | 1) * TEXELS_A_LINE;
  plan.face_stride = plan.stride * sheet.height;
  for (int level = 0; level <= plan.last_level; level++) {
    plan.row_offsets[level] *= plan.stride;
    plan.origins[level] = atlas_region(&plan, level, level).origin;
  }
  size_t words = (size_t)plan.face_stride * (size_t)(plan.faces * words_per_texel(plan.format));
  Atlas *atlas = allocate(1, sizeof *atlas + words * sizeof(float));
  if (!atlas) return out_of_memory(error), NULL;
  *atlas = plan;
  atlas->words = (float *)(atlas + 1);
  return atlas;
}

static void copy_texels(Atlas *atlas, int to, int from, int count) {
  memcpy(texel_address(atlas, to), texel_address(atlas, from),
         (size_t)(count * words_per_texel(atlas->format)) * sizeof(float));
}

static void wrap_borders(Atlas *atlas, Region region) {
  int width = region.width, height = region.height, stride = atlas->stride;
  for (int k = -BORDER; k < BORDER; k++) {
    int x = k < 0 ? k : width + k, source = wrap_index(x, width, atlas->wrap[0]);
    for (int y = 0, row = region.origin; y < height; y++, row += stride)
      copy_texels(atlas, row + x, row + source, 1);
  }
  for (int k = -BORDER, left = region.origin - BORDER; k < BORDER; k++) {
    int y = k < 0 ? k : height + k, source = wrap_index(y, height, atlas->wrap[1]);
    copy_texels(atlas, left + y * stride, left + source * stride, width + 2 * BORDER);
  }
}

static int texel_on_face(double coordinate, int side) {
  return wrap_index((int)((coordinate + 1) / 2 * side), side, WRAP_CLAMP);
}

// A face's border is what its neighbours hold in the same directions, which hides the seams.
static void borrow_borders(Atlas *atlas, Region region, int face) {
  int side = region.width;
  for (int y = -BORDER; y < side + BORDER; y++) {
    for (int x = -BORDER; x < side + BORDER; x++) {
      if (x == 0 && y >= 0 && y < side) x = side;
      CubePoint p = cube_point(cube_direction(cube_texel(face, x, y, side)));
      int from = p.face * atlas->face_stride + texel_on_face(p.down, side) * atlas->stride +
                 texel_on_face(p.right, side);
      int to = face * atlas->face_stride + y * atlas->stride + x;
      copy_texels(atlas, region.origin + to, region.origin + from, 1);
    }
  }
}

void atlas_fill_borders(Atlas *atlas, Region region) {
  if (atlas->faces == 1) {
    wrap_borders(atlas, region);
    return;
  }
  for (int face = 0; face < atlas->faces; face++) borrow_borders(atlas, region, face);
}

// The making of one region on every face: from the image if there is one, else from `from`.
typedef struct Filling {
  Atlas *atlas;
  const Image *image;
  bool recurve;
  Region from, to;
} Filling;

static void fill_row(const Filling *filling, size_t row) {
  Atlas *atlas = filling->atlas;
  Region from = filling->from, to = filling->to;
  int y = (int)row % to.height, face_start = (int)row / to.height * atlas->face_stride;
  from.origin += face_start;
  to.origin += face_start;
  for (int x = 0; x < to.width; x += BATCH) {
    int count = to.width - x < BATCH ? to.width - x : BATCH;
    if (!filling->image) {
      WIDE_PICK(atlas_reduce)(atlas, from, to, x, y, count);
      continue;
    }
    Color colors[BATCH];
    image_to_colors(filling->image, row * (size_t)to.width + (size_t)x, (size_t)count, colors);
    int index = to.origin + y * atlas->stride + x;
    WIDE_PICK(atlas_store)(atlas, index, colors, count, filling->recurve);
  }
}

static void fill_rows(void *filling, size_t begin, size_t end) {
  for (size_t row = begin; row < end; row++) fill_row(filling, row);
}

static bool fill_region(Filling filling, Error *error) {
  size_t rows = (size_t)filling.to.height * (size_t)filling.atlas->faces;
  parallel_ranges(fill_rows, &filling, rows, TEXELS_A_TASK / (size_t)filling.to.width + 1);
  atlas_fill_borders(filling.atlas, filling.to);
  return may_continue(error);
}

static bool fill_levels(Atlas *atlas, const Image *image, bool recurve, Error *error) {
  if (!fill_region((Filling){atlas, image, recurve, .to = atlas_region(atlas, 0, 0)}, error))
    return false;
  bool ripmap = atlas->filter == FILTER_RIPMAP;
  for (int y = 0; y <= atlas->last_level; y++) {
    for (int x = 0; x <= atlas->last_level; x++) {
      if (x + y == 0 || (x != y && !ripmap)) continue;
      Region from = atlas_region(atlas, x >= y ? x - 1 : x, y >= x ? y - 1 : y);
      if (!fill_region((Filling){atlas, .from = from, .to = atlas_region(atlas, x, y)}, error))
        return false;
    }
  }
  return true;
}

Atlas *atlas_build(const Atlas *design, const Image *image, bool recurve, Error *error) {
  Atlas plan = *design;
  plan.last_level = last_mipmap_level(plan.width, plan.height);
  for (int level = 0; level <= plan.last_level; level++) {
    plan.widths[level] = (float)mipmap_size(plan.width, level);
    plan.heights[level] = (float)mipmap_size(plan.height, level);
  }
  Atlas *atlas = atlas_create(&plan, error);
  if (atlas && fill_levels(atlas, image, recurve, error)) return atlas;
  release(atlas);
  return NULL;
}

static TexelFormat format_for(const Image *image, AlphaRole alpha) {
  if (image->format == PIXELS_FLOAT) return TEXELS_FLOATS;
  bool packs = image->format == PIXELS_RGBA8 && alpha == ALPHA_IS_ONE;
  return packs && pixel_count(image) > SMALL_TEXTURE ? TEXELS_ROOTS : TEXELS_SHORTS;
}

Atlas atlas_design(const Texture *texture, TextureUse use) {
  AlphaRole alpha = !texture->has_alpha || use == USE_OPAQUE_COLOR ? ALPHA_IS_ONE
                    : use == USE_DATA                              ? ALPHA_IS_DATA
                                                                   : ALPHA_IS_WEIGHT;
  return (Atlas){.width = texture->image.width,
                 .height = texture->image.height,
                 .faces = 1,
                 .format = format_for(&texture->image, alpha),
                 .alpha = alpha,
                 .filter = texture->filter,
                 .anisotropy = texture->anisotropy,
                 .wrap = {texture->wrap[0], texture->wrap[1]}};
}

bool atlases_alike(const Atlas *a, const Atlas *b) {
  return a->width == b->width && a->height == b->height && a->filter == b->filter &&
         a->anisotropy == b->anisotropy && a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1];
}

bool texture_prepare(Texture *texture, TextureUse use, Error *error) {
  if (!texture->image.pixels) return FAIL(error, "attempt to use a closed texture");
  if (texture->mapping == MAPPING_CUBE)
    return FAIL(error, "a cube map is looked up by direction, and cannot lie on a surface");
  use = distinct_use(texture, use);
  if (texture->atlases[use]) return true;
  Atlas design = atlas_design(texture, use);
  Image image = texture->image;
  bool raw = use == USE_DATA && texture->srgb_assumed;
  if (raw) image.srgb = false;
  texture->atlases[use] = atlas_build(&design, &image, raw && image.format == PIXELS_FLOAT, error);
  return texture->atlases[use] != NULL;
}
