// Finding where on its triangle each fragment lies.
//
// The weights come from meeting the pixel's ray with the unclipped triangle, so they are
// perspective-correct, need nothing from the rasterizer but an id, and have exact derivatives.
#pragma once

#include "pipeline/wide_corners.h"

// A pixel's centre may lie outside a triangle that covers one of its samples. Past this weight the
// attributes would be invented, so the sample is used instead.
#define FARTHEST_OUTSIDE (-0.25F)

// What holds for a whole run of fragments.
typedef struct Setting {
  const Job *job;
  const Group *group;
  Fragments *fragments;
  unsigned needs;
  float to_screen[3][4];
  Patch patch;
  float eye[4], centre[2];
  float facing;                   // the sign of a front face's area on the screen
  float only_side;                // 1 or -1 if the other is culled, else 0
  float sample_x[8], sample_y[8]; // from the pixel's centre
  bool multisampled;
  int unit_normals; // how many fragments at the head of the batch have theirs normalized already
} Setting;

// The weights of the second and third corners.
typedef struct Weights {
  Floats b, c;
  Floats slopes[2][2]; // of b and c, for a pixel to the right and one down
  Floats side;         // 1 on a front face and -1 on a back one
} Weights;

INLINE Floats difference_of_products(Floats a, Floats b, Floats c, Floats d) {
  return mul_add(a, b, -(c * d));
}

// Solves first + b·second + c·third = 0 for the corners as seen from the pixel, by Cramer's rule.
// `px` and `py` lead from the pixel back to the view's corner.
INLINE Weights weights_at(const Triangles *t, Floats px, Floats py, MeshKind kind) {
  Floats x[3], y[3];
  UNROLL for (int k = 0; k < 3; k++) {
    x[k] = mul_add(px, t->screen[k].z, t->screen[k].x);
    y[k] = mul_add(py, t->screen[k].z, t->screen[k].y);
  }
  if (kind != MESH_POLYGONS) {
    // A line is a triangle whose third corner lies square to it, and has no weight.
    x[2] = difference_of_products(t->screen[0].y, t->screen[1].z, t->screen[1].y, t->screen[0].z);
    y[2] = difference_of_products(t->screen[1].x, t->screen[0].z, t->screen[0].x, t->screen[1].z);
  }
  Floats inverse = 1.0F / difference_of_products(x[1], y[2], x[2], y[1]);
  Weights w = {.b = difference_of_products(x[2], y[0], x[0], y[2]) * inverse,
               .c = difference_of_products(x[0], y[1], x[1], y[0]) * inverse,
               .side = inverse};
  if (kind != MESH_POLYGONS) w.b = clamp(w.b, 0, 1), w.c = x[1] = y[1] = splat(0);
  if (kind == MESH_POINTS) inverse = splat(0);
  Floats scale =
      inverse * mul_add(w.c, t->screen[2].z, mul_add(w.b, t->screen[1].z, t->screen[0].z));
  w.slopes[0][0] = scale * y[2], w.slopes[0][1] = -scale * y[1];
  w.slopes[1][0] = -scale * x[2], w.slopes[1][1] = scale * x[1];
  return w;
}

INLINE Floats at(const Floats values[3], const Weights *w) {
  return mul_add(values[2], w->c, mul_add(values[1], w->b, values[0]));
}

INLINE Floats3 at3(const Floats3 values[3], Floats b, Floats c) {
  return scale_add3(values[2], c, scale_add3(values[1], b, values[0]));
}

// A pixel's centre may miss the triangle, and so lie under its neighbour. This moves it to just
// within the edge that it has crossed, the shortest way: any other may lead far along a sliver.
INLINE Floats3 footing(const Triangles *t, const Weights *w) {
  const Floats3 *p = t->position;
  Floats3 point = at3(p, w->b, w->c);
  Floats a = 1.0F - w->b - w->c, least = minimum(a, minimum(w->b, w->c));
  Floats3 start = choose3(equal(least, a), add3(p[0], p[1]), p[0]);
  Floats3 edge =
      choose3(equal(least, a), sub3(p[2], p[1]), choose3(equal(least, w->b), p[2], p[1]));
  Floats along = clamp(dot3(sub3(point, start), edge) / dot3(edge, edge), 0, 1);
  Floats3 nearest = scale_add3(edge, along, start),
          centre = at3(p, splat(1 / 3.0F), splat(1 / 3.0F));
  Floats3 within = scale_add3(sub3(centre, nearest), minimum(-least, splat(1 / 256.0F)), nearest);
  return choose3(less(least, splat(0)), within, point);
}

INLINE Floats slope(const Floats values[3], const Weights *w, int axis) {
  return mul_add(values[2], w->slopes[axis][1], values[1] * w->slopes[axis][0]);
}

INLINE Floats3 slope3(const Floats3 values[3], const Weights *w, int axis) {
  return scale_add3(values[2], w->slopes[axis][1], scale3(values[1], w->slopes[axis][0]));
}

INLINE Floats normal_bend(const Triangles *t, const Weights *w) {
  Floats3 right = slope3(t->normal, w, 0), down = slope3(t->normal, w, 1);
  Floats3 normal = at3(t->normal, w->b, w->c);
  return (dot3(right, right) + dot3(down, down)) / dot3(normal, normal);
}

INLINE Floats3 towards_eye(const Setting *setting, Floats3 position) {
  return scale_add3(position, splat(-setting->eye[3]), splat3(setting->eye));
}

INLINE Floats sign_of(Floats value) { return (Floats)(((Ints)value & INT32_MIN) | (Ints)splat(1)); }

INLINE Weights locate(const Setting *setting, const Triangles *t, Ints places, MeshKind kind) {
  Floats x = -setting->centre[0] - to_floats(places & 0xFF);
  Floats y = mul_add(to_floats(places & 0xFF00), splat(-0x1p-8F), splat(-setting->centre[1]));
  Weights w = weights_at(t, x, y, kind);
  if (setting->multisampled) {
    Mask outside = less(minimum(minimum(w.b, w.c), 1.0F - w.b - w.c), splat(FARTHEST_OUTSIDE));
    if (any(outside)) {
      x = choose(outside, x - lookup8(setting->sample_x, places >> 16), x);
      y = choose(outside, y - lookup8(setting->sample_y, places >> 16), y);
      w = weights_at(t, x, y, kind);
    }
  }
  // Snapping lets a sliver cover samples that are far outside it by these weights.
  w.b = clamp(w.b, -0.5F, 1.5F), w.c = clamp(w.c, -0.5F, 1.5F);
  if (kind != MESH_POLYGONS) {
    w.side = sign_of(dot3(at3(t->normal, w.b, w.c), towards_eye(setting, t->position[0])));
  } else {
    w.side = setting->only_side != 0
                 ? splat(setting->only_side)
                 : sign_of(w.side * (setting->facing * setting->patch.instance->orientation));
  }
  return w;
}

// details.wide.c: the columns that few materials read.
enum {
  RARE_NEEDS = NEED_COLOR | NEED_UV2 | NEED_TANGENT | NEED_INTERPOLATED | NEED_SLOPES |
               NEED_DETAILS | NEED_WIRE | NEED_CORNERS | NEED_CENTRE
};

void WIDE(interpolate_details)(const Setting *setting, const Triangles *t, const Weights *w,
                               const Queue *queue, bool one, int i);
