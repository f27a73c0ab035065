-- Two triangles drawn into 32 × 18 pixels, then magnified under their outlines. A pixel is filled
-- when its centre (the dot) is inside. The shared edge runs through centres, and the top-left rule
-- gives each of those to one triangle. Colours are mixed by barycentric coordinates.
local rast = require "rast"

local corners = { 2.2, 12.3, 0, 11.5, 1.5, 0, 19.5, 17.5, 0, 30.3, 3.8, 0 }
local camera = rast.camera.matrices { projection = rast.mat4.orthographic(0, 32, 18, 0, -1, 1) }

local function flat(options) return rast.material({ model = "unlit" }):clone(options) end

local warm = { rast.color "#ffd23e", rast.color "#ff4e50", rast.color "#b03ad0" }
local cool = { rast.color "#27e0b0", rast.color "#2e6bff", rast.color "#d8f4ff" }
local small = rast.framebuffer(32, 18, { samples = 1 }):draw {
  camera = camera,
  clear = "#20242c",
  {
    mesh = rast.mesh {
      positions = { table.unpack(corners, 1, 9) },
      colors = warm,
      triangles = { 1, 2, 3 },
    },
    material = flat(),
  },
  {
    mesh = rast.mesh {
      positions = { table.unpack(corners, 4, 12) },
      colors = cool,
      triangles = { 1, 2, 3 },
    },
    material = flat(),
  },
}

local pixels, centers = small:texture(), {}
pixels.filter = "nearest"
for i = 0, 32 * 18 - 1 do
  centers[i + 1] = { i % 32 + 0.5, i // 32 + 0.5, 0 }
end
local outline = rast.mesh { positions = corners, lines = { 1, 2, 2, 3, 3, 1, 2, 4, 4, 3 } }

local frame = rast.framebuffer(960, 540):render(rast.scene { background = pixels })
frame:draw {
  camera = camera,
  clear = false,
  { mesh = outline, material = flat { color = 1, line_width = 2 }, depth = false },
  {
    mesh = rast.mesh { positions = centers },
    material = flat { color = "#0c0e12", point_size = 4 },
    depth = false,
  },
}
frame:save(arg[1] or "rasterization.png")
