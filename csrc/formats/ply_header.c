#include "formats/ply.h"
#include "formats/text.h"

typedef struct Header {
  Ply *ply;
  const char *at;
  bool has_format, swapped;
  Error *error;
} Header;

static bool expected(const Header *header, const char *what) {
  return fault_expected(header->ply->model, header->at, what, header->error);
}

static bool take_word(Header *header, const char *word) {
  const char *end = after_word(header->at, word);
  if (end) header->at = skip_blanks(end);
  return end != NULL;
}

static bool take_name(Header *header, const char **name) {
  if (is_line_end(*header->at)) return expected(header, "a name");
  for (*name = header->at; !is_space(*header->at);) header->at++;
  header->at = skip_blanks(header->at);
  return true;
}

static bool take_type(Header *header, PlyType *declared, PlyNumber *number) {
  static const struct {
    const char *old_name, *sized_name;
    uint8_t size;
  } types[] = {{"char", "int8", 1},     {"uchar", "uint8", 1},  {"short", "int16", 2},
               {"ushort", "uint16", 2}, {"int", "int32", 4},    {"uint", "uint32", 4},
               {"long", "int64", 8},    {"ulong", "uint64", 8}, {"float", "float32", 4},
               {"double", "float64", 8}};
  for (size_t type = 0; type < COUNT_OF(types); type++) {
    if (!take_word(header, types[type].old_name) && !take_word(header, types[type].sized_name))
      continue;
    *declared = (PlyType)type;
    *number = header->ply->is_text ? (PlyNumber){PLY_DOUBLE, sizeof(double), false}
                                   : (PlyNumber){*declared, types[type].size, header->swapped};
    return true;
  }
  return expected(header, "a type of number");
}

static bool read_format(Header *header) {
  header->has_format = true;
  header->ply->is_text = take_word(header, "ascii");
  header->swapped = take_word(header, "binary_big_endian");
  return header->ply->is_text || header->swapped || take_word(header, "binary_little_endian") ||
         expected(header, "ascii, binary_little_endian or binary_big_endian");
}

static bool read_element(Header *header) {
  Ply *ply = header->ply;
  if (ply->element_count == MAX_PLY_ELEMENTS) return expected(header, "fewer kinds of element");
  PlyElement *element = &ply->elements[ply->element_count++];
  double count = 0;
  if (!take_name(header, &element->name)) return false;
  if (!scan_number(header->at, &count) || !(count >= 0 && count <= MAX_MODEL_POSITIONS) ||
      count != floor(count))
    return expected(header, "a count within rast's limits");
  element->count = (size_t)count;
  element->properties = scratch_take_zeroed(&ply->scratch, MAX_PLY_PROPERTIES, sizeof(PlyProperty));
  return element->properties || out_of_memory(header->error);
}

static bool read_property(Header *header) {
  if (header->ply->element_count == 0) return expected(header, "an element before any property");
  PlyElement *element = &header->ply->elements[header->ply->element_count - 1];
  if (element->property_count == MAX_PLY_PROPERTIES) return expected(header, "fewer properties");
  PlyProperty *property = &element->properties[element->property_count++];
  property->is_list = take_word(header, "list");
  return (!property->is_list || take_type(header, &property->declared, &property->length)) &&
         take_type(header, &property->declared, &property->item) &&
         take_name(header, &property->name);
}

// MeshLab names a texture in a comment.
static bool read_comment(Header *header) {
  if (!take_word(header, "texturefile")) return true;
  size_t length = trimmed_length(header->at, end_of_line(header->at));
  return add_label(header->ply->model, (Label){LABEL_TEXTURE, header->at, length, {0}}) ||
         out_of_memory(header->error);
}

static bool read_line(Header *header) {
  if (take_word(header, "comment") || take_word(header, "obj_info")) return read_comment(header);
  if (!header->has_format)
    return take_word(header, "format") ? read_format(header) : expected(header, "'format'");
  if (take_word(header, "element")) return read_element(header);
  if (take_word(header, "property")) return read_property(header);
  // Old versions of Blender left the word "comment" off their signature.
  return take_word(header, "created") || *header->at == '#' ||
         expected(header, "'element', 'property' or 'end_header'");
}

bool ply_read_header(Ply *ply, Error *error) {
  const Bytes *bytes = &ply->model->bytes;
  Header header = {.ply = ply, .at = skip_spaces(bytes->data), .error = error};
  if (!take_word(&header, "ply")) return expected(&header, "'ply'");
  bool lone_returns = header.at[0] == '\r' && header.at[1] != '\n';
  for (;;) {
    header.at = skip_spaces(end_of_line(header.at));
    if (header.has_format && take_word(&header, "end_header")) break;
    if (!read_line(&header)) return false;
  }
  // A binary body may itself begin with the byte of a line feed.
  header.at += *header.at == '\r';
  header.at += *header.at == '\n' && !(lone_returns && header.at[-1] == '\r');
  ply->text = ply->body = header.at;
  ply->end = bytes->data + bytes->size;
  return true;
}
