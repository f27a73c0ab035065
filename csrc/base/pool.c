#include "base/pool.h"

#include "base/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

// Waking a sleeping thread takes longer than the gap between the stages of a frame.
enum { SPIN_NANOSECONDS = 150000 };

typedef struct Job {
  WorkerTask *task;
  void *context;
  size_t count;
  int seats, seated;
  atomic_size_t next;
  atomic_int busy;
} Job;

static struct {
  pthread_mutex_t owner; // held for the length of a parallel loop
  pthread_mutex_t lock;  // guards `job`, its seats and `stopping`
  pthread_cond_t posted;
  Job *job;
  atomic_uint postings;
  bool stopping;
  int started;
  pthread_t threads[MAX_THREADS];
} pool = {.owner = PTHREAD_MUTEX_INITIALIZER,
          .lock = PTHREAD_MUTEX_INITIALIZER,
          .posted = PTHREAD_COND_INITIALIZER};

static atomic_int wanted_threads;

static void drain(Job *job, int worker) {
  for (size_t i = job->next++; i < job->count; i = job->next++) job->task(job->context, i, worker);
}

static long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Returns with the lock held.
static void await_posting(unsigned seen) {
  long long deadline = nanoseconds() + SPIN_NANOSECONDS;
  while (pool.postings == seen && nanoseconds() < deadline) sched_yield();
  pthread_mutex_lock(&pool.lock);
  while (pool.postings == seen && !pool.stopping) pthread_cond_wait(&pool.posted, &pool.lock);
}

static void *work(void *unused) {
  for (unsigned seen = 0;;) {
    await_posting(seen);
    seen = pool.postings;
    Job *job = pool.job;
    bool stopping = pool.stopping;
    int seat = job && job->seated < job->seats ? job->seated++ : 0;
    if (seat) job->busy++;
    pthread_mutex_unlock(&pool.lock);
    if (stopping) return unused;
    if (!seat) continue;
    drain(job, seat);
    job->busy--;
  }
}

static void post(Job *job, bool stopping) {
  pthread_mutex_lock(&pool.lock);
  pool.job = job;
  pool.stopping = stopping;
  pthread_mutex_unlock(&pool.lock);
  if (!job && !stopping) return;
  pool.postings++;
  // Taking the lock again orders the broadcast after any worker that is about to sleep.
  pthread_mutex_lock(&pool.lock);
  pthread_cond_broadcast(&pool.posted);
  pthread_mutex_unlock(&pool.lock);
}

// A child has none of its parent's threads, and their locks may have been held at the fork.
static void forget_threads(void) {
  pthread_mutex_init(&pool.owner, NULL);
  pthread_mutex_init(&pool.lock, NULL);
  pthread_cond_init(&pool.posted, NULL);
  pool.job = NULL;
  pool.stopping = false;
  pool.started = 0;
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, forget_threads); }

// If one cannot start, the others do its share.
static void start_workers(int count) {
  while (pool.started < count && start_thread(&pool.threads[pool.started], work, NULL))
    pool.started++;
}

void parallel_workers(WorkerTask *task, void *context, size_t count, int workers) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  Job job = {.task = task, .context = context, .count = count, .seated = 1};
  job.seats = count < (size_t)workers ? (int)count : workers;
  if (job.seats < 2 || pthread_mutex_trylock(&pool.owner)) {
    drain(&job, 0);
    return;
  }
  start_workers(job.seats - 1);
  post(&job, false);
  drain(&job, 0);
  post(NULL, false);
  while (job.busy) sched_yield();
  pthread_mutex_unlock(&pool.owner);
}

typedef struct Loop {
  Task *task;
  RangeTask *range_task;
  void *context;
  size_t count, grain;
} Loop;

static void run_item(void *context, size_t index, int worker) {
  (void)worker;
  const Loop *loop = context;
  loop->task(loop->context, index);
}

static void run_range(void *context, size_t index, int worker) {
  (void)worker;
  const Loop *loop = context;
  size_t begin = index * loop->grain, end = begin + loop->grain;
  loop->range_task(loop->context, begin, end < loop->count ? end : loop->count);
}

void parallel_for(Task *task, void *context, size_t count) {
  parallel_workers(run_item, &(Loop){.task = task, .context = context}, count, pool_threads());
}

void parallel_ranges(RangeTask *task, void *context, size_t count, size_t grain) {
  Loop loop = {.range_task = task, .context = context, .count = count, .grain = grain};
  parallel_workers(run_range, &loop, (count + grain - 1) / grain, pool_threads());
}

typedef struct Stoppable {
  WorkerTask *task;
  void *context;
  Error *error;
  atomic_bool stopped;
} Stoppable;

static void run_unless_stopped(void *context, size_t index, int worker) {
  Stoppable *loop = context;
  if (worker == 0 && !loop->stopped && !may_continue(loop->error)) loop->stopped = true;
  if (!loop->stopped) loop->task(loop->context, index, worker);
}

bool parallel_stoppable(WorkerTask *task, void *context, size_t count, int workers, Error *error) {
  Stoppable loop = {.task = task, .context = context, .error = error};
  parallel_workers(run_unless_stopped, &loop, count, workers);
  return !loop.stopped;
}

static int usable_processors(void) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void pool_set_threads(int count) {
  wanted_threads = count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : count;
}

int pool_threads(void) {
  if (!wanted_threads) pool_set_threads(usable_processors());
  return wanted_threads;
}

void pool_stop(void) {
  pthread_mutex_lock(&pool.owner);
  post(NULL, true);
  while (pool.started > 0) pthread_join(pool.threads[--pool.started], NULL);
  post(NULL, false);
  pthread_mutex_unlock(&pool.owner);
}
