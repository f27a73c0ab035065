#include "shading/material.h"

Material default_material(void) {
  const Color not_given = {NAN, NAN, NAN, 1};
  Material material = {.color = not_given,
                       .ambient = not_given,
                       .wireframe = not_given,
                       .specular = {0.12F, 0.12F, 0.12F, 1},
                       .emissive = {0, 0, 0, 1},
                       .shininess = 48,
                       .roughness = 0.5,
                       .opacity = 1,
                       .alpha_cutoff = NAN,
                       .normal_scale = 1,
                       .occlusion_strength = 1,
                       .bump_scale = 0.02,
                       .displacement_scale = 0.1,
                       .line_width = 1,
                       .point_size = 2};
  for (int name = 0; name < MAP_COUNT; name++)
    material.maps[name] = (Map){.transform = {{1, 0, 0}, {0, 1, 0}}};
  return material;
}
