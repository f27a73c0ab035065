// Pictures from the bytes of a file, through stb_image and libdeflate.
//
// stb reads zeros past the end of its input and does not survive every failed allocation. So it
// is fed through callbacks, its blocks are tracked, and either event jumps out of it.
#include "base/memory.h"
#include "image/jpeg.h"

#include <libdeflate.h>
#include <limits.h>
#include <setjmp.h>
#include <string.h>

enum { MAX_LIVE_BLOCKS = 32, STB_BUFFER_SIZE = 128, SPARE_BYTES = 1 << 20, ZLIB_HEADER_BYTES = 2 };

static _Thread_local struct {
  const char *bytes;
  size_t size, at;
  size_t largest_block; // what the header's size can justify; a compression bomb asks for more
  void *blocks[MAX_LIVE_BLOCKS];
  const char *failure;
  jmp_buf escape;
} decoding;

static _Noreturn void give_up(const char *cause) {
  decoding.failure = cause;
  longjmp(decoding.escape, 1);
}

static void **slot_of(const void *block) {
  for (int i = 0; i < MAX_LIVE_BLOCKS; i++)
    if (decoding.blocks[i] == block) return &decoding.blocks[i];
  give_up("the file is damaged");
}

static void *take(size_t size) {
  if (size > decoding.largest_block) give_up("the file is damaged (it holds too much data)");
  void **slot = slot_of(NULL);
  *slot = allocate_zeroed(size, 1);
  if (!*slot) give_up("not enough memory");
  return *slot;
}

static void give_back(void *block) {
  if (block) *slot_of(block) = NULL;
  release(block);
}

static void *grow(void *block, size_t old_size, size_t size) {
  void *grown = take(size);
  if (block) memcpy(grown, block, old_size < size ? old_size : size);
  give_back(block);
  return grown;
}

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_NO_ZLIB
#define STBI_MALLOC(size) take(size)
#define STBI_REALLOC_SIZED(block, old_size, size) grow(block, old_size, size)
#define STBI_FREE(block) give_back(block)
#define STBI_ASSERT(condition) ((condition) ? (void)0 : give_up("the file is damaged"))
#pragma GCC diagnostic ignored "-Wunused-function"
#if !defined(__clang__)
#pragma GCC optimize("O3", "wrapv") // damaged coefficients overflow, to no harm but the picture's
#endif
#include <stb/stb_image.h>

static enum libdeflate_result inflate_into(const char *packed, size_t size, char *rows, size_t room,
                                           size_t *used) {
  struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
  if (!inflater) give_up("not enough memory");
  enum libdeflate_result result =
      libdeflate_deflate_decompress(inflater, packed, size, rows, room, used);
  libdeflate_free_decompressor(inflater);
  return result;
}

// Takes the place of stb's own inflater, which is three times as slow. The guess is too small for
// an interlaced picture.
static char *stbi_zlib_decode_malloc_guesssize_headerflag(const char *buffer, int len,
                                                          int initial_size, int *outlen,
                                                          int parse_header) {
  int header = parse_header ? ZLIB_HEADER_BYTES : 0;
  for (size_t room = (size_t)initial_size, used = 0; len > header && room <= INT_MAX;
       room += room / 2 + 1) {
    char *rows = take(room);
    enum libdeflate_result result =
        inflate_into(buffer + header, (size_t)(len - header), rows, room, &used);
    *outlen = (int)used;
    if (result == LIBDEFLATE_SUCCESS) return rows;
    give_back(rows);
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE) break;
  }
  give_up("the file is damaged (its compressed pixels are not valid)");
}

// Only a request to refill stb's own buffer may be for more than there is.
static int read_input(void *unused, char *to, int wanted) {
  (void)unused;
  size_t left = decoding.size - decoding.at, count = left < (size_t)wanted ? left : (size_t)wanted;
  if (count < (size_t)wanted && (count == 0 || wanted != STB_BUFFER_SIZE))
    give_up("the file is cut short");
  memcpy(to, decoding.bytes + decoding.at, count);
  decoding.at += count;
  return (int)count;
}

static void skip_input(void *unused, int count) {
  (void)unused;
  size_t left = decoding.size - decoding.at;
  decoding.at += (size_t)count < left ? (size_t)count : left;
}

static int is_input_over(void *unused) {
  (void)unused;
  return decoding.at == decoding.size;
}

static bool starts_with(const char *signature, size_t offset) {
  size_t length = strlen(signature);
  return decoding.size >= offset + length && !memcmp(decoding.bytes + offset, signature, length);
}

static const char *why_unreadable(void) {
  if (decoding.size == 0) return "the file is empty";
  if (starts_with("\x89PNG", 0)) return "the PNG is damaged, cut short or far too large";
  if (starts_with("\xFF\xD8", 0)) return "the JPEG is damaged, 12-bit or arithmetic-coded";
  if (starts_with("BM", 0)) return "the BMP is damaged or compressed";
  if (starts_with("WEBP", 8)) return "WebP is not supported; use PNG, JPEG, BMP, TGA or HDR";
  return "it is not a PNG, JPEG, BMP, TGA or HDR picture";
}

static bool read_header(Image *image) {
  const stbi_uc *bytes = (const stbi_uc *)decoding.bytes;
  int size = (int)decoding.size;
  if (!jpeg_tables_fit(bytes, decoding.size)) return false;
  if (!stbi_info_from_memory(bytes, size, &image->width, &image->height, NULL)) return false;
  if (image->height < 0 && image->height > INT_MIN) image->height *= -1; // a top-down BMP
  image->srgb = true;
  image->format = stbi_is_hdr_from_memory(bytes, size)      ? PIXELS_FLOAT
                  : stbi_is_16_bit_from_memory(bytes, size) ? PIXELS_RGBA16
                                                            : PIXELS_RGBA8;
  return true;
}

static void *read_pixels(Image *image) {
  static const stbi_io_callbacks input = {read_input, skip_input, is_input_over};
  int *width = &image->width, *height = &image->height, channels = 0;
  switch (image->format) {
  case PIXELS_FLOAT: return stbi_loadf_from_callbacks(&input, NULL, width, height, &channels, 4);
  case PIXELS_RGBA16: return stbi_load_16_from_callbacks(&input, NULL, width, height, &channels, 4);
  case PIXELS_RGBA8: break;
  }
  return stbi_load_from_callbacks(&input, NULL, width, height, &channels, 4);
}

static bool decode(const char *name, Image *image, Error *error) {
  if (!read_header(image)) return FAIL(error, "cannot read %s: %s", name, why_unreadable());
  int width = image->width, height = image->height;
  if (width < 1 || height < 1 || width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE)
    return FAIL(error, "cannot read %s: it is %d x %d pixels, and a side must be from 1 to %d",
                name, width, height, MAX_IMAGE_SIDE);
  if (!jpeg_is_credible(decoding.bytes, decoding.size, width, height))
    return FAIL(error, "cannot read %s: the JPEG is cut short, or has too many scans", name);
  size_t padded_pixels = (size_t)(width + 32) * (size_t)(height + 32); // JPEG's blocks overhang
  decoding.largest_block += 2 * (decoding.size + padded_pixels * pixel_bytes(image->format));
  image->pixels = read_pixels(image);
  const char *reason = stbi_failure_reason();
  if (!image->pixels)
    return FAIL(error, "cannot read %s: the file is damaged or of an unsupported kind (%s)", name,
                reason ? reason : "no cause given");
  *slot_of(image->pixels) = NULL;
  return true;
}

bool image_decode(const void *bytes, size_t size, const char *name, Image *image, Error *error) {
  if (size > INT_MAX) return FAIL(error, "cannot read %s: the file is larger than 2 GiB", name);
  memset(&decoding, 0, sizeof decoding);
  decoding.bytes = bytes;
  decoding.size = size;
  decoding.largest_block = SPARE_BYTES;
  *image = (Image){0};
  volatile bool decoded = false;
  if (setjmp(decoding.escape) == 0) {
    decoded = decode(name, image, error);
  } else {
    describe_failure(error, "cannot read %s: %s", name, decoding.failure);
  }
  for (int i = 0; i < MAX_LIVE_BLOCKS; i++) release(decoding.blocks[i]);
  if (!decoded) *image = (Image){0};
  return decoded;
}
