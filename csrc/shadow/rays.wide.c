// A vector of neighbouring fragments walks the trees together. First the whole beam to the light
// finds what might be in the way, which for most fragments is nothing. Only then is a ray traced to
// each point of the light. A lane's answer never depends on its neighbours.
#include "shadow/rays.h"

#include "shading/wide_shading.h"
#include "shadow/shadow.h"
#include "shadow/wide_ray.h"

// What a fragment sees of the light: a cap of the unit sphere, around the central ray.
typedef struct Outlook {
  Ray centre;
  Floats3 across, up, normal;
  Floats height; // of the cap: 1 - the cosine of its angular radius
  Floats spread; // more than the distance from its centre to its rim
} Outlook;

// The subtrees that a beam meets. Rays start at these, and skip the way down from the root.
enum { MAX_BRANCHES = 12 };

typedef struct Branches {
  uint32_t nodes[MAX_BRANCHES];
  int count;
} Branches;

// Rays start a little off the surface, by more than the error of its position.
INLINE Outlook outlook_at(const Rays *rays, const Fragments *fragments, int i) {
  Floats3 position = load3(fragments->values + SLOT_POSITION, i);
  Outlook outlook = {.normal = load3(fragments->values + SLOT_FACE_NORMAL, i),
                     .height = splat(rays->size)};
  Floats3 origin =
      scale_add3(outlook.normal, square_root(dot3(position, position)) * 1e-5F, position);
  outlook.centre = (Ray){origin, splat3(rays->lamp.axis), splat(1e30F)};
  if (rays->lamp.kind != LIGHT_DIRECTIONAL) {
    Floats3 offset = sub3(splat3(rays->lamp.position), origin);
    Floats inverse = inverse_length3(offset), sine = minimum(inverse * rays->size, splat(1));
    outlook.centre = (Ray){origin, scale3(offset, inverse), 1.0F / inverse};
    outlook.height = sine * sine / (1.0F + square_root(1.0F - sine * sine));
  }
  outlook.spread = square_root(outlook.height * 2.01F) + 1e-5F;
  if (rays->point_count > 1) axes_around(outlook.centre.direction, &outlook.across, &outlook.up);
  return outlook;
}

// Equal areas of the disc go to equal solid angles of the cap. A ray ends on the light's sphere.
INLINE Ray ray_to(const Rays *rays, const Outlook *outlook, DiscPoint point) {
  Ray ray = outlook->centre;
  if (rays->point_count == 1) return ray;
  Floats drop = outlook->height * point.square, cosine = 1.0F - drop;
  Floats radius = square_root(outlook->height * (2.0F - drop));
  ray.direction =
      scale_add3(outlook->across, radius * point.x,
                 scale_add3(outlook->up, radius * point.y, scale3(ray.direction, cosine)));
  if (rays->lamp.kind == LIGHT_DIRECTIONAL) return ray;
  Floats inside = rays->size * rays->size - ray.length * ray.length * drop * (2.0F - drop);
  ray.length = ray.length * cosine - square_root(maximum(inside, splat(0)));
  return ray;
}

INLINE Floats3 turn(const Obstacle *obstacle, Floats3 v) {
  return rows_times(obstacle->to_local, v, false);
}

INLINE Ray central_ray_in(const Obstacle *obstacle, const Outlook *outlook) {
  const float(*rows)[4] = obstacle->to_local;
  Ray ray = outlook->centre;
  Floats3 origin = scale_add3(outlook->normal, splat(obstacle->clearance), ray.origin);
  origin = add3(turn(obstacle, origin), splat3((float[]){rows[0][3], rows[1][3], rows[2][3]}));
  return (Ray){origin, turn(obstacle, ray.direction), ray.length};
}

// Opens the nodes that the beam meets, level by level, for as long as there is room.
static Branches find_branches(const BoxTree *tree, const Beam *beam, Mask wanted) {
  const TreeNode *nodes = tree->nodes;
  Branches found = {.count = any(wanted & beam_meets_box(beam, &nodes->box))};
  for (bool opened = true; opened;) {
    opened = false;
    Branches next = {.count = 0};
    for (int i = 0; i < found.count; i++) {
      uint32_t at = found.nodes[i];
      if (nodes[at].count > 0 || next.count + found.count - i == MAX_BRANCHES) {
        next.nodes[next.count++] = at;
        continue;
      }
      opened = true;
      for (uint32_t child = at + 1; child < nodes[at].after; child = nodes[child].after)
        if (any(wanted & beam_meets_box(beam, &nodes[child].box))) next.nodes[next.count++] = child;
    }
    found = next;
  }
  return found;
}

// Returns the lanes of `open` whose rays get through.
INLINE Mask trace(const Shell *shell, const Branches *branches, const Ray *ray, Mask open) {
  const TreeNode *nodes = shell->tree.nodes;
  Slabs slabs = slabs_of(ray);
  RayFrame frame = frame_of(ray);
  for (int branch = 0; branch < branches->count; branch++) {
    for (uint32_t at = branches->nodes[branch], end = nodes[at].after; at < end;) {
      const TreeNode *node = &nodes[at];
      Mask inside = open & ray_meets_box(&slabs, &node->box);
      at = any(inside) ? at + 1 : node->after;
      if (!any(inside) || node->count == 0) continue;
      const uint32_t *triangles = shell->tree.items + node->first;
      for (int k = 0; k < node->count; k++)
        open &= mask_not(inside & ray_meets_triangle(&frame, shell, triangles[k]));
      if (!any(open)) return open;
    }
  }
  return open;
}

// `open` has, for each point of the light, the lanes that see it so far. Returns those that see
// any.
static Mask pass_obstacle(const Rays *rays, const Obstacle *obstacle, const Outlook *outlook,
                          Mask wanted, uint16_t *open) {
  if (obstacle->shell->tree.node_count == 0) return wanted;
  Ray centre = central_ray_in(obstacle, outlook);
  if (rays->point_count == 1) {
    wanted = trace(obstacle->shell, &(Branches){.count = 1}, &centre, wanted);
    open[0] = (uint16_t)mask_bits(wanted);
    return wanted;
  }
  Beam beam = beam_around(&centre, outlook->spread, obstacle->stretch);
  Branches branches = find_branches(&obstacle->shell->tree, &beam, wanted);
  if (branches.count == 0) return wanted;
  unsigned seeing = 0;
  for (int k = 0; k < rays->point_count; k++) {
    if (!open[k]) continue;
    Ray ray = ray_to(rays, outlook, rays->points[k]);
    ray = (Ray){centre.origin, turn(obstacle, ray.direction), ray.length};
    open[k] = (uint16_t)mask_bits(trace(obstacle->shell, &branches, &ray, mask_from_bits(open[k])));
    seeing |= open[k];
  }
  return mask_from_bits(seeing);
}

static Floats share_seen(const Rays *rays, const Outlook *outlook, Mask wanted) {
  uint16_t open[MAX_AREA_SAMPLES];
  bool obstructed = false;
  Beam beam = beam_around(&outlook->centre, outlook->spread, (float[]){1, 1, 1});
  for (uint32_t at = 0; at < rays->tree.node_count && any(wanted);) {
    const TreeNode *node = &rays->tree.nodes[at];
    bool met = any(wanted & beam_meets_box(&beam, &node->box));
    at = met ? at + 1 : node->after;
    if (!met || node->count == 0) continue;
    for (int k = 0; k < rays->point_count && !obstructed; k++)
      open[k] = (uint16_t)mask_bits(wanted);
    obstructed = true;
    wanted =
        pass_obstacle(rays, &rays->obstacles[rays->tree.items[node->first]], outlook, wanted, open);
  }
  if (!obstructed) return choose(wanted, splat(1), splat(0));
  Floats seen = splat(0);
  for (int k = 0; k < rays->point_count; k++)
    seen = choose(mask_from_bits(open[k]), seen + 1.0F, seen);
  return seen / (float)rays->point_count;
}

void WIDE(trace_to_light)(const Rays *rays, const Fragments *fragments, float *visible) {
  for (int i = 0; i < fragments->count; i += LANES) {
    Outlook outlook = outlook_at(rays, fragments, i);
    store(visible + i, share_seen(rays, &outlook, first_lanes(fragments->count - i)));
  }
}
