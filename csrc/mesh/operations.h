// Measuring, moving, joining and dividing whole meshes. After a failure, a mesh that was being
// made or changed is fit only to be freed.
#pragma once

#include "mesh/mesh.h"

// The volume is that enclosed by a closed mesh, and negative if its faces look inwards.
bool mesh_measure(const Mesh *mesh, double *area, double *volume, Error *error);

// In place. A mirroring matrix also reverses the faces, so that the outside stays outside.
bool mesh_transform(Mesh *mesh, const Mat4 *matrix, Error *error);

// The parts must be of one kind. If some have normals, the others are given theirs.
bool mesh_merge(Mesh *const *parts, size_t count, Mesh *merged, Error *error);

typedef struct FaceRange {
  uint32_t begin, end;
} FaceRange;

// Room for mesh_extract, whose time then depends on the part alone. Start from {0}.
typedef struct Extractor {
  uint32_t *numbers, *used;
} Extractor;

// The given faces, or points of a cloud, with only the positions and values that they use.
bool mesh_extract(const Mesh *mesh, const FaceRange *ranges, size_t count, Extractor *extractor,
                  Mesh *part, Error *error);
void extractor_free(Extractor *extractor);
