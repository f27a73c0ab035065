// A solid given by a function that is negative inside it, and the questions asked of one.
#pragma once

#include "mesh/mesh.h"
#include "shader/program.h"

typedef struct Solid {
  const Program *program; // from x, y and z to one value, which is positive outside the bounds
  bool is_distance;       // the surface is at least as far away as the value says
  Box bounds;
  Mesh stand_in; // the bounds as a mesh, for whatever asks where a draw lies
} Solid;

// On failure the solid is as it was.
bool solid_set_bounds(Solid *solid, Box bounds, Error *error);
void solid_free(Solid *solid);

// One thread's means of evaluating a solid. After a failure, all of space reads as empty.
typedef struct Probe {
  const Solid *solid;
  void *memory; // the program's `memory_size`
  const char *failure;
} Probe;

// Columns of at most BATCH points. The padding lets a whole vector be stored at any of them.
enum { PADDED_BATCH = BATCH + MAX_LANES };
typedef struct Points {
  _Alignas(64) float at[3][PADDED_BATCH];
} Points;

// Stretches of lines, from + t * along, whose two ends lie on different sides of the surface.
typedef struct Brackets {
  Points from, along;
  float t[2][PADDED_BATCH], values[2][PADDED_BATCH];
  int count;
} Brackets;

// The values last until the probe or the points are used again.
WIDE_DECLARE(const float *, probe_values, Probe *probe, const Points *points, int count);

// Unit gradients, by differences over each point's `reach`; zero where there is none.
WIDE_DECLARE(void, probe_normals, Probe *probe, const Points *points, const float *reach, int count,
             Points *normals);

// Halves each bracket `rounds` times, then interpolates. Leaves the crossings in t[0] and `found`.
WIDE_DECLARE(void, probe_crossings, Probe *probe, Brackets *brackets, int rounds, Points *found);
