-- The wagon wheel: frames too far apart show a fast wheel turning backwards, unless each is
-- averaged over its time first. Above, five frames as sampled; below, the same filtered.
local rast = require "rast"

local SPOKES, MOMENTS = 8, 48
local STEP = 0.9 * 2 * math.pi / SPOKES -- a frame's turn: just short of the next spoke
local SHUTTER = 1 / 0.9 -- in frames: the time from one spoke to the next

local parts = { rast.mesh.torus(1, 0.07):transform(rast.mat4.rotate(math.pi / 2, { 1, 0, 0 })) }
local spoke = rast.mesh.cylinder(0.045, 1):transform(rast.mat4.translate { 0, 0.5, 0 })
for i = 1, SPOKES do
  parts[i + 1] = spoke:transform(rast.mat4.rotate(2 * math.pi * i / SPOKES, { 0, 0, 1 }))
end
local wheel, marker =
  rast.mesh.merge(parts), rast.mesh.sphere(0.13):transform(rast.mat4.translate { 0, 1, 0 })
local turned = rast.keyframes { { -1, STEP }, { 5, -5 * STEP } }

local pass = {
  camera = rast.camera.orthographic { position = { 0, 0, 5 }, height = 7.2 },
  clear = "#171a21",
}
local function expose(x, y, t, share)
  local matrix = rast.mat4.translate { x, y, 0 } * rast.mat4.rotate(turned(t), { 0, 0, 1 })
  for _, part in ipairs { { wheel, "#e9d8b4" }, { marker, "#ff5a3c" } } do
    local material =
      rast.material { model = "unlit", color = rast.color(part[2]).rgb * share, cull = "back" }
    local blend = share < 1 and "add" or "none"
    pass[#pass + 1] = {
      mesh = part[1],
      material = material,
      matrix = matrix,
      blend = blend,
      depth = { test = "always" },
    }
  end
end

for frame = 0, 4 do
  local x = 2.45 * (frame - 2)
  expose(x, 1.5, frame, 1)
  for moment = 1, MOMENTS do
    expose(x, -1.5, frame + SHUTTER * ((moment - 0.5) / MOMENTS - 0.5), 1 / MOMENTS)
  end
end
rast.framebuffer(960, 540, { format = "float" }):draw(pass):save(arg[1] or "wagon_wheel.png")
