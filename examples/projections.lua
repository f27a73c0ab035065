-- One colonnade through a wide lens, a long lens and parallel rays, each in a viewport. The last
-- panel shows the wide lens's frustum: the cube of clip space, taken back to the world.
local rast = require "rast"

local scene = rast.scene()
local stone, gold = rast.material { color = "#d9cdb8" }, rast.material { color = "#f0a030" }
scene:add {
  mesh = rast.mesh.box(1),
  scale = { 4, 0.2, 7 },
  material = rast.material { color = "#55657f" },
}
scene:add { mesh = rast.mesh.sphere(0.6), position = { 0, 0.7, 0 }, material = gold }
for i = 0, 9 do
  local position = { i % 2 * 3 - 1.5, 1.1, i // 2 * 1.5 - 3 }
  scene:add { mesh = rast.mesh.cylinder(0.2, 2), position = position, material = stone }
end

local target, side = rast.vec3(0, 0.7, 0), rast.vec3(0.25, 0.35, 1)
local wide = rast.camera.perspective {
  position = target + side * 5.8,
  target = target,
  fov = math.rad(60),
  near = 0.8,
  far = 9.5,
}
local cameras = {
  wide,
  rast.camera.perspective { position = target + side * 16, target = target, fov = math.rad(19) },
  rast.camera.orthographic { position = target + side * 16, target = target, height = 5.6 },
}

local frame = rast.framebuffer(960, 540)
for i, camera in ipairs(cameras) do
  frame:render(scene, camera, { viewport = { (i - 1) % 2 * 480, (i - 1) // 2 * 270, 480, 270 } })
end

local to_world, corners = (wide:projection_matrix { 480, 270 } * wide:view_matrix()):inverse(), {}
for i = 0, 7 do
  corners[i + 1] = to_world:point { i % 2 * 2 - 1, i // 2 % 2 * 2 - 1, i // 4 * 2 - 1 }
end
local edges = { 1, 2, 2, 4, 4, 3, 3, 1, 5, 6, 6, 8, 8, 7, 7, 5, 1, 5, 2, 6, 3, 7, 4, 8 }
scene:add {
  mesh = rast.mesh { positions = corners, lines = edges },
  material = rast.material { model = "unlit", color = "#5fd0ff", line_width = 1.5 },
}
local onlooker =
  rast.camera.perspective { position = { 20, 14, 13 }, target = { -1, -1.5, -1 }, fov = 0.6 }
frame:render(scene, onlooker, { viewport = { 480, 270, 480, 270 } })
frame:save(arg[1] or "projections.png")
