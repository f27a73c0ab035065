// What turns a run of pictures into one kind of output. Encoders know nothing of threads.
#pragma once

#include "image/image.h"

typedef enum MovieFormat {
  MOVIE_PICTURES, // a file for each frame
  MOVIE_APNG,
  MOVIE_GIF,
  MOVIE_MP4,
  MOVIE_WEBM
} MovieFormat;

typedef struct MoviePlan {
  MovieFormat format;
  double fps;
  int frame_count;
} MoviePlan;

typedef struct Process Process;

// One output on its way to a single file.
typedef struct Encoding {
  MoviePlan plan;
  Output output;
  uint32_t chunks_done; // APNG numbers its chunks
  Process *ffmpeg;
  bool keeps_alpha;
  uint8_t *converted; // a frame as ffmpeg gets it
} Encoding;

// The slow part of a frame, which any number of threads may do at once.
bool apng_compress(const Image *frame, Bytes *png, Error *error);

// All the frames of an encoding have one size. After a `finish` the output is ready to commit.
void apng_add(Encoding *encoding, const Image *frame, const Bytes *png);
void apng_finish(Encoding *encoding);

bool video_add(Encoding *encoding, const Image *frame, Error *error);
bool video_finish(Encoding *encoding, Error *error);
