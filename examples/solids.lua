-- Set operations on a box and a ball, traced directly: sharp (back row) and blended (front row).
local rast = require "rast"

local box = rast.sdf.box(1.4)
local ball = rast.sdf.sphere(0.75):transform(rast.mat4.translate { 0.35, 0.5, 0.35 })

local scene = rast.scene { background = "#20242c", ambient = 0.3 }
scene:add { mesh = rast.mesh.plane(80), material = rast.material { color = "#59606e" } }
scene:add(rast.light.directional { direction = { -1, -2, -0.6 }, shadow = true })

for row, smooth in ipairs { 0, 0.35 } do
  local material = rast.material { color = row == 1 and "#58c4d8" or "#f0b060", specular = 0.3 }
  for column, operation in ipairs { "union", "intersect", "subtract" } do
    scene:add {
      sdf = box[operation](box, ball, smooth),
      material = material,
      position = { 2.7 * (column - 2), operation == "intersect" and 0.25 or 0.7, 3.2 * row - 4.8 },
      rotation = { 0, -0.4, 0 },
    }
  end
end

local camera =
  rast.camera.perspective { position = { 0, 9, 10 }, target = { 0, 0.7, 0.1 }, fov = math.rad(23) }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "solids.png")
