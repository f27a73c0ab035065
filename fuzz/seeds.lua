-- lua fuzz/seeds.lua FOLDER: writes first inputs with the features that the fixtures lack.
local rast = require "rast"

local folder = arg[1] .. "/"

local function write(name, text) assert(io.open(folder .. name, "wb")):write(text):close() end

local square = { 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0 }
local meshes = {
  box = rast.mesh.box(1),
  cone = rast.mesh.cone(1, 1, 5),
  colored = rast.mesh { positions = square, colors = square, faces = { { 1, 2, 3, 4 } } },
  lines = rast.mesh { positions = square, lines = { 1, 2, 3, 4 } },
  points = rast.mesh { positions = square, colors = square },
}
for name, mesh in pairs(meshes) do
  mesh:save(folder .. name .. ".obj"):save(folder .. name .. ".glb")
  for _, format in ipairs { "ply", mesh.triangle_count > 0 and "stl" or nil } do
    mesh:save(("%s%s.%s"):format(folder, name, format))
    mesh:save(("%s%s-text.%s"):format(folder, name, format), { text = true })
  end
end

write(
  "everything.mtl",
  [[
newmtl phong
Kd 0.5 0.2 0.1
Ks xyz 1 1 1
Ke spectral a.rfl
Ns 20
d -halo 0.5
illum 2
map_Kd -o 0.1 0.2 -s 2 2 1 -clamp on -mm 0 1 tiles.png
map_Ks "tiles.png" -blendu off
map_d -imfchan m TILES.PNG
bump -bm 2 C:\maps\tiles.png
newmtl pbr
Pr 0.5
Pm 1 # metal
Tr 0.2
map_Pm tiles.png
map_Pr -clamp on tiles.png
map_Ke ../files/tiles.png
norm \
  tiles.png
disp file://tiles.png
]]
)
