#include "shadow/planar.h"

#include "shading/wide_shading.h"

// The marks hold for fragments in the plane. The face's normal keeps out the foot of a wall.
void WIDE(planar_visibility)(const Occluder *occluder, const Fragments *fragments, float *visible) {
  const PlanarShadow *shadow = (const PlanarShadow *)occluder;
  copy_tile_shadow(fragments, shadow->column, visible);
  Floats3 normal = splat3(shadow->plane);
  for (int i = 0; i < fragments->count; i += LANES) {
    Floats3 position = load3(fragments->values + SLOT_POSITION, i);
    Floats slack =
        square_root(dot3(position, position)) * shadow->slack_by_distance + shadow->slack;
    Floats cosine = dot3(load3(fragments->values + SLOT_FACE_NORMAL, i), normal);
    Mask in_plane = less_equal(absolute(dot3(position, normal) + shadow->plane[3]), slack) &
                    greater(absolute(cosine), splat(0.99F));
    store(visible + i, choose(in_plane, load(visible + i), splat(1)));
  }
}
