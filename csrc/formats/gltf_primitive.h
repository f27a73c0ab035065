// A glTF primitive to a mesh, and a mesh to the arrays of one. glTF's v runs down the picture and
// rast's runs up, so both directions flip it.
#pragma once

#include "formats/gltf_accessor.h"
#include "mesh/mesh.h"

typedef enum PrimitiveMode {
  MODE_POINTS,
  MODE_LINES,
  MODE_LINE_LOOP,
  MODE_LINE_STRIP,
  MODE_TRIANGLES,
  MODE_TRIANGLE_STRIP,
  MODE_TRIANGLE_FAN
} PrimitiveMode;

// glTF's name for each of a mesh's attributes.
extern const char *const GLTF_SEMANTICS[ATTRIBUTE_COUNT];

// Accessors of equal count, and the zeroed mesh to read them into.
typedef struct VertexSource {
  Accessor positions, attributes[ATTRIBUTE_COUNT];
  Mesh *mesh;
} VertexSource;

// JOINTS_n and WEIGHTS_n
typedef struct InfluenceSet {
  Accessor joints, weights;
} InfluenceSet;

typedef struct GltfPrimitive {
  const char *name; // for messages
  PrimitiveMode mode;
  Accessor indices;
  VertexSource vertices, *targets;
  InfluenceSet *more_influences; // past the first set; each vertex keeps its four strongest
  size_t target_count, more_influence_count;
} GltfPrimitive;

// Only the vertices that the indices use are read, since primitives may share their accessors.
// Targets become morph targets as mesh/deform.h has them. `joints_needed` is the least that a skin
// for this mesh must have. The caller frees the meshes even after a failure.
bool gltf_read_primitive(const GltfPrimitive *primitive, uint32_t *joints_needed, Error *error);

typedef enum NormalChoice { WITH_NORMALS, WITHOUT_NORMALS, AS_MORPH_TARGET } NormalChoice;

// Brings a mesh, in place, to the form that glTF demands: triangles, one value a vertex, unit
// normals and tangents, colours from 0 to 1. Afterwards it is fit only to be written and freed.
bool gltf_conform_mesh(Mesh *mesh, NormalChoice choice, Error *error);
