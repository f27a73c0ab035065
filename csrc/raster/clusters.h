// A mesh cut into clusters: small patches that are culled, binned and projected as one.
//
// A cluster has so few vertices that they fit in a handful of vector registers, where a permute
// fetches the corners of a whole vector of triangles. A vertex here is a position with one value
// of each attribute, so a position on a seam becomes several.
#pragma once

#include "mesh/mesh.h"

enum { CLUSTER_VERTICES = 64, PRIMITIVE_BITS = 7, CLUSTER_PRIMITIVES = 1 << PRIMITIVE_BITS };

typedef struct Cluster {
  uint32_t first_vertex, first_primitive;
  uint16_t vertex_count, primitive_count;
} Cluster;

// A primitive's low three bytes are its vertices within the cluster; a line or a point repeats its
// last. Bit POLYGON_EDGES + k tells that the edge opposite vertex k is not a polygon's diagonal.
enum { POLYGON_EDGES = 24 };

typedef struct Clusters {
  MeshKind kind;
  Cluster *list;
  uint32_t count, vertex_count;
  uint32_t *primitives;
  uint32_t *faces;   // of the mesh, for each primitive
  uint32_t *sources; // for each vertex, a corner of the mesh (in a point cloud, a position)
} Clusters;

// Without `keep_order`, primitives are regrouped by where they lie, which makes tighter clusters.
bool clusters_build(const Mesh *mesh, bool keep_order, Clusters *clusters, Error *error);
void clusters_free(Clusters *clusters);
