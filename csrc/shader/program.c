#include "shader/program.h"

#include "base/memory.h"
#include "image/environment.h"
#include "shader/instructions.h"

#define SCALAR_NAME(name, ...) #name ":",
#define SHAPED_NAME(name, kinds, ...) #name ":" #kinds,
#define SPECIAL_NAME(name) #name,
const char *const INSTRUCTION_NAMES[] = {INSTRUCTIONS(SCALAR_NAME, SHAPED_NAME, SPECIAL_NAME) NULL};

size_t program_memory_size(const Program *program) {
  size_t columns = (size_t)program->column_count;
  size_t bytes = columns * COLUMN_STRIDE * sizeof(float) + (columns + 1) * sizeof(float *) +
                 (size_t)program->cell_count * sizeof(Cell);
  return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

void program_free(Program *program) {
  release(program->code);
  if (program->cells) release(program->cells - program->table_cell_count);
  release(program->messages);
  release(program->textures);
}

bool program_prepare(const Program *program, Error *error) {
  for (int i = 0; i < program->texture_count; i++) {
    const ProgramTexture *slot = &program->textures[i];
    bool ready = slot->by_direction ? environment_prepare(slot->texture, false, error)
                                    : texture_prepare(slot->texture, USE_COLOR, error);
    if (!ready) return false;
  }
  return true;
}
