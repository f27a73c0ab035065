#include "render/pass.h"

bool render_pass(Frame *frame, const Pass *pass, Error *error) {
  (void)frame, (void)pass;
  return FAIL(error, "the rasterizer is not built yet");
}

void workspace_free(Workspace *workspace) { (void)workspace; }
