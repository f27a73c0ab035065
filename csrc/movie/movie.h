// An animation on its way to disk. Threads of its own encode frames while the caller draws the
// next, so a failure is reported by a later call than the one that handed the frame over.
#pragma once

#include "movie/encoder.h"

typedef struct Movie Movie;

// `path` is not used for MOVIE_PICTURES.
Movie *movie_open(const MoviePlan *plan, const char *path, Error *error);

// Copies the frame, once there is room. `path` is its file, for MOVIE_PICTURES only.
bool movie_add(Movie *movie, const Image *frame, const char *path, Error *error);

// Waits until the output is complete and in place. Every planned frame must have been added.
bool movie_finish(Movie *movie, Error *error);

// An unfinished file is dropped, leaving the old one; separate pictures that were added are still
// written. Accepts NULL.
void movie_free(Movie *movie);
