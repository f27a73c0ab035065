-- The seven texture filters on one floor: nearest, bilinear, bicubic and trilinear above; ripmap,
-- anisotropic and EWA below, and last a supersampled picture to compare them with.
local rast = require "rast"

local function tile(u, v)
  local ring = math.abs((rast.vec2(u, v) - 0.5):length() - 0.33) < 0.04
  if ring then return rast.vec3(0.85, 0.2, 0.06) end
  return (u < 0.5) == (v < 0.5) and rast.vec3(0.9, 0.87, 0.8) or rast.vec3(0.02, 0.04, 0.08)
end
local texture = rast.texture { width = 32, height = 32, fill = tile }

local floor = rast.mesh {
  positions = { -100, 0, 100, 100, 0, 100, 100, 0, -100, -100, 0, -100 },
  uvs = { 0, 0, 200, 0, 200, 200, 0, 200 },
  faces = { { 1, 2, 3, 4 } },
}
local scene = rast.scene { background = "#a9c1d9" }
scene:add { mesh = floor, material = rast.material { model = "unlit", texture = texture } }
local camera = rast.camera.perspective { position = { 0.3, 0.7, 0 }, target = { 0.4, 0.05, -2 } }

local frame = rast.framebuffer(960, 540, { samples = 1 })
local function panel(i) return { i % 4 * 240 + 2, i // 4 * 270 + 2, 236, 266 } end

local filters = { "nearest", "bilinear", "bicubic", "trilinear", "ripmap", "anisotropic", "ewa" }
frame:render(rast.scene { background = "#14171c" }, camera)
for i, filter in ipairs(filters) do
  texture.filter = filter
  frame:render(scene, camera, { viewport = panel(i - 1) })
end

texture.filter = "anisotropic"
local reference = rast.framebuffer(236, 266, { samples = 1, supersample = 6 })
local backdrop = rast.scene { background = reference:render(scene, camera):texture() }
frame:render(backdrop, camera, { viewport = panel(7) })
frame:save(arg[1] or "filters.png")
