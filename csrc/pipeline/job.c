#include "pipeline/job.h"

#include "base/pool.h"
#include "base/subnormals.h"

typedef struct Trip {
  const Job *job;
  TileProgram *program;
  int first_tile;
  Error *error;
} Trip;

static void run_tile(void *context, size_t index, int worker) {
  const Trip *trip = context;
  Crew *crew = trip->job->crew;
  bool on_calling_thread = worker == 0;
  if (on_calling_thread && !may_continue(trip->error)) crew->failure = "interrupted";
  if (crew->failure) return;
  FloatMode mode = flush_subnormals();
  trip->program(trip->job, &crew->workers[worker], trip->first_tile + (int)index);
  set_float_mode(mode);
}

bool job_run(const Job *job, TileProgram *program, int first_row, int rows, Error *error) {
  int columns = tile_columns(job->view);
  Trip trip = {job, program, first_row * columns, error};
  parallel_workers(run_tile, &trip, (size_t)rows * columns, job->crew->count);
  return crew_succeeded(job->crew, error);
}
