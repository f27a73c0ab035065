// The interpreter's loop, and the instructions that steer it and move data.
#include "shader/machine.h"

// What the loops of one batch may spend, in units of a cheap instruction: about half a second.
#define LOOP_BUDGET ((int64_t)1 << 25)

// Copies to live lanes only, so an item that has left a loop keeps the value it left with.
INLINE void keep_live(float *to, Mask live, Floats values) {
  store(to, choose(live, values, load(to)));
}

#define DEFINE_TEST(name, kinds, keeps, ...)                                                       \
  INSTRUCTION(name##_##kinds) {                                                                    \
    const size_t count = sizeof #kinds - 1;                                                        \
    float *kept = (keeps) ? machine->columns[*operands++] : NULL;                                  \
    Level *level = machine->level;                                                                 \
    OPEN_SOURCES(operands, #kinds);                                                                \
    unsigned groups = level->groups;                                                               \
    EACH_GROUP(groups) {                                                                           \
      Mask staying = mask_from_bits(0);                                                            \
      EACH_VECTOR {                                                                                \
        size_t at = vector * LANES;                                                                \
        Mask live = level->live[vector];                                                           \
        FETCH_SOURCES(#kinds, at);                                                                 \
        if (keeps) keep_live(kept + at, live, FETCH(#kinds, count - 1, at));                       \
        level->live[vector] = live & (__VA_ARGS__);                                                \
        staying |= level->live[vector];                                                            \
      }                                                                                            \
      if (!any(staying)) groups &= ~(1U << group);                                                 \
    }                                                                                              \
    level->groups = groups;                                                                        \
    return groups ? operands + count + 1 : machine->program->code + operands[count];               \
  }
#define DEFINE_NARROWING(name, kinds, ...) DEFINE_TEST(name, kinds, false, __VA_ARGS__)
#define DEFINE_KEEPING(name, kinds, ...) DEFINE_TEST(name, kinds, true, __VA_ARGS__)

NARROWING_INSTRUCTIONS(DEFINE_NARROWING)
KEEPING_INSTRUCTIONS(DEFINE_KEEPING)

// `after` has the truth needed to go on, and where to go otherwise.
INLINE const uint32_t *go_on_if(const Machine *machine, bool holds, const uint32_t *after) {
  return holds == after[0] ? after + 2 : machine->program->code + after[1];
}

INLINE double exact(const Machine *machine, uint32_t operand) {
  return cell_at(machine, operand)->exact;
}

INSTRUCTION(while_scalar) {
  return go_on_if(machine, exact(machine, operands[0]) != 0, operands + 1);
}

INSTRUCTION(while_scalar_less) {
  return go_on_if(machine, exact(machine, operands[0]) < exact(machine, operands[1]), operands + 2);
}

INSTRUCTION(while_scalar_less_equal) {
  return go_on_if(machine, exact(machine, operands[0]) <= exact(machine, operands[1]),
                  operands + 2);
}

// where to go
INSTRUCTION(jump) { return machine->program->code + operands[0]; }

INSTRUCTION(stop) {
  (void)machine, (void)operands;
  return NULL;
}

// message
INSTRUCTION(fail) {
  machine->failure = machine->program->messages + operands[0];
  return NULL;
}

// The items that drop out from here on come back at the matching `leave`.
INSTRUCTION(enter) {
  machine->level[1] = machine->level[0];
  machine->level++;
  return operands;
}

INSTRUCTION(leave) {
  machine->level--;
  return operands;
}

// Takes the loop's start; the cost of one round; the message for a loop that does not end; a count
// of pairs of columns, and the pairs. Swapping each carries a value on without copying it.
INLINE const uint32_t *go_round(Machine *machine, const uint32_t *operands, uint32_t start) {
  float **columns = machine->columns;
  for (size_t k = 0; k < operands[3]; k++) {
    const uint32_t *pair = operands + 4 + 2 * k;
    float *first = columns[pair[0]];
    columns[pair[0]] = columns[pair[1]];
    columns[pair[1]] = first;
  }
  machine->budget -= operands[1];
  if (machine->budget < 0) return WIDE(do_fail)(machine, operands + 2);
  return machine->program->code + start;
}

INSTRUCTION(repeat) { return go_round(machine, operands, operands[0]); }

// a counter, its stride and its limit; where a round starts while the counter is below that, past
// the loop's own test of it; the operands of `repeat`
INSTRUCTION(repeat_counting) {
  double count = exact(machine, operands[0]) + exact(machine, operands[1]);
  set_cell(cell_at(machine, operands[0]), count);
  if (count < exact(machine, operands[2])) return go_round(machine, operands + 4, operands[3]);
  return WIDE(do_repeat)(machine, operands + 4);
}

INLINE void keep(Machine *machine, const uint32_t *operands, const char *kinds) {
  float *out = machine->columns[operands[0]];
  Source from = source(machine, operands + 1, kinds, 0);
  const Level *level = machine->level;
  EACH_GROUP(level->groups) {
    EACH_VECTOR {
      size_t at = vector * LANES;
      keep_live(out + at, level->live[vector], fetch(from, kinds, 0, at));
    }
  }
}

// result, column
INSTRUCTION(keep_column) {
  keep(machine, operands, "v");
  return operands + 2;
}

// result, scalar
INSTRUCTION(keep_scalar) {
  keep(machine, operands, "s");
  return operands + 2;
}

// column, which is never written; the input's number
INSTRUCTION(input) {
  machine->columns[operands[0]] = (float *)machine->batch->inputs[operands[1]];
  return operands + 2;
}

// the output's number, column
INSTRUCTION(output) {
  machine->batch->outputs[operands[0]] = machine->columns[operands[1]];
  return operands + 2;
}

static Cell *table_at(const Machine *machine, uint32_t operand) {
  return (Cell *)((char *)machine->program->cells + (int32_t)operand);
}

// the first of CELLS_PER_COLUMN cells, scalar. The set-up makes columns of constants this way.
INSTRUCTION(fill) {
  float *column = (float *)table_at(machine, operands[0]);
  Floats value = splat(cell_at(machine, operands[1])->rounded);
  for (int at = 0; at < BATCH; at += LANES) store(column + at, value);
  return operands + 2;
}

// column, which is never written; the cells that `fill` filled
INSTRUCTION(attach) {
  machine->columns[operands[0]] = (float *)table_at(machine, operands[1]);
  return operands + 2;
}

// result, the column of indices from 1, the table's first cell, its length
INSTRUCTION(lookup_column) {
  float *out = machine->columns[operands[0]];
  const float *indices = machine->columns[operands[1]];
  const float *table = &table_at(machine, operands[2])->rounded;
  for (size_t at = 0; at < BATCH; at += LANES) {
    if (!has_live_item(machine->level, at / LANES)) continue;
    Ints index = truncate_to_ints(clamp(load(indices + at), 1, (float)operands[3])) - 1;
    store(out + at, gather(table, index * (int32_t)(sizeof(Cell) / sizeof(float))));
  }
  return operands + 4;
}

// The same for scalars.
INSTRUCTION(lookup_scalar) {
  double index = cell_at(machine, operands[1])->exact;
  size_t entry = index >= 1 && index <= operands[3] ? (size_t)index - 1 : 0;
  *cell_at(machine, operands[0]) = table_at(machine, operands[2])[entry];
  return operands + 4;
}

static void execute(Machine *machine, const uint32_t *code) {
#define SCALAR_ENTRY(name, ...) WIDE(do_scalar_##name),
#define SHAPED_ENTRY(name, kinds, ...) WIDE(do_##name##_##kinds),
#define SPECIAL_ENTRY(name) WIDE(do_##name),
  static Instruction *const instructions[] = {
      INSTRUCTIONS(SCALAR_ENTRY, SHAPED_ENTRY, SPECIAL_ENTRY)};
  while (code) code = instructions[*code](machine, code + 1);
}

void WIDE(program_set_up)(const Program *program) {
  execute(&(Machine){.program = program, .cells = program->cells}, program->code);
}

static void make_live(Level *level, int items) {
  level->groups = (2U << (items - 1) / (GROUP * LANES)) - 1;
  for (int i = 0; i < VECTORS; i++) level->live[i] = first_lanes(items - i * LANES);
}

const char *WIDE(program_run)(const Program *program, const Batch *batch) {
  float *storage = batch->memory;
  float **columns = (float **)(storage + (size_t)program->column_count * COLUMN_STRIDE);
  Cell *cells = program->cells;
  if (program->changes_cells)
    cells = memcpy(columns + program->column_count + 1, cells,
                   (size_t)program->cell_count * sizeof(Cell));
  columns[NO_COLUMN] = NULL;
  for (int k = 0; k < program->column_count; k++)
    columns[k + 1] = storage + (size_t)k * COLUMN_STRIDE;
  Level levels[MAX_DEPTH + 1];
  make_live(levels, batch->count);
  Machine machine = {levels, columns, cells, program, batch, LOOP_BUDGET, NULL};
  execute(&machine, program->code + program->body);
  return machine.failure;
}
