// A Lua function compiled to run over columns, with the values of its uniforms. rast.shader.compile
// makes one; shader/instructions.h describes its code.
#pragma once

#include "base/error.h"
#include "base/simd.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Texture Texture;
typedef struct Cell Cell;

// Columns; one that is NULL stands for the material's own value. `normal` may have any length.
typedef struct Surface {
  const float *normal[3], *color[3], *ambient[3], *specular[3], *emissive[3];
  const float *shininess, *metallic, *roughness, *reflectivity;
  int model;       // a Model, or -1 for the material's
  unsigned steady; // the members that are the same for every item
} Surface;

enum {
  STEADY_NORMAL = 1 << 0,
  STEADY_COLOR = 1 << 1,
  STEADY_AMBIENT = 1 << 2,
  STEADY_SPECULAR = 1 << 3,
  STEADY_EMISSIVE = 1 << 4,
  STEADY_SHININESS = 1 << 5,
  STEADY_METALLIC = 1 << 6,
  STEADY_ROUGHNESS = 1 << 7,
  STEADY_REFLECTIVITY = 1 << 8,
};

// What a program asks of the renderer, about the items of the batch that it is running. Items on
// another branch hold any bits at all, NaN included, and their results are not used.
typedef struct Lighting {
  void *owner;
  int light_count;
  void (*shade)(void *owner, const Surface *surface, int count, float *const rgb[3]);
  // The unit direction towards a light, numbered from 0, and what arrives from it.
  void (*arrive)(void *owner, int light, int count, float *const direction[3],
                 float *const radiance[3]);
} Lighting;

// Items are computed in groups of four vectors, so every column, in or out, can be read up to
// `count` rounded up to 4 * MAX_LANES.
typedef struct Batch {
  int count;                  // from 1 to BATCH
  const float *const *inputs; // only those that the program reads need be set
  const float **outputs;      // set to columns that last until `memory` or an input is reused
  void *memory;               // the program's `memory_size`, from allocate(), in any state
  const Lighting *lighting;   // NULL for darkness
} Batch;

typedef struct ProgramTexture {
  Texture *texture;
  bool by_direction;
} ProgramTexture;

typedef struct Program {
  uint32_t *code; // the set-up, which runs when uniforms change, then the body
  size_t body;    // where the body starts
  Cell *cells;    // constants, uniforms and what the set-up makes of them; tables lie before it
  char *messages; // the errors that the body can end with, one after another
  ProgramTexture *textures;
  int texture_count, column_count, cell_count, table_cell_count;
  bool changes_cells; // the body does, so it needs a copy of them
  bool may_fail;
  size_t memory_size;
} Program;

// The bytes that a worker needs for `column_count` and `cell_count`.
size_t program_memory_size(const Program *program);
void program_free(Program *program);

// Readies the textures. Call it before running, outside parallel loops.
bool program_prepare(const Program *program, Error *error);

// Returns NULL, or the shader's error, such as a loop that does not end, with its file and line.
// A failed batch can take half a second, so start no more after one.
WIDE_DECLARE(const char *, program_run, const Program *program, const Batch *batch);
