-- Surfaces given by equations: traced directly (back row), and meshed on a coarse grid (front row).
local rast = require "rast"

-- The cube root of (x² + 9z²/4 + y² - 1)³ = (x² + 9z²/80) y³, which has no slope at its waist.
local function heart(p)
  local x, y, z = (p * 1.3):unpack()
  return x ^ 2 + 2.25 * z ^ 2 + y ^ 2 - 1 - (x ^ 2 + 0.1125 * z ^ 2) ^ (1 / 3) * y
end

local function tangle(p)
  local squares = p * p * 5.76
  return squares:dot(squares) - 5 * (squares.x + squares.y + squares.z) + 11.8
end

local function gyroid(p)
  local x, y, z = (p * 4):unpack()
  return math.sin(x) * math.cos(y) + math.sin(y) * math.cos(z) + math.sin(z) * math.cos(x) + 0.4
end

local scene = rast.scene { background = "#20242c", ambient = 0.3 }
scene:add { mesh = rast.mesh.plane(80), material = rast.material { color = "#59606e" } }
scene:add(rast.light.directional { direction = { -1, -2, -1.5 }, shadow = true })

local glaze = rast.material { color = "#e0605a", specular = 0.4, shininess = 60 }
local wire = rast.material { color = "#e8e0d0", wireframe = "#504840", line_width = 0.6 }
for i, equation in ipairs { heart, tangle, gyroid } do
  local solid = rast.implicit(equation, { bounds = { { -1, -1, -1 }, { 1, 1, 1 } } })
  local column = scene:add { position = { 3.1 * (i - 2), 1, 0 } }
  column:add { sdf = solid, material = glaze, position = { 0, 0, -2.5 } }
  column:add { mesh = solid:mesh { resolution = 24 }, material = wire, position = { 0, 0, 2.3 } }
end

local camera = rast.camera.perspective {
  position = { 0, 11, 14 },
  target = { 0, 0.8, 0.2 },
  fov = math.rad(21.5),
}
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "algebraic.png")
