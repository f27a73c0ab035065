#include "implicit/solid.h"

#include "mesh/primitives.h"

bool solid_set_bounds(Solid *solid, Box bounds, Error *error) {
  Mesh box = {0};
  if (!mesh_box(&box, box_size(bounds), error)) {
    mesh_free(&box);
    return false;
  }
  box.origin = box_center(bounds);
  mesh_changed(&box);
  mesh_free(&solid->stand_in);
  solid->stand_in = box;
  solid->bounds = bounds;
  return true;
}

void solid_free(Solid *solid) { mesh_free(&solid->stand_in); }
