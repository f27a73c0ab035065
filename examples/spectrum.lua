-- A picture and its spectrum above; its low and its high frequencies below.
local rast = require "rast"

local scene = rast.scene { background = "#1c2430" }
local meshes = { rast.mesh.box(1.2), rast.mesh.torus(0.7, 0.25), rast.mesh.cone(0.7, 1.5) }
for i, mesh in ipairs(meshes) do
  local color = ({ "#e8684a", "#f2c14e", "#4fa3c7" })[i]
  scene:add {
    mesh = mesh,
    material = rast.material { color = color },
    position = { 1.9 * (i - 2), 0, 0 },
    rotation = { 0.9 - 0.3 * (i - 2) ^ 2, 0.6, 0.2 * (i - 2) },
  }
end
local camera = rast.camera.perspective { position = { 0, 0, 4.6 }, target = { 0, 0, 0 } }
local picture = rast.framebuffer(480, 270):render(scene, camera):texture()

-- The high frequencies swing about zero, so they are shown around a grey.
local high = picture:highpass(0.04)
local lifted = rast.texture {
  width = 480,
  height = 270,
  fill = function(u, v) return high:sample(rast.vec2(u, v)).rgb + 0.15 end,
}

local frame = rast.framebuffer(960, 540)
for i, texture in ipairs { picture, picture:fft():texture(), picture:lowpass(0.04), lifted } do
  local viewport = { (i - 1) % 2 * 480, (i - 1) // 2 * 270, 480, 270 }
  frame:render(rast.scene { background = texture }, camera, { viewport = viewport })
end
frame:save(arg[1] or "spectrum.png")
