#include "image/environment.h"

#include "base/memory.h"
#include "base/pool.h"
#include "image/cube.h"
#include "image/prefilter.h"

#include <string.h>

float environment_texel_angle(const Texture *texture) {
  static const float spans[] = {
      [MAPPING_EQUIRECTANGULAR] = 2 * (float)M_PI, [MAPPING_SPHERE] = 4, [MAPPING_CUBE] = 2};
  return spans[texture->mapping] / (float)texture->image.width;
}

static Atlas *build_surroundings(const Texture *texture, Error *error) {
  Atlas design = atlas_design(texture, USE_OPAQUE_COLOR);
  design.wrap[0] = texture->mapping == MAPPING_EQUIRECTANGULAR ? WRAP_REPEAT : WRAP_CLAMP;
  design.wrap[1] = WRAP_CLAMP;
  design.anisotropy = MAX_ANISOTROPY;
  if (design.filter != FILTER_NEAREST) design.filter = FILTER_ANISOTROPIC;
  if (texture->mapping == MAPPING_CUBE) {
    design.faces = CUBE_FACES;
    design.height = design.width;
  }
  return atlas_build(&design, &texture->image, false, error);
}

bool environment_prepare(Texture *texture, bool lighting, Error *error) {
  if (!texture->image.pixels) return FAIL(error, "attempt to use a closed texture");
  if (!texture->surroundings) texture->surroundings = build_surroundings(texture, error);
  if (!texture->surroundings) return false;
  if (lighting && !texture->blurred_surroundings)
    texture->blurred_surroundings = prefilter_surroundings(texture, error);
  return !lighting || texture->blurred_surroundings;
}

void view_cube_texels(const Texture *texture, int side, size_t first, int count, Color *out) {
  float xyz[3][BATCH] = {0}, rgb[3][BATCH];
  for (int i = 0; i < count; i++) {
    Vec3 direction = vec3_normalize(cube_direction(cube_texel_at(first + (size_t)i, side)));
    xyz[0][i] = (float)direction.x;
    xyz[1][i] = (float)direction.y;
    xyz[2][i] = (float)direction.z;
  }
  const float *const directions[3] = {xyz[0], xyz[1], xyz[2]};
  float *const channels[3] = {rgb[0], rgb[1], rgb[2]};
  float mean_texel_angle = (float)M_PI_2 / (float)side;
  WIDE_PICK(environment_view)(texture, directions, mean_texel_angle, count, channels);
  for (int i = 0; i < count; i++) out[i] = (Color){rgb[0][i], rgb[1][i], rgb[2][i], 1};
}

// Six faces may be taller than image_create allows.
static bool create_faces(Image *faces, int side, PixelFormat format, bool srgb, Error *error) {
  *faces = (Image){side, CUBE_FACES * side, format, srgb, NULL};
  faces->pixels = allocate(pixel_count(faces), pixel_bytes(format));
  return faces->pixels || out_of_memory(error);
}

static void adopt_faces(Texture *cube, Image *faces) {
  texture_adopt(cube, faces, WRAP_CLAMP);
  cube->mapping = MAPPING_CUBE;
}

bool cube_from_faces(const Texture *const faces[6], Texture *cube, Error *error) {
  const Image *first = &faces[0]->image;
  bool alike = true;
  for (int i = 0; i < CUBE_FACES; i++) {
    const Image *face = &faces[i]->image;
    if (face->width != first->width || face->height != first->width || face->width > MAX_CUBE_SIDE)
      return FAIL(error, "a cube's faces must be squares of one size, up to %d; face %d is %d x %d",
                  MAX_CUBE_SIDE, i + 1, face->width, face->height);
    alike &= face->format == first->format && face->srgb == first->srgb;
  }
  Image all;
  if (!create_faces(&all, first->width, alike ? first->format : PIXELS_FLOAT, first->srgb, error))
    return false;
  for (size_t i = 0, count = pixel_count(first); i < CUBE_FACES; i++) {
    void *to = pixel_address(&all, i * count);
    if (alike) memcpy(to, faces[i]->image.pixels, count * pixel_bytes(all.format));
    if (!alike) image_to_colors(&faces[i]->image, 0, count, to);
  }
  adopt_faces(cube, &all);
  return true;
}

typedef struct Projection {
  const Texture *panorama;
  Image faces;
} Projection;

static void project_texels(void *context, size_t begin, size_t end) {
  Projection *job = context;
  Color colors[BATCH];
  view_cube_texels(job->panorama, job->faces.width, begin, (int)(end - begin), colors);
  image_from_colors(&job->faces, begin, end - begin, colors);
}

bool cube_from_panorama(Texture *panorama, Texture *cube, Error *error) {
  const Image *image = &panorama->image;
  if (!environment_prepare(panorama, false, error)) return false;
  int side = panorama->mapping == MAPPING_CUBE ? image->width : (image->width + 3) / 4;
  Projection job = {.panorama = panorama};
  if (!create_faces(&job.faces, side, image->format, image->srgb, error)) return false;
  parallel_ranges(project_texels, &job, pixel_count(&job.faces), BATCH);
  adopt_faces(cube, &job.faces);
  return true;
}
