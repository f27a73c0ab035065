-- The first input of each field of a vertex or fragment, as in csrc/shader/stage.h.
return {
  position = 0,
  normal = 3,
  tangent = 6,
  view = 9,
  uv = 12,
  color = 14,
  pixel = 18,
  depth = 20,
  front = 21,
  barycentric = 22,
  interpolated = 25,
  count = 57,
}
