#include "base/file.h"

#include "base/memory.h"
#include "base/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_GRAIN = 4 << 20 };

typedef struct Reading {
  int descriptor;
  char *data;
  atomic_int failure;
} Reading;

static void read_range(void *context, size_t begin, size_t end) {
  Reading *reading = context;
  while (begin < end) {
    ssize_t got = pread(reading->descriptor, reading->data + begin, end - begin, (off_t)begin);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      reading->failure = got < 0 ? errno : EIO;
      return;
    }
    begin += (size_t)got;
  }
}

// Returns why it failed, or NULL. Reading, unlike mapping, survives a file that shrinks meanwhile.
static const char *read_all(int descriptor, Bytes *bytes) {
  struct stat status;
  if (fstat(descriptor, &status)) return strerror(errno);
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? "it is a folder" : "not a file";
  size_t size = (size_t)status.st_size;
  Reading reading = {.descriptor = descriptor, .data = allocate(size + 1, 1)};
  if (!reading.data) return "not enough memory";
  parallel_ranges(read_range, &reading, size, READ_GRAIN);
  if (reading.failure) {
    release(reading.data);
    return strerror(reading.failure);
  }
  reading.data[size] = 0;
  *bytes = (Bytes){reading.data, size};
  return NULL;
}

bool file_read(const char *path, Bytes *bytes, Error *error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a pipe must not block us
  if (descriptor < 0) return FAIL(error, "cannot read %s: %s", path, strerror(errno));
  const char *cause = read_all(descriptor, bytes);
  close(descriptor);
  return !cause || FAIL(error, "cannot read %s: %s", path, cause);
}

bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot + 1, extension) == 0;
}

// The name is short whatever the target's, so it is never the one that is too long.
static FILE *open_temporary(Output *output) {
  static atomic_uint serial;
  const char *slash = strrchr(output->target, '/');
  int folder = slash ? (int)(slash + 1 - output->target) : 0;
  char *name = NULL;
  if (asprintf(&name, "%.*s.rast-%ld-%u", folder, output->target, (long)getpid(), serial++) < 0)
    return NULL;
  FILE *stream = fopen(name, "wbxe");
  if (stream) {
    output->temporary = name;
  } else {
    free(name);
  }
  return stream;
}

// Replacing a file keeps its permissions, respects them, and writes through a link to it.
static FILE *open_stream(Output *output) {
  struct stat old;
  bool exists = stat(output->path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return fopen(output->path, "wbe");
  if (exists && access(output->path, W_OK)) return NULL;
  output->target = exists ? realpath(output->path, NULL) : strdup(output->path);
  FILE *stream = output->target ? open_temporary(output) : NULL;
  if (stream && exists) fchmod(fileno(stream), old.st_mode & 0777);
  return stream;
}

bool output_open(Output *output, const char *path, Error *error) {
  *output = (Output){.path = path};
  output->stream = open_stream(output);
  if (output->stream) return true;
  describe_failure(error, "cannot write %s: %s", path, strerror(errno));
  output_abandon(output);
  return false;
}

void output_write(Output *output, const void *data, size_t size) {
  if (output->failure || size == 0) return;
  if (fwrite(data, 1, size, output->stream) != size) output->failure = errno ? errno : EIO;
}

bool output_commit(Output *output, Error *error) {
  const char *path = output->path;
  int failure = output->failure;
  if (fclose(output->stream) && !failure) failure = errno;
  output->stream = NULL;
  if (!failure && output->temporary && rename(output->temporary, output->target)) failure = errno;
  if (!failure) {
    free(output->temporary);
    output->temporary = NULL;
  }
  output_abandon(output);
  return !failure || FAIL(error, "cannot write %s: %s", path, strerror(failure));
}

void output_abandon(Output *output) {
  if (output->stream) (void)fclose(output->stream);
  if (output->temporary) unlink(output->temporary);
  free(output->temporary);
  free(output->target);
  *output = (Output){0};
}
