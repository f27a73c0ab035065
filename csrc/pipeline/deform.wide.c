#include "pipeline/deform.h"

#include "pipeline/wide_desk.h"

// Where a slot lies in a record, or -1.
static int offset_of(Layout layout, int slot) {
  if (slot < SLOT_NORMAL) return RECORD_POSITION + slot;
  if (slot < SLOT_TANGENT) return RECORD_NORMAL + slot - SLOT_NORMAL;
  if (slot == SLOT_UV || slot == SLOT_UV + 1) return slot == SLOT_UV ? RECORD_U : RECORD_V;
  if (slot >= SLOT_INTERPOLATED) return layout.varyings + slot - SLOT_INTERPOLATED;
  bool is_color = slot >= SLOT_COLOR && slot < SLOT_COLOR + 4;
  return is_color && layout.color ? layout.color + slot - SLOT_COLOR : -1;
}

INLINE void copy_group(float *to, const float *from) { memcpy(to, from, 4 * sizeof(float)); }

// The moved layout may have gained a colour and interpolated values.
static void copy_records(const Deformation *deformation, const float *rest, float *records,
                         int count) {
  static const float white[4] = {1, 1, 1, 1}, zeros[4];
  Layout from = deformation->rest->layout, to = deformation->layout;
  if (from.stride == to.stride) {
    memcpy(records, rest, (size_t)count * to.stride * sizeof(float));
    return;
  }
  for (int i = 0; i < count; i++, rest += from.stride, records += to.stride) {
    memcpy(records, rest, RECORD_BASE * sizeof(float));
    if (to.color) copy_group(records + to.color, from.color ? rest + from.color : white);
    if (to.tangent) copy_group(records + to.tangent, rest + from.tangent);
    if (to.uv2) copy_group(records + to.uv2, rest + from.uv2);
    if (to.varyings) copy_group(records + to.stride - 4, zeros);
  }
}

static void read_records(const Deformation *deformation, const float *rest, int count,
                         Column *columns) {
  static const int slots[3][4] = {{SLOT_POSITION, SLOT_POSITION + 1, SLOT_POSITION + 2, SLOT_UV},
                                  {SLOT_NORMAL, SLOT_NORMAL + 1, SLOT_NORMAL + 2, SLOT_UV + 1},
                                  {SLOT_COLOR, SLOT_COLOR + 1, SLOT_COLOR + 2, SLOT_COLOR + 3}};
  Layout layout = deformation->rest->layout;
  const int offsets[3] = {RECORD_POSITION, RECORD_NORMAL, layout.color};
  Slots reads = deformation->shader->vertex.reads;
  for (int i = 0; i < count; i += LANES) {
    const float *rows[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
      rows[lane] = rest + (size_t)(i + lane < count ? i + lane : i) * layout.stride;
    }
    UNROLL for (int group = 0; group < 3; group++) {
      if (!(reads & (SLOTS(slots[group][0], 3) | SLOTS(slots[group][3], 1)))) continue;
      Floats values[4] = {splat(1), splat(1), splat(1), splat(1)};
      if (group < 2 || layout.color) gather_rows(rows, offsets[group], values);
      for (int k = 0; k < 3 && group == 0; k++) values[k] += deformation->origin[k];
      UNROLL for (int k = 0; k < 4; k++) store(columns[slots[group][k]].at + i, values[k]);
    }
  }
}

static void write_records(const Deformation *deformation, const float *const *outputs,
                          float *records, int count) {
  size_t stride = deformation->layout.stride;
  for (Slots left = deformation->shader->vertex.writes; left; left &= left - 1) {
    int slot = __builtin_ctzll(left), offset = offset_of(deformation->layout, slot);
    if (offset < 0) continue;
    float values[BATCH], origin = slot < SLOT_NORMAL ? deformation->origin[slot] : 0;
    // Adding 0 times the value turns an infinity into NaN, which bounds and clipping pass over.
    for (int i = 0; i < count; i += LANES) {
      Floats value = load(outputs[slot] + i);
      store(values + i, (value - origin) + 0.0F * value);
    }
    UNROLL for (int i = 0; i < count; i++) records[i * stride + offset] = values[i];
  }
}

void WIDE(deform_records)(void *context, float *records, size_t begin, size_t end, int worker) {
  const Deformation *deformation = context;
  Crew *crew = deformation->crew;
  Column *columns = ((Desk *)crew->workers[worker].desk)->fragments.values;
  const float *inputs[STAGE_INPUTS], *outputs[SLOT_COUNT];
  for (int slot = 0; slot < SLOT_COUNT; slot++) inputs[slot] = columns[slot].at;
  for (size_t first = begin; first < end; first += BATCH) {
    Batch batch = {end - first < BATCH ? (int)(end - first) : BATCH, inputs, outputs,
                   crew->workers[worker].shader_memory, NULL};
    const float *rest = deformation->rest->records + first * deformation->rest->layout.stride;
    float *moved = records + first * deformation->layout.stride;
    copy_records(deformation, rest, moved, batch.count);
    if (crew->failure) continue;
    read_records(deformation, rest, batch.count, columns);
    const char *failure = WIDE(program_run)(deformation->shader->vertex.program, &batch);
    if (failure) crew->failure = failure;
    if (!failure) write_records(deformation, outputs, moved, batch.count);
  }
}
