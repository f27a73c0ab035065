#include "movie/movie.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/thread.h"
#include "movie/process.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { MAX_WRITERS = 32, QUEUE_BYTES = 1 << 29, PATIENCE_NANOSECONDS = 50000000 };

typedef struct Slot {
  Image frame;
  char *path;
} Slot;

struct Movie {
  Encoding encoding; // belongs to the writer whose frame is next in the file
  char *path;
  int writer_count, slot_count;
  pthread_t writers[MAX_WRITERS];
  Slot slots[MAX_WRITERS + 1]; // frame n waits in slot n % slot_count
  atomic_bool abandoned;
  pthread_mutex_t lock; // guards all below
  pthread_cond_t changed;
  int added, taken, written;
  bool failed;
  Error failure;
};

static MovieFormat format_of(const Movie *movie) { return movie->encoding.plan.format; }

static bool should_stop(void *owner) {
  Movie *movie = owner;
  return movie->abandoned && format_of(movie) != MOVIE_PICTURES;
}

static void announce_and_unlock(Movie *movie) {
  pthread_cond_broadcast(&movie->changed);
  pthread_mutex_unlock(&movie->lock);
}

// The work on a frame that needs no other.
static bool prepare(const Movie *movie, const Slot *slot, Bytes *png, Error *error) {
  if (format_of(movie) == MOVIE_PICTURES) return image_save(&slot->frame, slot->path, error);
  return format_of(movie) != MOVIE_APNG || apng_compress(&slot->frame, png, error);
}

// The work that is done in order.
static bool append(Encoding *encoding, const Image *frame, const Bytes *png, bool last,
                   Error *error) {
  if (encoding->plan.format == MOVIE_PICTURES) return true;
  if (encoding->plan.format == MOVIE_APNG) {
    apng_add(encoding, frame, png);
    if (last) apng_finish(encoding);
  } else if (!video_add(encoding, frame, error) || (last && !video_finish(encoding, error))) {
    return false;
  }
  // Committing early is how a full disk is reported without waiting for the last frame.
  if (!last && !encoding->output.failure) return true;
  return may_continue(error) && output_commit(&encoding->output, error);
}

// The number of the next frame that no writer has, or -1 when there will be none.
static int take_frame(Movie *movie) {
  pthread_mutex_lock(&movie->lock);
  while (movie->taken == movie->added && !movie->abandoned)
    pthread_cond_wait(&movie->changed, &movie->lock);
  int index = movie->taken < movie->added && !movie->failed ? movie->taken++ : -1;
  pthread_mutex_unlock(&movie->lock);
  return index;
}

// False if an earlier frame failed.
static bool await_turn(Movie *movie, int index) {
  pthread_mutex_lock(&movie->lock);
  while (movie->written < index && !movie->failed) pthread_cond_wait(&movie->changed, &movie->lock);
  bool failed = movie->failed;
  pthread_mutex_unlock(&movie->lock);
  return !failed;
}

static void end_turn(Movie *movie, bool written, const Error *error) {
  pthread_mutex_lock(&movie->lock);
  movie->written += written;
  movie->failed = !written;
  if (!written) movie->failure = *error;
  announce_and_unlock(movie);
}

static void *run_writer(void *context) {
  Movie *movie = context;
  Error error = {.wants_stop = should_stop, .owner = movie};
  for (int index = take_frame(movie); index >= 0; index = take_frame(movie)) {
    const Slot *slot = &movie->slots[index % movie->slot_count];
    bool last = index + 1 == movie->encoding.plan.frame_count;
    Bytes png = {0};
    bool ready = may_continue(&error) && prepare(movie, slot, &png, &error);
    if (await_turn(movie, index))
      end_turn(movie, ready && append(&movie->encoding, &slot->frame, &png, last, &error), &error);
    release(png.data);
  }
  return NULL;
}

static size_t bytes_of(const Image *frame) {
  return pixel_count(frame) * pixel_bytes(frame->format);
}

// ffmpeg has threads of its own, while a PNG is compressed by one.
static int writers_wanted(const Movie *movie, const Image *frame) {
  if (format_of(movie) > MOVIE_APNG) return 1;
  int threads = pool_threads() < MAX_WRITERS ? pool_threads() : MAX_WRITERS;
  size_t affordable = 1 + QUEUE_BYTES / bytes_of(frame);
  return affordable < (size_t)threads ? (int)affordable : threads;
}

// They block SIGPIPE, so a broken pipe is an ordinary error.
static bool start_writers(Movie *movie, int count, Error *error) {
  movie->slot_count = count + 1;
  while (movie->writer_count < count &&
         start_thread(&movie->writers[movie->writer_count], run_writer, movie))
    movie->writer_count++;
  return movie->writer_count > 0 || FAIL(error, "cannot start a thread");
}

static bool copy_path(char **copy, const char *path, Error *error) {
  release(*copy);
  *copy = allocate_copy(path, strlen(path) + 1, 1);
  return *copy || out_of_memory(error);
}

Movie *movie_open(const MoviePlan *plan, const char *path, Error *error) {
  Movie *movie = allocate(1, sizeof *movie);
  if (!movie) return out_of_memory(error), NULL;
  *movie = (Movie){.encoding = {.plan = *plan},
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
  if (copy_path(&movie->path, path, error) &&
      (plan->format == MOVIE_PICTURES || output_open(&movie->encoding.output, movie->path, error)))
    return movie;
  movie_free(movie);
  return NULL;
}

static bool await_written(Movie *movie, int count, Error *error) {
  bool wanted = true;
  pthread_mutex_lock(&movie->lock);
  while (wanted && movie->written < count && !movie->failed) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long later = now.tv_nsec + PATIENCE_NANOSECONDS;
    struct timespec deadline = {now.tv_sec + later / 1000000000, later % 1000000000};
    pthread_cond_timedwait(&movie->changed, &movie->lock, &deadline);
    wanted = may_continue(error);
  }
  bool failed = movie->failed;
  pthread_mutex_unlock(&movie->lock);
  if (!failed) return wanted;
  if (format_of(movie) <= MOVIE_APNG) return FAIL(error, "%s", movie->failure.message);
  return FAIL(error, "cannot write %s: %s", movie->path, movie->failure.message);
}

static bool copy_frame(Image *copy, const Image *frame, Error *error) {
  void *pixels = copy->pixels;
  if (!reserve((void *)&pixels, bytes_of(frame), 1)) return out_of_memory(error);
  *copy = *frame;
  copy->pixels = memcpy(pixels, frame->pixels, bytes_of(frame));
  return true;
}

static bool check_frame(const Movie *movie, const Image *frame, Error *error) {
  const Image *first = &movie->slots[0].frame;
  if (movie->added == movie->encoding.plan.frame_count) return FAIL(error, "a frame too many");
  if (movie->added == 0 || format_of(movie) == MOVIE_PICTURES) return true;
  return (frame->width == first->width && frame->height == first->height) ||
         FAIL(error, "a frame of %dx%d follows ones of %dx%d in %s", frame->width, frame->height,
              first->width, first->height, movie->path);
}

bool movie_add(Movie *movie, const Image *frame, const char *path, Error *error) {
  if (!check_frame(movie, frame, error)) return false;
  if (!movie->writer_count && !start_writers(movie, writers_wanted(movie, frame), error))
    return false;
  Slot *slot = &movie->slots[movie->added % movie->slot_count];
  if (!await_written(movie, movie->added + 1 - movie->slot_count, error) ||
      !copy_frame(&slot->frame, frame, error) || !copy_path(&slot->path, path, error))
    return false;
  pthread_mutex_lock(&movie->lock);
  movie->added++;
  announce_and_unlock(movie);
  return true;
}

bool movie_finish(Movie *movie, Error *error) {
  if (movie->added < movie->encoding.plan.frame_count) return FAIL(error, "frames are missing");
  return await_written(movie, movie->added, error);
}

void movie_free(Movie *movie) {
  if (!movie) return;
  pthread_mutex_lock(&movie->lock);
  movie->abandoned = true;
  announce_and_unlock(movie);
  for (int i = 0; i < movie->writer_count; i++) pthread_join(movie->writers[i], NULL);
  process_free(movie->encoding.ffmpeg);
  release(movie->encoding.converted);
  output_abandon(&movie->encoding.output);
  for (int i = 0; i < movie->slot_count; i++) {
    release(movie->slots[i].frame.pixels);
    release(movie->slots[i].path);
  }
  release(movie->path);
  release(movie);
}
