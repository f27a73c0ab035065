// Interpolating the attributes that few materials read.
#include "pipeline/wide_weights.h"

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
  const Instance *instance = setting->patch.instance;
  UNROLL for (int c = 0; c < 3; c++) {
    tangents[c] = rows_times(instance->rows, three_at(group[c]), false);
  }
  Floats3 normal = at3(t->normal, w->b, w->c), tangent = at3(tangents, w->b, w->c);
  tangent = scale_add3(
      normal, -dot3(normal, tangent) / maximum(dot3(normal, normal), splat(1e-30F)), tangent);
  Floats scale = inverse_length3(tangent) * w->side;
  store3(values + SLOT_TANGENT, i, scale3(tangent, scale));
  store(values[SLOT_TANGENT_SIGN].at + i, sign_of(group[0][3]) * instance->orientation * w->side);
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

INLINE void store_details(const Setting *setting, const Triangles *t, const Weights *w, Ints places,
                          int i) {
  const Job *job = setting->job;
  Column *values = setting->fragments->values;
  store(values[SLOT_SCALE].at + i, splat(setting->patch.instance->scale));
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
  if (needs & NEED_DETAILS) store_details(setting, t, w, places, i);
  if (needs & NEED_WIRE) {
    Ints primitives =
        one ? splat_int((int32_t)corners->primitives[0]) : load_ints(corners->primitives);
    store(setting->fragments->values[SLOT_WIRE].at + i, wire_cover(setting, primitives, w));
  }
  store_lighting_sites(setting, t, w->side, i);
}

void WIDE(interpolate_details)(const Setting *setting, const Triangles *t, const Weights *w,
                               const Queue *queue, bool one, int i) {
  Corners corners;
  Ints ids = load_ints(queue->ids + i), places = load_ints(queue->places + i);
  if (one) {
    find_corners(&setting->patch, ids, true, &corners);
    interpolate_rare(setting, &corners, true, t, w, places, i);
  } else {
    find_corners(&setting->patch, ids, false, &corners);
    interpolate_rare(setting, &corners, false, t, w, places, i);
  }
}
