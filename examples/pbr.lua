-- Silver, gold and red paint, from a mirror to matte, under the studio lights. No environment is
-- needed for metal to look like metal.
local rast = require "rast"

local scene, ball = rast.scene { tonemap = "neutral", exposure = 1.2 }, rast.mesh.sphere(0.45, 64)
for row, surface in ipairs { { "#f4f2ee", 1 }, { "#ffd27a", 1 }, { "#c8281e", 0 } } do
  for column = 0, 5 do
    local material = rast.material { model = "pbr", color = surface[1], metallic = surface[2] }
    material.roughness = column / 5
    scene:add { mesh = ball, material = material, position = { column - 2.5, 2 - row, 0 } }
  end
end
local camera =
  rast.camera.perspective { position = { 0, 0, 14 }, target = { 0, 0, 0 }, fov = 0.255 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "pbr.png")
