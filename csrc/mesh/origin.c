// Storing coordinates as float offsets from an origin in double precision.
#include "mesh/mesh.h"

#include "base/memory.h"
#include "base/pool.h"

enum { FAR_IN_SIZES = 8, PARTS = 64, GRAIN = 1 << 15 };

static double origin_along(double center, double size) {
  if (fabs(center) <= FAR_IN_SIZES * size) return 0;
  if (size == 0) return center;
  double step = ldexp(1, ilogb(size));
  return round(center / step) * step;
}

Vec3 origin_for(Box box) {
  if (box_is_empty(box)) return (Vec3){0, 0, 0};
  Vec3 center = box_center(box), sides = box_size(box);
  double size = larger(sides.x, larger(sides.y, sides.z));
  return (Vec3){origin_along(center.x, size), origin_along(center.y, size),
                origin_along(center.z, size)};
}

typedef struct Placing {
  const double *doubles; // or else floats
  const float *floats;
  size_t grain;
  Box boxes[PARTS];
  size_t faults[PARTS]; // the first position out of range, counted from 1
  Vec3 origin;
  float *offsets;
} Placing;

static inline Vec3 given_point(const Placing *placing, size_t index) {
  if (!placing->doubles) return vec3_from_floats(placing->floats + 3 * index);
  const double *xyz = placing->doubles + 3 * index;
  return (Vec3){xyz[0], xyz[1], xyz[2]};
}

static void measure_range(void *context, size_t begin, size_t end) {
  Placing *placing = context;
  Box box = EMPTY_BOX;
  for (size_t i = begin; i < end; i++) {
    Vec3 point = given_point(placing, i);
    if (!is_usable_position(point)) {
      placing->faults[begin / placing->grain] = i + 1;
      return;
    }
    box = box_including(box, point);
  }
  placing->boxes[begin / placing->grain] = box;
}

static void offset_range(void *context, size_t begin, size_t end) {
  const Placing *placing = context;
  Vec3 origin = placing->origin;
  for (size_t i = begin; i < end; i++)
    vec3_to_floats(vec3_sub(given_point(placing, i), origin), placing->offsets + 3 * i);
}

static bool place(Mesh *mesh, Placing *placing, uint32_t count, Error *error) {
  placing->grain = count / PARTS + GRAIN;
  parallel_ranges(measure_range, placing, count, placing->grain);
  Box box = EMPTY_BOX;
  for (size_t part = 0; part * placing->grain < count; part++) {
    if (placing->faults[part])
      return FAIL(error, "position %zu is not finite, or too large", placing->faults[part]);
    box = box_union(box, placing->boxes[part]);
  }
  if (!mesh->positions || count != mesh->position_count) {
    float *positions = allocate(count, 3 * sizeof(float));
    if (!positions) return out_of_memory(error);
    release(mesh->positions);
    mesh->positions = positions;
    mesh->position_count = count;
  }
  placing->origin = mesh->origin = origin_for(box);
  placing->offsets = mesh->positions;
  parallel_ranges(offset_range, placing, count, placing->grain);
  return true;
}

bool mesh_place_doubles(Mesh *mesh, const double *xyz, uint32_t count, Error *error) {
  return place(mesh, &(Placing){.doubles = xyz}, count, error);
}

bool mesh_place_floats(Mesh *mesh, const float *xyz, uint32_t count, Error *error) {
  return place(mesh, &(Placing){.floats = xyz}, count, error);
}
