-- Vertex normals on a block with narrow bevels. On the left every face counts alike, and the wide
-- faces look bent; on the right faces count by their area, and the wide ones stay flat.
local rast = require "rast"

local positions, faces = {}, {}
local PROFILE = { { 0.9, -1 }, { 1, -0.9 }, { 1, 0.9 }, { 0.9, 1 } }
for ring, place in ipairs(PROFILE) do
  for k = 0, 11 do -- a hexagon with each corner cut off
    local angle, at = (k // 2 + (k % 2 - 0.5) * 0.1) * math.pi / 3, 12 * ring - 11
    positions[at + k] = { place[1] * math.sin(angle), place[2] * 0.7, place[1] * math.cos(angle) }
    local after = at + (k + 1) % 12
    if ring > 1 then faces[#faces + 1] = { at + k - 12, after - 12, after, at + k } end
  end
end
local bottom, top = {}, {}
for k = 1, 12 do
  bottom[k], top[k] = 13 - k, 36 + k
end
faces[#faces + 1], faces[#faces + 2] = bottom, top

local block, scene = rast.mesh { positions = positions, faces = faces }, rast.scene()
for i, weight in ipairs { "uniform", "area" } do
  scene:add {
    mesh = block:with_normals { weight = weight, crease = math.pi },
    material = rast.material { color = "#58a6d8", specular = 0.5 },
    position = { 2.6 * (i - 1.5), 0, 0 },
    rotation = { 0.5, 0.25, 0 },
  }
end

local camera = rast.camera.orthographic { position = { 0, 0, 5 }, height = 3 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "normals.png")
