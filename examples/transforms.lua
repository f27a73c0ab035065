-- Transforms of the plane, each on the same letter, whose first place is shown in grey.
local rast = require "rast"
local mat3 = rast.mat3

local turn, slide = mat3.rotate(math.rad(60)), mat3.translate(0, -1.5)
local transforms = {
  mat3.translate(-1.5, -1),
  mat3.scale(1.4, 0.5),
  mat3.scale(-1, 1), -- a negative scale mirrors
  mat3.shear { xy = 0.5 },
  mat3.rotate(math.rad(60), { 1.25, 1.75 }), -- about the letter's top corner
  turn * slide, -- the matrix on the right acts first...
  slide * turn, -- ...so the order matters
  turn:inverse(),
}

local OUTLINE = { 1, 1, 2, 1, 2, 3.5, 4, 3.5, 4, 4.5, 2, 4.5, 2, 6, 5, 6, 5, 7, 1, 7 }

local function letter(transform, z)
  local positions, face = {}, {}
  for i = 1, #OUTLINE // 2 do
    positions[i] = rast.vec3(transform:point { OUTLINE[2 * i - 1] / 4, OUTLINE[2 * i] / 4 }, z)
    face[i] = i
  end
  return rast.mesh { positions = positions, faces = { face } }
end

local function flat(color)
  -- Unlit, so the colour is exactly as given.
  return rast.material { model = "unlit", color = color, line_width = 1.5 }
end

-- A grid shows what a transform does to the whole plane.
local function grid(transform, z)
  local positions, lines = {}, {}
  for i = 0, 4 do
    for _, point in ipairs { { i / 2, 0 }, { i / 2, 2 }, { 0, i / 2 }, { 2, i / 2 } } do
      positions[#positions + 1] = rast.vec3(transform:point(point), z)
      lines[#positions] = #positions
    end
  end
  return rast.mesh { positions = positions, lines = lines }
end

local axes =
  rast.mesh { positions = { -9, 0, 0, 9, 0, 0, 0, -9, 0, 0, 9, 0 }, lines = { 1, 2, 3, 4 } }
local camera =
  rast.camera.orthographic { position = { 0.4, 0.4, 1 }, target = { 0.4, 0.4, 0 }, height = 6.4 }
local frame = rast.framebuffer(960, 540, { samples = 8 })
for i, transform in ipairs(transforms) do
  local scene = rast.scene { background = (i + (i - 1) // 4) % 2 == 0 and "#20242c" or "#282d37" }
  scene:add { mesh = axes, material = flat "#5a6478" }
  scene:add { mesh = letter(mat3(), 0.1), material = flat "#454d5e" }
  local color = rast.mix(rast.color "#ffb23e", rast.color "#3ec6ff", (i - 1) / 7)
  scene:add { mesh = grid(transform, 0.15), material = flat(color * { 0.2, 0.2, 0.2, 1 }) }
  scene:add { mesh = letter(transform, 0.2), material = flat(color) }
  frame:render(scene, camera, { viewport = { (i - 1) % 4 * 240, (i - 1) // 4 * 270, 240, 270 } })
end
frame:save(arg[1] or "transforms.png")
