-- Blinn-Phong under point and spot lights, which fall off with the square of the distance. The
-- highlights tighten from left to right as the exponent grows.
local rast = require "rast"

local scene = rast.scene { background = "#0b0d12", ambient = 0.05, tonemap = "aces" }
scene:add { mesh = rast.mesh.plane(60), material = rast.material { color = 0.35, specular = 0 } }
for i = 1, 5 do
  scene:add {
    mesh = rast.mesh.sphere(0.7),
    material = rast.material { color = "#c8c8c8", specular = 0.7, shininess = 4 ^ i / 2 },
    position = { 1.8 * (i - 3), 0.7, 0 },
  }
end

for i, color in ipairs { "#ff7a45", "#45b5ff" } do
  local position = { 5.4 * (i - 1.5), 0.9, 2.9 }
  local lamp = scene:add(rast.light.point {
    position = position,
    color = color,
    intensity = 5,
    radius = 0.07,
    shadow = true,
  })
  lamp:add {
    mesh = rast.mesh.sphere(0.07),
    material = rast.material { color = 0, emissive = lamp.color * 4 },
    cast_shadow = false,
  }
end
scene:add(rast.light.spot {
  position = { 0, 6, 2 },
  direction = { 0, -3, -1 },
  angle = 0.3,
  intensity = 36,
  radius = 0.2,
  shadow = true,
})

local camera =
  rast.camera.perspective { position = { 0, 4, 9 }, target = { 0, 0.3, 0.5 }, fov = 0.6 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "lights.png")
