-- Thin spokes, enlarged three times. From the left: one sample a pixel; eight samples; filtering
-- before sampling, which removes the moiré; and filtering after it, which only blurs the moiré.
local rast = require "rast"

local positions, triangles = { 0, 0, 0 }, {}
for i = 0, 95 do
  local angle = 2 * math.pi * i / 96
  table.move({ 4 * math.cos(angle), 4 * math.sin(angle), 0 }, 1, 3, #positions + 1, positions)
  if i % 2 == 1 then table.move({ 1, i + 1, i + 2 }, 1, 3, #triangles + 1, triangles) end
end
local scene = rast.scene { background = "#101828" }
scene:add {
  mesh = rast.mesh { positions = positions, triangles = triangles },
  material = rast.material { model = "unlit", color = "#ffd98a" },
}
local camera = rast.camera.orthographic { position = { 0, 0, 1 }, target = { 0, 0, 0 }, height = 2 }

local function picture(options)
  return rast.framebuffer(78, 178, options):render(scene, camera):texture()
end
local pictures = {
  picture { samples = 1 },
  picture { samples = 8 },
  picture { samples = 1, supersample = 8, filter = "gaussian" },
  picture({ samples = 1 }):blur(0.7),
}

local frame = rast.framebuffer(960, 540):render(rast.scene { background = "#000000" }, camera)
for i, texture in ipairs(pictures) do
  texture.filter = "nearest"
  local viewport = { (i - 1) * 240 + 3, 3, 234, 534 }
  frame:render(rast.scene { background = texture }, camera, { viewport = viewport })
end
frame:save(arg[1] or "antialiasing.png")
