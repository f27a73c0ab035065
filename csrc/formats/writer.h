// Writing OBJ, STL and PLY files. A file appears complete or not at all.
#pragma once

#include "base/file.h"
#include "mesh/mesh.h"

#include <string.h>

// A name may be NULL.
typedef struct ObjPart {
  const Mesh *mesh;
  const char *name, *material;
} ObjPart;

bool write_obj(const char *path, const ObjPart *parts, size_t count, const char *library,
               Error *error);
bool write_stl(const char *path, const Mesh *mesh, bool as_text, Error *error);
bool write_ply(const char *path, const Mesh *mesh, bool as_text, Error *error);

// The rest is for the writers. Each put_ function returns where it stopped.
enum { MAX_ROW_BYTES = 512 };

typedef char *RowWriter(const void *context, size_t row, char *out);

// Formats rows on every thread, and writes them in order.
bool write_rows(Output *output, RowWriter *writer, const void *context, size_t count, Error *error);

// Commits the output if `written`, and otherwise abandons it.
bool finish_output(Output *output, bool written, Error *error);

static inline char *put_bytes(char *out, const void *bytes, size_t size) {
  memcpy(out, bytes, size);
  return out + size;
}

static inline char *put_text(char *out, const char *text) {
  return put_bytes(out, text, strlen(text));
}

char *put_integer(char *out, uint64_t value);

// Each number follows a space, and has the digits that it needs to be read back, up to 16.
char *put_floats(char *out, const float *values, int count);
char *put_position(char *out, const Mesh *mesh, uint32_t index);

// A copy in which each attribute has one value a position. The caller frees it, whatever happens.
bool copy_without_seams(const Mesh *mesh, Mesh *copy, Error *error);

// The face that a corner belongs to.
uint32_t find_face(const Mesh *mesh, uint32_t corner);
