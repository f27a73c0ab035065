// The interpreter's loop, and the instructions that steer it and move data.
#include "shader/machine.h"

// What the loops of one batch may spend, in units of a cheap instruction: about half a second.
#define LOOP_BUDGET ((int64_t)1 << 26)

INLINE void pad_last_block(Level *level) {
  UNROLL for (int k = 0; k < BLOCK - 1; k++) {
    level->at[level->count + k] = level->at[level->count - 1];
    level->lanes[level->count + k] = 0;
  }
}

INLINE int blocks_for(int vectors) { return (vectors + BLOCK - 1) / BLOCK; }

static void drop_finished_vectors(Level *level) {
  int kept = 0;
  for (int i = 0; i < level->count; i++) {
    uint16_t lanes = level->lanes[i];
    level->at[kept] = level->at[i];
    level->lanes[kept] = lanes;
    kept += lanes != 0;
  }
  level->count = kept;
  pad_last_block(level);
}

// Finished vectors stay listed until dropping them saves a whole block.
#define DEFINE_NARROWING(name, kinds, ...)                                                         \
  INSTRUCTION(name##_##kinds) {                                                                    \
    const uint32_t *after = operands + sizeof #kinds - 1;                                          \
    unsigned flip = after[0] ? 0 : ALL_LANES;                                                      \
    Level *level = machine->level;                                                                 \
    OPEN_SOURCES(operands, #kinds);                                                                \
    int count = level->count, alive = 0;                                                           \
    for (int first = 0; first < count; first += BLOCK) {                                           \
      UNROLL for (int k = 0; k < BLOCK; k++) {                                                     \
        FETCH_SOURCES(#kinds, level->at[first + k]);                                               \
        unsigned lanes = level->lanes[first + k] & (mask_bits(__VA_ARGS__) ^ flip);                \
        level->lanes[first + k] = (uint16_t)lanes;                                                 \
        alive += lanes != 0;                                                                       \
      }                                                                                            \
    }                                                                                              \
    if (alive == 0) return machine->program->code + after[1];                                      \
    if (blocks_for(alive) < blocks_for(count)) drop_finished_vectors(level);                       \
    return after + 2;                                                                              \
  }

NARROWING_INSTRUCTIONS(DEFINE_NARROWING)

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

// Copies to live lanes only, so an item that has left a loop keeps the value it left with.
INLINE void keep(Machine *machine, const uint32_t *operands, const char *kinds) {
  float *out = machine->columns[operands[0]];
  Source from = source(machine, operands + 1, kinds, 0);
  const Level *level = machine->level;
  for (int first = 0, count = level->count; first < count; first += BLOCK) {
    UNROLL for (int k = 0; k < BLOCK; k++) {
      size_t at = level->at[first + k];
      Mask live = mask_from_bits(level->lanes[first + k]);
      store(out + at, choose(live, fetch(from, kinds, 0, at), load(out + at)));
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

// the first of CELLS_PER_COLUMN cells, scalar. The set-up makes columns of constants this way.
INSTRUCTION(fill) {
  float *column = (float *)cell_at(machine, operands[0]);
  Floats value = splat(cell_at(machine, operands[1])->rounded);
  for (int at = 0; at < BATCH; at += LANES) store(column + at, value);
  return operands + 2;
}

// column, which is never written; the cells that `fill` filled
INSTRUCTION(attach) {
  machine->columns[operands[0]] = (float *)cell_at(machine, operands[1]);
  return operands + 2;
}

// result, the column of indices from 1, the table's first cell, its length
INSTRUCTION(lookup_column) {
  float *out = machine->columns[operands[0]];
  const float *indices = machine->columns[operands[1]];
  const float *table = &cell_at(machine, operands[2])->rounded;
  const Level *level = machine->level;
  for (int i = 0; i < level->count; i++) {
    Ints index = truncate_to_ints(clamp(load(indices + level->at[i]), 1, (float)operands[3])) - 1;
    store(out + level->at[i], gather(table, index * (int32_t)(sizeof(Cell) / sizeof(float))));
  }
  return operands + 4;
}

// The same for scalars.
INSTRUCTION(lookup_scalar) {
  double index = cell_at(machine, operands[1])->exact;
  size_t entry = index >= 1 && index <= operands[3] ? (size_t)index - 1 : 0;
  *cell_at(machine, operands[0]) = cell_at(machine, operands[2])[entry];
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
  execute(&(Machine){.program = program, .banks = {program->cells}}, program->code);
}

static void make_live(Level *level, int items) {
  level->count = (items + LANES - 1) / LANES;
  for (int i = 0; i < VECTORS; i++) {
    level->at[i] = (uint16_t)(i * LANES);
    level->lanes[i] = ALL_LANES;
  }
  if (items == BATCH) return;
  level->lanes[level->count - 1] = ALL_LANES >> (level->count * LANES - items);
  pad_last_block(level);
}

const char *WIDE(program_run)(const Program *program, const Batch *batch) {
  float *storage = batch->memory;
  Cell *loop_cells = (Cell *)(storage + (size_t)program->column_count * COLUMN_STRIDE);
  float **columns = (float **)(loop_cells + program->loop_cell_count);
  columns[NO_COLUMN] = NULL;
  for (int k = 0; k < program->column_count; k++)
    columns[k + 1] = storage + (size_t)k * COLUMN_STRIDE;
  Level levels[MAX_DEPTH + 1];
  make_live(levels, batch->count);
  Machine machine = {levels,      columns, {program->cells, loop_cells}, program, batch,
                     LOOP_BUDGET, NULL};
  execute(&machine, program->code + program->body);
  return machine.failure;
}
