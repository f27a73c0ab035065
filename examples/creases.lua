-- One coarse mesh with flat normals, with normals creased at 50 degrees, and with smooth ones.
local rast = require "rast"

-- stylua: ignore
local profile = {
  { 0, 0 }, { 0.55, 0 }, { 0.55, 0.12 }, { 0.3, 0.25 }, { 0.62, 0.6 }, { 0.78, 1 },
  { 0.68, 1.4 }, { 0.38, 1.7 }, { 0.3, 1.95 }, { 0.45, 2.2 }, { 0.33, 2.2 }, { 0, 1.6 },
}

local positions, faces, sides = {}, {}, 14
for row, point in ipairs(profile) do
  for side = 1, sides do
    local angle = 2 * math.pi * side / sides
    table.insert(positions, { point[1] * math.sin(angle), point[2], point[1] * math.cos(angle) })
    local here, beside = (row - 1) * sides + side, (row - 1) * sides + side % sides + 1
    if row > 1 then table.insert(faces, { here - sides, beside - sides, beside, here }) end
  end
end
local vase = rast.mesh({ positions = positions, faces = faces }):weld()

local scene = rast.scene()
local glaze = rast.material { color = "#3f8fb0", specular = 0.5, shininess = 60 }
for i, degrees in ipairs { 0, 50, 180 } do
  local mesh = vase:with_normals { crease = math.rad(degrees) }
  scene:add { mesh = mesh, material = glaze, position = { 1.9 * (i - 2), 0, 0 } }
end

local camera =
  rast.camera.perspective { position = { 0, 3.2, 8 }, target = { 0, 1.1, 0 }, fov = 0.42 }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "creases.png")
