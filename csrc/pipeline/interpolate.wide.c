// Finding where on its triangle each fragment lies, and the attributes there.
//
// The weights come from meeting the pixel's ray with the unclipped triangle, so they are
// perspective-correct, need nothing from the rasterizer but an id, and have exact derivatives.
#include "pipeline/wide_corners.h"

// A pixel's centre may lie outside a triangle that covers one of its samples. Past this weight the
// attributes would be invented, so the sample is used instead.
#define FARTHEST_OUTSIDE (-0.25F)

enum {
  RARE_NEEDS = NEED_COLOR | NEED_UV2 | NEED_TANGENT | NEED_INTERPOLATED | NEED_SLOPES |
               NEED_DETAILS | NEED_WIRE | NEED_CORNERS | NEED_CENTRE
};

typedef struct Setting {
  const Job *job;
  const Group *group;
  Fragments *fragments;
  unsigned needs;
  ScreenRows screen;
  float eye[4], centre[2];
  float facing;                   // the sign of a front face's area on the screen
  float only_side;                // 1 or -1 if the other is culled, else 0
  float sample_x[8], sample_y[8]; // from the pixel's centre
  bool multisampled;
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
INLINE Weights weights_at(const Triangles *t, Floats px, Floats py, MeshKind kind) {
  Floats x[3], y[3];
  UNROLL for (int k = 0; k < 3; k++) {
    x[k] = mul_add(-px, t->screen[k].z, t->screen[k].x);
    y[k] = mul_add(-py, t->screen[k].z, t->screen[k].y);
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

INLINE Floats slope(const Floats values[3], const Weights *w, int axis) {
  return mul_add(values[2], w->slopes[axis][1], values[1] * w->slopes[axis][0]);
}

INLINE Floats3 slope3(const Floats3 values[3], const Weights *w, int axis) {
  return scale_add3(values[2], w->slopes[axis][1], scale3(values[1], w->slopes[axis][0]));
}

INLINE Floats3 towards_eye(const Setting *setting, Floats3 position) {
  return scale_add3(position, splat(-setting->eye[3]), splat3(setting->eye));
}

INLINE Floats sign_of(Floats value) { return (Floats)(((Ints)value & INT32_MIN) | (Ints)splat(1)); }

INLINE Weights locate(const Setting *setting, const Triangles *t, Ints places, MeshKind kind) {
  Floats x = to_floats(places & 0xFF) + setting->centre[0];
  Floats y = to_floats(places >> 8 & 0xFF) + setting->centre[1];
  Weights w = weights_at(t, x, y, kind);
  if (setting->multisampled) {
    Mask outside = less(minimum(minimum(w.b, w.c), 1.0F - w.b - w.c), splat(FARTHEST_OUTSIDE));
    if (any(outside)) {
      x = choose(outside, x + lookup8(setting->sample_x, places >> 16), x);
      y = choose(outside, y + lookup8(setting->sample_y, places >> 16), y);
      w = weights_at(t, x, y, kind);
    }
  }
  // Snapping lets a sliver cover samples that are far outside it by these weights.
  w.b = clamp(w.b, -0.5F, 1.5F), w.c = clamp(w.c, -0.5F, 1.5F);
  if (kind != MESH_POLYGONS) {
    w.side = sign_of(dot3(at3(t->normal, w.b, w.c), towards_eye(setting, t->position[0])));
  } else {
    w.side = setting->only_side != 0 ? splat(setting->only_side)
                                     : sign_of(w.side * setting->facing * t->orientation);
  }
  return w;
}

INLINE void store_site(const Setting *setting, Column *slots, int i, Floats3 position,
                       Floats3 normal, Floats side) {
  store3(slots + SLOT_POSITION, i, position);
  store3(slots + SLOT_NORMAL, i, scale3(normal, inverse_length3(normal) * side));
  store3(slots + SLOT_VIEW, i, normalize3(towards_eye(setting, position)));
}

// `count` floats from `offset` in the records, into the columns from `slot` on.
INLINE void interpolate_floats(const Setting *setting, const Corners *corners, bool one,
                               const Weights *w, int offset, int slot, int count, int i) {
  Fragments *fragments = setting->fragments;
  for (int first = 0; first < count; first += 4) {
    Floats group[3][4] = {{splat(1), splat(1), splat(1), splat(1)}};
    if (offset) fetch_group(corners, one, offset + first, group);
    UNROLL for (int k = 0; k < 4; k++) {
      if (first + k >= count) break;
      const Floats values[3] = {group[0][k], group[1][k], group[2][k]};
      store(fragments->values[slot + first + k].at + i, at(values, w));
      if (!(setting->needs & NEED_SLOPES) && slot != SLOT_UV2) continue;
      store(fragments->slopes[0][slot + first + k].at + i, slope(values, w, 0));
      store(fragments->slopes[1][slot + first + k].at + i, slope(values, w, 1));
    }
  }
}

// On a back face the whole frame of tangent, bitangent and normal is reversed.
INLINE void interpolate_tangent(const Setting *setting, const Corners *corners, bool one,
                                const Triangles *t, const Weights *w, int i) {
  Column *values = setting->fragments->values;
  Floats group[3][4] = {{splat(1), splat(0), splat(0), splat(1)}};
  Floats3 tangents[3];
  if (setting->group->layout.tangent)
    fetch_group(corners, one, setting->group->layout.tangent, group);
  transform_group(corners, one, INSTANCE_ROWS, group, false, tangents);
  Floats3 normal = load3(values + SLOT_NORMAL, i), tangent = at3(tangents, w->b, w->c);
  tangent = scale_add3(normal, -dot3(normal, tangent), tangent);
  Floats scale = inverse_length3(tangent) * w->side;
  store3(values + SLOT_TANGENT, i, scale3(tangent, scale));
  store(values[SLOT_TANGENT_SIGN].at + i, sign_of(group[0][3]) * t->orientation * w->side);
  for (int axis = 0; axis < 2 && setting->needs & NEED_SLOPES; axis++)
    store3(setting->fragments->slopes[axis] + SLOT_TANGENT, i,
           scale3(slope3(tangents, w, axis), scale));
}

// The slope of a vector after it is normalized.
INLINE Floats3 unit_slope(Floats3 v, Floats3 change) {
  Floats inverse = inverse_length3(v);
  return scale3(scale_add3(v, -dot3(v, change) * inverse * inverse, change), inverse);
}

INLINE void store_slopes(const Setting *setting, const Triangles *t, const Weights *w, int i) {
  Floats3 normal = scale3(at3(t->normal, w->b, w->c), w->side);
  Floats3 view = towards_eye(setting, at3(t->position, w->b, w->c));
  for (int axis = 0; axis < 2; axis++) {
    Column *slopes = setting->fragments->slopes[axis];
    Floats3 step = slope3(t->position, w, axis);
    store3(slopes + SLOT_POSITION, i, step);
    store3(slopes + SLOT_NORMAL, i,
           unit_slope(normal, scale3(slope3(t->normal, w, axis), w->side)));
    store3(slopes + SLOT_VIEW, i, unit_slope(view, scale3(step, splat(-setting->eye[3]))));
    store(slopes[SLOT_DEPTH].at + i,
          -dot3(step, splat3(setting->job->illumination->camera_axes[2])));
    const Floats *both = w->slopes[axis];
    store3(slopes + SLOT_BARYCENTRIC, i, (Floats3){-both[0] - both[1], both[0], both[1]});
  }
}

INLINE void store_details(const Setting *setting, const Corners *corners, bool one,
                          const Triangles *t, const Weights *w, Ints places, int i) {
  const Job *job = setting->job;
  Column *values = setting->fragments->values;
  Floats row[4];
  fetch_row(corners, one, INSTANCE_NORMAL_ROWS + 4, row);
  store(values[SLOT_SCALE].at + i, row[3]);
  UNROLL for (int k = 0; k < 2; k++) {
    Floats in_view = to_floats(places >> 8 * k & 0xFF) + setting->centre[k];
    store(values[SLOT_PIXEL + k].at + i, in_view / job->zoom + job->corner[k]);
  }
  store(values[SLOT_DEPTH].at + i,
        -dot3(at3(t->position, w->b, w->c), splat3(job->illumination->camera_axes[2])));
  store(values[SLOT_FRONT].at + i, maximum(w->side, splat(0)));
  store3(values + SLOT_BARYCENTRIC, i, (Floats3){1.0F - w->b - w->c, w->b, w->c});
}

// A weight over its gradient is the distance to the opposite edge, in pixels.
INLINE Floats wire_cover(const Setting *setting, Ints primitives, const Weights *w) {
  const Floats weights[3] = {1.0F - w->b - w->c, w->b, w->c};
  Floats nearest = splat(INFINITY);
  UNROLL for (int k = 0; k < 3; k++) {
    Floats dx = k ? w->slopes[0][k - 1] : w->slopes[0][0] + w->slopes[0][1];
    Floats dy = k ? w->slopes[1][k - 1] : w->slopes[1][0] + w->slopes[1][1];
    Floats distance = absolute(weights[k]) / square_root(mul_add(dx, dx, dy * dy));
    Mask diagonal = equal_ints(primitives & 1 << (POLYGON_EDGES + k), splat_int(0));
    nearest = choose(diagonal, nearest, minimum(distance, nearest));
  }
  float width = (float)setting->group->appearance.material->line_width * setting->job->zoom;
  return clamp((width + 1) / 2 - nearest, 0, width < 1 ? width : 1);
}

INLINE void store_lighting_sites(const Setting *setting, const Triangles *t, Floats side, int i) {
  Column(*corners)[SITE_SLOTS] = setting->fragments->corners;
  if (setting->needs & NEED_CENTRE) {
    Floats third = splat(1 / 3.0F);
    store_site(setting, corners[0], i, at3(t->position, third, third), t->face_normal, side);
  }
  for (int k = 0; k < 3 && setting->needs & NEED_CORNERS; k++) {
    Floats b = splat(k == 1), c = splat(k == 2);
    store_site(setting, corners[k], i, at3(t->position, b, c), at3(t->normal, b, c), side);
  }
}

INLINE void interpolate_rare(const Setting *setting, const Corners *corners, bool one,
                             const Triangles *t, const Weights *w, Ints places, int i) {
  unsigned needs = setting->needs;
  Layout layout = setting->group->layout;
  const ShaderInstance *shader = setting->group->appearance.material->shader;
  if (needs & NEED_COLOR)
    interpolate_floats(setting, corners, one, w, layout.color, SLOT_COLOR, 4, i);
  if (needs & NEED_UV2) interpolate_floats(setting, corners, one, w, layout.uv2, SLOT_UV2, 2, i);
  if (needs & NEED_INTERPOLATED)
    interpolate_floats(setting, corners, one, w, layout.varyings, SLOT_INTERPOLATED,
                       shader->interpolated_count, i);
  if (needs & NEED_TANGENT) interpolate_tangent(setting, corners, one, t, w, i);
  if (needs & NEED_SLOPES) store_slopes(setting, t, w, i);
  if (needs & NEED_DETAILS) store_details(setting, corners, one, t, w, places, i);
  if (needs & NEED_WIRE) {
    Ints primitives =
        one ? splat_int((int32_t)corners->primitives[0]) : load_ints(corners->primitives);
    store(setting->fragments->values[SLOT_WIRE].at + i, wire_cover(setting, primitives, w));
  }
  store_lighting_sites(setting, t, w->side, i);
}

INLINE void interpolate_vector(const Setting *setting, const Corners *corners, bool one,
                               const Triangles *t, Ints places, int i, unsigned needs, bool rare) {
  Fragments *fragments = setting->fragments;
  Weights w = locate(setting, t, places, rare ? setting->group->kind : MESH_POLYGONS);
  if (needs & NEED_SITE)
    store_site(setting, fragments->values, i, at3(t->position, w.b, w.c), at3(t->normal, w.b, w.c),
               w.side);
  if (needs & NEED_FACE_NORMAL)
    store3(fragments->values + SLOT_FACE_NORMAL, i, scale3(t->face_normal, w.side));
  if (needs & NEED_UV) {
    store(fragments->values[SLOT_UV].at + i, at(t->u, &w));
    store(fragments->values[SLOT_UV + 1].at + i, at(t->v, &w));
  }
  if (needs & NEED_UV_SLOPES) {
    UNROLL for (int axis = 0; axis < 2; axis++) {
      store(fragments->slopes[axis][SLOT_UV].at + i, slope(t->u, &w, axis));
      store(fragments->slopes[axis][SLOT_UV + 1].at + i, slope(t->v, &w, axis));
    }
  }
  if (rare) interpolate_rare(setting, corners, one, t, &w, places, i);
}

// A large triangle fills many vectors in a row, and is loaded once for all of them.
static const Triangles *recall(Desk *desk, const Setting *setting, const uint32_t *id) {
  uint32_t way = (*id ^ *id >> PRIMITIVE_BITS << 1) % REMEMBERED_TRIANGLES;
  if (desk->remembered_ids[way] != *id) {
    Corners corners;
    find_corners(&desk->queue, id, true, &corners);
    load_triangles(&corners, true, setting->group, setting->needs, &setting->screen,
                   &desk->remembered[way]);
    desk->remembered_ids[way] = *id;
  }
  return &desk->remembered[way];
}

INLINE void interpolate_queue(Desk *desk, const Setting *setting, bool rare) {
  const Queue *queue = &desk->queue;
  unsigned needs = setting->needs;
  uint32_t last_id = NO_PRIMITIVE;
  const Triangles *last = NULL;
  for (int i = 0, count = queue->count; i < count; i += LANES) {
    const uint32_t *ids = queue->ids + i;
    Ints places = load_ints(queue->places + i);
    Corners corners;
    if (all(equal_ints(load_ints(ids), splat_int((int32_t)ids[0])))) {
      if (!last || ids[0] != last_id) last = recall(desk, setting, ids), last_id = ids[0];
      if (rare) find_corners(queue, ids, true, &corners);
      interpolate_vector(setting, &corners, true, last, places, i, needs, rare);
    } else {
      Triangles triangles;
      find_corners(queue, ids, false, &corners);
      load_triangles(&corners, false, setting->group, needs, &setting->screen, &triangles);
      interpolate_vector(setting, &corners, false, &triangles, places, i, needs, rare);
    }
  }
}

static void describe_view(const View *view, Setting *setting) {
  for (int k = 0; k < 4; k++) {
    setting->screen.rows[0][k] = (float)(view->to_screen.m[0][k] / SUBPIXELS);
    setting->screen.rows[1][k] = (float)(view->to_screen.m[1][k] / SUBPIXELS);
    setting->screen.rows[2][k] = (float)view->to_screen.m[3][k];
  }
  vec3_to_floats((Vec3){view->eye.x, view->eye.y, view->eye.z}, setting->eye);
  setting->eye[3] = (float)view->eye.w;
  setting->facing = view->mirrored ? 1 : -1;
  setting->multisampled = view->samples > 1;
  for (int s = 0; s < view->samples; s++) {
    setting->sample_x[s] = (float)sample_offsets(view->samples)[s].x / SUBPIXELS - 0.5F;
    setting->sample_y[s] = (float)sample_offsets(view->samples)[s].y / SUBPIXELS - 0.5F;
  }
}

void WIDE(interpolate)(Desk *desk, unsigned needs) {
  static const float only_sides[] = {[CULL_NONE] = 0, [CULL_BACK] = 1, [CULL_FRONT] = -1};
  const Group *group = desk->queue.group;
  Setting setting = {.job = desk->job,
                     .group = group,
                     .fragments = &desk->fragments,
                     .needs = needs,
                     .centre = {(float)desk->tile.x + 0.5F, (float)desk->tile.y + 0.5F},
                     .only_side = only_sides[group->appearance.material->cull]};
  describe_view(desk->job->view, &setting);
  if (needs & RARE_NEEDS || group->kind != MESH_POLYGONS) {
    interpolate_queue(desk, &setting, true);
  } else {
    interpolate_queue(desk, &setting, false);
  }
}
