// Each pixel's distance, normal and identity, in place of its colour.
#include "pipeline/wide_desk.h"

INLINE void put(Floats *block, const Span *span, Floats values) {
  *block = choose(mask_from_bits(span->lanes), values, *block);
}

static void identify(Desk *desk) {
  const Queue *queue = &desk->queue;
  Description *description = &desk->description;
  const Span *span = queue->spans, *end = span + queue->span_count;
  for (int first = 0; span < end; first += __builtin_popcount(span++->lanes)) {
    const ClusterSlot *slot = &queue->bins->slots[queue->ids[first] >> PRIMITIVE_BITS];
    const Instance *instance = slot->owner;
    const Clusters *clusters = instance->pairing->geometry->clusters;
    Ints places = choose_ints(mask_from_bits(span->lanes),
                              desk->ids[span->block] & (CLUSTER_PRIMITIVES - 1), splat_int(0));
    const uint32_t *faces = clusters->faces + (slot->primitives - clusters->primitives);
    put(&description->ids[span->block], span, (Floats)splat_int((int32_t)instance->draw->id));
    put(&description->owners[span->block], span, (Floats)splat_int((int32_t)instance->draw->owner));
    put(&description->faces[span->block], span, gather((const float *)faces, places));
  }
}

static void measure(Desk *desk) {
  const Queue *queue = &desk->queue;
  bool flat = queue->group->appearance.needs & NEED_CENTRE;
  WIDE(queue_interpolate)(desk, NEED_SITE | (flat ? NEED_FACE_NORMAL : 0));
  const Column *values = desk->fragments.values;
  const Column *normal = values + (flat ? SLOT_FACE_NORMAL : SLOT_NORMAL);
  Floats3 backwards = splat3(desk->job->illumination->camera_axes[2]);
  Description *description = &desk->description;
  const Span *span = queue->spans, *end = span + queue->span_count;
  for (int first = 0; span < end; first += __builtin_popcount(span++->lanes)) {
    Floats depth = -dot3(load3(values + SLOT_POSITION, first), backwards);
    put(&description->depths[span->block], span, expand(mask_from_bits(span->lanes), depth));
    for (int k = 0; k < 3 && desk->job->buffers.normals; k++)
      put(&description->normals[span->block][k], span, unpack(span, varying(normal[k].at), first));
  }
}

static void drain_to_description(Desk *desk) {
  const SurfaceBuffers *buffers = &desk->job->buffers;
  if (buffers->depths || buffers->normals) measure(desk);
  if (buffers->ids) identify(desk);
}

static void describe_as_empty(Description *description, const SurfaceBuffers *buffers) {
  for (int block = 0; block < TILE_BLOCKS; block++) description->depths[block] = splat(INFINITY);
  if (buffers->normals) memset(description->normals, 0, sizeof description->normals);
  if (buffers->ids) memset(description->ids, 0, sizeof description->ids);
}

// Owners and faces mean nothing where the id is 0.
void WIDE(describe_visible)(Desk *desk, bool any_drawn) {
  const SurfaceBuffers *buffers = &desk->job->buffers;
  Description *description = &desk->description;
  describe_as_empty(description, buffers);
  if (any_drawn) WIDE(queue_visible)(desk, drain_to_description);
  const Tile *tile = &desk->tile;
  size_t stride = buffers->stride, first = tile->y * stride + tile->x;
  if (buffers->depths)
    WIDE(store_words)(tile, (const Ints *)description->depths, buffers->depths + first, stride);
  if (buffers->normals)
    WIDE(store_floats)(tile, (const Floats(*)[4])description->normals, 3,
                       buffers->normals + 3 * first, stride);
  if (!buffers->ids) return;
  WIDE(store_words)(tile, (const Ints *)description->ids, buffers->ids + first, stride);
  if (!any_drawn) return;
  WIDE(store_words)(tile, (const Ints *)description->owners, buffers->owners + first, stride);
  WIDE(store_words)(tile, (const Ints *)description->faces, buffers->faces + first, stride);
}
