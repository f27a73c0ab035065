// A pass's draws, made ready for any view of them: the camera's, or a light's.
#pragma once

#include "pipeline/crew.h"
#include "pipeline/draw.h"
#include "raster/bins.h"
#include "shading/appearance.h"

// Draws whose fragments can share a batch.
typedef struct Group {
  Appearance appearance;
  Layout layout;
  MeshKind kind;
  bool projective; // their matrices have a fourth row of their own
  bool traced;     // they are solids
} Group;

// A mesh under a material, however many draws show it.
typedef struct Pairing {
  Mesh *source, *mesh; // before and after displacement
  const Solid *solid;  // what the mesh stands in for, if anything
  const Material *material;
  bool shadowed, casts, projective;
  bool deformed; // by a vertex shader
  const Geometry *geometry;
  uint32_t group;
} Pairing;

typedef struct Instance {
  float rows[4][4]; // from the geometry to the renderer's space
  float normal_rows[3][4];
  float orientation; // -1 under a mirror, else 1
  float scale;       // the mean over directions
  Mat4 matrix;       // `rows` in double precision
  const Draw *draw;
  const Pairing *pairing;
} Instance;

// Start from {0}. Its memory is reused from one build to the next.
typedef struct Lineup {
  const Draw *draws;
  size_t count;
  Vec3 origin; // of the renderer's space, in the world
  Instance *instances;
  uint32_t *pairing_of; // for each draw
  Pairing *pairings;
  Group *groups;
  uint32_t pairing_count, group_count;
  uint32_t *table; // for finding pairings, then groups
  size_t table_mask;
  Geometry *deformed;
  uint32_t deformed_capacity;
  size_t solid_memory_offset, solid_memory_size; // within each worker's shader memory
} Lineup;

typedef struct LineupOptions {
  Vec3 origin;
  bool in_order, has_shadows, needs_normals;
} LineupOptions;

// Also musters the crew.
bool lineup_build(Lineup *lineup, const Draw *draws, size_t count, LineupOptions options,
                  Crew *crew, Error *error);
void lineup_free(Lineup *lineup);

static inline const Pairing *pairing_at(const Lineup *lineup, size_t draw) {
  return &lineup->pairings[lineup->pairing_of[draw]];
}

static inline const Appearance *appearance_at(const Lineup *lineup, size_t draw) {
  return &lineup->groups[pairing_at(lineup, draw)->group].appearance;
}

// Appends a draw to the bins, culled as its material says. Lines and points grow by `zoom`.
Item *lineup_submit(const Lineup *lineup, size_t draw, float zoom, Bins *bins);
