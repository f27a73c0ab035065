// The process's one thread pool. Items are handed out as threads come free, so a result must
// depend on the item's index alone. A loop that is nested in another, or started while another
// Lua state has the pool, runs on the calling thread.
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { MAX_THREADS = 256 };

typedef void Task(void *context, size_t index);
typedef void RangeTask(void *context, size_t begin, size_t end);
typedef void WorkerTask(void *context, size_t index, int worker);

void parallel_for(Task *task, void *context, size_t count);

// Covers 0..count in ranges that start at multiples of `grain`, whatever the thread count.
void parallel_ranges(RangeTask *task, void *context, size_t count, size_t grain);

// For tasks with working memory of their own: no two running at once get the same `worker`,
// which is below `workers`. Pass what pool_threads() said when that memory was sized.
void parallel_workers(WorkerTask *task, void *context, size_t count, int workers);

// The same for a long loop. The calling thread, which is worker 0, asks may_continue between its
// items; if the answer is no, the rest are left undone and the result is false.
bool parallel_stoppable(WorkerTask *task, void *context, size_t count, int workers, Error *error);

int pool_threads(void);
void pool_set_threads(int count);

// Joins the workers, which must happen before the library is unloaded. They restart on demand.
void pool_stop(void);
