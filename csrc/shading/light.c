#include "shading/light.h"

Lamp lamp_of(const Light *light, Vec3 origin) {
  Lamp lamp = {.kind = light->kind};
  vec3_to_floats(vec3_sub(light->position, origin), lamp.position);
  vec3_to_floats(vec3_scale(light->direction, -1), lamp.axis);
  Vec3 color = {light->color.r, light->color.g, light->color.b};
  vec3_to_floats(vec3_scale(color, light->intensity), lamp.radiance);
  double rim = cos(light->angle), scale = 1 / larger(1e-6, cos(light->inner_angle) - rim);
  lamp.cone_scale = (float)scale;
  lamp.cone_offset = (float)(-rim * scale);
  lamp.inverse_range = light->range > 0 ? (float)(1 / light->range) : 0;
  return lamp;
}
