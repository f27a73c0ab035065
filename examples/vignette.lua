-- Post-processing with frame:apply: the right half gets sepia, a vignette and film grain.
local rast = require "rast"

local scene = rast.scene { background = "#b8d4ee", ambient = 0.3 }
scene:add(rast.light.directional { direction = { -1, -2, -1 }, intensity = 0.8, shadow = true })
scene:add { mesh = rast.mesh.plane(40), material = rast.material { color = "#d8d8d0" } }
local ball = rast.mesh.sphere(0.5)
for i, color in ipairs { "#e8543f", "#f0b429", "#6cc04a", "#3f9be8", "#9b6ce8" } do
  local place = { 1.3 * (i - 3), 0.5, -0.3 * (i - 3) ^ 2 }
  scene:add { mesh = ball, material = rast.material { color = color }, position = place }
end

local LUMINANCE, SEPIA = rast.vec3(0.2126, 0.7152, 0.0722), rast.vec3(1.2, 0.95, 0.65)

local function old_film(f, u)
  if f.uv.x < 0.5 then return rast.discard end -- keeps the pixel as it is
  local toned = rast.mix(f.color.rgb, SEPIA * f.color.rgb:dot(LUMINANCE), 0.7)
  local vignette = 1 - u.strength * rast.smoothstep(0.2, 0.75, (f.uv - 0.5):length())
  return toned * vignette * (0.94 + 0.12 * rast.hash(f.pixel))
end

local camera = rast.camera.perspective { position = { 0, 2, 7 }, target = { 0, 0.5, 0 }, fov = 0.5 }
local frame = rast.framebuffer(960, 540):render(scene, camera)
frame:apply(old_film, { strength = 0.95 }):save(arg[1] or "vignette.png")
