// What rast reads from a JPEG's segments itself. These functions pass over other kinds of file.
#pragma once

#include "image/image.h"

// stb_image before 2.28 writes past a Huffman table that claims more than 256 codes.
bool jpeg_tables_fit(const void *bytes, size_t size);

// Where the coded pixels stop early, stb_image decodes zeros instead, as many as the header claims
// and in as many scans as there are. False for a file too short for its size, or with too many.
bool jpeg_is_credible(const void *bytes, size_t size, int width, int height);

// Cameras store a photograph as the sensor saw it, and note in its EXIF data which way is up.
// This turns `image`, decoded from `file`, that way.
bool jpeg_turn_upright(Image *image, const Bytes *file, Error *error);
