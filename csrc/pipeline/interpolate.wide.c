// Filling a batch's columns from the triangles that its fragments lie on.
#include "pipeline/wide_weights.h"

// Whose triangles a vector of fragments lies on. A flat one has the same normal at every corner.
typedef enum Ground { ON_SEVERAL, ON_ONE, ON_ONE_FLAT } Ground;

INLINE void interpolate_vector(const Setting *setting, const Queue *queue, const Triangles *t,
                               Ground on, int i, unsigned needs, bool rare) {
  Fragments *fragments = setting->fragments;
  Column *values = fragments->values;
  MeshKind kind = rare ? setting->group->kind : MESH_POLYGONS;
  Weights w = locate(setting, t, load_ints(queue->places + i), kind);
  if (needs & NEED_SITE) {
    store3(values + SLOT_POSITION, i,
           needs & NEED_FOOTING ? footing(t, &w) : at3(t->position, w.b, w.c));
    store3(values + SLOT_NORMAL, i,
           on == ON_ONE_FLAT ? scale3(t->unit_normal, w.side) : at3(t->normal, w.b, w.c));
    if (on != ON_ONE_FLAT) store(values[SLOT_SIDE].at + i, w.side);
  }
  if (needs & NEED_BEND) store(values[SLOT_BEND].at + i, normal_bend(t, &w));
  if (needs & NEED_FACE_NORMAL)
    store3(values + SLOT_FACE_NORMAL, i, scale3(t->face_normal, w.side));
  if (needs & NEED_UV) {
    store(values[SLOT_UV].at + i, at(t->u, &w));
    store(values[SLOT_UV + 1].at + i, at(t->v, &w));
  }
  if (needs & NEED_UV_SLOPES) {
    UNROLL for (int axis = 0; axis < 2; axis++) {
      store(fragments->slopes[axis][SLOT_UV].at + i, slope(t->u, &w, axis));
      store(fragments->slopes[axis][SLOT_UV + 1].at + i, slope(t->v, &w, axis));
    }
  }
  if (rare && needs & RARE_NEEDS)
    WIDE(interpolate_details)(setting, t, &w, queue, on != ON_SEVERAL, i);
}

INLINE void finish_triangles(const Setting *setting, Vertex vertices[3], unsigned needs,
                             Triangles *t) {
  join_vertices(vertices, setting->to_screen, t);
  t->face_normal = t->normal[0];
  if (needs & (NEED_FACE_NORMAL | NEED_CENTRE) && setting->group->kind == MESH_POLYGONS)
    t->face_normal = face_normal(&setting->patch, t);
}

INLINE void place_corners(const Patch *patch, Ints ids, bool one, Vertex vertices[3]) {
  Corners corners;
  find_corners(patch, ids, one, &corners);
  UNROLL for (int c = 0; c < 3; c++) vertices[c] = place_vertex(patch, corners.records[c], one);
}

INLINE bool is_zero(Floats3 v) { return v.x[0] == 0 && v.y[0] == 0 && v.z[0] == 0; }

// A large triangle fills many vectors in a row, and is loaded once for all of them.
static const Triangles *recall(Desk *desk, const Setting *setting, uint32_t id) {
  uint32_t way = id % REMEMBERED_TRIANGLES;
  if (desk->remembered_ids[way] != id) {
    Vertex vertices[3];
    place_corners(&setting->patch, splat_int((int32_t)id), true, vertices);
    Triangles *t = &desk->remembered[way];
    finish_triangles(setting, vertices, setting->needs, t);
    t->flat = is_zero(t->normal[1]) && is_zero(t->normal[2]);
    if (t->flat) t->unit_normal = normalize3(t->normal[0]);
    desk->remembered_ids[way] = id;
  }
  return &desk->remembered[way];
}

static void recall_vertex_table(Desk *desk, const Patch *patch) {
  const ClusterSlot *slot = &desk->queue.bins->slots[patch->first_id >> PRIMITIVE_BITS];
  fill_vertex_table(patch, slot->vertex_count, &desk->vertex_table);
  desk->vertex_table.first_id = patch->first_id;
}

INLINE bool all_are(const uint32_t *ids, uint32_t id) {
  return all(equal_ints(load_ints(ids), splat_int((int32_t)id)));
}

// Returns where the triangle's vectors end.
INLINE int interpolate_on_one(const Setting *setting, const Queue *queue, const Triangles *t,
                              Ground on, int i, int end, unsigned needs, bool rare) {
  uint32_t id = queue->ids[i];
  do {
    interpolate_vector(setting, queue, t, on, i, needs, rare);
  } while ((i += LANES) < end && all_are(queue->ids + i, id));
  return i;
}

// A run's last vector spills into the next run, which then writes over it.
INLINE void interpolate_run(Desk *desk, Setting *setting, int i, int end, unsigned needs,
                            bool rare) {
  const Queue *queue = &desk->queue;
  const Patch *patch = &setting->patch;
  while (i < end) {
    uint32_t id = queue->ids[i];
    if (all_are(queue->ids + i, id) && (LANES >= 16 || all_are(queue->ids + i + LANES, id))) {
      const Triangles *one = recall(desk, setting, id);
      if (!rare && one->flat && i == setting->unit_normals) {
        i = setting->unit_normals =
            interpolate_on_one(setting, queue, one, ON_ONE_FLAT, i, end, needs, rare);
      } else {
        i = interpolate_on_one(setting, queue, one, ON_ONE, i, end, needs, rare);
      }
      continue;
    }
    Vertex vertices[3];
    Ints ids = load_ints(queue->ids + i);
    if (USES_VERTEX_TABLE && (end - i > LANES || desk->vertex_table.first_id == patch->first_id)) {
      if (desk->vertex_table.first_id != patch->first_id) recall_vertex_table(desk, patch);
      look_up_vertices(patch, &desk->vertex_table, ids, needs & (NEED_UV | NEED_UV_SLOPES),
                       vertices);
    } else {
      place_corners(patch, ids, false, vertices);
    }
    Triangles several;
    finish_triangles(setting, vertices, needs, &several);
    interpolate_vector(setting, queue, &several, ON_SEVERAL, i, needs, rare);
    i += LANES;
  }
}

INLINE void interpolate_runs(Desk *desk, Setting *setting, unsigned needs, bool rare) {
  const Queue *queue = &desk->queue;
  for (int run = 0; run < queue->run_count; run++) {
    int first = queue->run_starts[run];
    uint32_t index = queue->ids[first] >> PRIMITIVE_BITS;
    const ClusterSlot *slot = &queue->bins->slots[index];
    setting->patch = (Patch){slot->primitives,
                             slot->records,
                             slot->owner,
                             index << PRIMITIVE_BITS,
                             queue->group->layout.stride,
                             queue->group->projective};
    interpolate_run(desk, setting, first, queue->run_starts[run + 1], needs, rare);
  }
}

// A loop of its own: a square root and a division after the weights' own would be a chain too
// long for the processor to overlap with the next vector's.
static void normalize_sites(const Setting *given, int count) {
  const Setting setting = {.eye = {given->eye[0], given->eye[1], given->eye[2], given->eye[3]}};
  Column *values = given->fragments->values;
  for (int i = 0, first = given->unit_normals; i < count; i += LANES) {
    Floats3 view = towards_eye(&setting, load3(values + SLOT_POSITION, i));
    store3(values + SLOT_VIEW, i, normalize3(view));
    if (i < first) continue;
    Floats3 normal = load3(values + SLOT_NORMAL, i);
    Floats length = square_root(maximum(dot3(normal, normal), splat(1e-37F)));
    store3(values + SLOT_NORMAL, i, scale3(normal, load(values[SLOT_SIDE].at + i) / length));
  }
}

static void describe_view(const View *view, Setting *setting) {
  for (int k = 0; k < 4; k++) {
    setting->to_screen[0][k] = (float)(view->to_screen.m[0][k] / SUBPIXELS);
    setting->to_screen[1][k] = (float)(view->to_screen.m[1][k] / SUBPIXELS);
    setting->to_screen[2][k] = (float)view->to_screen.m[3][k];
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
  enum { TEXTURED = NEED_SITE | NEED_UV | NEED_UV_SLOPES };
  if (needs & RARE_NEEDS || group->kind != MESH_POLYGONS) {
    interpolate_runs(desk, &setting, needs, true);
  } else if (needs == NEED_SITE) {
    interpolate_runs(desk, &setting, NEED_SITE, false);
  } else if (needs == TEXTURED) {
    interpolate_runs(desk, &setting, TEXTURED, false);
  } else {
    interpolate_runs(desk, &setting, needs, false);
  }
  if (needs & NEED_SITE) normalize_sites(&setting, desk->queue.count);
}
