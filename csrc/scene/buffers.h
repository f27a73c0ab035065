// A frame's optional buffers: their memory, and their forms as pictures and NumPy files.
#pragma once

#include "render/frame.h"

typedef enum Buffer { BUFFER_COLOR, BUFFER_DEPTH, BUFFER_NORMAL, BUFFER_ID, BUFFERS } Buffer;

// NULL if the frame lacks it.
const void *frame_buffer(const Frame *frame, Buffer buffer);

// Leaves the frame with just the `wanted` ones. Those that are new start empty.
bool frame_choose_buffers(Frame *frame, const bool wanted[BUFFERS], Error *error);
void frame_free(Frame *frame);

// These take any buffer but the colour. The values as they are, in a float image: a depth or an id
// fills red, green and blue.
bool buffer_values(const Frame *frame, Buffer buffer, Image *image, Error *error);

// A picture to look at: near is bright, normals are colours, and each id has a colour of its own.
bool buffer_picture(const Frame *frame, Buffer buffer, Image *image, Error *error);

bool buffer_save_npy(const Frame *frame, Buffer buffer, const char *path, Error *error);
