// One stretch of an OBJ file's lines, which is parsed without knowing the others.
#pragma once

#include "base/memory.h"
#include "formats/model.h"

// What a face's corner can name, in the order that it does.
enum { OBJ_V, OBJ_VT, OBJ_VN, OBJ_TABLES };

#define OBJ_NO_INDEX UINT32_MAX

typedef struct List {
  void *items;
  size_t count, capacity;
} List;

typedef struct Smoothing {
  uint32_t first_face, group;
} Smoothing;

// All of a chunk's lists. One of colours, UV or normal indices stops after the last that was given.
typedef enum ObjList {
  LIST_POSITIONS, // 3 doubles each
  LIST_UVS,       // 2 floats
  LIST_NORMALS,   // 3 floats
  LIST_CORNERS,   // then one list of indices for each of the other two tables
  LIST_UV_INDICES,
  LIST_NORMAL_INDICES,
  LIST_COLORS,    // 4 floats; NaN where a vertex has none
  LIST_FACE_ENDS, // counted in the chunk's corners
  LIST_SEGMENTS,  // two indices each
  LIST_POINTS,
  LIST_LABELS,
  LIST_SMOOTHING,
  LIST_COUNT
} ObjList;

extern const size_t OBJ_ITEM_SIZES[LIST_COUNT];

typedef struct ObjChunk {
  const char *begin, *end;
  List lists[LIST_COUNT];
  Box box;
  size_t starts[LIST_COUNT]; // where each list goes in the whole file's

  // A first parse only notes what it cannot judge alone. Once `totals` is set, a second one can.
  const size_t *totals;
  uint32_t highest[OBJ_TABLES];
  bool counts_backwards;

  const char *unknown;  // the first statement that rast does not know
  const char *fault;    // where parsing stopped, if it did
  const char *expected; // what should have been there; NULL if memory ran out
} ObjChunk;

// One thread's memory; start from {0}. Each chunk is parsed into the same lists, which stay in the
// cache, and then packed into slabs that are large enough to get huge pages.
typedef struct ObjParser {
  List lists[LIST_COUNT];
  Scratch slabs;
  char *room;
  size_t room_left;
} ObjParser;

// The chunk's lists last as long as the parser.
void obj_parse_chunk(ObjParser *parser, ObjChunk *chunk);
void obj_parser_free(ObjParser *parser);
