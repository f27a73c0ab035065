// The vertices of a mesh's clusters, laid out for the two stages that read them.
#pragma once

#include "base/simd.h"
#include "raster/clusters.h"

// Shading reads a vertex as one record, in groups of four floats: position and u, normal and v,
// then whichever of the others it has. An offset of 0 means that it has none.
enum { RECORD_POSITION = 0, RECORD_U = 3, RECORD_NORMAL = 4, RECORD_V = 7, RECORD_BASE = 8 };

typedef struct Layout {
  uint8_t stride, color, tangent, uv2, varyings;
  bool has_normals, has_uvs;
} Layout;

// The rasterizer reads only positions, a vector at a time. The first vertex pads the arrays.
typedef struct ClusterPoints {
  float x[CLUSTER_VERTICES], y[CLUSTER_VERTICES], z[CLUSTER_VERTICES];
} ClusterPoints;

typedef struct ClusterBounds {
  float low[3], high[3];
  float axis[3]; // the triangles' normals lie in a cone around this
  float spread;  // the sine of the cone's half angle; above 1 if they face every way
} ClusterBounds;

// In the mesh's own coordinates, relative to its origin.
typedef struct Geometry {
  const Clusters *clusters;
  Layout layout;
  float *records;
  ClusterPoints *points;
  ClusterBounds *bounds;
  Box box;
} Geometry;

// Writes a run of records, in place of the mesh's own.
typedef struct Deformer {
  void (*run)(void *context, float *records, size_t begin, size_t end, int worker);
  void *context;
  int workers;
} Deformer;

// With `colored` there is room for a colour even if the mesh has none.
Layout layout_for(const Mesh *mesh, bool colored, int varying_count);

// Reuses the geometry's memory. `deformer` may be NULL.
bool geometry_fill(Geometry *geometry, const Mesh *mesh, const Clusters *clusters, Layout layout,
                   const Deformer *deformer);
void geometry_free(Geometry *geometry);

WIDE_DECLARE(void, shape_cluster, Geometry *geometry, uint32_t index);
