-- lua fuzz/seeds.lua FOLDER: writes first inputs with the features that the fixtures lack.
local Asset, rast = require "spec.support.gltf", require "rast"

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
  os.rename(folder .. name .. ".glb", folder .. name .. ".gltf") -- one reader takes both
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

local function rigged()
  local asset = Asset.new()
  local joints = asset:accessor(4, { 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0 }, "B")
  local weights = asset:accessor(4, { 128, 127, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0 }, "B", true)
  local offsets, accessor = asset:accessor(3, Asset.TRIANGLE)
  accessor.sparse = {
    count = 1,
    indices = { bufferView = asset:view "\1", componentType = 5121 },
    values = { bufferView = asset:view(string.pack("<fff", 1, 2, 3)) },
  }
  asset:shape({
    attributes = { JOINTS_0 = joints, WEIGHTS_0 = weights, JOINTS_1 = joints, WEIGHTS_1 = weights },
    targets = { { POSITION = offsets, NORMAL = offsets } },
    indices = asset:accessor(1, { 0, 1, 2 }, "H"),
    mode = 5,
  }, { skin = 0, weights = { 0.5 } })
  asset:add("nodes", { children = { 2 }, translation = { 1, 0, 0 }, scale = { 1, 2, 1 } })
  asset:add("nodes", { name = "tip", rotation = { 0, 0, 0, 1 } })
  local identity = { rast.mat4():unpack() }
  local two = table.move(identity, 1, 16, 17, identity)
  asset:add("skins", { joints = { 1, 2 }, inverseBindMatrices = asset:accessor(16, two) })
  asset:animation("turn", 2, "rotation", { 0, 1 }, asset:accessor(4, { 0, 0, 0, 1, 0, 1, 0, 0 }))
  asset:animation(
    "morph",
    0,
    "weights",
    { 0, 1 },
    asset:accessor(1, { 0, 0, 1, 1, 1, 0 }),
    "CUBICSPLINE"
  )
  asset:add("scenes", { nodes = { 0, 1 } })
  return asset:glb()
end
write("rigged.gltf", rigged())

local scene, dot = rast.node(), rast.texture { width = 1, height = 1, pixels = "abcd" }
local material = rast.material { model = "pbr", texture_transform = rast.mat3.rotate(1) }
material.texture, material.normal_map, material.occlusion_map = dot, dot, dot
scene:add { mesh = rast.mesh.plane(), material = material, matrix = rast.mat4.shear { xy = 1 } }
scene:add(rast.light.spot())
scene:add(rast.camera.perspective { position = { 0, 1, 2 } })
scene:save(folder .. "scene.glb")
os.rename(folder .. "scene.glb", folder .. "scene.gltf")
