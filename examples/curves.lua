-- A Bézier curve and a Bézier surface with their control points, and a knot through 18 points.
local rast = require "rast"

local scene = rast.scene { background = "#20242c", ambient = 0.25 }
scene:add { mesh = rast.mesh.plane(80), material = rast.material { color = "#59606e" } }
scene:add(rast.light.directional { direction = { -1, -3, -1.5 }, shadow = true })

local bead, white = rast.mesh.sphere(0.06), rast.material { color = "#f0f0f0" }

local function show(mesh, color, x)
  local material = rast.material { color = color, specular = 0.4, shininess = 60 }
  return scene:add { mesh = mesh, material = material, position = { x, 0, 0 } }
end

local function show_controls(node, points)
  for i, point in ipairs(points) do
    node:add { mesh = bead, material = white, position = point }
    local rod = i > 1 and rast.curve.bezier { points[i - 1], point }
    if rod then node:add { mesh = rod:mesh { radius = 0.012 }, material = white } end
  end
end

local handles =
  { { -1, 0.2, 0.8 }, { -1.2, 2.4, 0 }, { 0.9, 2.2, -0.6 }, { 0, 0.1, 0.4 }, { 1, 0.5, 0.8 } }
show_controls(show(rast.curve.bezier(handles):mesh { radius = 0.05 }, "#e8604c", -2.9), handles)

local trefoil = {}
for i = 1, 18 do
  local a = 2 * math.pi * i / 18
  trefoil[i] = rast.vec3(
    math.sin(a) + 2 * math.sin(2 * a),
    3.4 + math.cos(a) - 2 * math.cos(2 * a),
    -1.3 * math.sin(3 * a)
  ) * 0.4
end
show(rast.curve.catmull_rom(trefoil, { closed = true }):mesh { radius = 0.16 }, "#e8b84c", 0)

local rows = {}
for j, heights in ipairs {
  { 0.2, 0.9, 0.1, 0.5 },
  { 0.6, 2, 1.2, 0.3 },
  { 0.8, 0.4, 1.6, 1 },
  { 1.5, 1.2, 2.2, 1.4 },
} do
  rows[j] = {}
  for i, height in ipairs(heights) do
    rows[j][i] = { 0.7 * (i - 2.5), height, 0.7 * (2.5 - j) }
  end
end
local sheet = show(rast.mesh.bezier_surface(rows), "#5cb8c9", 2.8)
for _, row in ipairs(rows) do
  show_controls(sheet, row)
end

local camera =
  rast.camera.perspective { position = { 0, 5, 12 }, target = { 0, 1.1, 0 }, fov = math.rad(23) }
rast.framebuffer(960, 540):render(scene, camera):save(arg[1] or "curves.png")
