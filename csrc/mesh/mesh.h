// A mesh of polygons, line segments or points.
//
// A face is a run of corners, and a corner names a position. An attribute such as the normal has
// one value a position or, where it has seams, an index of its own at each corner, so a seam never
// tears the surface apart. A zeroed Mesh is a closed one: it is empty and safe to read.
#pragma once

#include "base/error.h"
#include "math/box.h"

#include <float.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_MESH_TRIANGLES = 1 << 28 };

typedef enum MeshKind { MESH_POLYGONS, MESH_LINES, MESH_POINTS } MeshKind;

typedef enum AttributeName {
  ATTRIBUTE_NORMAL,  // 3 floats
  ATTRIBUTE_UV,      // 2
  ATTRIBUTE_COLOR,   // 4, linear
  ATTRIBUTE_UV2,     // 2
  ATTRIBUTE_TANGENT, // 4: the way u grows, and the sign that turns normal × tangent to growing v
  ATTRIBUTE_JOINTS,  // 4 joint numbers, from 0
  ATTRIBUTE_WEIGHTS, // 4
  ATTRIBUTE_COUNT
} AttributeName;

static inline int attribute_width(AttributeName name) {
  return name == ATTRIBUTE_NORMAL ? 3 : name == ATTRIBUTE_UV || name == ATTRIBUTE_UV2 ? 2 : 4;
}

typedef struct Attribute {
  float *values;     // NULL if the mesh lacks this attribute
  uint32_t *indices; // a value's index for each corner; NULL for one value a position
  uint32_t count;
} Attribute;

// What a later stage has worked out from a mesh and keeps with it.
typedef struct MeshCache {
  void *data;
  void (*release)(void *data);
} MeshCache;

typedef enum MeshCacheName { CACHE_DRAWING, CACHE_SILHOUETTES, CACHE_COUNT } MeshCacheName;

typedef enum NormalWeight {
  WEIGHT_AREA,
  WEIGHT_UNIFORM,
  WEIGHT_ANGLE,
  WEIGHT_AREA_AND_ANGLE
} NormalWeight;

// How faces are averaged into normals. Unless `chosen`, they are not the mesh's own, and a zeroed
// rule is replaced by one that suits the shape.
typedef struct NormalRule {
  bool chosen;
  NormalWeight weight;
  double crease; // faces that meet at a greater angle than this keep a sharp edge
} NormalRule;

typedef struct Mesh {
  MeshKind kind;
  Vec3 origin;      // positions are offsets from here, which keeps survey coordinates exact
  float *positions; // x, y, z, all finite; NULL only in a closed mesh
  uint32_t position_count;
  uint32_t *corners;     // indices of positions; none in a point cloud
  uint32_t *face_starts; // face_count + 1 of them, or NULL if every face has face_size corners
  uint32_t corner_count, face_count, face_size; // a line is a face of 2 corners
  Attribute attributes[ATTRIBUTE_COUNT];
  Box bounds;        // with the origin added
  uint64_t revision; // unique in the process, and new after each change of values
  MeshCache caches[CACHE_COUNT];
  NormalRule normal_rule;
  bool computed_normals, computed_tangents; // rather than given, so they follow the positions
  bool smooths_twins; // computed normals take equal positions as one, since files repeat them
} Mesh;

static inline uint32_t face_start(const Mesh *mesh, uint32_t face) {
  return mesh->face_starts ? mesh->face_starts[face] : face * mesh->face_size;
}

static inline uint32_t corner_count_of(const Mesh *mesh, uint32_t face) {
  return face_start(mesh, face + 1) - face_start(mesh, face);
}

static inline uint32_t mesh_triangle_count(const Mesh *mesh) {
  return mesh->kind == MESH_POLYGONS ? mesh->corner_count - 2 * mesh->face_count : 0;
}

// Relative to the mesh's origin.
static inline Vec3 mesh_position(const Mesh *mesh, uint32_t index) {
  return vec3_from_floats(mesh->positions + 3 * (size_t)index);
}

static inline uint32_t attribute_index(const Mesh *mesh, AttributeName name, uint32_t corner) {
  const uint32_t *indices = mesh->attributes[name].indices;
  return (indices ? indices : mesh->corners)[corner];
}

// False also for what was filled in merely to draw the mesh. Operations and writers ask this, so
// that their results do not depend on whether it has been drawn.
static inline bool mesh_has_own(const Mesh *mesh, AttributeName name) {
  if (name == ATTRIBUTE_NORMAL && mesh->computed_normals && !mesh->normal_rule.chosen) return false;
  if (name == ATTRIBUTE_TANGENT && mesh->computed_tangents) return false;
  return mesh->attributes[name].values != NULL;
}

static inline bool is_usable_position(Vec3 point) {
  return fabs(point.x) + fabs(point.y) + fabs(point.z) <= FLT_MAX;
}

// Zero, except along an axis on which the box lies far from zero for its size. It is a round
// number, so subtracting it from a float is exact.
Vec3 origin_for(Box box);

// Replaces the positions by `count` triples and chooses the origin, or fails and changes nothing.
bool mesh_place_doubles(Mesh *mesh, const double *xyz, uint32_t count, Error *error);
bool mesh_place_floats(Mesh *mesh, const float *xyz, uint32_t count, Error *error);

// Drops `face_starts` if every face has the same number of corners.
void mesh_compact_faces(Mesh *mesh);

// Whoever builds a mesh or changes its values in place calls this last. It sets the bounds and
// the revision.
void mesh_changed(Mesh *mesh);

// Call as well after changing corners, an attribute's indices, or which attributes there are.
void mesh_drop_caches(Mesh *mesh);

void attribute_free(Attribute *attribute);
void mesh_free(Mesh *mesh);
bool mesh_copy(const Mesh *mesh, Mesh *copy, Error *error);
