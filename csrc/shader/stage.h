// A material's shader, as the renderer sees it.
//
// To run a stage, fill a Batch whose `inputs` has STAGE_INPUTS entries and whose `outputs` has
// SLOT_COUNT, and call program_run(stage->program, &batch).
#pragma once

#include "shader/program.h"

enum { MAX_INTERPOLATED = 32 };

// One column each. A vertex stage has position, normal, uv and color, in object space, and writes
// those and the interpolated slots.
typedef enum Slot {
  SLOT_POSITION = 0,     // x, y, z
  SLOT_NORMAL = 3,       // unit, and reversed on a back face
  SLOT_TANGENT = 6,      // unit
  SLOT_VIEW = 9,         // unit, towards the eye
  SLOT_UV = 12,          // u, v
  SLOT_COLOR = 14,       // linear r, g, b, a of the vertices; white without any
  SLOT_PIXEL = 18,       // x, y from the top left, with centres at +0.5
  SLOT_DEPTH = 20,       // along the view axis
  SLOT_FRONT = 21,       // 1 or 0
  SLOT_BARYCENTRIC = 22, // three weights
  SLOT_INTERPOLATED = 25,
  SLOT_COUNT = SLOT_INTERPOLATED + MAX_INTERPOLATED
} Slot;

// inputs[INPUT_DX + slot] is the slot's change for one pixel to the right, INPUT_DY for one down.
enum { INPUT_DX = SLOT_COUNT, INPUT_DY = 2 * SLOT_COUNT, STAGE_INPUTS = 3 * SLOT_COUNT };

// A fragment stage's outputs: linear colour with straight alpha, then 1 to discard or 0 to keep.
// All five are always set. A vertex stage's outputs are by slot, and only those it writes are set.
enum { OUTPUT_COLOR = 0, OUTPUT_DISCARD = 4, FRAGMENT_OUTPUTS = 5 };

typedef uint64_t Slots;
#define SLOTS(first, count) ((((Slots)1 << (count)) - 1) << (first))

typedef struct ShaderStage {
  const Program *program; // NULL if the shader has no such stage
  Slots reads;
  Slots slopes; // those whose derivatives it reads; never pixel or front
  Slots writes;
} ShaderStage;

typedef struct ShaderInstance {
  ShaderStage vertex, fragment;
  int interpolated_count;
  bool discards;      // the fragment stage may discard
  bool translucent;   // its alpha may differ from 1
  bool lights;        // it uses the Batch's `lighting`
  bool mirrors;       // it asks that for PBR or for a reflectivity
  size_t memory_size; // enough for either stage
} ShaderInstance;

// Readies the textures of both stages. Call it before a render, outside parallel loops.
bool shader_instance_prepare(const ShaderInstance *instance, Error *error);
