-- Hard against soft. From left to right: a lamp with no size; one with a radius, whose shadows
-- widen with the distance from their casters; and the same lamp's true penumbra.
local rast = require "rast"

local scene = rast.scene { background = "#20242c", ambient = 0.12 }
scene:add { mesh = rast.mesh.plane(40), material = rast.material { color = "#d8d4cc" } }
for i, color in ipairs { "#ff6b4a", "#ffb02e", "#3ea6ff" } do
  scene:add {
    mesh = rast.mesh.cylinder(0.06 * i, 1.8),
    material = rast.material { color = color },
    position = { 0.7 * i - 1.7, 0.9, -0.2 * i },
  }
end
local lamp = scene:add(rast.light.point { position = { -1.5, 6, -6 }, intensity = 110 })
scene:add(rast.light.directional { direction = { -1, -0.1, -1 }, intensity = 0.6 })

local camera =
  rast.camera.perspective { position = { 0, 5, 7 }, target = { 0, 0.3, 0.4 }, fov = 0.65 }
local frame = rast.framebuffer(960, 540)
for i, case in ipairs { { 0, true }, { 0.6, true }, { 0.6, rast.shadow.area {} } } do
  lamp.radius, lamp.shadow = table.unpack(case)
  frame:render(scene, camera, { viewport = { (i - 1) * 320, 0, 320, 540 } })
end
frame:save(arg[1] or "soft_shadows.png")
