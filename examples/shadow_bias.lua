-- A shadow map's bias. From left to right: too small, so that surfaces shade themselves in stripes;
-- automatic; and too large, so that shadows part from their casters.
local rast = require "rast"

local scene = rast.scene { background = "#20242c", ambient = 0.15 }
local function add(mesh, color, position)
  scene:add { mesh = mesh, material = rast.material { color = color }, position = position }
end
add(rast.mesh.cylinder(1.6, 0.1, 96), "#d8d4cc", { 0, -0.05, 0 })
add(rast.mesh.sphere(0.45), "#ff6b4a", { -0.5, 0.45, 0.5 })
add(rast.mesh.box { 0.9, 1.1, 0.06 }, "#3ea6ff", { 0.1, 0.55, -0.7 })
local shadow = rast.shadow.map { size = 256, filter = "hard" }
scene:add(rast.light.directional { direction = { 0.5, -1, 0.7 }, intensity = 1.1, shadow = shadow })

local camera = rast.camera.perspective { position = { 2, 6, 6 }, target = { 0, 0, 0 }, fov = 0.65 }
local frame = rast.framebuffer(960, 540)
for i, bias in ipairs { 0, false, 0.4 } do
  shadow.bias = bias or nil
  frame:render(scene, camera, { viewport = { (i - 1) * 320, 0, 320, 540 } })
end
frame:save(arg[1] or "shadow_bias.png")
