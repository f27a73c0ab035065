// Reading OBJ, STL and PLY files from memory.
#pragma once

#include "base/file.h"
#include "mesh/mesh.h"

enum { MESH_KINDS = MESH_POINTS + 1, MAX_MODEL_POSITIONS = 3 * MAX_MESH_TRIANGLES };

typedef enum LabelKind {
  LABEL_OBJECT,
  LABEL_GROUP,
  LABEL_MATERIAL,
  LABEL_LIBRARY, // of materials
  LABEL_TEXTURE
} LabelKind;

// A name in the file, which holds from where it stands to the next of its kind.
typedef struct Label {
  LabelKind kind;
  const char *text; // inside the file's bytes
  size_t length;
  uint32_t first[MESH_KINDS]; // how many polygons, lines and points came before it
} Label;

typedef struct ModelFile {
  const char *name;        // starts each message
  Bytes bytes;             // from allocate(), since a reader looks a little past the end
  Mesh meshes[MESH_KINDS]; // closed where the file has nothing of that kind
  Label *labels;
  size_t label_count;
  char warning[256]; // empty, or something that the reader passed over
} ModelFile;

// Each takes a model with only `name` and `bytes` set, which the caller frees whatever happens.
typedef bool ModelReader(ModelFile *model, Error *error);
ModelReader read_obj, read_stl, read_ply;

void model_free(ModelFile *model);

// The rest is for the readers. A message gives the line of `at`, a place in the bytes.
void describe_fault(const ModelFile *model, const char *at, Error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define FAULT(...) (describe_fault(__VA_ARGS__), false)

// "<file>:<line>: expected <what>, got <the word at `at`>". Always false.
bool fault_expected(const ModelFile *model, const char *at, const char *what, Error *error);

bool add_label(ModelFile *model, Label label);

// Turns the sRGB values of a colour attribute into linear ones.
void linearize_colors(Attribute *colors);

// Does to each mesh what every reader needs done last.
bool finish_meshes(ModelFile *model, Error *error);
