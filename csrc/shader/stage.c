#include "shader/stage.h"

bool shader_instance_prepare(const ShaderInstance *instance, Error *error) {
  const Program *vertex = instance->vertex.program, *fragment = instance->fragment.program;
  return (!vertex || program_prepare(vertex, error)) &&
         (!fragment || program_prepare(fragment, error));
}
