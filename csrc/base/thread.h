// Starting a thread that blocks every signal, since signals belong to the host.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

static inline bool start_thread(pthread_t *thread, void *(*run)(void *), void *context) {
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  bool started = pthread_create(thread, NULL, run, context) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return started;
}
