// How the core reports failure: a function returns false and leaves a sentence in an Error.
#pragma once

#include <stdbool.h>

typedef struct Error {
  char message[1024];
  bool (*wants_stop)(void *owner); // optional: has the user pressed Ctrl-C?
  void *owner;
} Error;

void describe_failure(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Records a message and yields false, so that a function can `return FAIL(error, ...)`.
#define FAIL(error, ...) (describe_failure(error, __VA_ARGS__), false)

static inline bool out_of_memory(Error *error) { return FAIL(error, "not enough memory"); }

// False, with a message, once the user has asked to stop. Long operations ask between their
// steps, on the calling thread only.
bool may_continue(Error *error);
