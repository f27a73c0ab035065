// Base64 (RFC 4648), which is how a data URI carries bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `out` has room for 3 bytes for each 4 characters, rounded up. The padding is optional, and
// anything else outside the alphabet makes the result false.
bool base64_decode(const char *text, size_t length, uint8_t *out, size_t *size);
