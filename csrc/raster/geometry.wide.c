// A cluster's positions and bounds, from its records.
#include "raster/geometry.h"

#include "math/wide_vector.h"
#include "raster/wide_cluster.h"

typedef struct Extent {
  Floats3 low, high;
} Extent;

INLINE Extent empty_extent(void) {
  Floats far = splat(INFINITY);
  return (Extent){{far, far, far}, {-far, -far, -far}};
}

// Lanes that hold NaN are passed over.
INLINE void include(Extent *extent, Floats3 v) {
  Floats3 low = extent->low, high = extent->high;
  extent->low = (Floats3){minimum(v.x, low.x), minimum(v.y, low.y), minimum(v.z, low.z)};
  extent->high = (Floats3){maximum(v.x, high.x), maximum(v.y, high.y), maximum(v.z, high.z)};
}

INLINE void reduce(const Extent *extent, float low[3], float high[3]) {
  low[0] = lowest(extent->low.x), low[1] = lowest(extent->low.y), low[2] = lowest(extent->low.z);
  high[0] = highest(extent->high.x), high[1] = highest(extent->high.y);
  high[2] = highest(extent->high.z);
}

static void take_points(const Geometry *geometry, const Cluster *cluster, ClusterPoints *points,
                        ClusterBounds *bounds) {
  size_t stride = geometry->layout.stride;
  const float *records = geometry->records + cluster->first_vertex * stride;
  Extent extent = empty_extent();
  for (int i = 0; i < CLUSTER_VERTICES; i += LANES) {
    const float *rows[LANES];
    for (int lane = 0; lane < LANES; lane++)
      rows[lane] = records + (i + lane < cluster->vertex_count ? i + lane : 0) * stride;
    Floats group[4];
    gather_rows(rows, RECORD_POSITION, group);
    store(points->x + i, group[0]);
    store(points->y + i, group[1]);
    store(points->z + i, group[2]);
    include(&extent, (Floats3){group[0], group[1], group[2]});
  }
  reduce(&extent, bounds->low, bounds->high);
}

INLINE Floats3 corner_point(const ClusterPoints *points, Ints primitives, int corner) {
  Ints vertex = vertex_of(primitives, corner);
  return (Floats3){lookup64(points->x, vertex), lookup64(points->y, vertex),
                   lookup64(points->z, vertex)};
}

// NaN for a triangle without area, and in the lanes past the last.
INLINE Floats3 unit_normals(const ClusterPoints *points, Ints primitives, int count) {
  Floats3 a = corner_point(points, primitives, 0);
  Floats3 normal = cross3(sub3(corner_point(points, primitives, 1), a),
                          sub3(corner_point(points, primitives, 2), a));
  return scale3(normal,
                choose(first_lanes(count), 1.0F / square_root(dot3(normal, normal)), splat(NAN)));
}

static void fit_cone(const uint32_t *primitives, int count, const ClusterPoints *points,
                     ClusterBounds *bounds) {
  Floats3 normals[CLUSTER_PRIMITIVES / LANES];
  Extent extent = empty_extent();
  for (int i = 0; i < count; i += LANES) {
    normals[i / LANES] = unit_normals(points, load_ints(primitives + i), count - i);
    include(&extent, normals[i / LANES]);
  }
  float low[3], high[3];
  reduce(&extent, low, high);
  Vec3 axis = vec3_normalize(vec3_add(vec3_from_floats(low), vec3_from_floats(high)));
  vec3_to_floats(axis, bounds->axis);
  Floats least = splat(1);
  for (int i = 0; i < count; i += LANES)
    least = minimum(dot3(normals[i / LANES], splat3(bounds->axis)), least);
  // The margin covers triangles that snapping to subpixels turns over.
  float cosine = lowest(least) - 0.05F;
  if (cosine > 0 && isfinite(axis.x)) bounds->spread = sqrtf(1 - cosine * cosine);
}

void WIDE(shape_cluster)(Geometry *geometry, uint32_t index) {
  const Clusters *clusters = geometry->clusters;
  const Cluster *cluster = &clusters->list[index];
  ClusterBounds *bounds = &geometry->bounds[index];
  *bounds = (ClusterBounds){.spread = 2};
  take_points(geometry, cluster, &geometry->points[index], bounds);
  if (clusters->kind == MESH_POLYGONS && clusters->count > 1)
    fit_cone(clusters->primitives + cluster->first_primitive, cluster->primitive_count,
             &geometry->points[index], bounds);
}
