-- Painted hills with 51,200 triangles, then 1,500 and 300: the triangles go where the shape is.
local rast = require "rast"

local hills = rast.mesh.parametric(function(u, v)
  local p = rast.vec2(u, v)
  local height = 1.1 * math.exp(-14 * (p - 0.5):dot(p - 0.5)) * (1 + 0.7 * rast.noise(p * 5))
  return rast.vec3(2 * u - 1, height, 1.7 - 3.4 * v)
end, 160, 160)

local positions, colors = hills:get "positions", {}
for i = 2, #positions, 3 do
  local rock = rast.mix(
    rast.vec3(0.15, 0.35, 0.1),
    rast.vec3(0.4, 0.3, 0.2),
    rast.smoothstep(0.1, 0.4, positions[i])
  )
  colors[#colors + 1] = rast.mix(rock, rast.vec3(0.9), rast.smoothstep(0.55, 0.75, positions[i]))
end
hills:set("colors", colors)

local scene = rast.scene { background = "#20242c" }
scene:add { mesh = hills, position = { -2.15, 0, 0 } }
for i, triangles in ipairs { 1500, 300 } do
  scene:add {
    mesh = hills:simplify { triangles = triangles },
    material = rast.material { wireframe = "#182018", line_width = 0.7 },
    position = { 2.15 * (i - 1), 0, 0 },
  }
end

local camera =
  rast.camera.perspective { position = { 0, 11, 8 }, target = { 0, 0.15, 0 }, fov = math.rad(17) }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "simplification.png")
