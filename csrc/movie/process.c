#include "movie/process.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50, PIPE_BYTES = 1 << 20 };

struct Process {
  const char *name;
  pid_t id;        // 0 once it has been waited for
  int input, log;  // our ends of its stdin and stderr, or -1
  char words[512]; // the start of what it wrote to stderr
  size_t word_bytes;
};

static void close_end(int *descriptor) {
  if (*descriptor >= 0) close(*descriptor);
  *descriptor = -1;
}

// In a process group of its own, Ctrl-C reaches only us, and we decide what becomes of its file.
static int spawn(pid_t *id, const char *const *arguments, int input, int log) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  int failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (!failure) failure = posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
  if (!failure)
    failure = posix_spawnp(id, arguments[0], &actions, &attributes, (char **)arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

Process *process_start(const char *const *arguments, Error *error) {
  Process *process = allocate(1, sizeof *process);
  if (!process) return out_of_memory(error), NULL;
  int input[2] = {-1, -1}, log[2] = {-1, -1};
  pid_t id = 0;
  bool piped = !pipe2(input, O_CLOEXEC) && !pipe2(log, O_CLOEXEC);
  int failure = piped ? spawn(&id, arguments, input[0], log[1]) : errno;
  close_end(&input[0]);
  close_end(&log[1]);
  *process = (Process){arguments[0], failure ? 0 : id, .input = input[1], .log = log[0]};
  if (failure) {
    const char *cause =
        failure == ENOENT ? "it is not installed, or not on PATH" : strerror(failure);
    describe_failure(error, "cannot start %s: %s", process->name, cause);
    process_free(process);
    return NULL;
  }
  fcntl(process->input, F_SETFL, O_NONBLOCK);
  fcntl(process->input, F_SETPIPE_SZ, PIPE_BYTES); // fewer turns; the default size works too
  return process;
}

static void read_log(Process *process) {
  char text[4096];
  ssize_t got = read(process->log, text, sizeof text);
  if (got <= 0) {
    close_end(&process->log);
    return;
  }
  size_t room = sizeof process->words - 1 - process->word_bytes;
  size_t kept = (size_t)got < room ? (size_t)got : room;
  memcpy(process->words + process->word_bytes, text, kept);
  process->word_bytes += kept;
}

// Waits a moment for room in its input, and keeps its stderr drained so that it never blocks.
static bool attend(Process *process, Error *error) {
  struct pollfd ends[] = {{process->input, POLLOUT, 0}, {process->log, POLLIN, 0}};
  if (poll(ends, COUNT_OF(ends), POLL_MILLISECONDS) > 0 && ends[1].revents) read_log(process);
  return may_continue(error);
}

bool process_feed(Process *process, const void *data, size_t size, Error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(process->input, (const char *)data + done, size - done);
    if (written >= 0) {
      done += (size_t)written;
    } else if (errno != EAGAIN) {
      return process_finish(process, error) && FAIL(error, "%s stopped reading", process->name);
    } else if (!attend(process, error)) {
      return false;
    }
  }
  return true;
}

bool process_finish(Process *process, Error *error) {
  close_end(&process->input);
  while (process->log >= 0)
    if (!attend(process, error)) return false;
  int status = 0;
  waitpid(process->id, &status, 0);
  process->id = 0;
  const char *name = process->name, *words = process->words;
  if (*words) return FAIL(error, "%s failed: %.*s", name, (int)strcspn(words, "\r\n"), words);
  if (WIFSIGNALED(status)) return FAIL(error, "%s failed: %s", name, strsignal(WTERMSIG(status)));
  return !status || FAIL(error, "%s failed with exit status %d", name, WEXITSTATUS(status));
}

void process_free(Process *process) {
  if (!process) return;
  if (process->id) {
    kill(-process->id, SIGKILL);
    while (waitpid(process->id, NULL, 0) < 0 && errno == EINTR) continue;
  }
  close_end(&process->input);
  close_end(&process->log);
  release(process);
}
