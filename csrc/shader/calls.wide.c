// The instructions that call the kernels of the built-in materials: sampling and lighting.
#include "shader/machine.h"

#include "image/environment.h"
#include "math/vector.h"

// These kernels take one run of items: the shortest that covers the live ones.
typedef struct Span {
  size_t first;
  int count;
} Span;

static Span live_span(const Machine *machine) {
  int low = 0, high = VECTORS - 1;
  while (!has_live_item(machine->level, low)) low++;
  while (!has_live_item(machine->level, high)) high--;
  int first = low * LANES / MAX_LANES * MAX_LANES, end = (high + 1) * LANES;
  return (Span){(size_t)first, (end < machine->batch->count ? end : machine->batch->count) - first};
}

// Resolves `count` operands, and returns those that follow.
static const uint32_t *open_columns(const Machine *machine, const uint32_t *operands, int count,
                                    size_t first, float **columns) {
  for (int k = 0; k < count; k++)
    columns[k] = operands[k] == NO_COLUMN ? NULL : machine->columns[operands[k]] + first;
  return operands + count;
}

static void darken(float *const *columns, int count, int items) {
  for (int k = 0; k < count; k++) memset(columns[k], 0, (size_t)items * sizeof(float));
}

// r, g, b, a; the members of Footprints; texture
INSTRUCTION(sample) {
  Span span = live_span(machine);
  float *rgba[4], *in[7];
  operands = open_columns(machine, operands, 4, span.first, rgba);
  operands = open_columns(machine, operands, 7, span.first, in);
  Footprints footprints = {in[0], in[1], in[2], in[3], in[4], in[5], in[6]};
  const Texture *texture = machine->program->textures[*operands].texture;
  WIDE(texture_sample)(texture, USE_COLOR, &footprints, span.count, rgba);
  return operands + 1;
}

// The largest value of a live item among the MAX_LANES from `first`, or -1 if none is live.
static float largest_live(const Level *level, const float *column, int first) {
  float largest = -1;
  for (int at = first; at < first + MAX_LANES; at += LANES) {
    if (!has_live_item(level, at / LANES)) continue;
    for (unsigned lanes = mask_bits(level->live[at / LANES]); lanes; lanes &= lanes - 1) {
      float value = column[at + __builtin_ctz(lanes)];
      largest = (float)larger(larger(largest, 0), value);
    }
  }
  return largest;
}

// r, g, b; a unit direction; the angle that a pixel covers; texture; 1 if that is in texels
INSTRUCTION(sample_around) {
  const Texture *texture = machine->program->textures[operands[7]].texture;
  float unit = operands[8] ? environment_texel_angle(texture) : 1;
  for (int first = 0; first < machine->batch->count; first += MAX_LANES) {
    float spread = largest_live(machine->level, machine->columns[operands[6]], first);
    if (spread < 0) continue;
    float *rgb[3], *direction[3];
    open_columns(machine, operands, 3, (size_t)first, rgb);
    open_columns(machine, operands + 3, 3, (size_t)first, direction);
    WIDE(environment_view)(texture, (const float *const *)direction, spread * unit, MAX_LANES, rgb);
  }
  return operands + 9;
}

// r, g, b; the columns of a Surface; its model plus 1; its `steady`
INSTRUCTION(shade) {
  const Lighting *lighting = machine->batch->lighting;
  float *rgb[3], *in[19];
  operands = open_columns(machine, open_columns(machine, operands, 3, 0, rgb), 19, 0, in);
  Surface surface = {.shininess = in[15],
                     .metallic = in[16],
                     .roughness = in[17],
                     .reflectivity = in[18],
                     .model = (int)operands[0] - 1,
                     .steady = operands[1]};
  for (int k = 0; k < 3; k++) {
    surface.normal[k] = in[k];
    surface.color[k] = in[3 + k];
    surface.ambient[k] = in[6 + k];
    surface.specular[k] = in[9 + k];
    surface.emissive[k] = in[12 + k];
  }
  if (lighting) {
    lighting->shade(lighting->owner, &surface, machine->batch->count, rgb);
  } else {
    darken(rgb, 3, machine->batch->count);
  }
  return operands + 2;
}

// the result's cell
INSTRUCTION(count_lights) {
  const Lighting *lighting = machine->batch->lighting;
  set_cell(cell_at(machine, operands[0]), lighting ? lighting->light_count : 0);
  return operands + 1;
}

// direction and radiance; the light's number from 1, a scalar
INSTRUCTION(arrive) {
  const Lighting *lighting = machine->batch->lighting;
  float *out[6];
  operands = open_columns(machine, operands, 6, 0, out);
  double light = cell_at(machine, *operands)->exact;
  if (lighting && light >= 1 && light <= lighting->light_count) {
    lighting->arrive(lighting->owner, (int)light - 1, machine->batch->count, out, out + 3);
  } else {
    darken(out, 6, machine->batch->count);
  }
  return operands + 1;
}
