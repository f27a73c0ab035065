// Whole files in, and files out that either appear complete or leave the old one untouched.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

// A file's bytes, followed by a zero that is not counted. Free `data` with release().
typedef struct Bytes {
  char *data;
  size_t size;
} Bytes;

bool file_read(const char *path, Bytes *bytes, Error *error);

// Whether `path` ends in a dot and `extension`, in any letter case.
bool has_extension(const char *path, const char *extension);

// Bytes go to a temporary file beside the target, which output_commit renames into place.
// A device or a pipe is written directly.
typedef struct Output {
  FILE *stream;
  const char *path;
  char *target, *temporary;
  int failure; // the first errno
} Output;

bool output_open(Output *output, const char *path, Error *error);

// A failure is remembered, and reported by output_commit.
void output_write(Output *output, const void *data, size_t size);

// Exactly one of these ends every output that opened.
bool output_commit(Output *output, Error *error);
void output_abandon(Output *output);
