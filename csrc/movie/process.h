// Another program that reads what we feed it. It is started without a shell, so no argument is
// ever interpreted. The thread that feeds it must block SIGPIPE.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Process Process;

// `arguments` ends with NULL, and its first is looked for on PATH and must outlive the process.
Process *process_start(const char *const *arguments, Error *error);

bool process_feed(Process *process, const void *data, size_t size, Error *error);

// Ends its input and waits. It has failed unless it exits with 0 and wrote nothing to stderr.
bool process_finish(Process *process, Error *error);

// Kills it if it still runs. Accepts NULL.
void process_free(Process *process);
