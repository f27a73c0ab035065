// Axis-aligned bounding boxes.
#pragma once

#include "math/matrix.h"

typedef struct Box {
  Vec3 low, high;
} Box;

#define EMPTY_BOX ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_empty(Box box) { return !(box.low.x <= box.high.x); }
static inline Vec3 box_center(Box box) { return vec3_scale(vec3_add(box.low, box.high), 0.5); }
static inline Vec3 box_size(Box box) { return vec3_sub(box.high, box.low); }

static inline Box box_union(Box a, Box b) {
  return (Box){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline Box box_including(Box box, Vec3 point) { return box_union(box, (Box){point, point}); }

static inline Box box_overlap(Box a, Box b) {
  return (Box){vec3_max(a.low, b.low), vec3_min(a.high, b.high)};
}

static inline bool boxes_meet(Box a, Box b) {
  Vec3 common = box_size(box_overlap(a, b));
  return common.x >= 0 && common.y >= 0 && common.z >= 0;
}

// The distance from zero to its farthest corner.
static inline double box_reach(Box box) {
  return vec3_length(vec3_max(vec3_scale(box.low, -1), box.high));
}

// Bits 0, 1 and 2 of `index` pick the high side in x, y and z.
static inline Vec3 box_corner(Box box, int index) {
  return (Vec3){index & 1 ? box.high.x : box.low.x, index & 2 ? box.high.y : box.low.y,
                index & 4 ? box.high.z : box.low.z};
}

static inline Box box_transform(Box box, const Mat4 *matrix) {
  Box moved = EMPTY_BOX;
  for (int corner = 0; corner < 8 && !box_is_empty(box); corner++)
    moved = box_including(moved, mat4_point(matrix, box_corner(box, corner)));
  return moved;
}
