-- One cage, subdivided by Catmull-Clark (back row) and by Loop (front row), at levels 0, 1 and 4.
-- The last of each row keeps its sharpest edges as creases.
local rast = require "rast"

---A cube with a flared arm on each face.
local function jack()
  local box = rast.mesh.box(0.5)
  local numbers, positions, faces = box:get "positions", {}, {}
  for i = 1, #numbers, 3 do
    positions[#positions + 1] = rast.vec3(table.unpack(numbers, i, i + 2))
  end
  for _, face in ipairs(box:get "faces") do
    local middle, first = (positions[face[1]] + positions[face[3]]) / 2, #positions
    for i, corner in ipairs(face) do
      positions[first + i] = middle * 4 + (positions[corner] - middle) * 1.3
      faces[#faces + 1] = { corner, face[i % 4 + 1], first + i % 4 + 1, first + i }
    end
    faces[#faces + 1] = { first + 1, first + 2, first + 3, first + 4 }
  end
  return rast.mesh { positions = positions, faces = faces }
end

local cage = jack()
local scene = rast.scene { background = "#20242c", ambient = 0.25 }
scene:add { mesh = rast.mesh.plane(80), material = rast.material { color = "#59606e" } }
scene:add(rast.light.directional { direction = { -1, -3, -1.5 }, shadow = true })

for row, style in ipairs { { "catmull-clark", "#e8a04c" }, { "loop", "#5cb8c9" } } do
  for column, levels in ipairs { 0, 1, 4, 4 } do
    local crease = column == 4 and math.rad(90) or nil
    local mesh = cage:subdivide { scheme = style[1], levels = levels, crease = crease }
    scene:add {
      mesh = mesh,
      material = rast.material {
        color = style[2],
        specular = 0.3,
        wireframe = levels < 2 and "#20242c" or nil,
      },
      position = { 2.3 * column - 5.75, -mesh:bounds().y, 3.6 * row - 5.4 },
      rotation = { 0, 0.5, 0 },
    }
  end
end

local camera =
  rast.camera.perspective { position = { 0, 9, 11 }, target = { 0, 0.7, 0.2 }, fov = math.rad(25) }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "subdivision.png")
