// Morph targets, then linear blend skinning, from a mesh at rest into a copy of it.
#pragma once

#include "base/simd.h"
#include "mesh/mesh.h"

// A target is a point cloud whose positions and attributes are offsets from those of the mesh.
typedef struct Morph {
  const Mesh *target;
  float weight;
} Morph;

typedef struct Pose {
  const Morph *morphs;
  size_t morph_count;
  const Mat4 *joints; // each takes the mesh at rest to where that joint alone would carry it
  size_t joint_count; // 0 for no skin
} Pose;

// Rewrites the values of `posed`, a copy of `rest`. Attributes must have one value a position.
bool mesh_deform(const Mesh *rest, const Pose *pose, Mesh *posed, Error *error);

// Makes one vertex's weights sum to 1, with no joint twice and joint 0 where there is no weight.
void tidy_influences(float joints[4], float weights[4]);

// The top three rows of a matrix, padded to a whole number of vectors.
typedef struct JointMatrix {
  float at[MAX_LANES];
} JointMatrix;

// One array of the mesh. `from` may be `to`, and both are NULL if the mesh lacks it.
typedef struct SkinStream {
  const float *from;
  float *to;
} SkinStream;

typedef struct Skinning {
  const JointMatrix *matrices;
  uint32_t matrix_count;
  const float *joints, *weights;
  SkinStream positions, normals, tangents;
} Skinning;

// Keeps a deformed coordinate finite.
#define MAX_DEFORMED 1e30F

// out[i] = base[i] + weight * offsets[i]
WIDE_DECLARE(void, add_offsets, const float *base, const float *offsets, float weight, size_t count,
             float *out);
WIDE_DECLARE(void, skin_vertices, const Skinning *skinning, size_t begin, size_t end);
