-- Shapes made of slivers (back row), and the same with even triangles (front row).
local rast = require "rast"

local shapes = {
  rast.mesh.cylinder(0.8, 1.3, 48),
  rast.mesh.sphere(0.9, 40):transform(rast.mat4.rotate(0.9, { 1, 0, 0 })),
  rast.mesh.cone(0.9, 1.7, 48),
}

local scene = rast.scene { background = "#20242c", ambient = 0.3 }
scene:add { mesh = rast.mesh.plane(80), material = rast.material { color = "#59606e" } }
scene:add(rast.light.directional { direction = { -1, -2, -1.5 }, shadow = true })

for i, shape in ipairs(shapes) do
  local x, y = 2.7 * (i - 2), -shape:bounds().y
  scene:add {
    mesh = shape:triangulate(),
    material = rast.material { color = "#c9ccd4", wireframe = "#303440" },
    position = { x, y, -1.7 },
  }
  scene:add {
    mesh = shape:remesh { edge_length = 0.16 },
    material = rast.material { color = "#f0b060", wireframe = "#503010" },
    position = { x, y, 1.7 },
  }
end

local camera =
  rast.camera.perspective { position = { 0, 9, 10 }, target = { 0, 0.7, 0.1 }, fov = math.rad(23) }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "remeshing.png")
