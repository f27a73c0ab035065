-- Rotation in space: a stair turned about a slanted line by Rodrigues' formula, and a row of blocks
-- that slerp from no rotation to three Euler angles.
local rast = require "rast"
local mat4, vec3 = rast.mat4, rast.vec3

local scene, block = rast.scene(), rast.mesh.box(1)

local function paint(t)
  return rast.material { color = rast.mix(rast.color "#ff9d2e", rast.color "#2eb8ff", t) }
end

local axis, through = vec3(1, 0.22, 0):normalize(), vec3(0, 1.3, 0)
scene:add {
  mesh = rast.curve.bezier({ through - axis * 5, through + axis * 5 }):mesh { radius = 0.04 },
}
for i = 0, 47 do
  local step = mat4.translate(through + vec3(0, 0, 0.75)) * mat4.scale(0.12, 0.3, 1.1)
  local matrix = mat4.translate(axis * (i / 5.5 - 4.3)) * mat4.rotate(i / 4, axis, through) * step
  scene:add { mesh = block, matrix = matrix, material = paint(i / 47) }
end

local goal = rast.quat.euler(0.8, 1.2, 1.9)
for i = 0, 7 do
  local rotation = rast.quat():slerp(goal, i / 7)
  local matrix = mat4.trs({ 1.25 * i - 4.4, -1.7, 0 }, rotation, { 0.9, 0.5, 0.25 })
  scene:add { mesh = block, matrix = matrix, material = paint(i / 7) }
end

local camera =
  rast.camera.perspective { position = { 0, 3, 13 }, target = { 0, 0.5, 0 }, fov = 0.5 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "rotations.png")
