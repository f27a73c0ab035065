#include "render/order.h"

#include "base/sort.h"

static bool is_idle(const Stencil *stencil) {
  return stencil->test == TEST_ALWAYS && stencil->depth_fail == STENCIL_KEEP &&
         stencil->pass == STENCIL_KEEP;
}

static bool is_plain(const DrawState *state) {
  return state->depth_test == TEST_LESS && state->depth_write && state->color_write &&
         state->blend == BLEND_NONE && is_idle(&state->front) && is_idle(&state->back);
}

// Plain draws at the head of the list give the same picture when they are shaded last.
static void keep_order(Ordering *ordering, const Lineup *lineup, float zoom) {
  bool plain = ordering->opaque.in_order = true;
  for (size_t i = 0; i < lineup->count; i++) {
    plain = plain && is_plain(lineup->draws[i].state) && !appearance_at(lineup, i)->translucent;
    lineup_submit(lineup, i, zoom, plain ? &ordering->opaque : &ordering->ordered);
  }
}

// A texture of leaves is opaque in most places, and those must hide each other properly.
static bool is_opaque_in_places(const Appearance *appearance) {
  const Material *material = appearance->material;
  return appearance->varying_alpha && isnan(material->alpha_cutoff) && material->opacity >= 1 &&
         appearance->color.a >= 1 && appearance->model != MODEL_SHADOW;
}

static uint32_t farthest_first(const Lens *lens, const Instance *instance) {
  Vec3 centre = mat4_point(&instance->matrix, box_center(instance->pairing->geometry->box));
  return float_key((float)mat4_point(&lens->to_view, centre).z);
}

// Back faces go first, which sorts a convex shape with itself.
static void submit_translucent(Ordering *ordering, const Lineup *lineup, size_t draw, float zoom) {
  Item *item = lineup_submit(lineup, draw, zoom, &ordering->ordered);
  if (item->faces != ALL_FACES || pairing_at(lineup, draw)->mesh->kind != MESH_POLYGONS) return;
  item->faces = BACK_FACES;
  lineup_submit(lineup, draw, zoom, &ordering->ordered)->faces = FRONT_FACES;
}

// Finding a surface's holes costs as much as shading it, so those that have any go after the solid
// ones and from near to far, which hides most of them first.
static void sort_by_translucency(Ordering *ordering, const Lineup *lineup, const Lens *lens,
                                 float zoom) {
  size_t count = 0;
  for (size_t i = 0; i < lineup->count; i++) {
    const Appearance *appearance = appearance_at(lineup, i);
    if (appearance->translucent || appearance->cuts) {
      ordering->keys[count++] = keyed(farthest_first(lens, &lineup->instances[i]), (uint32_t)i);
    } else {
      lineup_submit(lineup, i, zoom, &ordering->opaque);
    }
  }
  const uint64_t *sorted = sort_keyed(ordering->keys, ordering->keys + count, count, 32);
  for (size_t i = 0; i < count; i++) {
    uint32_t far = (uint32_t)sorted[i], near = (uint32_t)sorted[count - 1 - i];
    const Appearance *appearance = appearance_at(lineup, near);
    if (!appearance->translucent || is_opaque_in_places(appearance))
      lineup_submit(lineup, near, zoom, &ordering->opaque)->reported = true;
    if (appearance_at(lineup, far)->translucent) submit_translucent(ordering, lineup, far, zoom);
  }
}

bool order_for_painting(Ordering *ordering, const Pass *pass, const Lineup *lineup,
                        const Lens *lens, const View *view, float zoom, Error *error) {
  if (!bins_begin(&ordering->opaque, view, lineup->count) ||
      !bins_begin(&ordering->ordered, view, 2 * lineup->count) ||
      !RESERVE(ordering->keys, 2 * lineup->count))
    return out_of_memory(error);
  if (pass->in_order) {
    keep_order(ordering, lineup, zoom);
  } else {
    sort_by_translucency(ordering, lineup, lens, zoom);
  }
  return bins_fill(&ordering->opaque, error) && bins_fill(&ordering->ordered, error);
}

bool order_for_describing(Ordering *ordering, const Pass *pass, const Lineup *lineup,
                          const View *view, Error *error) {
  if (!bins_begin(&ordering->opaque, view, lineup->count)) return out_of_memory(error);
  ordering->opaque.in_order = pass->in_order;
  for (size_t i = 0; i < lineup->count; i++) {
    const Appearance *appearance = appearance_at(lineup, i);
    if (!has_substance(appearance) || (pass->in_order && !lineup->draws[i].state->depth_write))
      continue;
    lineup_submit(lineup, i, 1, &ordering->opaque)->reported |= appearance->varying_alpha;
  }
  return bins_fill(&ordering->opaque, error);
}

void ordering_free(Ordering *ordering) {
  bins_free(&ordering->opaque);
  bins_free(&ordering->ordered);
  release(ordering->keys);
}
